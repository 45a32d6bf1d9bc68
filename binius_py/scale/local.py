"""Decides where each of `prove_many`'s tasks runs on this machine.

A large proof fills the cores or the card, so two threads are enough: one's Python overlaps the
other's kernels. A small task's circuit runs in the calling thread. So does its proof, until such
proofs have taken about as long as worker processes take to start; later ones go to those.
"""

import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent import futures
from functools import partial

from binius_py.api.job import Job
from binius_py.api.resources import backend_for_proving
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.core.errors import OutOfMemory
from binius_py.core.values import as_bytes
from binius_py.cpu.runtime.threads import thread_count
from binius_py.frontend import Circuit
from binius_py.protocol.plan import plan_of
from binius_py.scale.processes import BATCH, Order, Processes, Proofs
from binius_py.scale.task import Result, Task, attempt, failure

SMALL_ELEMENTS = 1 << 20
"""A worker process needs about 200 MB for a witness of this size."""

PATIENCE_SECONDS = 0.3
THREADS = 2
MOST_PROCESSES = {"cpu": 32, "gpu": 12}
"""One caller can feed no more."""

CARD_BYTES_PER_PROCESS = 2 << 30
"""Each has a CUDA context and a batch of proofs on the card."""


def _most_processes(backend: str) -> int:
    if backend == "cpu":
        return MOST_PROCESSES[backend]
    from binius_py.gpu.runtime.device import require_device

    return min(MOST_PROCESSES[backend], require_device().memory // CARD_BYTES_PER_PROCESS)


class _Batch:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self.orders: list[Order] = []
        self.proofs: futures.Future[Proofs] | None = None

    def send(self) -> futures.Future[Proofs]:
        self.proofs = self.proofs or self._processes.submit(self.orders)
        return self.proofs


class LocalWorkers:
    def __init__(self, circuit: Circuit, backend: str, most: int | None) -> None:
        self._circuit, self._backend, self._most = circuit, backend, most
        self._threads = futures.ThreadPoolExecutor(THREADS, "binius-prove")
        self._in_threads: deque[futures.Future[Result]] = deque(maxlen=THREADS + 1)
        self._processes: Processes | None = None
        self._batch: _Batch | None = None
        self._window = 1
        self._spent: float | None = None

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._processes:
            self._processes.close()

    def window(self) -> int:
        return self._window

    def submit(self, index: int, task: Task) -> Callable[[], Result]:
        whole = partial(attempt, self._circuit, index, task, self._backend)
        if self._most == 1:
            return whole
        try:
            job = Job.of(self._circuit, task.inputs)
            system, context = job.compiled.system, as_bytes("context", task.context)
            if job.on_device or plan_of(system).layout.size > SMALL_ELEMENTS:
                return self._submit_to_thread(whole)
            name = "cpu" if backend_for_proving(self._backend, job) is get_host() else "gpu"
            statement, records = job.evaluate(get_host(), show_values=False)
        except Exception as error:
            failed = failure(index, error)
            return lambda: failed
        proof = self._submit_small(
            Order(system, statement_bytes(statement, system), records, name, context)
        )

        def wait() -> Result:
            try:
                return Result(index, statement, proof())
            except Exception as error:
                return failure(index, error)

        return wait

    def _submit_to_thread(self, work: Callable[[], Result]) -> Callable[[], Result]:
        future, self._window = self._threads.submit(work), THREADS + 1
        self._in_threads.append(future)

        def wait() -> Result:
            if not isinstance(future.result().error, OutOfMemory):
                return future.result()
            futures.wait(self._in_threads)  # it may fit alone
            return work()

        return wait

    def _submit_small(self, order: Order) -> Callable[[], bytes]:
        if not (self._processes and self._processes.ready):
            self._window = 1
            return partial(self._prove_here, order)
        if self._batch is None or self._batch.proofs:
            self._batch = _Batch(self._processes)
        batch, place = self._batch, len(self._batch.orders)
        batch.orders.append(order)
        if len(batch.orders) >= BATCH[order.backend]:
            batch.send()
        self._window = 2 * BATCH[order.backend] * self._processes.count
        return lambda: batch.send().result()[place] or order.prove()

    def _prove_here(self, order: Order) -> bytes:
        start = time.perf_counter()
        proof = order.prove()
        # The first does not count, as it also loads or compiles kernels.
        self._spent = 0 if self._spent is None else self._spent + time.perf_counter() - start
        if self._processes is None and self._spent > PATIENCE_SECONDS:
            self._start_processes(order)
        return proof

    def _start_processes(self, trial: Order) -> None:
        cores = thread_count()
        count = self._most or min(cores, _most_processes(trial.backend))
        if count > 1 and not hasattr(sys, "frozen"):  # a frozen program has no interpreter
            self._processes = Processes(count, max(cores // count, 1), trial)
