"""Shares a backend's memory among this process's jobs, and what it keeps only for speed."""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator

from binius_py.core.hardware import SURELY_FITS

RELEASES: list[Callable[[], bool]] = []
"""Each gives back memory that was kept only for speed, and says whether there was any."""


def fits(need: int, has_room: Callable[[int], bool]) -> bool:
    if need <= SURELY_FITS or has_room(need):
        return True
    return any(release() for release in RELEASES) and has_room(need)


class Ledger:
    """The bytes that this process's running jobs need, and the most that they ever did."""

    def __init__(self) -> None:
        self._clear()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._clear)

    def _clear(self) -> None:
        self._changed = threading.Condition()
        self._running: Counter[int] = Counter()  # by thread
        self.most = 0

    @contextlib.contextmanager
    def reserved(
        self, need: int, room: Callable[[], int], require_room: Callable[[int], None]
    ) -> Iterator[None]:
        """Waits until the jobs of other threads leave room."""
        if need <= SURELY_FITS:
            yield
            return
        own, running = Counter({threading.get_ident(): need}), self._running

        def may_start() -> bool:
            within_a_job = own & running  # as in a hint, which would wait for itself
            return bool(not running or within_a_job or running.total() + need <= room())

        with self._changed:
            self._changed.wait_for(may_start)
            require_room(need)
            running += own
            self.most = max(self.most, running.total())
        try:
            yield
        finally:
            with self._changed:
                running -= own
                self._changed.notify_all()
