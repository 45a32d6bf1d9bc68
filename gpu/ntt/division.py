"""Plans and launches the divisions of `core.transforms`."""

import struct
from functools import cache
from typing import NamedTuple

import numpy as np

from binius_py.core import divisions
from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.core.transforms import Division
from binius_py.gpu.ntt import elements
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for

_LOG_HELD = 4
_THREADS = 256


class _Tiling(NamedTuple):
    log_tile: int
    log_run: int
    resident_blocks: int


# By the field's bits: a tile takes 32 KiB of shared memory, and a run 64 bytes of it.
_TILINGS = {32: _Tiling(13, 4, 2), 64: _Tiling(12, 3, 3), 128: _Tiling(11, 2, 4)}


class _Pass(NamedTuple):
    gap: int
    steps: Array
    step_count: int


def _tiling(bits: int) -> _Tiling:
    return _TILINGS[max(bits, 32)]


@cache
def module(bits: int) -> Module:
    shape = {name.upper(): value for name, value in _tiling(bits)._asdict().items()}
    return Module.from_file("ntt/division.cu", **elements.defines(bits), **shape)


def divide(field: Field, array: Array, steps: tuple[Division, ...], undo: bool) -> None:
    kernels, count = module(field.bits), len(array) * array.shape[1]
    tile = 1 << _tiling(field.bits).log_tile
    for each in _plan(field, steps, undo):
        if isinstance(each, Division):
            blocks = blocks_for(count // 2, _THREADS)
            kernels["divide"](blocks, _THREADS, array, count, each.high, each.low, int(undo))
        else:
            blocks = blocks_for(count, tile)
            kernels["divide_tiles"](blocks, tile >> _LOG_HELD, array, count, *each, int(undo))


@cache
def _plan(field: Field, steps: tuple[Division, ...], undo: bool) -> list[_Pass | Division]:
    """Never dropped, since a kernel on any stream may still be reading its steps."""
    passes: list[_Pass | Division] = []
    log_tile, log_run, _ = _tiling(field.bits)
    for each in divisions.passes(steps[::-1] if undo else steps, log_tile, log_run):
        if isinstance(each, Division):
            passes.append(each)
            continue
        chains = divisions.chains(each.steps, undo, _LOG_HELD - 1)
        packed = [_pack(field, chain) for chain in chains]
        table = memory.resident(np.frombuffer(b"".join(packed), np.uint8))
        passes.append(_Pass(each.gap, table, len(packed)))
    return passes


def _pack(field: Field, chain: list[Division]) -> bytes:
    """A `Step` of division.cu."""
    high, low, _ = max(chain)
    window: dict[int, int] = {}
    if high == low + 1:
        low = max(high + 1 - _LOG_HELD, 0)
        window = {step.high - low: step.scale for step in chain}
    scales = [1]
    for bit in range(1, _LOG_HELD):
        scales += [field.mul(scale, window.get(bit, 1)) for scale in scales]
    header = struct.pack("<4I", high, low, sum(1 << bit for bit in window), set(scales) != {1})
    return header + field.to_array(scales).tobytes()
