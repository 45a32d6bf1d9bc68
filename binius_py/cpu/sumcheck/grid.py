"""The first rounds of the zerocheck, from sums on the grid {0, 1, ∞}^7.

A *block* is 128 words, one for each corner of the grid. Each lane of a vector takes a block of its
own, with its own weight. A *batch* is `_DEPTH` vectors of blocks, and is summed in registers before
it is added to a point's unreduced total.

A batch is extended to the grid depth first, highest variable first, so that nearly all the work is
in the L1 cache. A node of that tree is an array of corners, each `_DEPTH` vectors of a and then as
many of b. Its children are its two halves, and their sum.
"""

import functools
import itertools
import operator

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point, Rounds
from binius_py.core.field import BYTES, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    LANES,
    PRODUCT_LANES,
    VECTOR_BYTES,
    Elems,
    Index,
    Vec,
    Vecs,
    as_elems,
    as_i64,
    as_vecs,
    copy_bytes,
    factor,
    greatest,
    in_parts,
    load,
    load_first,
    load_lanes,
    load_three,
    mul,
    mul_add,
    mul_by,
    prefetch,
    reduce,
    scratch,
    store,
    store_vectors,
    sum_lanes,
    transpose,
    zero,
    zero_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for

LOG_BLOCK = 7
BLOCK = 1 << LOG_BLOCK
_POINTS = 3**LOG_BLOCK
_DEPTH = 3
_BATCH = _DEPTH * LANES * BLOCK
_CORNER = 2 * _DEPTH
_LEAF = 2
"""The variables that are extended in registers."""
_LEVELS = LOG_BLOCK - _LEAF

SKIPS_LAST_INFINITY = PRODUCT_LANES == 1
"""Where multiplies are slowest, a bit fold costs less than the third of the grid with ∞ on top."""

_LEAVES = 3**_LEVELS - SKIPS_LAST_INFINITY * 3 ** (_LEVELS - 1)


