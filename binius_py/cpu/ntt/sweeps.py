"""Batches of transforms, as a few sweeps over memory.

The lowest layers act on blocks of neighbouring points. A thread takes a block in every row, so
that the rows share its twiddles. Each other sweep does some layers on tiles of strided runs, which
it gathers into a scratch buffer: a power-of-two stride would put them all in a few cache sets.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Elements, ceil_log2
from binius_py.cpu.ntt.butterflies import TWIDDLE_SIZE
from binius_py.cpu.ntt.passes import (
    FORWARD,
    INVERSE,
    LOG_LANES,
    STREAMING,
    fill_heap,
    inner_layers,
    outer_layers,
)
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.simd import LANES, Elems
from binius_py.cpu.runtime.threads import parallel_for

SHORTEST = 32
_LOG_BLOCK = 10
_LOG_TILE = 14 if current_form().has("avx512f") else 12
"""A tile and the next one's source share the L2 cache, which is as small as 256 KiB with AVX2."""

_LOG_SHORTEST_RUN = 6
_MOST_PASSES = 3
_LOG_GRAIN = 14


class Coset(NamedTuple):
    """W_j(2^b) at table[j, b], for j and b under LOG_DOMAIN, and W_j at the first point."""

    table: Elements
    offsets: Elements


def block_log_size(log_size: int, at_least: int = 0) -> int:
    """The layers of the block sweep. It leaves the others whole passes of three."""
    return log_size - max(log_size - max(_LOG_BLOCK, at_least), 0) // 3 * 3


def grain(log_item: int) -> int:
    """For `parallel_for`, over items of 2^log_item elements."""
    return max(1 << _LOG_GRAIN >> log_item, 1)


def transform(target: Elements, source: Elements, coset: Coset, inverse: bool) -> None:
    """From shape (rows, n) to (rows, N), for SHORTEST ≤ n ≤ N. The inverse has n = N."""
    rows, log_length, log_size = len(target), ceil_log2(target.shape[1]), ceil_log2(source.shape[1])
    log_block = block_log_size(log_size)
    if log_block < log_size and not inverse:
        tile_sweeps(target, source, coset, log_block, inverse)
        source = target

    def sweep(start: int, stop: int) -> None:
        work, heap = memory.elements(1 << log_block), memory.elements(TWIDDLE_SIZE << log_block)
        shape = rows, target.shape[1], source.shape[1], log_block
        _blocks(start, stop, target, source, work, heap, *coset, *shape, inverse)

    parallel_for(sweep, rows << log_length - log_block, grain(log_block))
    if log_block < log_size and inverse:
        tile_sweeps(target, target, coset, log_block, inverse)


@kernel
def _blocks(
    start: int,
    stop: int,
    target: Elems,
    source: Elems,
    work: Elems,
    heap: Elems,
    table: Elems,
    offsets: Elems,
    rows: int,
    length: int,
    size: int,
    log_block: int,
    inverse: int,
) -> None:
    for block in range(start, stop):
        row, point = block % rows, block // rows << log_block
        if row == 0 or block == start:
            fill_heap(heap, table, offsets, point, 0, log_block, 0)
        given, out = source + (row * size + (point & size - 1)), target + (row * length + point)
        following = (
            given + size if row + 1 < rows else source + (point + (1 << log_block) & size - 1)
        )
        depth = log_block - LOG_LANES
        if inverse:
            inner_layers(work, given, log_block, heap, INVERSE)
            outer_layers(
                (out, LANES), (work, LANES), following, work, LOG_LANES, depth, heap, INVERSE
            )
        else:
            outer_layers(
                (work, LANES), (given, LANES), following, work, LOG_LANES, depth, heap, FORWARD
            )
            inner_layers(out, work, log_block, heap, FORWARD)


def tile_sweeps(
    target: Elements, source: Elements, coset: Coset, log_block: int, inverse: bool
) -> None:
    """The layers from `log_block` up, on arrays shaped (rows, N) and (rows, n)."""
    passes = (ceil_log2(source.shape[1]) - log_block) // 3
    count = -(-passes // _MOST_PASSES)
    bounds = [log_block + 3 * (passes * i // count) for i in range(count + 1)]
    for low, high in list(pairwise(bounds))[:: 1 if inverse else -1]:
        _tile_sweep(target, source, coset, low, high - low, inverse)
        source = target


def _tile_sweep(
    target: Elements, source: Elements, coset: Coset, low: int, depth: int, inverse: bool
) -> None:
    log_run = min(max(_LOG_TILE - depth, _LOG_SHORTEST_RUN), low)
    shape = ceil_log2(target.shape[1]), ceil_log2(source.shape[1]), low, depth, log_run
    far = target.size // 2 >= memory.FAR and not np.may_share_memory(target, source)
    streaming = far and target.ctypes.data % simd.VECTOR_BYTES == 0
    mode = INVERSE if inverse else STREAMING if streaming else FORWARD

    def sweep(start: int, stop: int) -> None:
        work, heap = memory.elements(1 << depth + log_run), memory.elements(TWIDDLE_SIZE << depth)
        _tiles(start, stop, target, source, work, heap, *coset, *shape, mode)

    parallel_for(sweep, target.size // 2 >> depth + log_run, grain(depth + log_run))


@kernel
def _tiles(
    start: int,
    stop: int,
    target: Elems,
    source: Elems,
    work: Elems,
    heap: Elems,
    table: Elems,
    offsets: Elems,
    log_length: int,
    log_size: int,
    low: int,
    depth: int,
    log_run: int,
    mode: int,
) -> None:
    """Tiles that read the same coefficients follow each other."""
    log_cosets, log_across = log_length - log_size, low - log_run
    for tile in range(start, stop):
        coset, rest = tile & (1 << log_cosets) - 1, tile >> log_cosets
        block = rest >> log_across << low + depth
        first = block + ((rest & (1 << log_across) - 1) << log_run)
        point = coset << log_size | block & (1 << log_size) - 1
        at = (block >> log_size << log_length) + point + first - block
        fill_heap(heap, table, offsets, point, low, depth, 0)
        out, given = (target + at, 1 << low), (source + first, 1 << low)
        following = source + (first + (1 << log_run))
        outer_layers(out, given, following, work, log_run, depth, heap, mode)
    simd.fence()
