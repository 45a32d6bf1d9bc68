"""The ring switch's weights: linear maps over GF(2), applied to tables of eq."""

from collections.abc import Sequence

from binius_py.core import field
from binius_py.core.backend import Point
from binius_py.core.field import BITS, BYTES, Bytes, Elements
from binius_py.core.layout import Table
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import (
    VECTOR_BYTES,
    Elems,
    Vecs,
    as_elems,
    as_vecs,
    factor,
    fence,
    mul_by,
    scratch,
)
from binius_py.cpu.runtime.simd.bits import (
    MAP_BYTES,
    prepare_planes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.columns import VECTORS
from binius_py.cpu.sumcheck.maps import GROUP, PAIRS, map_group, map_in_place
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import GRAIN, outer

_LOG_LOW = 12
"""The row variables whose eq table stays in the L2 cache."""

LOG_OWN_MAP = 10
"""Fewer rows do not repay a map of their own."""

_MAP_VECTORS = MAP_BYTES // VECTOR_BYTES
_ALL = 62
"""The log length of a run that never ends."""


def switch_weights(
    tables: Sequence[Table], columns: Elements, point: Point, phi: Bytes, length: int
) -> Elements:
    """Those of the last few tables, from the first one's start, filled up with zeros."""
    origin = tables[0].start
    size = short = tables[-1].stop - origin
    out = memory.elements(length + GROUP)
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


def map_eq(out: Elements, maps: Bytes, log_run: int, scales: Elements, point: Point) -> None:
    """The images of each scale times eq(point). Each 2^log_run of them have a map of their own."""
    low = min(len(point), _LOG_LOW)
    scales = outer(scales.reshape(-1, 2), eq(point[low:], 1 << len(point) - low))
    rows, far = eq(point[:low], 1 << low), len(out) >= memory.FAR
    arguments = out, scales, rows, low, maps, log_run, field.POWERS_OF_X, far
    parallel_for(_map_products, len(out), GRAIN, *arguments)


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
    for first in range(start, stop, GROUP):
        row = first & (1 << low) - 1
        if first == start or row == 0:
            scale = factor(scales[first >> low])
            for i in range(VECTORS):
                as_vecs(images)[i] = mul_by(powers[i], scale)
            tables = maps + (first >> log_run) * (MAP_BYTES // BYTES)
            for at in range(0, BITS, GROUP):
                map_group(images + at, images + at, tables, 0)
            for pair in range(PAIRS):
                prepare_planes(scaled, images, pair)
        map_group(out + first, rows + row, scaled, far)
    fence()
