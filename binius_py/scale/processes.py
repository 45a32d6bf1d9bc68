"""A pool of worker processes for small proofs. Whatever it cannot do, the caller does.

`multiprocessing` would run the caller's script again in each worker, and loky's workers import
from the current folder, which may hold anyone's files.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeAlias

from binius_py.api.proving import Order
from binius_py.backends import get_hardware
from binius_py.cpu.runtime.threads import thread_count
from binius_py.scale import worker

SHORT_RUN = 32
"""So few proofs are over before workers could start."""

_Proofs: TypeAlias = Future[list[bytes] | None]
"""None if the workers have failed."""

logger = logging.getLogger("binius_py")


class _Batch:
    """Orders that travel together, when there are enough of them or one's proof is wanted."""

    def __init__(self, post: Callable[[Sequence[Order]], _Proofs]) -> None:
        self._post = post
        self.orders: list[Order] = []
        self.sent: _Proofs | None = None

    def send(self) -> _Proofs:
        self.sent = self.sent or self._post(self.orders)
        return self.sent

    def proof(self, place: int) -> bytes:
        proofs = self.send().result()
        return proofs[place] if proofs else self.orders[place].prove()


class Processes:
    def __init__(self, most: int | None) -> None:
        self.window = 1
        """How many orders in flight keep every worker busy."""
        self._most, self._seen, self._broken, self._owner = most, 0, False, os.getpid()
        self._children: list[Any] = []
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._couriers = ThreadPoolExecutor(most or thread_count(), "binius-courier")
        self._trials: list[_Proofs] = []
        self._batch = _Batch(self._post)

    def submit(self, order: Order) -> Callable[[], bytes]:
        """Gives a function that waits for the proof."""
        self._seen += 1
        if self._seen == SHORT_RUN + 1:
            self._start(order)
        self._trials = [trial for trial in self._trials if not trial.done()]
        if self._broken or self._trials or not self._children:
            self.window = 1
            return order.prove
        if self._batch.sent:
            self._batch = _Batch(self._post)
        batch, place = self._batch, len(self._batch.orders)
        batch.orders.append(order)
        full = get_hardware(order.settings.backend).batch
        if len(batch.orders) >= full:
            batch.send()
        self.window = 2 * full * len(self._children)
        return lambda: batch.proof(place)

    def _start(self, trial: Order) -> None:
        """Each worker warms up on `trial`, in the background."""
        cores = thread_count()
        count = self._most or min(cores, get_hardware(trial.settings.backend).most_processes())
        if count < 2 or hasattr(sys, "frozen"):  # a frozen program has no interpreter
            return
        variables = {
            "BINIUS_THREADS": str(max(cores // count, 1)),
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        }
        try:
            for _ in range(count):
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", worker.__name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | variables,
                    start_new_session=True,  # so that Ctrl-C is the caller's to handle
                )
                self._children.append(child)
                self._idle.put(child)
        except OSError as error:
            self._give_up(error)
        else:
            self._trials = [self._post([trial]) for _ in self._children]

    def _post(self, orders: Sequence[Order]) -> _Proofs:
        try:
            return self._couriers.submit(self._exchange, orders)
        except RuntimeError as error:  # no thread can start, as after the main one has ended
            self._give_up(error)
            nothing: _Proofs = Future()
            nothing.set_result(None)
            return nothing

    def _exchange(self, orders: Sequence[Order]) -> list[bytes] | None:
        child = self._idle.get()
        try:
            return worker.exchange(child.stdin, child.stdout, orders)
        except (EOFError, OSError, pickle.UnpicklingError, worker.WorkerError) as error:
            self._give_up(error)
            return None
        finally:
            self._idle.put(child)

    def _give_up(self, error: Exception) -> None:
        if not self._broken:
            logger.warning("proving in one process, as the workers failed: %r", error)
        self._broken = True

    def close(self) -> None:
        if os.getpid() != self._owner:  # a forked child has the pipes' locks, but no couriers
            return
        self._broken = True
        for child in self._children:
            child.kill()
        self._couriers.shutdown(cancel_futures=True)
        for child in self._children:
            with contextlib.suppress(OSError), child:  # closes its pipes, and waits for it
                pass
