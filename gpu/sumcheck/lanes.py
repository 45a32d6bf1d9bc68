"""The columns' bit folds, and the lane rounds that follow from them.

Where most of the witness is in tall columns, the rounds run on the short form of core/segments.py.
The ring switch's weights are then made for one lane only, and the lanes are read once.
"""

import struct
from functools import partial

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Host, LaneRounds, Point, Rounds, with_challenges
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements, ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.segments import ShortForm
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module
from binius_py.gpu.runtime.sums import pack
from binius_py.gpu.sumcheck import columns, products

MODULE = Module.from_file("sumcheck/lanes.cu")

SHORTENED_ELEMENTS = 1 << 21
"""For fewer, the passes that the short form saves take less time than its launches."""

_LENGTHEN_THREADS, _LENGTHEN_ELEMENTS = 512, 4096


def fold_columns(
    host: Host, layout: Layout, lanes: Array, point: Point
) -> tuple[Array, LaneRounds]:
    count, length = lanes.shape[:2]
    lanes, shape = memory.upload(lanes), short_form(layout, ceil_log2(length))
    if shape is None:
        folds = columns.bit_folds(layout, lanes, point)
        return folds, partial(_plain_rounds, host, layout, lanes, point)
    segments = count * length >> shape.log_segment
    folds = columns.bit_folds(layout, lanes, point, segments, shape.log_segment)
    folds, of_segments = folds[: layout.columns], folds[layout.columns :]
    return folds, partial(_short_rounds, host, layout, lanes, point, shape, of_segments)


def short_form(layout: Layout, log_lane: int) -> ShortForm | None:
    worthwhile = layout.size >= SHORTENED_ELEMENTS
    return ShortForm.of(layout, log_lane, columns.LOG_LONGEST_PIECE) if worthwhile else None


def _packed(shape: ShortForm) -> bytes:
    """As the `Shape` of lanes.cu."""
    return struct.pack("<2Q2I", *shape)


def _plain_rounds(
    host: Host, layout: Layout, lanes: Array, point: Point, on_columns: Elements, images: Elements
) -> Rounds[tuple[Array, Array]]:
    weights = columns.switch_weights(layout, on_columns, point, images, lanes.size // 2)
    return products.product_rounds(host, weights.reshape(lanes.shape), lanes, ceil_log2(len(lanes)))


def _short_rounds(
    host: Host,
    layout: Layout,
    lanes: Array,
    point: Point,
    shape: ShortForm,
    folds: Array,
    on_columns: Elements,
    images: Elements,
) -> Rounds[tuple[Array, Array]]:
    count, length = lanes.shape[:2]
    inner, r = 1 << ceil_log2(shape.row_elements), pack(point[: layout.tables[0].log_height])
    both, given = memory.elements(2, count, inner), np.concatenate([images, on_columns])
    source = _packed(shape), lanes, folds, _columns(layout), layout.columns, given, r
    MODULE["shorten"]((inner // field.BITS, count), field.BITS, both, *source)

    rounds = products.product_rounds(host, both[0], both[1], ceil_log2(count))
    challenges, (short_weights, _) = yield from with_challenges(rounds)
    folded, weights = products.bind_rows(lanes, challenges), memory.elements(length)
    blocks, arguments = length // _LENGTHEN_ELEMENTS, (weights, _packed(shape), short_weights, r)
    MODULE["lengthen"](blocks, _LENGTHEN_THREADS, *arguments, shared=columns.TABLE_BYTES)
    return weights, folded


@weak_cache
def _columns(layout: Layout) -> Array:
    return memory.resident(np.column_stack([layout.column_starts, layout.column_log_heights]))
