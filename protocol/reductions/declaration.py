"""What a reduction tells the rest of the protocol about itself."""

from collections.abc import Sequence
from typing import NamedTuple


class Declaration(NamedTuple):
    """Its sumchecks' rounds, and the masks that it uses apart from the two of each round. It also
    multiplies `products` pairs of masked messages, whose masks are counted apart.

    A round's challenge has the errors `degree` and `fold`, as in `Channel`. The errors of its other
    challenges are given where they are drawn.
    """

    rounds: int
    other_masks: int = 0
    degree: int = 2
    fold: int = 0
    products: int = 0

    @property
    def masks(self) -> int:
        return 2 * self.rounds + self.other_masks

    @staticmethod
    def errors(lockstep: Sequence["Declaration"]) -> tuple[int, int]:
        """Those of a challenge that several sumchecks share."""
        return sum([each.degree for each in lockstep]), sum([each.fold for each in lockstep])
