"""Runs `prove_many`'s tasks on this machine. A task's size alone decides where.

A large proof fills the cores or the card, so two threads are enough: one's Python overlaps the
other's kernels. A small one is mostly Python, so it goes to a process, once its circuit has run in
the calling thread.
"""

from collections import deque
from concurrent import futures

from binius_py.api.job import Job
from binius_py.api.proving import Order, prove_job
from binius_py.api.resources import backend_for_proving, committed_elements
from binius_py.backends import get_host
from binius_py.core.errors import OutOfMemory
from binius_py.frontend import Circuit
from binius_py.scale.processes import Processes
from binius_py.scale.task import CopiedTask, Outcome, Wait, attempt

SMALL_ELEMENTS = 1 << 20
"""A worker process needs about 200 MB for a witness of this size."""

THREADS = 2


class LocalWorkers:
    def __init__(self, circuit: Circuit, most: int | None) -> None:
        self._circuit, self._most = circuit, most
        self._threads = futures.ThreadPoolExecutor(THREADS, "binius-prove")
        self._in_threads: deque[futures.Future[Outcome]] = deque(maxlen=THREADS + 1)
        self._processes = Processes(most)
        self._window = 1

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._processes.close()

    def window(self) -> int:
        return self._window

    def submit(self, task: CopiedTask) -> Wait | Exception:
        return attempt(self._start, task)

    def _start(self, task: CopiedTask) -> Wait:
        job = task.job(self._circuit)
        if self._most == 1 or job.chain:
            return lambda: attempt(prove_job, job)
        if job.on_device or committed_elements(job) > SMALL_ELEMENTS:
            return self._start_large(job)
        return self._start_small(job)

    def _start_large(self, job: Job) -> Wait:
        future = self._threads.submit(attempt, prove_job, job)
        self._in_threads.append(future)
        self._window = THREADS + 1

        def wait() -> Outcome:
            if not isinstance(future.result(), OutOfMemory):
                return future.result()
            futures.wait(self._in_threads)  # it may fit alone
            return attempt(prove_job, job)

        return wait

    def _start_small(self, job: Job) -> Wait:
        backend = backend_for_proving(job.settings.backend, job)
        statement, records = job.evaluate(get_host(), show_values=False)
        proof = self._processes.submit(Order.of(job, statement, records, backend))
        self._window = self._processes.window
        return lambda: attempt(lambda: (statement, proof()))
