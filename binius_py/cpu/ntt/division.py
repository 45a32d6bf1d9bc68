"""The divisions of `core.transforms`, a tile that stays in cache at a time.

A division only adds coefficients, so it works on bytes, and indexes here count bytes. The scales
need multiplications, for which the rows of a smaller field are lifted into F, a few at a time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from binius_py.core import divisions
from binius_py.core import field as ghash
from binius_py.core.backend import Array
from binius_py.core.domains import Field, apply_map
from binius_py.core.field import BYTES, Elements, Indices, ceil_log2
from binius_py.core.transforms import Division
from binius_py.cpu.ntt.linear import embedding
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, U8, VECTOR_BYTES, Elems
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck import tensors

_LOG_TILE = 19
_LOG_RUN = 9
_RUN = 1 << _LOG_RUN
_LOG_BYTES = ceil_log2(BYTES)
_DIVIDE = -1


class _Pass(NamedTuple):
    """A row of `program` is (high, low, _DIVIDE), or else (high, low, first), which multiplies each
    element by the entry of `scales` from `first` on that its bits from low to high number.
    """

    log_tile: int
    gap: int
    program: Indices
    rows: int
    scales: Elements


def divide(field: Field, array: Array, steps: tuple[Division, ...], undo: bool) -> None:
    size, passes = _plan(field, steps, undo)
    if size == field.bits // 8:
        _run_passes(array, passes, undo)
        return
    maps, rows = embedding(field.bits), max((1 << _LOG_TILE) // (BYTES * array.shape[1]), 1)

    def run(start: int, stop: int) -> None:
        for row in range(start, stop, rows):
            own = array[row : min(row + rows, stop)]
            lifted = memory.elements(own.size)
            maps.lift(own, lifted)
            _run_passes(lifted, passes, undo)
            maps.lower(lifted, own)

    parallel_for(run, len(array), rows)


def _run_passes(data: Array, passes: list[_Pass], undo: bool) -> None:
    for each in passes:
        parallel_for(_run, -(-data.nbytes >> each.log_tile), 1, data, each, undo)


def _run(start: int, stop: int, data: Array, each: _Pass, undo: bool) -> None:
    work = memory.empty(1 << _LOG_TILE) if each.gap else data
    _divide_tiles(start, stop, data, data.nbytes, work, *each, undo)


@lru_cache(maxsize=16)
def _plan(field: Field, steps: tuple[Division, ...], undo: bool) -> tuple[int, list[_Pass]]:
    """The bytes of an element as the passes take it, and the passes."""
    size = BYTES if any(step.scale != 1 for step in steps) else field.bits // 8
    images = embedding(field.bits).images if size > field.bits // 8 else None
    shift = ceil_log2(size)
    on_bytes = [
        Division(high + shift, low + shift, apply_map(images, scale) if images else scale)
        for high, low, scale in (steps[::-1] if undo else steps)
    ]
    return size, [_pass(each, undo) for each in divisions.passes(on_bytes, _LOG_TILE, _LOG_RUN)]


def _pass(grouped: divisions.TilePass | Division, undo: bool) -> _Pass:
    gap, steps = (0, [grouped]) if isinstance(grouped, Division) else grouped
    program, scales = [], ghash.to_array([1])
    for chain in divisions.chains(steps, undo, _LOG_TILE - _LOG_RUN):
        rows = [(high, low, _DIVIDE) for high, low, _ in chain]
        if any(step.scale != 1 for step in chain):
            of_bit, low = {step.high: step.scale for step in chain}, min(chain).high
            # The lanes of a vector either share a scale or have one each.
            low = low if 1 << low >= VECTOR_BYTES else _LOG_BYTES
            rows.insert(0 if undo else len(rows), (max(of_bit), low, len(scales)))
            point = [of_bit.get(bit, 1) for bit in range(low, max(of_bit) + 1)]
            scales = np.concatenate([scales, tensors.monomials(point, 1 << len(point))])
        program += rows
    log_tile = max(max(steps).high + 1, _LOG_TILE)
    return _Pass(log_tile, gap, np.array(program, np.int64), len(program), scales)


@kernel
def _divide_tiles(
    start: int,
    stop: int,
    data: U8,
    total: int,
    work: U8,
    log_tile: int,
    gap: int,
    program: I64,
    count: int,
    scales: Elems,
    undo: int,
) -> None:
    """A tile with gaps is gathered at `work`: its runs would all fall in a few cache sets."""
    for tile in range(start, stop):
        across, size = tile & (1 << gap) - 1, simd.least(total - (tile << log_tile), 1 << log_tile)
        corner = data + ((tile - across << log_tile) + across * _RUN)
        own = work if gap else corner
        if gap:
            _copy_runs(work, 0, corner, gap)
        for step in range(count):
            high, low, first = program[3 * step], program[3 * step + 1], program[3 * step + 2]
            if first == _DIVIDE:
                _divide(own, size, 1 << high, 1 << low, undo)
            else:
                _scale(own, size, scales + first, (2 << high) - 1, low)
        if gap:
            _copy_runs(corner, gap, work, 0)


@helper
def _copy_runs(target: U8, target_gap: int, source: U8, source_gap: int) -> None:
    for run in range(0, 1 << _LOG_TILE, _RUN):
        for i in range(0, _RUN, VECTOR_BYTES):
            simd.prefetch(source, (run + 4 * _RUN << source_gap) + i)
            simd.prefetch(target, (run + 4 * _RUN << target_gap) + i)
            simd.store(target, (run << target_gap) + i, simd.load(source, (run << source_gap) + i))


@helper
def _divide(data: U8, size: int, high: int, low: int, undo: int) -> None:
    for part in range(2):
        # The quotient's top goes into its own bottom, and then the rest goes below it.
        at, count = (high, low) if part == undo else (low, high - low)
        for run in range(at, size, 2 * high):
            _add_bytes(data + run, data + (run + high - low), count)


@helper
def _add_bytes(target: U8, source: U8, count: int) -> None:
    if count & VECTOR_BYTES - 1 == 0:
        for i in range(0, count, VECTOR_BYTES):
            simd.store(target, i, simd.load(target, i) ^ simd.load(source, i))
    elif count & BYTES - 1 == 0:
        for i in range(count // BYTES):
            simd.as_elems(target)[i] ^= simd.as_elems(source)[i]
    else:
        for i in range(count):
            target[i] ^= source[i]


@helper
def _scale(data: U8, size: int, scales: Elems, mask: int, low: int) -> None:
    if 1 << low < VECTOR_BYTES:
        for i in range(0, size, VECTOR_BYTES):
            simd.store(data, i, simd.mul(simd.load(data, i), simd.load(scales, (i & mask) >> low)))
        return
    for run in range(0, size, 1 << low):
        if run & mask:
            factor = simd.factor(scales[(run & mask) >> low])
            for i in range(run, run + (1 << low), VECTOR_BYTES):
                simd.store(data, i, simd.mul_by(simd.load(data, i), factor))
