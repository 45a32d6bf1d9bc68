"""Measures proofs on the device: phases by CUDA events and as NVTX ranges, and peak memory."""

from typing import Any

from binius_py.core.backend import Array
from binius_py.gpu.runtime import driver, memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.memory import cupy


class GpuMeter:
    def __init__(self) -> None:
        self.description = require_device().name
        self._in_range = False
        cupy.get_default_memory_pool().free_all_blocks()
        self._lasting_before = memory.lasting_pool().used_bytes()

    def place(self, array: Array) -> Array:
        array = memory.upload(array)
        driver.synchronize()
        return array

    def mark(self, phase: str | None) -> Any:
        """Ends the phase that is running, and starts this one."""
        if self._in_range:
            cupy.cuda.nvtx.RangePop()
        if phase:
            cupy.cuda.nvtx.RangePush(phase)
        self._in_range = bool(phase)
        event = cupy.cuda.Event()
        event.record()
        return event

    def seconds(self, start: Any, stop: Any) -> float:
        stop.synchronize()
        return cupy.cuda.get_elapsed_time(start, stop) / 1000

    def peak_bytes(self) -> int:
        """All that the pool has had to take from the device, the inputs included, and the
        tables that were made for this circuit.
        """
        tables = max(memory.lasting_pool().used_bytes() - self._lasting_before, 0)
        return cupy.get_default_memory_pool().total_bytes() + tables
