"""The GPU's capacity, and the arrays that callers keep on it."""

from contextlib import AbstractContextManager

from binius_py.core.backend import Array
from binius_py.core.errors import InputError
from binius_py.core.ledger import Ledger, fits
from binius_py.gpu.runtime import driver, memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.meter import GpuMeter

_MOST_PROCESSES = 12
_BYTES_PER_PROCESS = 2 << 30
"""Each has a CUDA context and a batch of proofs on the card."""

_ledger = Ledger()


class GpuHardware:
    """Implements `core.hardware.Card`."""

    batch = 8

    def require_room(self, need: int) -> None:
        if not fits(need, memory.has_room):
            raise memory.out_of_memory(need)

    def reserved(self, need: int) -> AbstractContextManager[None]:
        return _ledger.reserved(need, memory.available, self.require_room)

    def most_processes(self, need: int) -> int:
        return min(_MOST_PROCESSES, memory.unclaimed() // (_BYTES_PER_PROCESS + need))

    def become_worker(self) -> int:
        """Processes take turns on a GPU, and a turn costs more than a small proof's kernels do.
        So a batch runs in threads, and each turn serves all of them.
        """
        driver.yield_while_waiting()
        return self.batch

    def meter(self) -> GpuMeter:
        return GpuMeter()

    def require_local(self, name: str, array: Array) -> None:
        ours, theirs = require_device().number, array.data.device_id
        if array.size and theirs != ours:
            raise InputError(f"{name} is on GPU {theirs}, but this process works on GPU {ours}")

    def snapshot(self, array: Array) -> Array:
        copy = memory.empty(array.shape, array.dtype)
        memory.copy(copy, array)
        driver.synchronize()
        return copy
