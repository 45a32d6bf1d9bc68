"""Follows what each array depends on, to find the hints that no assertion depends on."""

from typing import NamedTuple

from binius_py.core.errors import CircuitError
from binius_py.frontend.tracing.host import HostFunction
from binius_py.frontend.tracing.sites import Site, describe

NOT_CONSTANT = 1
"""The mark of words that need none of their own, such as a chip's results."""


class HintResult(NamedTuple):
    site: Site
    name: str

    @classmethod
    def of(cls, function: HostFunction, number: int, partly: bool = False) -> "HintResult":
        name = f"result {number + 1} of the hint" if len(function.results) > 1 else "the hint"
        return cls(function.site, "some words of " * partly + name)

    def unchecked(self) -> CircuitError:
        return CircuitError(
            f"no assertion depends on {self.name} at {describe(self.site.lines)}, so a prover "
            "could make that up; check it with assert_eq or assert_true"
        )


class Marks:
    """Each input, each result of a hint and each carry of a scan has a bit, its mark. An array
    holds the marks of all that it depends on, so only constants have none.
    """

    def __init__(self) -> None:
        self.checked = 0
        self.origins: list[HintResult | int] = [0]  # an int is the marks that flow into this one

    def new(self, origin: HintResult | int = 0) -> int:
        self.origins.append(origin)
        return 1 << len(self.origins) - 1

    def require_checked(self) -> None:
        checked = waiting = self.checked
        while waiting:
            last = waiting.bit_length() - 1
            origin = self.origins[last]
            new = origin & ~checked if isinstance(origin, int) else 0
            checked, waiting = checked | new, waiting ^ 1 << last | new
        for i, origin in enumerate(self.origins):
            if isinstance(origin, HintResult) and not checked >> i & 1:
                raise origin.unchecked()
