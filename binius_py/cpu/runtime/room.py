"""Refuses a job that the host's memory cannot hold, and runs in turn those that fit only alone."""

import contextlib
import os
import threading
from collections.abc import Iterator

from binius_py.core.errors import OutOfMemory
from binius_py.core.hardware import SURELY_FITS
from binius_py.core.quotas import free_memory


class _Ledger:
    """The bytes that this process's running jobs need, and the most that they ever did."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.running = self.most = 0


_ledger = _Ledger()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_ledger.__init__)  # type: ignore[misc]


def require_room(need: int) -> None:
    if need > SURELY_FITS and need > (room := _room()):
        raise OutOfMemory(
            f"this needs about {need / 2**20:,.0f} MiB of memory, "
            f"and {max(room, 0) / 2**20:,.0f} MiB are available"
        )


@contextlib.contextmanager
def reserved(need: int) -> Iterator[None]:
    """Waits until the jobs of other threads leave room."""
    if need <= SURELY_FITS:
        yield
        return
    with _ledger.changed:
        _ledger.changed.wait_for(lambda: not _ledger.running or _ledger.running + need <= _room())
        require_room(need)
        _ledger.running += need
        _ledger.most = max(_ledger.most, _ledger.running)
    try:
        yield
    finally:
        with _ledger.changed:
            _ledger.running -= need
            _ledger.changed.notify_all()


def _room() -> int:
    """What is free, and what jobs have taken: the backend keeps its buffers for the next."""
    import psutil

    return free_memory() + min(psutil.Process().memory_info().rss, _ledger.most)
