"""`prove_many`: independent proofs, overlapped on this machine or spread over a cluster."""

import importlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from binius_py.api.job import Inputs, convert_inputs
from binius_py.backends import get_backend
from binius_py.core.definition import require_circuit
from binius_py.core.errors import BackendUnavailable, InputError
from binius_py.core.values import as_bytes
from binius_py.frontend import Circuit
from binius_py.scale.local import LocalWorkers
from binius_py.scale.task import Result, Task


class Workers(Protocol):
    def __enter__(self) -> object: ...
    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> None: ...

    def submit(self, index: int, task: Task) -> Callable[[], Result]:
        """Starts a numbered task, and returns a function that waits for its result."""

    def window(self) -> int:
        """How many tasks in flight keep every worker busy."""


def prove_many(
    circuit: Circuit,
    tasks: Iterable[Inputs | Task],
    *,
    backend: str = "auto",
    context: bytes = b"",
    workers: int | None = None,
    scheduler: str | None = None,
    security: Any = None,
) -> Iterator[Result]:
    """Yields a Result for each set of inputs, in order, reading only a few ahead of each worker.

    A task that fails does so alone. Without `scheduler`, this machine does the work: large proofs
    in threads, and a long run of small ones in worker processes. `workers` is the most of either,
    and with 1 the calling thread does it all.

    With the address of a Dask scheduler, its workers do the work. They see the private inputs, so
    an address that is not loopback must be tls://, with a `distributed.Security` as `security`.
    """
    require_circuit(circuit)
    if isinstance(tasks, Mapping):
        raise TypeError("tasks must be an iterable of inputs, not one mapping: put it in a list")
    context = as_bytes("context", context)
    given = (task if isinstance(task, Task) else Task(task, context) for task in tasks)
    numbered = enumerate(_snapshot(circuit, task) for task in given)
    if scheduler is None:
        if workers is not None and workers < 1:
            raise InputError(f"there must be at least one worker, not {workers}")
        if backend != "auto":
            get_backend(backend)
        return _in_order(numbered, lambda: LocalWorkers(circuit, backend, workers))
    cluster = import_cluster()
    cluster.require_private_channel(scheduler)
    return _in_order(numbered, lambda: cluster.Connection(scheduler, security, circuit, backend))


def import_cluster() -> ModuleType:
    try:
        return importlib.import_module("binius_py.scale.cluster")
    except ImportError as error:
        raise BackendUnavailable("a scheduler needs Dask: install the extra `cluster`") from error


def _snapshot(circuit: Circuit, task: Task) -> Task:
    """The caller may fill the same buffer for the next task before this one has run."""
    try:
        arrays, constants = convert_inputs(circuit, task.inputs)
        context = as_bytes("context", task.context)
    except Exception:  # its attempt will fail in the same way
        return task
    copies = {name: x.copy() if isinstance(x, np.ndarray) else x for name, x in arrays.items()}
    return Task(copies | constants, context)


def _in_order(tasks: Iterator[tuple[int, Task]], start: Callable[[], Workers]) -> Iterator[Result]:
    pending: deque[Callable[[], Result]] = deque()
    errors: list[Exception] = []

    def readable() -> Iterator[tuple[int, Task]]:
        """If reading a task fails, the results of those before it still come first."""
        try:
            yield from tasks
        except Exception as error:
            errors.append(error)

    workers = start()
    with workers:
        for index, task in readable():
            pending.append(workers.submit(index, task))
            while len(pending) >= workers.window():
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
    if errors:
        raise errors.pop()
