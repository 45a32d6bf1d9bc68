"""Folds columns of words as bits.

The bit fold of a block of 128 words is out[v] = Σ_j weight[j]·bit_v(word[j]). That is the linear
map with the weights for images, applied to the block's transpose.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point
from binius_py.core.field import BITS, BYTES, LOG_BITS, Bytes, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    VECTOR_BYTES,
    Elems,
    Vecs,
    as_elems,
    greatest,
    least,
    load_first,
    load_three,
    mul_add,
    reduce,
    scratch,
    store_lanes,
    store_vectors,
    zero_bytes,
)
from binius_py.cpu.runtime.simd.bits import (
    BIT_ORDER,
    DIGITS,
    MAP_BYTES,
    PLANES,
    map_digits,
    slice_words,
    transpose_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.maps import PAIRS, prepare_maps
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import GRAIN

VECTORS = BITS // LANES
"""The vectors in a block."""

_TOTALS = 3 * VECTORS

FOLD_ORDER = np.array(BIT_ORDER, np.int64)
"""The bit v that each entry of a folded block is for."""

_LOG_SPAN = 9
"""This many rows of a column are summed as planes, and then share a product by their weight."""

_MOST_DIGITS = 2 * DIGITS << _LOG_SPAN - LOG_BITS

_LOG_PIECE = 15
"""A thread folds up to this many rows of a column at a time."""

_FEWEST_WORDS = 16
_ONE = field.to_array([1])


@helper
def fold_words(
    out: Vecs, words: Elems, tables: Elems, upper: int, count: int, ahead: Elems
) -> None:
    """Folds 16, 32 or 64 words, or a few blocks, each by its own map. `out` may be `words`.

    The bits from 64 up use the maps that are `upper` later. It prefetches `count` at `ahead`.
    """
    digits, images = scratch(_MOST_DIGITS), scratch(PLANES)
    blocks, pairs = count + BITS - 1 >> LOG_BITS, least(count >> 4, PAIRS)
    for block in range(blocks):
        for pair in range(pairs):
            slice_words(digits + 2 * DIGITS * block, words + BITS * block, pair)
    for half in range(2):
        own = tables + half * upper * (MAP_BYTES // BYTES)
        map_digits(images, own, digits + half * DIGITS, blocks, pairs, ahead + 8 * half)
        transpose_bytes(out + half * PLANES, images)


def bit_folds(out: Elements, words: Elements, point: Point, maps: dict[int, Bytes]) -> Elements:
    """Each run of 2^len(point) words, folded by eq(point) into a row of `out`. `maps` keeps what
    prefixes share.
    """
    low = min(len(point), _LOG_SPAN)
    if low not in maps:
        maps[low] = prepare_maps(eq(point[:low], 1 << low))
    weights = eq(point[low:], 1 << len(point) - low) if point[low:] else _ONE
    return _fold(out, words, len(point), maps[low], weights)


def transposed(blocks: Elements) -> Elements:
    """Each 128 elements as a matrix of bits."""
    out = memory.elements(blocks.size // 2 // BITS, BITS)
    return _fold(out, blocks, LOG_BITS, prepare_maps(field.POWERS_OF_X), _ONE)


def _fold(
    out: Elements, words: Elements, log_run: int, tables: Bytes, weights: Elements
) -> Elements:
    log_piece = min(log_run, _LOG_PIECE)
    runs, pieces = len(out), 1 << log_run - log_piece
    parts = out if pieces == 1 else memory.elements(runs, pieces, BITS)
    arguments = parts, words, 1 << log_piece, tables, weights, len(weights), FOLD_ORDER
    parallel_for(_fold_pieces, runs * pieces, max(GRAIN >> max(log_piece, LOG_BITS), 1), *arguments)
    return out if pieces == 1 else np.bitwise_xor.reduce(parts, axis=1, out=out)


@kernel
def _fold_pieces(
    start: int,
    stop: int,
    out: Elems,
    z: Elems,
    length: int,
    tables: Elems,
    weights: Elems,
    period: int,
    order: I64,
) -> None:
    """Each piece has `length` words. Span i of the table has weight i modulo `period`.

    The only weight of a period of 1 is 1.
    """
    folded, totals = scratch(VECTORS), scratch(_TOTALS)
    span = least(length, 1 << _LOG_SPAN)
    for piece in range(start, stop):
        if period > 1:
            zero_bytes(totals, _TOTALS * VECTOR_BYTES)
        for first in range(piece * length, (piece + 1) * length, span):
            words = z + first
            if length < _FEWEST_WORDS:
                for i in range(_FEWEST_WORDS // LANES):
                    folded[i] = load_first(words, LANES * i, length - LANES * i)
                words = as_elems(folded)
            count = greatest(span, _FEWEST_WORDS)
            fold_words(folded, words, tables, 0, count, z + (first + span))
            weight = weights[first >> _LOG_SPAN & period - 1]
            for i in range(VECTORS if period > 1 else 0):
                store_vectors(totals + 3 * i, mul_add(load_three(totals, i), folded[i], weight))
        for i in range(VECTORS):
            total = reduce(load_three(totals, i)) if period > 1 else folded[i]
            store_lanes(out, piece * BITS + order[LANES * i], order[1], total)
