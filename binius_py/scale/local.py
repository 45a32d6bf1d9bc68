"""Runs `prove_many`'s tasks on this machine. A task's size decides where.

A large proof fills the cores or the card, so two threads are enough: one's Python overlaps the
other's kernels. A small one is mostly Python, so it goes to a process, once its circuit has run in
the calling thread. A portable circuit goes there whole, whatever its size.
"""

import os
from collections import deque
from concurrent import futures
from dataclasses import replace
from functools import partial

from binius_py.api.job import Job
from binius_py.api.proving import Order, prove_job
from binius_py.api.resources import backend_for_proving, committed_elements, proving_bytes
from binius_py.backends import get_hardware, get_host
from binius_py.core.errors import OutOfMemory
from binius_py.cpu.runtime.threads import thread_count
from binius_py.frontend import Circuit
from binius_py.protocol.formats.versions import fingerprint
from binius_py.scale.processes import SHORT_RUN, Processes, Topic
from binius_py.scale.task import CopiedTask, Outcome, Wait, attempt
from binius_py.scale.worker import Call

SMALL_ELEMENTS = 1 << 20
"""A worker process needs about 200 MB for a witness of this size."""

THREADS = 2

FEW = 3
"""So few tasks are not worth sending anywhere."""

_spare_threads: list[futures.ThreadPoolExecutor] = []
"""CuPy keeps free memory for each thread, so later calls take the same threads."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spare_threads.clear)


class LocalWorkers:
    def __init__(self, circuit: Circuit, most: int | None) -> None:
        self._circuit, self._most = circuit, most
        try:
            self._threads = _spare_threads.pop()
        except IndexError:
            self._threads = futures.ThreadPoolExecutor(THREADS, "binius-prove")
        self._in_threads: deque[futures.Future[Outcome]] = deque(maxlen=THREADS + 1)
        self._processes = Processes(most)
        self._window, self._orders, self._owner = 1, 0, os.getpid()

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        if all(future.done() for future in self._in_threads) and os.getpid() == self._owner:
            _spare_threads.append(self._threads)
        else:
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
        if self._circuit.portable and (wait := self._start_whole(task, job)):
            return wait
        if job.on_device or committed_elements(job) > SMALL_ELEMENTS:
            return self._start_large(job)
        return self._start_small(job)

    def _start_whole(self, task: CopiedTask, job: Job) -> Wait | None:
        backend = backend_for_proving(job.settings.backend, job)
        name = fingerprint(job.compiled.system, job.terms), job.settings.small
        task = replace(task, settings=replace(job.settings, backend=backend))
        # With few cores, workers gain little, and their compiling holds up the caller.
        short_run = max(FEW, SHORT_RUN * THREADS // thread_count() - 1)
        topic = Topic(name, backend, proving_bytes(backend, job), short_run)
        outcome = self._processes.offer(topic, partial(task.prove, self._circuit), 1)
        self._window = self._processes.window
        return outcome and partial(attempt, outcome)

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
        proof: Call = Order.of(job, statement, records, backend).prove
        self._orders += 1
        if self._orders > FEW:
            topic, together = Topic(Order, backend), get_hardware(backend).batch
            proof = self._processes.offer(topic, proof, together) or proof
        self._window = self._processes.window
        return lambda: attempt(lambda: (statement, proof()))
