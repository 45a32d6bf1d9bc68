"""Sums of a & b on the grid {0, 1, ∞}^7, which give the first rounds of the zerocheck.

A *block* is 128 words, one for each corner of the grid, and has a weight. A *batch* is eight
blocks. One vector has the low halves of a word of each, and another has the high halves, so
Karatsuba's products need no shuffles.

The points of the upper five variables are taken in order. Each has a *square*: the four corners of
the lower two, for a and for b. A square is read from the blocks, or is the sum of two earlier ones,
and is then extended in registers. The multiplies of one square hide the making of the next.
"""

import functools
import itertools
import operator

import numpy as np

from binius_py.core.backend import Point
from binius_py.core.field import Elements, ceil_log2
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    PRODUCT_LANES,
    VECTOR_BYTES,
    Elems,
    Index,
    Vec,
    Vecs,
    as_elems,
    clmul,
    factor,
    greatest,
    in_parts,
    interleave,
    least,
    load,
    load_first,
    load_three,
    mul_add,
    mul_by,
    prefetch,
    reduce,
    scratch,
    store_vectors,
    sum_lanes,
    transpose,
    wide_zero,
    zero_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.passes import padded
from binius_py.cpu.sumcheck.tensors import monomials

LOG_BLOCK = 7
BLOCK = 1 << LOG_BLOCK
_POINTS = 3**LOG_BLOCK
_BLOCKS = 2 * LANES
_BATCH = _BLOCKS * BLOCK
_BATCH_VECTORS = _BATCH // LANES
_CORNER = 4
"""The vectors for a corner: the two halves of a, and of b."""

_SQUARE = 4 * _CORNER

_SQUARES = 2 * 3 ** (LOG_BLOCK - 3)
"""The third of the grid with ∞ on top is skipped: a bit fold gives its round for less."""

_STEPS = np.array([np.base_repr(square, 3)[::-1].find("2") for square in range(_SQUARES)])
_STEPS = np.where(_STEPS < 0, 0, 3 ** abs(_STEPS))
"""A square is the sum of those one and two steps before it. One with no ∞ has a step of 0."""


_CORNERS = np.array([int(f"{corner:b}", 3) for corner in range(BLOCK)])