def and_grid(a: Elements, b: Elements, weights: Elements) -> Elements:
    """Σ_block weights[block]·(a & b), at each point of the grid, or zero at those skipped."""

    def some_batches(start: int, stop: int) -> Elements:
        out, nodes = memory.elements(_POINTS), memory.elements(2 * BLOCK * _CORNER * LANES)
        totals = memory.elements(3 * _POINTS * LANES)
        _sum_batches(start, stop, out, a, b, len(a), weights, len(weights), nodes, totals)
        return out

    return functools.reduce(operator.xor, parallel_for(some_batches, -(-len(a) // _BATCH), 16))


@unrolled
def _spread_corners(root: Vecs, blocks: Elems, corner: Index) -> None:
    """Four corners of four blocks."""
    rows = [load(blocks, BLOCK * lane + corner) for lane in range(LANES)]
    for k, vector in enumerate(transpose(rows, 128)):
        root[(corner + k) * _CORNER] = vector


@helper
def _load_batch(root: Vecs, words: Elems, count: int, spare: Elems) -> None:
    for depth in range(_DEPTH):
        blocks, rest = words + depth * LANES * BLOCK, count - depth * LANES * BLOCK
        if rest < LANES * BLOCK:
            zero_bytes(spare, BYTES * LANES * BLOCK)
            copy_bytes(spare, blocks, BYTES * greatest(rest, 0))
            blocks = spare
        for corner in range(0, BLOCK, LANES):
            _spread_corners(root + depth, blocks, corner)


@unrolled
def _add_halves(out: Vecs, node: Vecs, half: Index, at: Index) -> None:
    for i in range(_CORNER):
        out[at + i] = node[at + i] ^ node[at + half + i]


@unrolled
def _add_edge(totals: Vecs, edge: Vecs, weights: Vecs, other: int) -> None:
    """The three points on an edge, or on its sum with the one `other` corners on."""
    with in_parts(PRODUCT_LANES, totals, edge, weights) as views:
        _add_points(other, *views)


def _add_points(other: int, totals: Vecs, edge: Vecs, weights: Vecs) -> None:
    def line(at: int) -> tuple[Vec, Vec, Vec]:
        low, high = (edge[at + k * _CORNER] for k in (0, 1))
        if other:
            low, high = low ^ edge[at + other * _CORNER], high ^ edge[at + (other + 1) * _CORNER]
        return low, high, low ^ high

    sums = [load_three(totals, point) for point in range(3)]
    for depth in range(_DEPTH):
        points = zip(sums, line(depth), line(_DEPTH + depth), strict=True)
        sums = [mul_add(total, x & y, weights[depth]) for total, x, y in points]
    store_vectors(totals, [*itertools.chain(*sums)])


@helper
def _add_leaf(totals: Vecs, leaf: Vecs, weights: Vecs) -> None:
    for edge in range(2):
        _add_edge(totals + 9 * edge, leaf + 2 * _CORNER * edge, weights, 0)
    _add_edge(totals + 18, leaf, weights, 2)


@unrolled
def _prefetch_share(words: Elems, leaf: Index) -> None:
    lines = -(-_BATCH // LANES // _LEAVES)
    for line in range(lines):
        prefetch(words, LANES * (lines * leaf + line))


@kernel
def _sum_batches(
    start: int,
    stop: int,
    out: Elems,
    a: Elems,
    b: Elems,
    count: int,
    all_weights: Elems,
    blocks: int,
    nodes: Vecs,
    totals: Vecs,
) -> None:
    """`nodes` has the root and then, for each level, room for a sum of halves."""
    weights, spare = scratch(_DEPTH), as_elems(scratch(BLOCK))
    path, digits = as_i64(scratch(1)), as_i64(scratch(1))
    zero_bytes(totals, 3 * _POINTS * VECTOR_BYTES)
    for batch in range(start, stop):
        first = batch * _BATCH
        for side in range(2):
            _load_batch(nodes + side * _DEPTH, (b if side else a) + first, count - first, spare)
        for depth in range(_DEPTH):
            block = first // BLOCK + depth * LANES
            weights[depth] = load_first(all_weights, block, blocks - block)
        as_vecs(path)[0] = as_vecs(digits)[0] = zero()
        for leaf in range(_LEAVES):
            _prefetch_share(a + first + _BATCH, leaf)
            _prefetch_share(b + first + _BATCH, leaf)
            _add_leaf(totals + 27 * leaf, nodes + path[_LEVELS], weights)
            level = _LEVELS
            while level and digits[level] == 2:
                digits[level] = 0
                level -= 1
            if level:
                digits[level] += 1
                half = BLOCK * _CORNER >> level
                node = path[level - 1] + half
                if digits[level] == 2:
                    node = 2 * BLOCK * _CORNER - 2 * half
                    for at in range(0, half, _CORNER):
                        _add_halves(nodes + node, nodes + path[level - 1], half, at)
                for below in range(level, _LEVELS + 1):
                    path[below] = node
    for point in range(_POINTS):
        out[point] = sum_lanes(reduce(load_three(totals, point)))


def grid_rounds(grid: Elements, rounds: int, point: Point | None = None) -> Rounds[list[int]]:
    # A vector may read and write past the grid's end.
    values = np.empty((3**rounds + 3 * LANES, 2), np.uint64)
    values[: 3**rounds] = grid
    bases = field.to_array([1] * rounds if point is None else point)
    challenges: list[int] = []
    corners = np.empty((1 << rounds, 2), np.uint64)
    for j in range(rounds):
        challenge, points = (challenges[-1], 3 ** (rounds - j)) if j else (0, 0)
        message = _grid_round.entry(values, points, challenge, bases, j, rounds, corners)
        challenges.append((yield message))
    return challenges


@brief_kernel
def _grid_round(
    grid: Elems, points: int, challenge: Vec, bases: Elems, j: int, rounds: int, corners: Elems
) -> tuple[Vec, Vec]:
    """Binds the lowest variable, which leaves `points` entries, and gives round j's message."""
    linear, square = factor(challenge), factor(challenge ^ mul(challenge, challenge))
    for i in range(0, points, LANES):
        low, high = load_lanes(grid, 3 * i, 3), load_lanes(grid, 3 * i + 1, 3)
        leading = load_lanes(grid, 3 * i + 2, 3)
        store(grid, i, low ^ mul_by(low ^ high, linear) ^ mul_by(leading, square))
    later = rounds - j - 1
    for corner in range(1 << later):
        index = 0
        for k in range(later):
            index = 3 * (index + (corner >> later - 1 - k & 1))
        corners[2 * corner], corners[2 * corner + 1] = grid[index + 1], grid[index + 2]
    for k in range(later):
        half, base = 1 << later - k, factor(bases[rounds - 1 - k])
        for i in range(half):
            corners[i] ^= mul_by(corners[half + i], base)
    return corners[0], corners[1]
