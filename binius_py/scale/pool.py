"""This process's worker processes. They outlive a call for a while, as starting them is slow.

`multiprocessing` would run the caller's script again in each worker, and loky's workers import
from the current folder, which may hold anyone's files.
"""

import atexit
import contextlib
import os
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Hashable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from binius_py.core.ledger import RELEASES
from binius_py.scale import worker

IDLE_SECONDS = 30.0


class Worker:
    """A process, and the thread that takes it one batch after another."""

    def __init__(self) -> None:
        self.trials: dict[Hashable, Future[list[Any]]] = {}
        """Its first batch of each topic, during which it imports and compiles."""
        self._last_trial: Future[list[Any]] | None = None
        self.posted = self.answered = 0
        self._queue: SimpleQueue[tuple[worker.Batch, Future[list[Any]]] | None] = SimpleQueue()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {worker.__name__} as it; it.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # so that Ctrl-C is the caller's to handle
        )
        # A daemon, so that the interpreter's exit waits for no batch.
        self._courier = threading.Thread(target=self._carry, name="binius-courier", daemon=True)
        try:
            self._courier.start()
        except RuntimeError:
            self.stop()
            raise

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def is_ready(self, topic: Hashable) -> bool:
        """Raises what its trial of that topic raised."""
        rehearsing = self._last_trial and not self._last_trial.done()
        return not rehearsing and topic in self.trials and bool(self.trials[topic].result())

    def rehearse(self, topic: Hashable, batch: worker.Batch) -> None:
        self.trials[topic] = self._last_trial = self.post(batch)

    def post(self, batch: worker.Batch) -> Future[list[Any]]:
        reply: Future[list[Any]] = Future()
        self.posted += 1
        if self._courier.is_alive():
            self._queue.put((batch, reply))
        else:
            reply.set_exception(worker.WorkerError("the worker was stopped"))
        return reply

    def _carry(self) -> None:
        for batch, reply in iter(self._queue.get, None):
            if reply.set_running_or_notify_cancel():
                try:
                    reply.set_result(worker.exchange(self._process, batch))
                except Exception as error:
                    reply.set_exception(error.with_traceback(None))
            self.answered += 1
            del batch, reply  # they may hold secrets, and much memory

    def stop(self) -> None:
        """Every batch that it has yet to answer fails."""
        self._process.kill()
        self._queue.put(None)
        if self._courier.is_alive():
            self._courier.join()
        with contextlib.suppress(OSError), self._process:  # closes its pipes, and waits for it
            pass


class Pool:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Held to change anything here, and to post to a worker."""
        self.workers: list[Worker] = []
        self.offered: Counter[Hashable] = Counter()
        self._users: set[object] = set()
        self._timer: threading.Timer | None = None

    def enter(self, user: object) -> None:
        with self.lock:
            if user not in self._users and any(each.has_ended for each in self.workers):
                self.stop_if_idle()
            self._users.add(user)

    def leave(self, user: object) -> None:
        with self.lock:
            if user not in self._users:
                return
            self._users.remove(user)
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(IDLE_SECONDS, self.stop_if_idle)
            self._timer.daemon = True
            try:
                self._timer.start()
            except RuntimeError:  # no thread can start, as after the main one has ended
                self.stop_if_idle()

    def first(self, count: int) -> list[Worker]:
        """Starts those that are missing."""
        while len(self.workers) < count:
            self.workers.append(Worker())
        return self.workers[:count]

    def stop_if_idle(self) -> bool:
        """Says whether that gave memory back."""
        with self.lock:
            return not self._users and self.stop()

    def stop(self) -> bool:
        with self.lock:
            stopped, self.workers = self.workers, []
            self.offered.clear()
            for each in stopped:
                each.stop()
            return bool(stopped)


# A forked child has its parent's pipes and their locks, but no couriers. So it never closes those.
_pools = [Pool()]


def get_pool() -> Pool:
    return _pools[-1]


atexit.register(lambda: get_pool().stop())
RELEASES.append(lambda: get_pool().stop_if_idle())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _pools.append(Pool()))
