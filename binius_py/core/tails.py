"""A sumcheck's last rounds take less time than Python takes to pass their messages on."""

from abc import ABC, abstractmethod

ROUND_BYTES = 32
"""A round's message: two elements."""


class Tail(tuple[int, int], ABC):
    """A round's message, with an offer to run the `later` rounds and their transcript in one call.

    The offer may be ignored. If it is taken, the rounds are still sent every challenge, and what
    they yield for those rounds means nothing.
    """

    later: int

    @abstractmethod
    def run(self, challenge: int, sent: bytearray, state: bytearray) -> list[int]:
        """From this round's challenge, the later ones. Each message is added to its ROUND_BYTES of
        `sent`, which hold its masks. BLAKE3 of the sum, keyed with the state, gives the next state
        and then the challenge.
        """
