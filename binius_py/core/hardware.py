"""What the API asks of a backend besides arithmetic: its capacity, and its measurements.

Asking compiles no kernel, so it is cheap to ask a backend that is then not chosen.
"""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from binius_py.core.backend import Array

SURELY_FITS = 64 << 20
"""Bytes so few that asking the system about them is not worth its time."""


class Meter(Protocol):
    description: str

    def place(self, array: Array) -> Array:
        """The array in the backend's memory, complete on return."""

    def mark(self, phase: str | None) -> Any:
        """Ends the phase that is running, and starts this one."""

    def seconds(self, start: Any, stop: Any) -> float: ...
    def peak_bytes(self) -> int: ...


class Hardware(Protocol):
    batch: int
    """How many small proofs a worker process is given at a time."""

    def require_room(self, need: int) -> None:
        """Raises OutOfMemory unless a job of that many bytes fits."""

    def reserved(self, need: int) -> AbstractContextManager[None]:
        """Holds room for a job, against those of other threads."""

    def most_processes(self, need: int) -> int:
        """The worker processes that one caller can feed, and that it can hold if each needs so many
        bytes more than for small proofs.
        """

    def become_worker(self) -> int:
        """Prepares this process to be one of those, and says how many proofs it runs at once."""

    def meter(self) -> Meter: ...


class Card(Hardware, Protocol):
    """Hardware with memory of its own, where callers' arrays may lie."""

    def require_local(self, name: str, array: Array) -> None:
        """Raises InputError if the array is on another card."""

    def snapshot(self, array: Array) -> Array:
        """A copy of a C-contiguous array, complete on return, for any thread."""
