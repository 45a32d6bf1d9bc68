"""What every format's Fiat-Shamir transcript offers, and the reader of a proof's bytes."""

from collections.abc import Callable
from typing import Protocol

from binius_py.core.errors import InvalidProof

DIGEST_BYTES = 32


def require(condition: bool, failure: str) -> None:
    """Every check that the verifier makes goes through here."""
    if not condition:
        raise InvalidProof(failure)


class Transcript(Protocol):
    def absorb(self, data: bytes) -> None: ...

    def squeeze(self, count: int) -> bytes:
        """Bytes that depend on all that was absorbed, and on every earlier squeeze."""


class Keyed:
    """A transcript whose state keys its next hash, as `core.tails.LaterRounds` needs."""

    _state: bytes
    _pending: bytes

    @property
    def settled(self) -> bool:
        """Nothing has been absorbed since a squeeze."""
        return not self._pending

    def lend(self, run: Callable[[bytearray], list[int]]) -> list[int]:
        """`run` moves the state on, in place. The transcript must be settled."""
        challenges = run(state := bytearray(self._state))
        self._state = bytes(state)
        return challenges


class Reader:
    def __init__(self, proof: bytes, position: int = 0) -> None:
        self._proof, self._position = proof, position

    def read(self, count: int) -> bytes:
        data = self._proof[self._position : self._position + count]
        require(len(data) == count, "the proof ends too early")
        self._position += count
        return data

    def finish(self) -> None:
        require(self._position == len(self._proof), "the proof has bytes after its end")
