"""Tables of eq and of monomials."""

import numpy as np

from binius_py.core import field
from binius_py.core.field import BITS, Elements, Indices, Point
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, kernel
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Vec,
    Vecs,
    as_elems,
    factor,
    least,
    load,
    load_first,
    mul,
    mul_by,
    scratch,
    store,
    store_first,
    zero,
)
from binius_py.cpu.sumcheck.vectors import dot, outer

_LOG_DIRECT = 12
"""A longer table is the outer product of two, which threads can share."""

_INDEX_VECTORS = 64 // LANES
"""Room for an element at each bit of an index."""


def eq(point: Point, length: int) -> Elements:
    return _table(point, length, True)


def monomials(point: Point, length: int) -> Elements:
    return _table(point, length, False)


def _table(point: Point, length: int, is_eq: bool) -> Elements:
    if length > 1 << _LOG_DIRECT:
        low = _table(point[:_LOG_DIRECT], 1 << _LOG_DIRECT, is_eq)
        high = _table(point[_LOG_DIRECT:], -(-length >> _LOG_DIRECT), is_eq)
        return outer(high, low).reshape(-1, 2)[:length]
    used = field.ceil_log2(length)
    out = memory.elements(1 << used)
    _double.entry(out, field.to_bytes(point), used, len(point), is_eq, 1)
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
    out = np.empty(len(starts), field.ELEMENT)
    starts = np.ascontiguousarray(starts, np.int64)
    log_heights = np.ascontiguousarray(log_heights, np.int64)
    _eq_at.entry(out, len(out), field.to_bytes(point), len(point), starts, log_heights, 1)
    return out


@brief_kernel
def _eq_at(
    out: Elems, count: int, point: Elems, variables: int, starts: I64, log_heights: I64, one: Vec
) -> None:
    """above[j] is the product over the variables from j on. It is known from `known` up, and
    neighbours share most of it.
    """
    above, known, last = as_elems(scratch(_INDEX_VECTORS)), variables, 0
    above[variables] = one
    for i in range(count):
        start, height = starts[i], least(log_heights[i], variables)
        while known < variables and (start ^ last) >> known:
            known += 1
        while known > height:
            known -= 1
            chosen = point[known] if start >> known & 1 else point[known] ^ one
            above[known] = mul(above[known + 1], chosen)
        out[i], last = above[height], start


def monomials_at(bases: Elements, point: Point) -> Elements:
    variables, count = len(point), bases.shape[1]
    out = np.empty(count, field.ELEMENT)
    bases = np.ascontiguousarray(bases).reshape(variables, count, 2)
    _monomials_at.entry(out, bases, count, field.to_bytes(point), variables, 1)
    return out


@brief_kernel
def _monomials_at(
    out: Elems, bases: Elems, count: int, point: Elems, variables: int, one: Vec
) -> None:
    for i in range(0, count, LANES):
        product = one
        for j in range(variables):
            base = load_first(bases, j * count + i, count - i)
            product = mul(product, one ^ mul(one ^ base, point[j]))
        store_first(out, i, count - i, product)


def sum_monomials(coefficients: Elements, bases: Elements, values: Elements) -> int:
    count, variables = bases.shape[1], field.ceil_log2(len(values))
    out, work = np.empty(count, field.ELEMENT), np.empty((len(values), LANES, 2), np.uint64)
    bases = np.ascontiguousarray(bases[:variables]).reshape(variables, count, 2)
    _monomial_sums(out, bases, count, variables, np.ascontiguousarray(values), len(values), work)
    return field.to_int(dot(out[None], coefficients))


@kernel
def _monomial_sums(
    out: Elems, bases: Elems, count: int, variables: int, values: Elems, length: int, work: Vecs
) -> None:
    """Horner's rule, highest variable first. Each lane takes a column of the bases."""
    for i in range(0, count, LANES):
        for k in range(length):
            work[k] = values[k]
        for back in range(variables):
            j = variables - 1 - back
            half, base = 1 << j, factor(load_first(bases, j * count + i, count - i))
            for k in range(least(length - half, half)):
                work[k] ^= mul_by(work[half + k], base)
        store_first(out, i, count - i, work[0])


def eq_below(point: Point, bounds: Indices) -> Elements:
    out = np.empty((len(bounds), 2), np.uint64)
    _eq_below(out, len(out), field.to_bytes(point), len(point), np.ascontiguousarray(bounds), 1)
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
    scale = _as_monomials.entry(out, field.to_bytes(point), len(point), 1)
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
