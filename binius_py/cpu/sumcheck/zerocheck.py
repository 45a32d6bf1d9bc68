"""The rounds of the zerocheck.

The grid gives the first seven. A bit fold then turns each block of 128 words into a row of 128
elements, one for each bit position v, and plain rounds bind the rows. While they do, a carries the
weight x^v, so that a pair of rows needs only inner products.

The grid skips the points with ∞ on top, as the seventh round's leading coefficient is an inner
product too: of the folds, by six challenges, of the sums of each block's halves.
"""

from functools import cache, reduce
from operator import xor

import numpy as np

from binius_py.core import field
from binius_py.core.backend import LaneSums, Point, Rounds
from binius_py.core.field import BITS, LOG_BITS, Bytes, Elements, ceil_log2
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import (
    Elems,
    Vec,
    Vecs,
    add_products,
    as_elems,
    new_sum,
    prefetch,
    scratch,
    sum_lanes,
    sum_of,
    times_x_power,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.columns import FOLD_ORDER, VECTORS, fold_words
from binius_py.cpu.sumcheck.grid import BLOCK, LOG_BLOCK, and_grid
from binius_py.cpu.sumcheck.grid_rounds import grid_rounds
from binius_py.cpu.sumcheck.maps import prepare_maps
from binius_py.cpu.sumcheck.passes import (
    add_pair,
    add_weighted,
    message_of,
    no_sums,
    total,
)
from binius_py.cpu.sumcheck.products import product_rounds, weighted_rounds
from binius_py.cpu.sumcheck.tensors import eq, monomials
from binius_py.cpu.sumcheck.vectors import GRAIN, dot, multiply

LONG_LANE = 1 << 16
"""For a shorter lane, a pass of its own costs less than adding up the grid at its end."""

_GRAIN = GRAIN // 8 // BLOCK
_BIT_POINT = tuple(1 << (1 << j) for j in range(LOG_BITS))
_BIT_SHIFTS = np.repeat(FOLD_ORDER % 64, 2)
_PLACE_OF_BIT = np.argsort(FOLD_ORDER)


@cache
def _inverse_bit_weights() -> Elements:
    return monomials([field.inverse(t) for t in _BIT_POINT], BITS)


def zerocheck(
    a: Elements, b: Elements, lanes: Elements, point: Point
) -> tuple[LaneSums, Rounds[tuple[int, int]]]:
    count, length = lanes.shape[:2]
    if length >= LONG_LANE:
        grid, found = and_grid(a, b, point, ceil_log2(length))
        sums = np.zeros((count, 2), np.uint64)
        sums[: len(found)] = found
    else:
        grid, _ = and_grid(a, b, point, len(point))
        sums = dot(lanes, monomials(point[: ceil_log2(length)], length))
    return lambda: sums, _and_rounds(a, b, point, grid)


def _and_rounds(a: Elements, b: Elements, point: Point, sums: Elements) -> Rounds[tuple[int, int]]:
    low, blocks = min(len(point), LOG_BLOCK), -(-len(a) // BLOCK)
    weights = monomials(point[low:], blocks)
    grid = grid_rounds(sums[: 3**low], low, point[:low])
    x, y = (memory.padded(words).reshape(-1, BLOCK, 2) for words in (a, b))
    del a, b
    challenges: list[int] = []
    for j in range(low):
        at_one, leading = grid.send(challenges[-1]) if j else next(grid)
        if j == LOG_BLOCK - 1:
            leading = _last_leading(x[:blocks], y[:blocks], challenges, weights)
        challenges.append((yield at_one, leading))

    message = _fold_rows(x, y, challenges, weights)
    pair_weights = np.ascontiguousarray(weights[::2])
    row_rounds = weighted_rounds(x[:blocks], y[:blocks], len(point) - low, pair_weights, message)
    del x, y
    x, y = yield from row_rounds

    x, y = (folded.take(_PLACE_OF_BIT, axis=0)[:, None] for folded in (x, y))
    x = multiply(x, _inverse_bit_weights()[:, None])
    x, y = yield from product_rounds(x, y, LOG_BITS, _BIT_POINT)
    return field.to_int(x), field.to_int(y)


def _maps(challenges: Point) -> Bytes:
    """The fold's map, and the same times x^64, which is for the upper bits of a."""
    images = np.zeros((2, BITS, 2), np.uint64)
    images[0, : 1 << len(challenges)] = eq(challenges, 1 << len(challenges))
    images[1] = multiply(images[0], field.POWERS_OF_X[64])
    return prepare_maps(images.reshape(-1, 2))


def _last_leading(a: Elements, b: Elements, challenges: Point, weights: Elements) -> int:
    """The leading coefficient of the grid's last round."""
    arguments = a, b, _maps(challenges), _BIT_SHIFTS, weights
    return reduce(xor, parallel_for(_fold_sums_of_halves, len(a), 2 * _GRAIN, *arguments))


@kernel
def _fold_sums_of_halves(
    start: int, stop: int, a: Vecs, b: Vecs, tables: Elems, shifts: Vecs, weights: Elems
) -> Vec:
    x, y, overall = scratch(VECTORS), scratch(VECTORS), new_sum()
    for block in range(start, stop):
        for side in range(2):
            words, row = (b if side else a) + block * VECTORS, y if side else x
            for i in range(VECTORS // 2):
                row[i] = words[i] ^ words[VECTORS // 2 + i]
            fold_words(
                row, as_elems(row), tables, 1 - side, BLOCK // 2, as_elems(words) + 2 * BLOCK
            )
        part = new_sum()
        for i in range(VECTORS):
            prefetch(b if i & 1 else a, (block + 2) * VECTORS + (VECTORS + i >> 1))
            add_products((part,), (times_x_power(x[i], shifts[i]),), (y[i],))
        add_products((overall,), (sum_of(part),), (weights[block],))
    return sum_lanes(sum_of(overall))


def _fold_rows(a: Elements, b: Elements, challenges: Point, weights: Elements) -> tuple[int, int]:
    """Folds each block into a row, in place, and gives the next message."""
    arguments = a, b, _maps(challenges), _BIT_SHIFTS, weights
    return total(parallel_for(_fold_pairs, len(a) // 2, _GRAIN, *arguments))


@kernel
def _fold_pairs(
    start: int, stop: int, a: Vecs, b: Vecs, tables: Elems, shifts: Vecs, weights: Elems
) -> tuple[Vec, Vec]:
    sums = no_sums()
    for pair in range(start, stop):
        x, y, parts = a + 2 * pair * VECTORS, b + 2 * pair * VECTORS, no_sums()
        for k in range(4):
            block = (y if k >> 1 else x) + (k & 1) * VECTORS
            words = as_elems(block)
            fold_words(block, words, tables, k < 2, BLOCK, words + 2 * BLOCK)
        for i in range(VECTORS):
            low, high = times_x_power(x[i], shifts[i]), times_x_power(x[VECTORS + i], shifts[i])
            x[i], x[VECTORS + i] = low, high
            add_pair(parts, (low, high), (y[i], y[VECTORS + i]))
        add_weighted(sums, parts, weights[2 * pair])
    return message_of(sums)
