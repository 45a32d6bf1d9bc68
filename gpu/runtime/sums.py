"""What the algebra operations share: points, sums over a grid, and the hand-off to the host."""

import threading
from typing import Any

from binius_py.core import field
from binius_py.core.backend import Array, Point
from binius_py.core.field import Elements
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.memory import Mailbox
from binius_py.gpu.runtime.modules import GpuKernel

# The host works through this many elements in about the time of one trip to the device.
HOST_ELEMENTS = 1 << 12
SWEEP_THREADS = 256
SWEEP_ELEMENTS = 16 * SWEEP_THREADS


def suits_host(elements: int) -> bool:
    return elements <= HOST_ELEMENTS


def pack(point: Point) -> bytes:
    """A `Point` of tensor.cuh."""
    return b"".join([coordinate.to_bytes(field.BYTES, "little") for coordinate in point])


class _Scratch(threading.local):
    count = 0
    sums: Array = None


_scratch = _Scratch()


def zeroed_scratch(count: int) -> Array:
    """This thread's 1 + count zero elements. A kernel that uses them must leave them zero."""
    if _scratch.count < count:
        sums = memory.lasting((1 + count, 2))
        memory.fill(sums, 0)
        _scratch.sums, _scratch.count = sums, count
    return _scratch.sums


def start_sums(
    kernel: GpuKernel, blocks: int, threads: int, count: int, *args: Any, shared: int = 0
) -> Mailbox:
    """Launches a kernel whose first parameters are those of `deliver` in sums.cuh."""
    mailbox = Mailbox((count, 2))
    kernel(blocks, threads, zeroed_scratch(count), count, mailbox, *args, shared=shared)
    return mailbox


def summed(kernel: GpuKernel, blocks: int, threads: int, count: int, *args: Any) -> Elements:
    return start_sums(kernel, blocks, threads, count, *args).read()
