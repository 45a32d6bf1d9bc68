"""Products and sums of arrays of field elements."""

import math

import numpy as np

from binius_py.core.field import BITS, ELEMENT, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel
from binius_py.cpu.runtime.simd import (
    LANES,
    Elems,
    Vec,
    factor,
    least,
    load,
    load_first,
    mul,
    mul_add,
    mul_by,
    prefetch,
    reduce,
    store,
    store_first,
    store_lanes,
    sum_lanes,
    wide_zero,
)
from binius_py.cpu.runtime.threads import parallel_for

GRAIN = 1 << 16
"""Products that are worth a hop to another thread."""

_DOT_TILE = 1 << 13
"""Elements of the vector that stay in the L2 cache while every row passes by."""

AHEAD = 256
"""How many elements ahead a pass over memory prefetches."""


@brief_kernel
def scalar_product(a: Vec, b: Vec) -> Vec:
    return mul(a, b)


def multiply(a: Elements, b: Elements) -> Elements:
    if a.size < b.size:
        a, b = b, a
    if a.shape == b.shape or (b.size == 2 and b.ndim <= a.ndim):
        shape, count = a.shape[:-1], a.size // 2
        operands = np.ascontiguousarray(a), 0, 1, np.ascontiguousarray(b), 0, int(b.size > 2)
        width = count
    else:
        shape = np.broadcast(a, b).shape[:-1]
        operands = *_as_matrix(a, shape), *_as_matrix(b, shape)
        count, width = math.prod(shape), shape[-1]
    out = memory.elements(*shape)
    if count:
        parallel_for(_multiply, count, GRAIN, out, width, *operands)
    return out


def outer(a: Elements, b: Elements) -> Elements:
    width, a, b = len(b), np.ascontiguousarray(a), np.ascontiguousarray(b)
    out = memory.elements(len(a), width)
    if count := len(a) * width:
        parallel_for(_multiply, count, GRAIN, out, width, a, 1, 0, b, 0, 1)
    return out


def _as_matrix(operand: Elements, shape: tuple[int, ...]) -> tuple[Elements, int, int]:
    """The elements, and their steps from row to row and along the last axis."""
    width = operand.shape[-2] if operand.ndim > 1 else 1
    if operand.size == 2 * width:
        return np.ascontiguousarray(operand), 0, int(width > 1)
    if operand.shape[:-2] != shape[:-1]:
        operand = np.broadcast_to(operand, (*shape[:-1], width, 2))
    return np.ascontiguousarray(operand), width, int(width > 1)


@kernel
def _multiply(
    start: int,
    stop: int,
    out: Elems,
    width: int,
    a: Elems,
    a_row: int,
    a_step: int,
    b: Elems,
    b_row: int,
    b_step: int,
) -> None:
    row = start // width
    while start < stop:
        column, end = start - row * width, least(stop, (row + 1) * width)
        x, y = a + (row * a_row + column * a_step), b + (row * b_row + column * b_step)
        count, own = end - start, out + start
        whole = count & -LANES
        for i in range(0, whole, LANES):
            prefetch(x, (i + AHEAD) * a_step)
            prefetch(y, (i + AHEAD) * b_step)
            prefetch(own, i + AHEAD)
            store(own, i, mul(load(x, i) if a_step else x[0], load(y, i) if b_step else y[0]))
        for i in range(whole, count):
            own[i] = mul(x[i * a_step], y[i * b_step])
        row, start = row + 1, end


