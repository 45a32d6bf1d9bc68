"""Refuses a job that the host's memory cannot hold, and runs in turn those that fit only alone."""

from contextlib import AbstractContextManager

from binius_py.core.errors import OutOfMemory
from binius_py.core.ledger import Ledger, fits
from binius_py.core.quotas import free_memory

_ledger = Ledger()


def require_room(need: int) -> None:
    if not fits(need, lambda need: need <= _room()):
        raise OutOfMemory(
            f"this needs about {need / 2**20:,.0f} MiB of memory, "
            f"and {max(_room(), 0) / 2**20:,.0f} MiB are available"
        )


def reserved(need: int) -> AbstractContextManager[None]:
    return _ledger.reserved(need, _room, require_room)


def _room() -> int:
    """What is free, and what jobs have taken: the backend keeps its buffers for the next."""
    import psutil

    return free_memory() + min(psutil.Process().memory_info().rss, _ledger.most)
