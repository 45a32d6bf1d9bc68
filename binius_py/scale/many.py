"""`prove_many`: independent proofs, overlapped on this machine or spread over a cluster."""

import importlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from binius_py.api.job import Inputs, Settings, convert_inputs
from binius_py.backends import get_card, get_hardware
from binius_py.core.backend import Array
from binius_py.core.definition import require_circuit
from binius_py.core.errors import BackendUnavailable
from binius_py.core.values import as_bytes
from binius_py.frontend import Circuit
from binius_py.protocol.formats.base import LEAST_SECURITY
from binius_py.scale.local import LocalWorkers
from binius_py.scale.processes import as_workers
from binius_py.scale.task import CopiedTask, Result, Task, Wait, attempt


class Workers(Protocol):
    def __enter__(self) -> object: ...
    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> None: ...

    def submit(self, task: CopiedTask) -> Wait | Exception:
        """Starts a task. Gives a function that waits for its outcome, or why it cannot start."""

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
    tls: Any = None,
    security: int = LEAST_SECURITY,
    small: bool = False,
) -> Generator[Result, None, None]:
    """Yields a Result for each set of inputs, in order, reading only a few ahead of each worker.

    A task that fails does so alone. Without `scheduler`, this machine does the work: large proofs
    in threads, and a long run of small ones in worker processes. `workers` is the most of either,
    and with 1 the calling thread does it all.

    With the address of a Dask scheduler, its workers do the work. They see the private inputs, so
    an address that is not loopback must be tls://, with a `distributed.Security` as `tls`.
    """
    require_circuit(circuit)
    if isinstance(tasks, Mapping):
        raise TypeError("tasks must be an iterable of inputs, not one mapping: put it in a list")
    if scheduler is not None and not isinstance(security, Integral):
        raise TypeError("`security` is a number of bits: pass Dask's TLS settings as `tls=`")
    settings, remote = Settings.of(backend, context, security, small), scheduler is not None
    snapshots = (attempt(_snapshot, circuit, task, settings, remote) for task in tasks)
    if scheduler is None:
        workers = as_workers(workers)
        if backend != "auto":
            get_hardware(backend)
        return _in_order(snapshots, lambda: LocalWorkers(circuit, workers))
    cluster = import_cluster()
    cluster.require_private_channel(scheduler)
    return _in_order(snapshots, lambda: cluster.Connection(scheduler, tls, circuit))


def import_cluster() -> ModuleType:
    try:
        return importlib.import_module("binius_py.scale.cluster")
    except ImportError as error:
        raise BackendUnavailable("a scheduler needs Dask: install the extra `cluster`") from error


def _snapshot(
    circuit: Circuit, task: Inputs | Task, settings: Settings, remote: bool
) -> CopiedTask:
    """The caller may fill the same buffers for the next task before this one has run."""
    if isinstance(task, Task):
        settings, task = replace(settings, context=as_bytes("context", task.context)), task.inputs

    def copy(array: Array) -> Array:
        if isinstance(array, np.ndarray):
            return array.copy()
        return array.get() if remote else get_card().snapshot(array)

    arrays, constants = convert_inputs(circuit, task)
    return CopiedTask({name: copy(array) for name, array in arrays.items()}, constants, settings)


def _in_order(
    tasks: Iterator[CopiedTask | Exception], start: Callable[[], Workers]
) -> Generator[Result, None, None]:
    pending: deque[tuple[int, Wait | Exception]] = deque()
    errors: list[Exception] = []

    def readable() -> Iterator[CopiedTask | Exception]:
        """If reading a task fails, the results of those before it still come first."""
        try:
            yield from tasks
        except Exception as error:
            errors.append(error)

    def oldest() -> Result:
        index, started = pending.popleft()
        outcome = started if isinstance(started, Exception) else started()
        if isinstance(outcome, Exception):
            return Result(index, error=outcome)
        return Result(index, *outcome)

    workers = start()
    with workers:
        for index, task in enumerate(readable()):
            pending.append((index, task if isinstance(task, Exception) else workers.submit(task)))
            while len(pending) >= workers.window():
                yield oldest()
        while pending:
            yield oldest()
    if errors:
        raise errors.pop()