def and_grid(a: Elements, b: Elements, point: Point, log_lane: int) -> tuple[Elements, Elements]:
    """Σ_block monomials(point[7:])[block]·(a & b) at each point of the grid, or zero at those
    skipped; and each lane's inner product with monomials(point), from the corners.

    A lane has whole batches, or else is the only one.
    """
    lanes, log_batches = -(-len(a) >> log_lane), max(log_lane - ceil_log2(_BATCH), 0)
    within = monomials(point[LOG_BLOCK:log_lane], min(-(-len(a) // BLOCK), _BLOCKS << log_batches))
    across, on_corners = monomials(point[log_lane:], lanes), np.zeros((_POINTS, 2), np.uint64)
    corners = 1 << min(len(point), LOG_BLOCK)
    on_corners[_CORNERS[:corners]] = monomials(point[:LOG_BLOCK], corners)
    arguments = a, b, len(a), log_batches, within, len(within), across, on_corners, _STEPS

    def some_batches(start: int, stop: int) -> Elements:
        out = np.zeros((_POINTS + lanes, 2), np.uint64)
        squares = memory.elements(_SQUARES * _SQUARE * LANES)
        _sum_lanes(start, stop, out, *arguments, squares, memory.elements(3 * _POINTS * LANES))
        return out

    sums = functools.reduce(operator.xor, parallel_for(some_batches, -(-len(a) // _BATCH), 16))
    return sums[:_POINTS], sums[_POINTS:]


@unrolled
def _halves(first: Vec, second: Vec) -> list[Vec]:
    return [interleave(first, second, half, 64) for half in range(2)]


@unrolled
def _read_square(square: Vecs, words: Elems) -> None:
    """One side of it."""
    rows = [load(words, BLOCK * block) for block in range(_BLOCKS)]
    pairs = zip(transpose(rows[:LANES], 128), transpose(rows[LANES:], 128), strict=True)
    for corner, pair in enumerate(pairs):
        store_vectors(square + corner * _CORNER, _halves(*pair))


@unrolled
def _add_squares(square: Vecs, step: Index) -> None:
    for i in range(_SQUARE):
        square[i] = square[i - step * _SQUARE] ^ square[i - 2 * step * _SQUARE]


@unrolled
def _add_points(
    totals: Vecs, square: Vecs, weights: Vecs, a: Elems, b: Elems, number: Index
) -> None:
    """It also prefetches the square's share of the batch at a and b."""
    lines = -(-_BATCH // LANES // _SQUARES // 3)
    for edge, corners in enumerate(([0], [2], [0, 2])):
        for words, line in itertools.product((a, b), range(lines)):
            prefetch(words, LANES * (lines * (3 * number + edge) + line))
        with in_parts(PRODUCT_LANES, totals + 9 * edge, square, weights) as views:
            _add_edge(corners, *views)


def _add_edge(corners: list[int], totals: Vecs, square: Vecs, weights: Vecs) -> None:
    """The three points on the sum of the edges that start at these corners."""

    def line(at: int) -> tuple[Vec, Vec, Vec]:
        ends = ([square[(corner + end) * _CORNER + at] for corner in corners] for end in range(2))
        low, high = (functools.reduce(operator.xor, end) for end in ends)
        return low, high, low ^ high

    factors = [weights[k] for k in range(3)]
    a_low, a_high, b_low, b_high = map(line, range(_CORNER))
    for point in range(3):
        low, high = a_low[point] & b_low[point], a_high[point] & b_high[point]
        for k, part in enumerate((low, low ^ high, high)):
            totals[3 * point + k] ^= clmul(part, factors[k], 0, 0) ^ clmul(part, factors[k], 1, 1)


@helper
def _sum_batches(
    start: int,
    stop: int,
    a: Elems,
    b: Elems,
    count: int,
    all_weights: Elems,
    blocks: int,
    steps: I64,
    squares: Vecs,
    totals: Vecs,
) -> None:
    weights, a_spare, b_spare = scratch(3), scratch(_BATCH_VECTORS), scratch(_BATCH_VECTORS)
    zero_bytes(totals, 27 * _SQUARES * VECTOR_BYTES)
    for first in range(start * _BATCH, stop * _BATCH, _BATCH):
        x = padded(a + first, count - first, _BATCH, as_elems(a_spare))
        y = padded(b + first, count - first, _BATCH, as_elems(b_spare))
        block, corner = first // BLOCK, 0
        low, high = _halves(
            load_first(all_weights, block, blocks - block),
            load_first(all_weights, block + LANES, blocks - block - LANES),
        )
        store_vectors(weights, (low, low ^ high, high))
        for number in range(_SQUARES):
            square = squares + number * _SQUARE
            if steps[number]:
                _add_squares(square, steps[number])
            else:
                _read_square(square, x + corner)
                _read_square(square + 2, y + corner)
                corner += 4
            own, following = totals + 27 * number, first + _BATCH
            _add_points(own, square, weights, a + following, b + following, number)


@kernel
def _sum_lanes(
    start: int,
    stop: int,
    out: Elems,
    a: Elems,
    b: Elems,
    count: int,
    log_batches: int,
    within: Elems,
    blocks: int,
    across: Elems,
    on_corners: Elems,
    steps: I64,
    squares: Vecs,
    totals: Vecs,
) -> None:
    """A range of batches, a lane at a time. `out` has the grid and then the lanes' sums."""
    for lane in range(start >> log_batches, (stop - 1 >> log_batches) + 1):
        origin = lane << log_batches
        first, last, at = (
            greatest(start - origin, 0),
            least(stop - origin, 1 << log_batches),
            origin * _BATCH,
        )
        _sum_batches(
            first, last, a + at, b + at, count - at, within, blocks, steps, squares, totals
        )
        weight, lane_sum = factor(across[lane]), wide_zero()
        for point in range(9 * _SQUARES):
            total = sum_lanes(reduce(load_three(totals, point)))
            out[point] ^= mul_by(total, weight)
            lane_sum = mul_add(lane_sum, total, on_corners[point])
        out[_POINTS + lane] = reduce(lane_sum)
