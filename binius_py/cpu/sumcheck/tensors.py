"""Tables of eq and of monomials."""

import numpy as np

from binius_py.core import field
from binius_py.core.field import BITS, Elements, Indices, Point
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Vec,
    factor,
    load,
    mul,
    mul_by,
    store,
    zero,
)
from binius_py.cpu.sumcheck.vectors import multiply

_LOG_DIRECT = 12
"""A longer table is the outer product of two, which threads can share."""


def eq(point: Point, length: int) -> Elements:
    return _table(point, length, True)


def monomials(point: Point, length: int) -> Elements:
    return _table(point, length, False)


def _table(point: Point, length: int, is_eq: bool) -> Elements:
    if length > 1 << _LOG_DIRECT:
        low = _table(point[:_LOG_DIRECT], 1 << _LOG_DIRECT, is_eq)
        high = _table(point[_LOG_DIRECT:], -(-length >> _LOG_DIRECT), is_eq)
        return multiply(high[:, None], low).reshape(-1, 2)[:length]
    used = field.ceil_log2(length)
    out = memory.elements(1 << used)
    _double.entry(out, field.to_array(point), used, len(point), is_eq, 1)
    return out[:length]


@brief_kernel
def _double(out: Elems, point: Elems, used: int, variables: int, is_eq: int, one: Vec) -> None:
    first = one
    if is_eq:
        for j in range(used, variables):
            first = mul(first, point[j] ^ one)
    out[0] = first
    for j in range(used):
        half, prepared, kept = 1 << j, factor(point[j]), ~zero() if is_eq else zero()
        for i in range(half % LANES):
            out[half + i] = high = mul_by(out[i], prepared)
            out[i] ^= high & kept
        for i in range(0, half & -LANES, LANES):
            low = load(out, i)
            high = mul_by(low, prepared)
            store(out, half + i, high)
            store(out, i, low ^ high & kept)


def eq_at(point: Point, starts: Indices, log_heights: Indices) -> Elements:
    out = np.empty((len(starts), 2), np.uint64)
    indices = (np.ascontiguousarray(values, np.int64) for values in (starts, log_heights))
    _eq_at(out, len(out), field.to_array(point), len(point), *indices, 1)
    return out


@brief_kernel
def _eq_at(
    out: Elems, count: int, point: Elems, variables: int, starts: I64, log_heights: I64, one: Vec
) -> None:
    for i in range(count):
        out[i] = one
    # With the variables outermost, no product waits for the one before it.
    for j in range(variables):
        at_one, at_zero = factor(point[j]), factor(point[j] ^ one)
        for i in range(count):
            if j >= log_heights[i]:
                out[i] = mul_by(out[i], at_one if starts[i] >> j & 1 else at_zero)


def eq_below(point: Point, bounds: Indices) -> Elements:
    out = np.empty((len(bounds), 2), np.uint64)
    _eq_below(out, len(out), field.to_array(point), len(point), np.ascontiguousarray(bounds), 1)
    return out


@brief_kernel
def _eq_below(out: Elems, count: int, point: Elems, variables: int, bounds: I64, one: Vec) -> None:
    """The entries of eq over any variables sum to 1, so a bound's set bit adds a whole half."""
    for i in range(count):
        total = zero()
        for j in range(variables):
            total = mul(total, point[j]) ^ (point[j] ^ one if bounds[i] >> j & 1 else total)
        out[i] = one if bounds[i] >> variables else total


def as_monomials(point: Point) -> tuple[Point, int]:
    out = np.empty((len(point), 2), np.uint64)
    scale = _as_monomials.entry(out, field.to_array(point), len(point), 1)
    return field.to_ints(out), scale


@brief_kernel
def _as_monomials(out: Elems, point: Elems, variables: int, one: Vec) -> Vec:
    """One inversion, as a power, serves all the 1 + point[j]."""
    product = one
    for j in range(variables):
        out[j] = product
        product = mul(product, point[j] ^ one)
    scale = one
    for _ in range(BITS - 1):
        product = mul(product, product)
        scale = mul(scale, product)
    inverse = scale
    for back in range(variables):
        j = variables - 1 - back
        out[j] = mul(mul(out[j], inverse), point[j])
        inverse = mul(inverse, point[j] ^ one)
    return scale
