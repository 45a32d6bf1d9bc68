"""Runs in turn the jobs of several threads that fit in a backend's memory only alone."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator

from binius_py.core.hardware import SURELY_FITS


class Ledger:
    """The bytes that this process's running jobs need, and the most that they ever did."""

    def __init__(self) -> None:
        self._clear()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._clear)

    def _clear(self) -> None:
        self._changed = threading.Condition()
        self._running = self.most = 0

    @contextlib.contextmanager
    def reserved(
        self, need: int, room: Callable[[], int], require_room: Callable[[int], None]
    ) -> Iterator[None]:
        """Waits until the jobs of other threads leave room."""
        if need <= SURELY_FITS:
            yield
            return
        with self._changed:
            self._changed.wait_for(lambda: not self._running or self._running + need <= room())
            require_room(need)
            self._running += need
            self.most = max(self.most, self._running)
        try:
            yield
        finally:
            with self._changed:
                self._running -= need
                self._changed.notify_all()
