"""The columns' bit folds, and the lane rounds that follow from them.

Where most of the witness is in tall columns, the rounds run on the short form that lanes.cu
describes. The ring switch's weights are then made for one lane only, and the lanes are read once.
"""

import struct
from functools import partial
from typing import NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Host, LaneRounds, Point, Rounds
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements, ceil_log2
from binius_py.core.layout import Layout
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module
from binius_py.gpu.runtime.sums import pack
from binius_py.gpu.sumcheck import columns, products

MODULE = Module.from_file("sumcheck/lanes.cu")

SHORTENED_ELEMENTS = 1 << 21
"""For fewer, the passes that the short form saves take less time than its launches."""

_LENGTHEN_THREADS, _LENGTHEN_ELEMENTS = 512, 4096


class Shape(NamedTuple):
    """The `Shape` of lanes.cu."""

    tall: int
    short_size: int
    log_lane: int
    log_segment: int

    @property
    def row_elements(self) -> int:
        return (field.BITS << self.log_lane - self.log_segment) + self.short_size

    def pack(self) -> bytes:
        return struct.pack("<2Q2I", *self)


def fold_columns(
    host: Host, layout: Layout, lanes: Array, point: Point
) -> tuple[Array, LaneRounds]:
    count, length = lanes.shape[:2]
    lanes, shape = memory.upload(lanes), shortest(layout, ceil_log2(length))
    if shape is None:
        folds = columns.bit_folds(layout, lanes, point)
        return folds, partial(_plain_rounds, host, layout, lanes, point)
    segments = count * length >> shape.log_segment
    folds = columns.bit_folds(layout, lanes, point, segments, shape.log_segment)
    folds, of_segments = folds[: layout.columns], folds[layout.columns :]
    return folds, partial(_short_rounds, host, layout, lanes, point, shape, of_segments)


def shortest(layout: Layout, log_lane: int) -> Shape | None:
    """The segments that give the shortest rows, if those have at most a quarter of a lane."""
    if layout.size < SHORTENED_ELEMENTS:
        return None
    shapes = []
    for table in layout.tables:
        log_segment = min(table.log_height, log_lane)
        if log_segment >= columns.LOG_LONGEST_PIECE:
            shapes.append(Shape(table.stop, layout.size - table.stop, log_lane, log_segment))
    shape = min(shapes, key=lambda shape: shape.row_elements, default=None)
    return shape if shape and 4 * shape.row_elements <= 1 << log_lane else None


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
    shape: Shape,
    folds: Array,
    on_columns: Elements,
    images: Elements,
) -> Rounds[tuple[Array, Array]]:
    count, length = lanes.shape[:2]
    inner, r = 1 << ceil_log2(shape.row_elements), pack(point[: layout.tables[0].log_height])
    both, given = memory.elements(2, count, inner), np.concatenate([images, on_columns])
    source = shape.pack(), lanes, folds, _columns(layout), layout.columns, given, r
    MODULE["shorten"]((inner // field.BITS, count), field.BITS, both, *source)

    rounds = products.product_rounds(host, both[0], both[1], ceil_log2(count))
    challenges, (short_weights, _) = yield from _with_challenges(rounds)
    folded, weights = products.bind_rows(lanes, challenges), memory.elements(length)
    blocks, arguments = length // _LENGTHEN_ELEMENTS, (weights, shape.pack(), short_weights, r)
    MODULE["lengthen"](blocks, _LENGTHEN_THREADS, *arguments, shared=columns.TABLE_BYTES)
    return weights, folded


def _with_challenges(
    rounds: Rounds[tuple[Array, Array]],
) -> Rounds[tuple[list[int], tuple[Array, Array]]]:
    challenges: list[int] = []
    try:
        message = next(rounds)
        while True:
            challenges.append((yield message))
            message = rounds.send(challenges[-1])
    except StopIteration as stop:
        return challenges, stop.value


@weak_cache
def _columns(layout: Layout) -> Array:
    return memory.resident(np.column_stack([layout.column_starts, layout.column_log_heights]))
