"""Device arrays, and transfers to and from them, all ordered on the current stream.

CuPy only allocates and takes views here. Its own kernels (arithmetic, `fill`, strided copies) need
a CUDA toolkit's headers and take a second each to compile, so the backend uses none of them.
"""

import contextlib
import math
import threading
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from binius_py.core.backend import Array
from binius_py.core.errors import OutOfMemory
from binius_py.gpu.runtime import driver, staging
from binius_py.gpu.runtime.device import require_device

try:
    import cupy
except ImportError:  # the kernels still compile; `require_device` says what to install
    cupy = None

ShapeLike: TypeAlias = int | tuple[int, ...]

_RING_BYTES = 2 * staging.CHUNK_BYTES
_PINNED_LIMIT = 256 << 20


def empty(shape: ShapeLike, dtype: npt.DTypeLike = np.uint64) -> Array:
    driver.stream()
    try:
        return cupy.ndarray(shape, dtype)
    except cupy.cuda.memory.OutOfMemoryError:
        pass  # raised outside the handler, so that no traceback keeps arrays alive
    needed = cupy.get_default_memory_pool().used_bytes() + _nbytes(shape, dtype)
    raise out_of_memory(needed)


def out_of_memory(needed: int) -> OutOfMemory:
    return OutOfMemory(
        f"this needs at least {needed / 2**20:,.0f} MiB of GPU memory, and "
        f"{available() / 2**20:,.0f} MiB of {require_device().memory / 2**20:,.0f} are available"
    )


def has_room(needed: int) -> bool:
    """Asks the driver, which is slow, only if the pool has never been so large."""
    return needed <= cupy.get_default_memory_pool().total_bytes() or needed <= available()


def unclaimed() -> int:
    """The bytes that no process holds."""
    driver.stream()
    return cupy.cuda.runtime.memGetInfo()[0]


def available() -> int:
    """The bytes that this process holds or could get."""
    pool = cupy.get_default_memory_pool()
    reachable = unclaimed() + pool.total_bytes()
    return min(reachable, pool.get_limit() or reachable)


def elements(*shape: int) -> Array:
    """Uninitialised field elements."""
    return empty((*shape, 2))


def zeros(shape: ShapeLike, dtype: npt.DTypeLike = np.uint64) -> Array:
    array = empty(shape, dtype)
    fill(array, 0)
    return array


def fill(array: Array, byte: int) -> None:
    if array.size:
        driver.call("cuMemsetD8Async", array.data.ptr, byte, array.nbytes, driver.stream())


def copy(target: Array, source: Array) -> None:
    """Writes the bytes of a host or device array over a device array of the same size."""
    if target.nbytes != source.nbytes:
        raise ValueError(f"cannot copy {source.nbytes} bytes over {target.nbytes}")
    if not source.size:
        return
    stream = driver.stream()
    if not on_host(source):
        driver.call("cuMemcpyAsync", target.data.ptr, source.data.ptr, source.nbytes, stream)
        return
    source = np.ascontiguousarray(source)
    size = source.nbytes
    if size > staging.CHUNK_BYTES:
        pinned = cupy.cuda.alloc_pinned_memory(min(size, staging.WINDOW_BYTES))
        staging.send(target.data.ptr, source.ctypes.data, size, pinned.ptr)
    else:
        driver.call("cuMemcpyAsync", target.data.ptr, _ring.stage(source), size, stream)


def on_host(array: Array) -> bool:
    return isinstance(array, np.ndarray)


def upload(array: Array) -> Array:
    """The array on the device: itself if it is there. The host's may be changed on return."""
    if not on_host(array):
        return array
    target = empty(array.shape, array.dtype)
    copy(target, array)
    return target


def worth_pinning(size: int) -> bool:
    return staging.CHUNK_BYTES < size <= _PINNED_LIMIT


def pinned(size: int) -> Any:
    """Host bytes that the device can read directly."""
    driver.stream()
    return np.ndarray(size, np.uint8, cupy.cuda.alloc_pinned_memory(size))


def upload_pinned(array: Any) -> Array:
    """As `upload`, for a part of what `pinned` gave."""
    target = empty(array.shape, array.dtype)
    driver.call("cuMemcpyAsync", target.data.ptr, array.ctypes.data, array.nbytes, driver.stream())
    driver.synchronize()
    return target


def resident(array: Array) -> Array:
    """As `upload`, for a host array that is kept: it is complete on return, for any stream."""
    target = lasting(array.shape, array.dtype)
    copy(target, array)
    driver.synchronize()
    return target


def lasting(shape: ShapeLike, dtype: npt.DTypeLike = np.uint64) -> Array:
    """As `empty`, from a pool of its own. Cut from a proof's large block, an array that outlives
    the proof would make the next one allocate that block again.
    """
    driver.stream()
    size = _nbytes(shape, dtype)
    for _ in range(2):
        with contextlib.suppress(cupy.cuda.memory.OutOfMemoryError):
            return cupy.ndarray(shape, dtype, lasting_pool().malloc(size))
        cupy.get_default_memory_pool().free_all_blocks()
    raise out_of_memory(cupy.get_default_memory_pool().used_bytes() + size)


@cache
def lasting_pool() -> Any:
    return cupy.cuda.MemoryPool()


def stage(array: Any) -> Array:
    """A host array as an argument for the next launch, whose kernel reads it just once.

    The kernel reads a small one across the bus, which spares an allocation and a driver call.
    """
    if array.nbytes > staging.CHUNK_BYTES:
        return upload(array)
    driver.stream()
    return _ring.stage(array)


def download(array: Array) -> Any:
    """The array on the host: itself if it is there."""
    if on_host(array):
        return array
    if not 0 < array.nbytes <= _PINNED_LIMIT:
        return array.get()
    mailbox = Mailbox(array.shape, array.dtype)
    driver.call("cuMemcpyAsync", mailbox.ptr, array.data.ptr, array.nbytes, driver.stream())
    return mailbox.read()


class Mailbox:
    """Pinned host memory that a kernel writes its result to directly, which saves a copy."""

    __slots__ = ("_array", "ptr")

    def __init__(self, shape: ShapeLike, dtype: npt.DTypeLike = np.uint64) -> None:
        driver.stream()
        pinned = cupy.cuda.alloc_pinned_memory(max(_nbytes(shape, dtype), 1))
        self.ptr: int = pinned.ptr
        self._array = np.ndarray(shape, dtype, pinned)

    def read(self) -> Any:
        """Waits for the stream. The array is the mailbox's own memory, and keeps it alive."""
        driver.synchronize()
        return self._array


class _Ring(threading.local):
    """Pinned memory that uploads pass through, so that they neither wait nor crawl."""

    pinned: Any = None
    used = 0

    def stage(self, array: Any) -> int:
        """The address of a copy."""
        if self.pinned is None:
            self.pinned = cupy.cuda.alloc_pinned_memory(_RING_BYTES)
        start, size = self.used, array.nbytes
        if start + size > _RING_BYTES:
            driver.call("cuCtxSynchronize")  # earlier uploads may be on any stream
            start = 0
        self.used = start + size + -size % 64
        np.ndarray(array.shape, array.dtype, self.pinned, start)[...] = array
        return self.pinned.ptr + start


_ring = _Ring()


def _nbytes(shape: ShapeLike, dtype: npt.DTypeLike) -> int:
    return (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
