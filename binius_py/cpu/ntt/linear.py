"""Linear maps over GF(2), by a table for each byte, and the maps between a field and F."""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import xor
from typing import Any, NamedTuple

import numpy as np

from binius_py.core import field as ghash
from binius_py.core.backend import Array
from binius_py.core.domains import Field, apply_map, get_field
from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import U8, Elems
from binius_py.cpu.runtime.threads import parallel_for


class LinearMap:
    """Between elements of the given sizes in bytes. Bits past the last image are ignored."""

    def __init__(self, images: tuple[int, ...], source_size: int, target_size: int) -> None:
        bits = ghash.to_array([*images, *[0] * (-len(images) % 8)]).reshape(-1, 8, 2)
        self._tables = np.zeros((len(bits), 1, 2), np.uint64)
        for bit in range(8):
            self._tables = np.concatenate([self._tables, self._tables ^ bits[:, bit, None]], axis=1)
        self._kernel = _look_up(len(bits), source_size, target_size)
        self._source_size = source_size

    def __call__(self, source: Array, target: Array) -> None:
        count = source.nbytes // self._source_size
        parallel_for(self._kernel, count, 1 << 14, target, source, self._tables)


@cache
def _look_up(table_count: int, source_size: int, target_size: int) -> Callable[..., Any]:
    @kernel
    def look_up(start: int, stop: int, target: U8, source: U8, tables: Elems) -> None:
        for i in range(start, stop):
            _map_one(
                target + target_size * i, source + source_size * i, tables, table_count, target_size
            )

    return look_up


@unrolled
def _map_one(target: U8, source: U8, tables: Elems, table_count: int, size: int) -> None:
    image = reduce(xor, [(tables + 256 * k)[source[k]] for k in range(table_count)])
    if size == ghash.BYTES:
        simd.as_elems(target)[0] = image
    else:
        words = {1: simd.as_u8, 2: simd.as_u16, 4: simd.as_u32, 8: simd.as_i64}[size](target)
        words[0] = simd.extract(image, 0, 64)


_square_map = lru_cache(maxsize=32)(LinearMap)


def linear_map(field: Field, images: tuple[int, ...], source: Array, target: Array) -> None:
    _square_map(images, field.bits // 8, field.bits // 8)(source, target)


class Embedding(NamedTuple):
    """A field's isomorphism to a subfield of F, and its inverse."""

    lift: LinearMap
    lower: LinearMap
    images: tuple[int, ...]


@cache
def embedding(bits: int, basis: tuple[int, ...] | None = None) -> Embedding:
    """For elements whose bits stand for `basis`, which by default is the polynomial basis."""
    to_tower, to_ghash = (
        get_field(f"tower{bits}").from_polynomial,
        get_field("tower128").to_polynomial,
    )
    assert to_tower is not None and to_ghash is not None
    elements = basis or [1 << bit for bit in range(bits)]
    images = tuple(apply_map(to_ghash, apply_map(to_tower, element)) for element in elements)
    size = bits // 8
    lower = LinearMap(_left_inverse(images), ghash.BYTES, size)
    return Embedding(LinearMap(images, size, ghash.BYTES), lower, images)


def _left_inverse(images: tuple[int, ...]) -> tuple[int, ...]:
    """By Gauss-Jordan elimination on the lowest bits, so that it reads few bytes."""
    rows = [image | 1 << ghash.BITS + bit for bit, image in enumerate(images)]
    for i in range(len(rows)):
        row = rows[i]
        rows = [
            other ^ row if j != i and other & row & -row else other for j, other in enumerate(rows)
        ]
    sources = {(row & -row).bit_length() - 1: row >> ghash.BITS for row in rows}
    return tuple(sources.get(bit, 0) for bit in range(max(sources) + 1))
