"""Worker processes for small proofs, which are mostly Python and so gain nothing from threads.

A worker gets compiled systems and their rows, and never a user's code: a copy of a hint would
repeat the state that it closes over, such as a generator of salts. It is this module, run with
pickles on its standard input and output, and it ends when they close. `multiprocessing` would run
the caller's script again in each.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from queue import SimpleQueue
from typing import Any, BinaryIO, NamedTuple

from binius_py.backends import get_backend
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.field import Bytes
from binius_py.core.system import System
from binius_py.protocol import prover

BATCH = {"cpu": 4, "gpu": 8}
"""The orders that travel together."""

Proofs = Sequence[bytes | None]
"""None for an order that failed, for whatever reason. The caller's own attempt will tell which."""

logger = logging.getLogger("binius_py")


class Order(NamedTuple):
    system: System
    statement: bytes
    records: Sequence[Bytes]
    backend: str
    context: bytes

    def prove(self) -> bytes:
        backend = get_backend(self.backend)
        return prover.prove(self.system, self.statement, self.records, backend, self.context)


class Processes:
    def __init__(self, count: int, threads: int, trial: Order) -> None:
        """Each worker warms up on `trial`, in the background."""
        self.count, self._broken, self._owner = count, False, os.getpid()
        self._children: list[Any] = []
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._couriers = ThreadPoolExecutor(count, "binius-courier")
        settings = {
            "BINIUS_THREADS": str(threads),
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        }
        try:
            for _ in range(count):
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | settings,
                    start_new_session=True,  # so that Ctrl-C is the caller's to handle
                )
                self._children.append(child)
                self._idle.put(child)
        except OSError as error:
            self._give_up(error)
        self._trials = [self.submit([trial]) for _ in self._children]

    @property
    def ready(self) -> bool:
        self._trials = [trial for trial in self._trials if not trial.done()]
        return not self._trials and not self._broken

    def submit(self, orders: Sequence[Order]) -> Future[Proofs]:
        try:
            return self._couriers.submit(self._exchange, orders)
        except RuntimeError as error:  # no thread can start, as after the main one has ended
            self._give_up(error)
            nothing: Future[Proofs] = Future()
            nothing.set_result([None] * len(orders))
            return nothing

    def _exchange(self, orders: Sequence[Order]) -> Proofs:
        child = self._idle.get()
        try:
            _send(child.stdin, [(_pack_system(system), *rest) for system, *rest in orders])
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self._give_up(error)
            return [None] * len(orders)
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


# A worker keeps one copy of each system and each chip, as all that it derives is cached by those.
@weak_cache
def _pack_system(system: System) -> tuple[bytes, ...]:
    return pickle.dumps(replace(system, chips=())), *map(_pack_chip, system.chips)


@weak_cache
def _pack_chip(chip: Chip) -> bytes:
    return pickle.dumps(replace(chip))


@lru_cache(maxsize=16)
def _unpack_system(rest: bytes, *chips: bytes) -> System:
    return replace(pickle.loads(rest), chips=tuple(map(_unpack_chip, chips)))


_unpack_chip = lru_cache(maxsize=1024)(pickle.loads)


def _send(pipe: BinaryIO, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _try(order: Order) -> bytes | None:
    with contextlib.suppress(Exception):
        return order.prove()
    return None


def _serve() -> None:
    """Processes take turns on a GPU, and a turn costs more than a small proof's kernels do. So
    there a batch runs in threads, and each turn serves all of them.
    """
    threads = ThreadPoolExecutor(BATCH["gpu"])
    while True:
        packed = pickle.load(sys.stdin.buffer)
        orders = [Order(_unpack_system(*system), *rest) for system, *rest in packed]
        each: Any = map
        if any(order.backend == "gpu" for order in orders):
            from binius_py.gpu.runtime.driver import yield_while_waiting

            yield_while_waiting()
            each = threads.map
        _send(sys.stdout.buffer, list(each(_try, orders)))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _serve()
    os._exit(0)  # the caller has gone, so nothing is left to flush
