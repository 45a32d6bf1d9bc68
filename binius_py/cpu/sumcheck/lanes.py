"""The columns' bit folds, and the lane rounds that follow from them.

Where most of the witness is in tall columns, the rounds run on the short form of core/segments.py.
The ring switch's weights are then made for one lane only, and the lanes are read once.
"""

from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from binius_py.core import field
from binius_py.core.backend import LaneRounds, Point, Rounds, with_challenges
from binius_py.core.caching import weak_cache
from binius_py.core.field import BITS, Bytes, Elements, ceil_log2
from binius_py.core.layout import Layout, Table
from binius_py.core.segments import ShortForm
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import (
    LANES,
    VECTOR_BYTES,
    Elems,
    carry_down,
    factor,
    load,
    mul_by_parts,
    prefetch,
    scratch,
    store,
    zero_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck import switch
from binius_py.cpu.sumcheck.columns import bit_folds, transposed
from binius_py.cpu.sumcheck.maps import map_in_place, prepare_maps
from binius_py.cpu.sumcheck.products import product_rounds
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import GRAIN, multiply

SHORTENED_ELEMENTS = 1 << 16
"""For fewer, the passes that the short form saves take less time than its calls."""

_TILE = 512
"""Positions whose sums stay in the L1 cache while every lane passes by."""

_SUMS = 2 * _TILE // LANES


def short_form(layout: Layout, log_lane: int) -> ShortForm | None:
    worthwhile = layout.size >= SHORTENED_ELEMENTS
    return ShortForm.of(layout, log_lane, switch.LOG_OWN_MAP) if worthwhile else None


@weak_cache
def _bands(layout: Layout) -> list[Table]:
    """The tables of each height as one. Only their columns matter here, and a call costs more than
    a short table's work does.
    """
    groups = [list(group) for _, group in groupby(layout.tables, lambda table: table.log_height)]
    return [replace(group[0], columns=sum(table.columns for table in group)) for group in groups]


def fold_columns(layout: Layout, lanes: Elements, point: Point) -> tuple[Elements, LaneRounds]:
    z, form = lanes.reshape(-1, 2), short_form(layout, ceil_log2(lanes.shape[1]))
    maps: dict[int, Bytes] = {}
    rounds = partial(_plain_rounds, layout, lanes, point)
    if form:
        used = layout.size + -layout.size % (1 << form.log_segment)
        segments = memory.elements(used >> form.log_segment, BITS)
        bit_folds(segments, z[:used], point[: form.log_segment], maps)
        rounds = partial(_short_rounds, layout, lanes, point, form, segments)
    folds = memory.elements(layout.columns, BITS)
    for table in _bands(layout):
        out = folds[table.first_column : table.first_column + table.columns]
        if form and table.start < form.tall:
            own = segments[table.start >> form.log_segment : table.stop >> form.log_segment]
            weights = _segment_weights(form, point[: table.log_height])
            weighted = multiply(own.reshape(table.columns, -1, BITS, 2), weights[:, None])
            np.bitwise_xor.reduce(weighted, axis=1, out=out)
        else:
            bit_folds(out, z[table.start : table.stop], point[: table.log_height], maps)
    return folds, rounds


def _segment_weights(form: ShortForm, row_point: Point) -> Elements:
    return eq(row_point[form.log_segment :], 1 << len(row_point) - form.log_segment)


def _plain_rounds(
    layout: Layout, lanes: Elements, point: Point, columns: Elements, images: Elements
) -> Rounds[tuple[Elements, Elements]]:
    phi = prepare_maps(images)
    weights = switch.switch_weights(_bands(layout), columns, point, phi, lanes.size // 2)
    return product_rounds(weights.reshape(lanes.shape), lanes, ceil_log2(len(lanes)))


def _short_rounds(
    layout: Layout,
    lanes: Elements,
    point: Point,
    form: ShortForm,
    segments: Elements,
    columns: Elements,
    images: Elements,
) -> Rounds[tuple[Elements, Elements]]:
    (count, length), phi = lanes.shape[:2], prepare_maps(images)
    tall = [table for table in _bands(layout) if table.start < form.tall]
    scales = [
        multiply(
            columns[table.first_column :][: table.columns, None],
            _segment_weights(form, point[: table.log_height]),
        ).reshape(-1, 1, 2)
        for table in tall
    ]
    of_segments = multiply(np.concatenate(scales), field.POWERS_OF_X)
    map_in_place(of_segments, of_segments.size // 2, phi)
    weights, data = _rows(form, count, of_segments), _rows(form, count, transposed(segments))
    holders, positions = np.divmod(np.arange(form.tall, layout.size), length)
    whole = form.row_elements - form.short_size
    if short := _bands(layout)[len(tall) :]:
        of_short = switch.switch_weights(short, columns, point, phi, form.short_size)
        weights[holders, np.arange(whole, form.row_elements)] = of_short
        data[:, whole : form.row_elements] = lanes.take(positions, axis=1)
    challenges, (bound, _) = yield from with_challenges(
        product_rounds(weights, data, ceil_log2(count))
    )

    folded = memory.elements(length)
    arguments = folded, lanes, count, length, eq(challenges, count)
    parallel_for(_combine_lanes, length // _TILE, max(GRAIN // _TILE // count, 1), *arguments)
    weights, ones = memory.elements(length), field.to_array([1] * (whole // BITS))[:, None]
    maps = prepare_maps(bound[:whole])
    switch.map_eq(weights, maps, form.log_segment, ones, point[: form.log_segment])
    weights[positions] ^= bound[whole : form.row_elements]
    return weights, folded


def _rows(form: ShortForm, count: int, of_segments: Elements) -> Elements:
    """The segments' elements, lane by lane, and zeros."""
    whole = form.row_elements - form.short_size
    rows = memory.elements(count, 1 << ceil_log2(form.row_elements))
    rows[:] = 0
    for lane, first in enumerate(range(0, len(of_segments), whole // BITS)):
        own = of_segments[first : first + whole // BITS].reshape(-1, 2)
        rows[lane, : len(own)] = own
    return rows


@kernel
def _combine_lanes(
    start: int, stop: int, out: Elems, lanes: Elems, count: int, length: int, weights: Elems
) -> None:
    sums = scratch(_SUMS)
    for first in range(start * _TILE, stop * _TILE, _TILE):
        zero_bytes(sums, _SUMS * VECTOR_BYTES)
        for lane in range(count):
            tile, weight = lanes + (lane * length + first), factor(weights[lane])
            following = tile + length if lane + 1 < count else lanes + (first + _TILE)
            for i in range(_TILE // LANES):
                prefetch(following, LANES * i)
                low, high = mul_by_parts(load(tile, LANES * i), weight)
                sums[2 * i] ^= low
                sums[2 * i + 1] ^= high
        for i in range(_TILE // LANES):
            store(out, first + LANES * i, sums[2 * i] ^ carry_down(sums[2 * i + 1]))
