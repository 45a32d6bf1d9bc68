"""Runs proving tasks on a Dask cluster, which retries the tasks of a worker that dies."""

import io
import logging
import pickle
import pkgutil
import platform
import random
import threading
import time
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import CancelledError
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from distributed import Client, KilledWorker, Security
from distributed.comm import CommClosedError
from distributed.versions import VersionMismatchWarning

from binius_py import __version__
from binius_py.core.errors import BackendUnavailable, CircuitError
from binius_py.frontend import Circuit
from binius_py.scale.addresses import require_answer, require_private_channel
from binius_py.scale.task import CopiedTask, Outcome, Wait, attempt

_SECONDS_BETWEEN_LOOKS = 2
_DISCONNECTED = (CancelledError, CommClosedError)
_GENERATORS = (random.Random, np.random.BitGenerator, np.random.RandomState)
_PYTHON = platform.python_version()
# A function of ours could not ask: it may be missing there, and its bytecode may crash there.
_ASK_RELEASE = (pkgutil.resolve_name, "binius_py:__version__")
_loading = threading.Lock()

logger = logging.getLogger("binius_py")


def tls_security(files: Mapping[str, Path]) -> Security:
    return Security(require_encryption=True, **{name: str(path) for name, path in files.items()})


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, random.SystemRandom):
            return random.SystemRandom, ()
        if isinstance(value, _GENERATORS):
            raise CircuitError(
                "the circuit refers to a random generator, and every worker's copy would give the "
                "same numbers: pass random values as inputs, or draw them from `secrets`"
            )
        return super().reducer_override(value)


def _pack(circuit: Circuit) -> bytes:
    _Pickler(file := io.BytesIO()).dump(circuit)
    return file.getvalue()


class Connection:
    def __init__(self, address: str, tls: Any, circuit: Circuit) -> None:
        self._circuit, self._address = _pack(circuit), address
        tls = Security(**tls) if isinstance(tls, Mapping) else tls
        require_answer(address, tls)
        # Dask's table of versions is held back, as it would bury a refusal's one line.
        with warnings.catch_warnings(record=True) as self._warnings:
            warnings.simplefilter("always", VersionMismatchWarning)
            try:
                self._client = Client(address, security=tls, set_as_default=False)
            except OSError as error:
                message = f"cannot reach the scheduler {address!r}: {error}"
                raise BackendUnavailable(message) from None
        self._looked = 0.0
        self._checked: set[str] = set()

    def __enter__(self) -> "Connection":
        try:
            self._look()
            for warning in self._warnings:
                warnings.warn(warning.message, stacklevel=1)
        except BaseException:
            self._client.close()
            raise
        if not self._threads:
            logger.warning("the scheduler has no workers yet; waiting for one")
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        connected = self._client.status == "running"
        self._client.close()
        # What Dask raises depends on which call finds the scheduler gone.
        if isinstance(error, _DISCONNECTED) or (isinstance(error, Exception) and not connected):
            raise BackendUnavailable(f"lost the scheduler {self._address!r}") from error

    def _look(self) -> None:
        """A scheduler that answers on loopback may listen elsewhere too, for remote workers."""
        cluster = self._client.scheduler_info(n_workers=-1)
        for address in (cluster["address"], *cluster["workers"]):
            require_private_channel(address)
        if new := cluster["workers"].keys() - self._checked:
            self._check_workers(new)
        self._threads = sum(worker["nthreads"] for worker in cluster["workers"].values())
        self._looked = time.monotonic()

    def _check_workers(self, addresses: Iterable[str]) -> None:
        options = {"workers": list(addresses), "on_error": "return"}
        pythons = self._client.run(platform.python_version, **options)
        releases = self._client.run(*_ASK_RELEASE, **options)
        for address, python in pythons.items():
            if isinstance(python, OSError) or isinstance(releases[address], OSError):
                continue  # it is leaving
            _require_python(f"the worker {address!r}", python, _PYTHON)
            _require_release(f"the worker {address!r}", releases[address])
            self._checked.add(address)

    def window(self) -> int:
        """How many tasks in flight keep every worker busy, however many there are by now."""
        if time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
            self._look()
        return 4 * max(self._threads, 2)

    def submit(self, task: CopiedTask) -> Wait:
        # Dask would name a pure task after a hash of its arguments, which are secret.
        future = self._client.submit(pickle.load, _parcel(self._circuit, task), pure=False)

        def wait() -> Outcome:
            try:
                return future.result()
            except KilledWorker as error:  # this task brought down one worker after another
                return error
            except (ImportError, AttributeError) as error:
                self._look()  # it names the worker, if that has joined since with another release
                raise BackendUnavailable(f"a worker cannot load binius-py: {error}") from None

        return wait


def _require_python(who: str, theirs: str, ours: str) -> None:
    """A circuit travels as bytecode, which changes with Python's minor version."""
    if theirs.split(".")[:2] != ours.split(".")[:2]:
        raise BackendUnavailable(
            f"{who} has Python {theirs}, and the caller has {ours}: use one minor version on both"
        )


def _require_release(who: str, theirs: object, ours: str = __version__) -> None:
    if theirs != ours:
        fault = f"has binius-py {theirs}" if isinstance(theirs, str) else "cannot import binius-py"
        raise BackendUnavailable(f"{who} {fault}: install the caller's release, {ours}, there")


def _parcel(circuit: bytes, task: CopiedTask) -> io.BytesIO:
    """A file that `pickle.load` turns into the task's outcome.

    Dask logs the bytes of a message that it cannot unpickle, and the reprs of a failed task's
    arguments. This needs only Python to arrive, so the scheduler needs no more, and shows nothing.
    """

    class Call:
        def __reduce__(self) -> tuple[Any, ...]:
            return _carry_out, (_PYTHON, __version__, circuit, pickle.dumps(task))

    return io.BytesIO(pickle.dumps(Call()))


def _carry_out(python: str, release: str, circuit: bytes, task: bytes) -> Outcome:
    # A worker that has just joined may be given a task before the caller has checked it.
    _require_python("a worker", _PYTHON, python)
    _require_release("a worker", __version__, release)
    with _loading:
        loaded = _load(circuit)
    return attempt(pickle.loads(task).prove, loaded)


@lru_cache(maxsize=8)
def _load(pickled: bytes) -> Circuit:
    """One copy for each worker, so that it compiles once."""
    try:
        return cloudpickle.loads(pickled)
    except ImportError as error:
        raise BackendUnavailable(f"a worker lacks what the circuit imports: {error}") from None
