"""The few calls into the CUDA driver that the backend makes itself, and each thread's stream."""

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from typing import Any

from binius_py.core.errors import OutOfMemory
from binius_py.gpu.runtime.device import require_device

_ERROR_OUT_OF_MEMORY = 2
_SCHEDULE_YIELD = 2
_SIGNATURES: dict[str, list[Any] | None] = {
    "cuCtxSetFlags": [ctypes.c_uint],
    "cuCtxSynchronize": [],
    "cuFuncGetAttribute": [c_void_p, c_int, c_void_p],
    "cuFuncGetParamInfo": [c_void_p, c_size_t, c_void_p, c_void_p],
    "cuFuncSetAttribute": [c_void_p, c_int, c_int],
    "cuGetErrorString": [c_int, c_void_p],
    "cuLaunchKernelEx": None,  # given ready-made ctypes objects, which is quicker
    "cuMemcpyAsync": [c_void_p, c_void_p, c_size_t, c_void_p],
    "cuMemsetD8Async": [c_void_p, ctypes.c_ubyte, c_size_t, c_void_p],
    "cuModuleGetFunction": [c_void_p, c_void_p, c_char_p],
    "cuModuleLoadData": [c_void_p, c_char_p],
    "cuOccupancyMaxActiveBlocksPerMultiprocessor": [c_void_p, c_void_p, c_int, c_size_t],
    "cuStreamSynchronize": [c_void_p],
}
# These return in microseconds: less than it costs to win the interpreter's lock back.
_KEEP_THE_LOCK = ("cuLaunchKernelEx", "cuMemcpyAsync", "cuMemsetD8Async")


class CudaError(RuntimeError):
    """A call into the driver failed."""


@cache
def function(name: str) -> Callable[..., int]:
    loader = ctypes.PyDLL if name in _KEEP_THE_LOCK else ctypes.CDLL
    entry = loader("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")[name]
    if (signature := _SIGNATURES[name]) is not None:
        entry.argtypes = signature
    return entry


def call(name: str, *args: Any) -> None:
    if status := function(name)(*args):
        if status == _ERROR_OUT_OF_MEMORY:
            raise OutOfMemory("the GPU has too little free memory to load and run kernels")
        text = c_char_p()
        function("cuGetErrorString")(status, ctypes.byref(text))
        raise CudaError(f"{name}: {(text.value or b'unknown error').decode()}")


class _Thread(threading.local):
    current_stream: Callable[[], Any] | None = None


_thread = _Thread()


def stream() -> int:
    """CuPy's current stream, so that our work is ordered with the caller's own.

    A thread other than the main one that has chosen no stream is given its per-thread default
    stream. That overlaps with other threads', and still waits for the legacy default stream.
    """
    if _thread.current_stream is None:
        number = require_device().number
        import cupy

        cupy.cuda.Device(number).use()
        cupy.cuda.runtime.free(0)  # makes the context current in this thread
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main and cupy.cuda.get_current_stream().ptr == 0:
            cupy.cuda.Stream.ptds.use()
        _thread.current_stream = cupy.cuda.get_current_stream
    return _thread.current_stream().ptr


def synchronize() -> None:
    """Waits for all that is queued on the stream."""
    call("cuStreamSynchronize", stream())


@cache
def yield_while_waiting() -> None:
    """For a process whose waiting threads, with other processes', may outnumber the cores."""
    stream()
    call("cuCtxSetFlags", _SCHEDULE_YIELD)
