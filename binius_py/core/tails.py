"""A sumcheck's last rounds take less time than Python takes to pass their messages on."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

ROUND_BYTES = 32
"""A round's message: two elements."""

Run: TypeAlias = Callable[[bytearray, bytearray, int], list[int]]
"""From `sent`, a transcript's state and the bits to grind in each round, the challenges.

Each message is added to its ROUND_BYTES of `sent`, which hold its masks. BLAKE3 of the sum, keyed
with the state, gives the next state and then the challenge. With bits to grind it gives a seed
instead, and that seed's nonce is put after the message and hashed in the same way. `sent` and the
state are changed in place.
"""


class LaterRounds:
    """A round's message, with an offer to run `rounds` rounds from this one on, and their
    transcript, in one call. It stands if they grind no more than `most_bits` each.

    Either unpack the message, once, or take the offer: a device does the work of neither before it
    knows which. If the offer is taken, the rounds are still sent every challenge, and what they
    yield for those rounds means nothing.
    """

    __slots__ = ("_message", "_run", "most_bits", "rounds", "taken")

    def __init__(self, message: Iterable[int], rounds: int, run: Run, most_bits: int = 0) -> None:
        self._message, self.rounds, self._run, self.most_bits = message, rounds, run, most_bits
        self.taken = False

    def __iter__(self) -> Iterator[int]:
        return iter(self._message)

    def take(self, sent: bytearray, state: bytearray, bits: int) -> list[int]:
        self.taken = True
        return self._run(sent, state, bits)
