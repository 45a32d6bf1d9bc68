"""The rounds of the zerocheck.

The grid gives the first seven. A bit fold then turns each block of 128 words into a row of 128
elements, one for each bit position v, and plain rounds bind the rows. While they do, a carries the
weight x^v, so that a pair of rows needs only inner products.

If the grid skips the points with ∞ on top, the seventh round's leading coefficient is an inner
product too: of the folds, by six challenges, of the sums of each block's halves.
"""

from functools import cache, reduce
from operator import xor

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point, Rounds
from binius_py.core.field import BITS, LOG_BITS, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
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
    times_x64,
    times_x_power,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.columns import FOLD_ORDER, VECTORS, fold_words, prepare_maps
from binius_py.cpu.sumcheck.grid import BLOCK, LOG_BLOCK, SKIPS_LAST_INFINITY, and_grid, grid_rounds
from binius_py.cpu.sumcheck.products import (
    add_pair,
    add_weighted,
    message_of,
    no_sums,
    product_rounds,
    total,
    weighted_rounds,
)
from binius_py.cpu.sumcheck.tensors import eq, monomials
from binius_py.cpu.sumcheck.vectors import GRAIN, multiply

_GRAIN = GRAIN // 8 // BLOCK
_BIT_POINT = tuple(1 << (1 << j) for j in range(LOG_BITS))
_BIT_SHIFTS = np.repeat(FOLD_ORDER % 64, 2)
_PLACE_OF_BIT = np.argsort(FOLD_ORDER)


@cache
def _inverse_bit_weights() -> Elements:
    return monomials([field.inverse(t) for t in _BIT_POINT], BITS)


def and_rounds(a: Elements, b: Elements, point: Point) -> Rounds[tuple[int, int]]:
    low, blocks = min(len(point), LOG_BLOCK), -(-len(a) // BLOCK)
    weights = monomials(point[low:], blocks)
    grid = grid_rounds(and_grid(a, b, weights)[: 3**low], low, point[:low])
    x, y = (memory.padded(words).reshape(-1, BLOCK, 2) for words in (a, b))
    del a, b
    challenges: list[int] = []
    for j in range(low):
        at_one, leading = grid.send(challenges[-1]) if j else next(grid)
        if SKIPS_LAST_INFINITY and j == LOG_BLOCK - 1:
            leading = _last_leading(x[:blocks], y[:blocks], challenges, weights)
        challenges.append((yield at_one, leading))

    tables = prepare_maps(eq(challenges, 1 << low))
    message = total(
        parallel_for(_fold_pairs, len(x) // 2, _GRAIN, x, y, tables, _BIT_SHIFTS, weights)
    )
    pair_weights = np.ascontiguousarray(weights[::2])
    row_rounds = weighted_rounds(x[:blocks], y[:blocks], len(point) - low, pair_weights, message)
    del x, y  # so that the rounds can free them
    x, y = yield from row_rounds

    x, y = (folded.take(_PLACE_OF_BIT, axis=0)[:, None] for folded in (x, y))
    x = multiply(x, _inverse_bit_weights()[:, None])
    x, y = yield from product_rounds(x, y, LOG_BITS, _BIT_POINT)
    return field.to_int(x), field.to_int(y)


@helper
def _weigh(values: Vec, shifts: Vecs, i: int) -> Vec:
    """Vector i of a row, times x^v. A row's second half has the v from 64 up."""
    values = times_x_power(values, shifts[i])
    return times_x64(values) if i >= VECTORS // 2 else values


def _last_leading(a: Elements, b: Elements, challenges: Point, weights: Elements) -> int:
    """The leading coefficient of the grid's last round."""
    arguments = a, b, prepare_maps(eq(challenges, BLOCK // 2)), _BIT_SHIFTS, weights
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
            fold_words(row, as_elems(row), tables, BLOCK // 2)
        part = new_sum()
        for i in range(VECTORS):
            prefetch(a, (block + 2) * VECTORS + i)
            prefetch(b, (block + 2) * VECTORS + i)
            add_products((part,), (_weigh(x[i], shifts, i),), (y[i],))
        add_products((overall,), (sum_of(part),), (weights[block],))
    return sum_lanes(sum_of(overall))


@kernel
def _fold_pairs(
    start: int, stop: int, a: Vecs, b: Vecs, tables: Elems, shifts: Vecs, weights: Elems
) -> tuple[Vec, Vec]:
    """Folds pairs of blocks into rows, in place, and gives the next message."""
    sums = no_sums()
    for pair in range(start, stop):
        x, y, parts = a + 2 * pair * VECTORS, b + 2 * pair * VECTORS, no_sums()
        for k in range(4):
            block = (y if k >> 1 else x) + (k & 1) * VECTORS
            fold_words(block, as_elems(block), tables, BLOCK)
        for i in range(VECTORS):
            low, high = _weigh(x[i], shifts, i), _weigh(x[VECTORS + i], shifts, i)
            x[i], x[VECTORS + i] = low, high
            add_pair(parts, (low, high), (y[i], y[VECTORS + i]))
        add_weighted(sums, parts, weights[2 * pair])
    return message_of(sums)
