"""The ring switch's weights: linear maps over GF(2), applied to tables of eq."""

from collections.abc import Sequence

from binius_py.core import field
from binius_py.core.backend import Point
from binius_py.core.field import BITS, BYTES, Bytes, Elements
from binius_py.core.layout import Table
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    LANES,
    VECTOR_BYTES,
    Elems,
    Index,
    Vecs,
    as_elems,
    as_vecs,
    factor,
    fence,
    mul_by,
    scratch,
    stream_if,
)
from binius_py.cpu.runtime.simd.bits import (
    MAP_BYTES,
    PLANES,
    digits_of,
    map_digits,
    prepare_planes,
    transpose_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.columns import VECTORS, prepare_maps
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import GRAIN, outer

_GROUP = PLANES * LANES
"""The elements that are mapped at a time."""

_PAIRS = PLANES // 2

_LOG_LOW = 12
"""The row variables whose eq table stays in the L2 cache."""

LOG_OWN_MAP = 10
"""Fewer rows do not repay a map of their own."""

_MAP_VECTORS = MAP_BYTES // VECTOR_BYTES
_ONE = field.to_array([1])
_ALL = 62
"""The log length of a run that never ends."""


def switch_weights(
    tables: Sequence[Table], columns: Elements, point: Point, phi: Bytes, length: int
) -> Elements:
    """Those of the last few tables, from the first one's start, filled up with zeros."""
    origin = tables[0].start
    size = short = tables[-1].stop - origin
    out = memory.elements(length + _GROUP)
    out[size:] = 0
    for table in tables:
        scales = columns[table.first_column : table.first_column + table.columns]
        own = out[table.start - origin : table.stop - origin]
        if table.log_height >= LOG_OWN_MAP:
            map_eq(own, phi, _ALL, scales, point[: table.log_height])
        else:
            own[:] = outer(scales, eq(point[: table.log_height], table.height)).reshape(-1, 2)
            short = min(short, table.start - origin)
    map_in_place(out[short:], size - short, phi)
    return out[:length]


def map_bits(images: Elements, elements: Elements) -> Elements:
    count = len(elements)
    out = memory.elements(count + _GROUP)
    out[:count] = elements
    map_in_place(out, count, prepare_maps(images))
    return out[:count]


def map_in_place(elements: Elements, count: int, phi: Bytes) -> None:
    """The array must have room for a whole last group."""
    arguments = elements, _ONE, elements, _ALL, phi, _ALL, field.POWERS_OF_X, False
    parallel_for(_map_products, count, GRAIN, *arguments)


def map_eq(out: Elements, maps: Bytes, log_run: int, scales: Elements, point: Point) -> None:
    """The images of each scale times eq(point). Each 2^log_run of them have a map of their own."""
    low = min(len(point), _LOG_LOW)
    scales = outer(scales.reshape(-1, 2), eq(point[low:], 1 << len(point) - low))
    rows, far = eq(point[:low], 1 << low), len(out) >= memory.FAR
    arguments = out, scales, rows, low, maps, log_run, field.POWERS_OF_X, far
    parallel_for(_map_products, len(out), GRAIN, *arguments)


@unrolled
def _write_group(out: Elems, vectors: Vecs, far: Index) -> None:
    for i in range(PLANES):
        stream_if(far, out, LANES * i, vectors[i])


@helper
def _map_group(out: Elems, source: Elems, tables: Elems, far: int) -> None:
    planes, images = scratch(PLANES), scratch(PLANES)
    transpose_bytes(planes, as_vecs(source))
    map_digits(images, tables, digits_of(planes), 1, _PAIRS, source)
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
    maps: Elems,
    log_run: int,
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
            tables = maps + (first >> log_run) * (MAP_BYTES // BYTES)
            for at in range(0, BITS, _GROUP):
                _map_group(images + at, images + at, tables, 0)
            for pair in range(_PAIRS):
                prepare_planes(scaled, images, pair)
        _map_group(out + first, rows + row, scaled, far)
    fence()
