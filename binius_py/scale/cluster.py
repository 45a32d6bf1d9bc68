"""Runs proving tasks on a Dask cluster, which retries the tasks of a worker that dies."""

import io
import ipaddress
import logging
import random
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from distributed import Client, KilledWorker, Security
from distributed.comm import CommClosedError
from distributed.comm.addressing import get_address_host, parse_address

from binius_py.core.errors import BackendUnavailable, CircuitError, InputError
from binius_py.frontend import Circuit
from binius_py.scale.task import Result, Task, attempt

_SECONDS_BETWEEN_LOOKS = 2
_DISCONNECTED = (CancelledError, CommClosedError)
_GENERATORS = (random.Random, np.random.BitGenerator, np.random.RandomState)
_loading = threading.Lock()

logger = logging.getLogger("binius_py")


def require_private_channel(address: str) -> None:
    """Looks only at the address's text, so a refusal sends nothing anywhere."""
    try:
        scheme, _ = parse_address(address)
        if scheme in ("tls", "inproc"):
            return
        host = get_address_host(address)
    except (ValueError, ImportError) as error:
        raise InputError(f"{address!r} is not a scheduler's address: {error}") from None
    if not _is_loopback(host):
        raise InputError(
            f"private inputs would travel unencrypted to {address!r}: "
            "a scheduler or worker that is not on loopback needs a tls:// address"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
    def __init__(self, address: str, security: Any, circuit: Circuit, backend: str) -> None:
        self._circuit, self._backend = _pack(circuit), backend
        try:
            self._client = Client(address, security=security, set_as_default=False)
        except (OSError, TypeError) as error:  # TypeError: tls:// without certificates
            raise BackendUnavailable(f"cannot reach the scheduler {address!r}: {error}") from None
        self._address, self._looked = address, 0.0

    def __enter__(self) -> "Connection":
        try:
            self._look()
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
        self._threads = sum(worker["nthreads"] for worker in cluster["workers"].values())
        self._looked = time.monotonic()

    def window(self) -> int:
        """How many tasks in flight keep every worker busy, however many there are by now."""
        if time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
            self._look()
        return 4 * max(self._threads, 2)

    def submit(self, index: int, task: Task) -> Callable[[], Result]:
        # Dask would name a pure task after a hash of its arguments, which are secret.
        order = _Order(self._circuit, self._backend, index, task)
        future = self._client.submit(_carry_out, order, pure=False)

        def wait() -> Result:
            try:
                return future.result()
            except KilledWorker as error:  # this task brought down one worker after another
                return Result(index, error=error)

        return wait


class _Order:
    """Opaque, because Dask looks inside the containers that it knows, and logs their reprs."""

    def __init__(self, circuit: bytes, backend: str, index: int, task: Task) -> None:
        self.circuit, self.backend, self.index, self.task = circuit, backend, index, task


def _carry_out(order: _Order) -> Result:
    with _loading:
        circuit = _load(order.circuit)
    return attempt(circuit, order.index, order.task, order.backend)


@lru_cache(maxsize=8)
def _load(pickled: bytes) -> Circuit:
    """One copy for each worker, so that it compiles once."""
    try:
        return cloudpickle.loads(pickled)
    except ImportError as error:
        raise BackendUnavailable(f"a worker lacks what the circuit imports: {error}") from None
