"""Random elements and grinding."""

from binius_py.core.backend import Array
from binius_py.core.field import BYTES
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import summed

MODULE = Module.from_file("commit/hashing.cu")

_THREADS = 256
_LONGEST_BATCH = 8
_GRINDING_BLOCKS = 2  # for each multiprocessor; more would only overshoot further


def fill_random(out: Array, key: bytes) -> None:
    count = out.nbytes // BYTES
    target = memory.empty(out.shape) if memory.on_host(out) else out
    MODULE["fill_random"](blocks_for(count, 4 * _THREADS), _THREADS, target, count, key)
    if target is not out:
        out[...] = memory.download(target)


def grind(seed: bytes, bits: int) -> int:
    kernel, most = MODULE["grind"], _GRINDING_BLOCKS * require_device().multiprocessors
    blocks = min(blocks_for(2 << bits, _THREADS), most)
    batch = min(blocks_for(1 << bits, 8 * blocks * _THREADS), _LONGEST_BATCH)
    return int(~summed(kernel, blocks, _THREADS, 1, seed, (1 << bits) - 1, batch)[0, 0])
