"""Maps that are linear over GF(2), applied to arrays of elements."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from binius_py.core import field
from binius_py.core.field import BITS, BYTES, Bytes, Elements, Point
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel, unrolled
from binius_py.cpu.runtime.simd import LANES, Elems, Index, Vecs, as_vecs, scratch, stream_if
from binius_py.cpu.runtime.simd.bits import (
    MAP_BYTES,
    PLANES,
    digits_of,
    map_digits,
    prepare_planes,
    transpose_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.tensors import eq
from binius_py.cpu.sumcheck.vectors import GRAIN, conjugates, dot

GROUP = PLANES * LANES
"""The elements that are mapped at a time."""

PAIRS = PLANES // 2


def prepare_maps(images: Elements) -> Bytes:
    """For each 128 images, the linear map that takes x^j to the j-th, or to zero past their end."""
    maps = -(-len(images) // BITS)
    tables = memory.empty(maps * MAP_BYTES)
    _prepare_maps.entry(tables, images.tobytes().ljust(maps * BITS * BYTES, b"\0"), maps)
    return tables


@brief_kernel
def _prepare_maps(tables: Elems, images: Elems, maps: int) -> None:
    for pair in range(maps * PAIRS):
        prepare_planes(tables, images, pair)


def transposed(elements: Elements) -> Elements:
    bits = np.unpackbits(np.ascontiguousarray(elements).view(np.uint8), axis=1, bitorder="little")
    return np.packbits(bits.T.copy(), bitorder="little").view(np.uint64).reshape(BITS, 2)


@cache
def _conjugates_of_x() -> Elements:
    return conjugates(field.POWERS_OF_X)


def images(coefficients: Elements) -> Elements:
    return dot(_conjugates_of_x(), coefficients)


def sum_mapped(maps: Elements, bounds: Sequence[int], point: Point, values: Elements) -> int:
    mapped = eq(point, len(values))
    for coefficients, (start, stop) in zip(maps, pairwise(bounds), strict=True):
        mapped[start:stop] = _map_bits(images(coefficients), mapped[start:stop])
    return field.to_int(dot(mapped[None], values))


def _map_bits(images: Elements, elements: Elements) -> Elements:
    count = len(elements)
    out = memory.elements(count + GROUP)
    out[:count] = elements
    map_in_place(out, count, prepare_maps(images))
    return out[:count]


def map_in_place(elements: Elements, count: int, phi: Bytes) -> None:
    """The array must have room for a whole last group."""
    parallel_for(_map_in_place, count, GRAIN, elements, phi)


@kernel
def _map_in_place(start: int, stop: int, elements: Elems, tables: Elems) -> None:
    for first in range(start, stop, GROUP):
        map_group(elements + first, elements + first, tables, 0)


@unrolled
def _write_group(out: Elems, vectors: Vecs, far: Index) -> None:
    for i in range(PLANES):
        stream_if(far, out, LANES * i, vectors[i])


@helper
def map_group(out: Elems, source: Elems, tables: Elems, far: int) -> None:
    planes, images = scratch(PLANES), scratch(PLANES)
    transpose_bytes(planes, as_vecs(source))
    map_digits(images, tables, digits_of(planes), 1, PAIRS, source)
    transpose_bytes(planes, images)
    _write_group(out, planes, far)
