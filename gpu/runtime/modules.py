"""Modules of kernels, and their launches.

    _module = Module.from_file("sumcheck/vectors.cu")
    _module["add_scaled"](blocks, threads, x, scale, y, len(x))

Nothing touches the device before the first launch, so modules are declared at import.
"""

import ctypes
import logging
import struct
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from binius_py.gpu.runtime import compiler, driver, memory
from binius_py.gpu.runtime.device import require_device

Dimensions: TypeAlias = int | tuple[int, ...]

_SHARED_SIZE_BYTES, _MAX_DYNAMIC_SHARED_SIZE_BYTES = 1, 8
_HEADER = "<7I4xQ16xQ"
"""A `CUlaunchConfig` (grid, block, shared bytes, stream, no attributes); the arguments' size."""
_BUFFER_WORDS = 4104
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}

SILENT_SECONDS = 4.0
"""A longer wait for the compiler is announced."""

_log = logging.getLogger("binius_py")
_compilers = ThreadPoolExecutor(thread_name_prefix="binius-nvrtc")
_lock = threading.RLock()


class Module:
    """CUDA source whose `extern "C"` kernels are compiled and loaded on first use."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._code: Future[bytes] | None = None
        self._handle = ctypes.c_void_p()
        self._kernels: dict[str, GpuKernel] = {}

    @classmethod
    def from_file(cls, name: str, **defines: int | str) -> "Module":
        lines = [f"#define {macro} {value}\n" for macro, value in defines.items()]
        return cls("".join(lines) + f'#include "{name}"\n')

    def prefetch(self) -> Future[bytes]:
        """Starts to compile in the background, so that several modules compile at once."""
        with _lock:
            if self._code is None:
                target = require_device().target
                self._code = _compilers.submit(compiler.machine_code, self.source, target)
            return self._code

    def __getitem__(self, name: str) -> "GpuKernel":
        if name not in self._kernels:
            code = _announced(self.prefetch())
            driver.stream()
            with _lock:
                if not self._handle:
                    driver.call("cuModuleLoadData", ctypes.byref(self._handle), code)
                self._kernels[name] = GpuKernel(self._handle, name)
        return self._kernels[name]


def _announced(code: Future[bytes]) -> bytes:
    if not wait([code], SILENT_SECONDS).done:
        _announce_once()
    return code.result()


@cache
def _announce_once() -> None:
    _log.warning("still compiling GPU kernels; later runs reuse them")


class _Launch(threading.local):
    """A buffer for `_HEADER` and the arguments, and the `extra` that points the driver to them."""

    def __init__(self) -> None:
        buffer = (ctypes.c_uint64 * _BUFFER_WORDS)()
        arguments = ctypes.addressof(buffer) + struct.calcsize(_HEADER)
        self.parts = buffer, (ctypes.c_void_p * 5)(1, arguments, 2, arguments - 8, 0)


_launch = _Launch()


class GpuKernel:
    """Packs each argument to the size that the compiled kernel gives its parameter.

    - Up to 8 bytes: an unsigned int, a device array, a `Mailbox`, None for a null pointer, or a
      NumPy array, which is uploaded.
    - More, passed by value: an int (a field element), bytes or a NumPy array, filled up with zeros.
    """

    def __init__(self, module: ctypes.c_void_p, name: str) -> None:
        self.name = name
        self._handle = handle = ctypes.c_void_p()
        driver.call("cuModuleGetFunction", ctypes.byref(handle), module, name.encode())
        static = ctypes.c_int()
        driver.call("cuFuncGetAttribute", ctypes.byref(static), _SHARED_SIZE_BYTES, handle)
        dynamic = require_device().shared_memory - static.value
        driver.call("cuFuncSetAttribute", handle, _MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic)
        self._sizes: list[int] | None = None
        self._resident: dict[tuple[int, int], int] = {}

    def _read_parameters(self, count: int) -> list[int]:
        """At the first launch, since the driver does not say how many there are."""
        offset, size, layout, sizes = ctypes.c_size_t(), ctypes.c_size_t(), "<", []
        for index in range(count):
            found = ctypes.byref(offset), ctypes.byref(size)
            driver.call("cuFuncGetParamInfo", self._handle, index, *found)
            layout += f"{offset.value - struct.calcsize(layout)}x"
            layout += _UNSIGNED.get(size.value, f"{size.value}s")
            sizes.append(size.value)
        self._size = struct.calcsize(layout)
        self._pack = struct.Struct(_HEADER + layout[1:]).pack_into
        self._sizes = sizes
        return sizes

    def resident_blocks(self, threads: int, shared: int = 0) -> int:
        """How many blocks the device runs at once: the grid for a kernel that strides."""
        if (threads, shared) not in self._resident:
            count = ctypes.c_int()
            name = "cuOccupancyMaxActiveBlocksPerMultiprocessor"
            driver.call(name, ctypes.byref(count), self._handle, threads, shared)
            self._resident[threads, shared] = count.value * require_device().multiprocessors
        return self._resident[threads, shared]

    def __call__(self, grid: Dimensions, block: Dimensions, *args: Any, shared: int = 0) -> None:
        """Queues the kernel, with `shared` bytes of dynamic shared memory."""
        values, uploads, device_array = [], [], memory.cupy.ndarray
        for arg, size in zip(args, self._sizes or self._read_parameters(len(args)), strict=True):
            kind = type(arg)
            if kind is device_array:
                arg = arg.data.ptr
            elif size not in _UNSIGNED:
                if kind is not bytes or len(arg) > size:
                    arg = _by_value(arg, size)
            elif kind is int:
                pass
            elif kind is memory.Mailbox:
                arg = arg.ptr
            elif arg is None:
                arg = 0
            elif isinstance(arg, np.ndarray):
                uploads.append(memory.upload(arg))
                arg = uploads[-1].data.ptr
            values.append(arg)
        grid = (*grid, 1, 1)[:3] if isinstance(grid, tuple) else (grid, 1, 1)
        block = (*block, 1, 1)[:3] if isinstance(block, tuple) else (block, 1, 1)
        if 0 not in grid:
            buffer, extra = _launch.parts
            self._pack(buffer, 0, *grid, *block, shared, driver.stream(), self._size, *values)
            driver.call("cuLaunchKernelEx", buffer, self._handle, None, extra)


def _by_value(arg: Any, size: int) -> bytes:
    if isinstance(arg, int):
        return arg.to_bytes(size, "little")
    data = arg if isinstance(arg, bytes) else arg.tobytes()
    if len(data) > size:
        raise ValueError(f"{len(data)} bytes do not fit a parameter of {size}")
    return data


def blocks_for(count: int, per_block: int) -> int:
    return -(-count // per_block)