def add_scaled(x: Elements, scale: int, y: Elements) -> Elements:
    x = x if x.flags.carray else x.copy()
    parallel_for(_add_scaled, x.size // 2, GRAIN, x, scale, np.ascontiguousarray(y))
    return x


@kernel
def _add_scaled(start: int, stop: int, x: Elems, scale: Vec, y: Elems) -> None:
    prepared, whole = factor(scale), stop - (stop - start) % LANES
    for i in range(start, whole, LANES):
        prefetch(x, i + AHEAD)
        prefetch(y, i + AHEAD)
        store(x, i, load(x, i) ^ mul_by(load(y, i), prepared))
    for i in range(whole, stop):
        x[i] ^= mul_by(y[i], prepared)


def dot(matrix: Elements, vector: Elements) -> Elements:
    rows, width = matrix.shape[:2]
    matrix, vector = np.ascontiguousarray(matrix), np.ascontiguousarray(vector)
    if width <= _DOT_TILE:
        out = np.zeros(rows, ELEMENT)
        parallel_for(_dot, rows, GRAIN // (width + 16), 0, width, out, matrix, width, vector)
        return out

    def some_columns(first: int, last: int) -> Elements:
        sums = np.zeros(rows, ELEMENT)
        _dot(0, rows, first, last, sums, matrix, width, vector)
        return sums

    grain = max(GRAIN // max(rows, 1) & -LANES, _DOT_TILE // 8)
    return np.bitwise_xor.reduce(parallel_for(some_columns, width, grain))


@kernel
def _dot(
    start: int, stop: int, first: int, last: int, out: Elems, matrix: Elems, width: int, y: Elems
) -> None:
    """Adds to out[start:stop] the products in columns first .. last - 1."""
    for tile in range(first, last, _DOT_TILE):
        end = least(tile + _DOT_TILE, last)
        whole = end - (end - tile) % LANES
        for row in range(start, stop):
            x, total = matrix + row * width, wide_zero()
            for i in range(tile, whole, LANES):
                prefetch(x, i + AHEAD)
                total = mul_add(total, load(x, i), load(y, i))
            if whole < end:
                rest = end - whole
                total = mul_add(total, load_first(x, whole, rest), load_first(y, whole, rest))
            out[row] ^= sum_lanes(reduce(total))


def dots(a: Elements, b: Elements) -> Elements:
    (rows, width), out = b.shape[:2], np.zeros((len(a), len(b)), ELEMENT)
    a, b = np.ascontiguousarray(a), np.ascontiguousarray(b)
    parallel_for(_dots, len(a), GRAIN / (rows * width + 16), out, a, b, rows, width)
    return out


_dot_rows = helper(_dot.function)


@kernel
def _dots(start: int, stop: int, out: Elems, a: Elems, b: Elems, rows: int, width: int) -> None:
    for i in range(start, stop):
        _dot_rows(0, rows, 0, width, out + i * rows, b, width, a + i * width)


def combine(matrix: Elements, vector: Elements) -> Elements:
    rows, width = matrix.shape[:2]
    out = np.empty(width, ELEMENT)
    _combine.entry(out, np.ascontiguousarray(matrix), np.ascontiguousarray(vector), rows, width)
    return out


@brief_kernel
def _combine(out: Elems, matrix: Elems, vector: Elems, rows: int, width: int) -> None:
    for i in range(0, width, LANES):
        total = wide_zero()
        for row in range(rows):
            total = mul_add(total, load_first(matrix, row * width + i, width - i), vector[row])
        store_first(out, i, width - i, reduce(total))


def running_products(factors: Elements) -> Elements:
    rows, width = factors.shape[:2]
    out = np.empty((rows + 1, width, 2), np.uint64)
    out[0] = 1, 0
    _running_products(out, np.ascontiguousarray(factors), rows, width)
    return out


@brief_kernel
def _running_products(out: Elems, factors: Elems, rows: int, width: int) -> None:
    for row in range(rows):
        end = (row + 1) * width
        for i in range(row * width, end, LANES):
            product = mul(load_first(out, i, end - i), load_first(factors, i, end - i))
            store_first(out, i + width, end - i, product)


def conjugates(elements: Elements) -> Elements:
    count = len(elements)
    out = memory.elements(count + -count % LANES, BITS)
    parallel_for(_conjugates, count, GRAIN // BITS, out, np.ascontiguousarray(elements))
    return out[:count]


@kernel
def _conjugates(start: int, stop: int, out: Elems, elements: Elems) -> None:
    for i in range(start, stop, LANES):
        power = load_first(elements, i, stop - i)
        for k in range(BITS):
            store_lanes(out, BITS * i + k, BITS, power)
            power = mul(power, power)
