"""Adds queries to weights: the transposed encoding of a sparse vector.

Cut the weights into rows, about as many as a coset has queries. In the layers inside a row, a query
only grows into its own table of X_i. The layers across rows treat every column alike, so a thread
takes a *strip* of columns through all of them, in its cache.
"""

import numpy as np

from binius_py.core.field import Elements, Indices, ceil_log2
from binius_py.cpu.commit.encoding import coset_at
from binius_py.cpu.ntt.passes import LOG_LANES, subspace_value
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, LANES, Elems, Vec
from binius_py.cpu.runtime.threads import parallel_for

_LOG_STRIP = 8
_STRIP_VECTORS = (1 << _LOG_STRIP) // LANES


def add_queries(
    weights: Elements, log_inv_rate: int, positions: Indices, coefficients: Elements
) -> Elements:
    log_size, count = ceil_log2(len(weights)), len(positions)
    if not weights.flags.writeable:
        weights = weights.copy()
    log_rows = ceil_log2(max(count >> log_inv_rate, 1))
    log_row = min(max(log_size - log_rows, LOG_LANES), log_size)
    log_strip, coset = min(log_row, _LOG_STRIP), coset_at(len(weights) << log_inv_rate)
    queries = np.ascontiguousarray(positions, np.int64), np.ascontiguousarray(coefficients), count

    def add(start: int, stop: int) -> None:
        work = memory.elements(max(1 << log_size - log_row + log_strip, LANES))
        _add_strips(start, stop, weights, work, *queries, *coset, log_size, log_row, log_strip)

    parallel_for(add, 1 << log_row - log_strip, max(128 // max(count, 1), 1))
    return weights


@helper
def _grow(
    out: Elems, first: Vec, table: Elems, offsets: Elems, position: int, variables: int
) -> None:
    """first·X_i(position), for i under 2^variables."""
    out[0] = first
    for j in range(variables):
        half, base = 1 << j, simd.factor(subspace_value(table, offsets, j, position))
        for i in range(half % LANES):
            out[half + i] = simd.mul_by(out[i], base)
        for i in range(0, half & -LANES, LANES):
            simd.store(out, half + i, simd.mul_by(simd.load(out, i), base))


@helper
def _join(block: Elems, half: int, twiddle: Vec, left: bool, right: bool) -> None:
    """A layer of transposed butterflies. A half that holds no query is taken as zero."""
    prepared = simd.factor(twiddle)
    for i in range(0, half, LANES):
        b = simd.load(block, half + i) if right else simd.zero()
        a = simd.load(block, i) ^ b if left else b
        simd.store(block, i, a)
        simd.store(block, half + i, b ^ simd.mul_by(a, prepared))


@helper
def _add(target: Elems, source: Elems, count: int) -> None:
    for i in range(count % LANES):
        target[i] ^= source[i]
    for i in range(0, count & -LANES, LANES):
        simd.store(target, i, simd.load(target, i) ^ simd.load(source, i))


@kernel
def _add_strips(
    start: int,
    stop: int,
    weights: Elems,
    work: Elems,
    positions: I64,
    coefficients: Elems,
    count: int,
    table: Elems,
    offsets: Elems,
    log_size: int,
    log_row: int,
    log_strip: int,
) -> None:
    """Each coset in turn. A block's layer follows its last query."""
    mask, spare = (1 << log_size) - 1, simd.as_elems(simd.scratch(_STRIP_VECTORS))
    for strip in range(start, stop):
        for query in range(count):
            position, scale = positions[query], coefficients[query]
            following = positions[query + 1] if query + 1 < count else -1
            for j in range(log_strip, log_row):
                if strip >> j - log_strip & 1:
                    scale = simd.mul(scale, subspace_value(table, offsets, j, position))
            row = work + ((position & mask) >> log_row << log_strip)
            shared = query > 0 and positions[query - 1] >> log_row == position >> log_row
            _grow(spare if shared else row, scale, table, offsets, position, log_strip)
            if shared:
                _add(row, spare, 1 << log_strip)

            first, j = query, log_row
            while j < log_size and following >> j + 1 != position >> j + 1:
                point = position >> j + 1 << j + 1
                while first and positions[first - 1] >= point:
                    first -= 1
                block = work + ((point & mask) >> log_row << log_strip)
                left, right = positions[first] >> j & 1 == 0, position >> j & 1 == 1
                twiddle = subspace_value(table, offsets, j, point)
                _join(block, 1 << j - log_row + log_strip, twiddle, left, right)
                j += 1
            if following >> log_size != position >> log_size:
                for i in range(1 << log_size - log_row):
                    target = weights + ((i << log_row) + (strip << log_strip))
                    _add(target, work + (i << log_strip), 1 << log_strip)
