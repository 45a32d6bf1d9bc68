"""Passes that read words as bits: folding the columns, and the ring switch's linear map.

The bit fold of a block of 128 words is out[v] = Σ_j weight[j]·bit_v(word[j]). That is the linear
map with the weights for images, applied to the block's transpose.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.backend import LaneRounds, Point, Rounds
from binius_py.core.field import BITS, BYTES, LOG_BITS, Bytes, Elements
from binius_py.core.layout import Layout
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    VECTOR_BYTES,
    Elems,
    Index,
    Vecs,
    as_elems,
    as_vecs,
    copy_bytes,
    factor,
    fence,
    greatest,
    least,
    load_three,
    mul_add,
    mul_by,
    prefetch,
    reduce,
    scratch,
    store_lanes,
    store_vectors,
    stream_if,
    zero_bytes,
)
from binius_py.cpu.runtime.simd.bits import (
    BIT_ORDER,
    DIGITS,
    MAP_BYTES,
    PLANES,
    digits_of,
    map_digits,
    prepare_planes,
    slice_words,
    transpose_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.products import product_rounds
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import AHEAD, GRAIN, multiply

VECTORS = BITS // LANES
"""The vectors in a block."""

_TOTALS = 3 * VECTORS

FOLD_ORDER = np.array(BIT_ORDER, np.int64)
"""The bit v that each entry of a folded block is for."""

_GROUP = PLANES * LANES
"""The elements that are mapped at a time."""

_PAIRS = PLANES // 2

_LOG_SPAN = 9
"""This many rows of a column are summed as planes, and then share a product by their weight."""

_MOST_DIGITS = 2 * DIGITS << _LOG_SPAN - LOG_BITS

_LOG_PIECE = 15
"""A thread folds up to this many rows of a column at a time."""

_LOG_LOW = 12
"""The row variables whose eq table stays in the L2 cache."""

_SHORT = 1 << 10
"""A column with fewer rows does not repay a map of its own."""

_MAP_VECTORS = MAP_BYTES // VECTOR_BYTES


def prepare_maps(images: Elements) -> Bytes:
    """For each 128 images, the linear map that takes x^j to the j-th, or to zero past their end."""
    maps = -(-len(images) // BITS)
    padded = np.zeros((maps * BITS, 2), np.uint64)
    padded[: len(images)] = images
    tables = memory.empty(maps * MAP_BYTES)
    _prepare_maps(tables, padded, maps)
    return tables


@brief_kernel
def _prepare_maps(tables: Elems, images: Elems, maps: int) -> None:
    for pair in range(maps * _PAIRS):
        prepare_planes(tables, images, pair)


@helper
def fold_words(out: Vecs, words: Elems, tables: Elems, count: int) -> None:
    """Folds 16, 32 or 64 words, or a few blocks, each by its own map. `out` may be `words`."""
    digits, images = scratch(_MOST_DIGITS), scratch(PLANES)
    blocks, pairs = count + BITS - 1 >> LOG_BITS, least(count >> 4, _PAIRS)
    for block in range(blocks):
        own = words + BITS * block
        for pair in range(pairs):
            _prefetch_pair(own + (16 * pair + AHEAD))
            slice_words(digits + 2 * DIGITS * block, own, pair)
    for half in range(2):
        map_digits(images, tables, digits + half * DIGITS, blocks, pairs)
        transpose_bytes(out + half * PLANES, images)


@unrolled
def _prefetch_pair(words: Elems) -> None:
    for at in range(0, 16, LANES):
        prefetch(words, at)


def fold_columns(layout: Layout, lanes: Elements, point: Point) -> tuple[Elements, LaneRounds]:
    z = lanes.reshape(-1, 2)

    def lane_rounds(columns: Elements, images: Elements) -> Rounds[tuple[Elements, Elements]]:
        weights = _switch_weights(layout, columns, point, images, len(z))
        return product_rounds(weights.reshape(lanes.shape), lanes, field.ceil_log2(len(lanes)))

    return _fold_tables(layout, z, point), lane_rounds


def _fold_tables(layout: Layout, z: Elements, point: Point) -> Elements:
    out, maps = memory.elements(layout.columns, BITS), {}
    for table in layout.tables:
        low, log_piece = min(table.log_height, _LOG_SPAN), min(table.log_height, _LOG_PIECE)
        if low not in maps:
            maps[low] = prepare_maps(eq(point[:low], 1 << low))
        weights = eq(point[low : table.log_height], table.height >> low)
        pieces = table.height >> log_piece
        own = out[table.first_column :][: table.columns]
        folds = own if pieces == 1 else memory.elements(table.columns, pieces, BITS)
        arguments = folds, z[table.start :], 1 << log_piece, maps[low], weights, len(weights)
        grain = max(GRAIN >> max(log_piece, LOG_BITS), 1)
        parallel_for(_fold_pieces, table.columns * pieces, grain, *arguments, FOLD_ORDER)
        if pieces > 1:
            np.bitwise_xor.reduce(folds, axis=1, out=own)
    return out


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
    """Each piece has `length` words. Span i of the table has weight i modulo `period`."""
    folded, totals = scratch(VECTORS), scratch(_TOTALS)
    span = least(length, 1 << _LOG_SPAN)
    for piece in range(start, stop):
        zero_bytes(totals, _TOTALS * VECTOR_BYTES)
        for first in range(piece * length, (piece + 1) * length, span):
            words = z + first
            if length < BITS:
                zero_bytes(folded, BITS * BYTES)
                copy_bytes(folded, words, length * BYTES)
                words = as_elems(folded)
            fold_words(folded, words, tables, greatest(span, BITS))
            weight = weights[first >> _LOG_SPAN & period - 1]
            for i in range(VECTORS):
                store_vectors(totals + 3 * i, mul_add(load_three(totals, i), folded[i], weight))
        for i in range(VECTORS):
            v = order[LANES * i]
            store_lanes(out, piece * BITS + v, order[1], reduce(load_three(totals, i)))


def _switch_weights(
    layout: Layout, columns: Elements, point: Point, images: Elements, length: int
) -> Elements:
    out, tables = memory.elements(length + _GROUP), prepare_maps(images)
    out[layout.size :] = 0
    short = layout.size
    for table in layout.tables:
        low = min(table.log_height, _LOG_LOW)
        scales = columns[table.first_column :][: table.columns, None]
        rows, own = eq(point[:low], 1 << low), out[table.start : table.stop]
        if table.height < _SHORT:
            own[:], short = multiply(scales, rows).reshape(-1, 2), min(short, table.start)
            continue
        scales = multiply(scales, eq(point[low : table.log_height], table.height >> low))
        arguments = own, scales, rows, low, tables, field.POWERS_OF_X, length >= memory.FAR
        parallel_for(_map_products, len(own), GRAIN, *arguments)
    # The short tables are last, and are mapped together, in place.
    rest = out[short:]
    _map_products(
        0,
        layout.size - short,
        rest,
        field.to_array([1]),
        rest,
        62,
        tables,
        field.POWERS_OF_X,
        False,
    )
    return out[:length]


@unrolled
def _write_group(out: Elems, vectors: Vecs, far: Index) -> None:
    for i in range(PLANES):
        stream_if(far, out, LANES * i, vectors[i])


@helper
def _map_group(out: Elems, source: Elems, tables: Elems, far: int) -> None:
    planes, images = scratch(PLANES), scratch(PLANES)
    transpose_bytes(planes, as_vecs(source))
    map_digits(images, tables, digits_of(planes), 1, _PAIRS)
    transpose_bytes(planes, images)
    _write_group(out, planes, far)


@kernel
def _map_products(
    start: int,
    stop: int,
    out: Elems,
    scales: Elems,
    rows: Elems,
    low: int,
    tables: Elems,
    powers: Vecs,
    far: int,
) -> None:
    """Entry i is the image of scales[i >> low]·rows[i mod 2^low].

    A scale and the map make one map, which takes x^j to the image of scale·x^j.
    """
    images, scaled = as_elems(scratch(VECTORS)), as_elems(scratch(_MAP_VECTORS))
    for first in range(start, stop, _GROUP):
        row = first & (1 << low) - 1
        if first == start or row == 0:
            scale = factor(scales[first >> low])
            for i in range(VECTORS):
                as_vecs(images)[i] = mul_by(powers[i], scale)
            for at in range(0, BITS, _GROUP):
                _map_group(images + at, images + at, tables, 0)
            for pair in range(_PAIRS):
                prepare_planes(scaled, images, pair)
        _map_group(out + first, rows + row, scaled, far)
    fence()
