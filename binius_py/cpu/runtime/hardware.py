"""The CPU's capacity and meter."""

import platform
import sys
import time

from binius_py.core.backend import Array
from binius_py.core.quotas import free_memory
from binius_py.cpu.runtime import room

_MOST_PROCESSES = 32
_BYTES_PER_PROCESS = 256 << 20


class CpuHardware:
    """Implements `core.hardware.Hardware`."""

    batch = 4
    require_room = staticmethod(room.require_room)
    reserved = staticmethod(room.reserved)

    def most_processes(self, need: int) -> int:
        """Compiling a large circuit takes about as much again as proving it."""
        return min(_MOST_PROCESSES, free_memory() // (_BYTES_PER_PROCESS + 2 * need))

    def become_worker(self) -> int:
        return 1

    def meter(self) -> "CpuMeter":
        return CpuMeter()


class CpuMeter:
    def __init__(self) -> None:
        from binius_py.cpu.runtime.info import describe

        self.description = "{} ({form}), {threads} threads".format(platform.machine(), **describe())

    def place(self, array: Array) -> Array:
        return array

    def mark(self, phase: str | None) -> float:
        return time.perf_counter()

    def seconds(self, start: float, stop: float) -> float:
        return stop - start

    def peak_bytes(self) -> int:
        """The most that the whole process has ever had resident."""
        if sys.platform == "win32":
            import psutil

            return psutil.Process().memory_info().peak_wset
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
