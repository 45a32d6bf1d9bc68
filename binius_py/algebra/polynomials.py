"""Polynomials in the monomial basis: conversion to and from the basis X_i, and products."""

from functools import cache
from typing import Any

from binius_py.algebra.arrays import ArrayCall, broadcast_shapes, library_of, shape_of
from binius_py.core.backend import Array
from binius_py.core.domains import Field, get_field, polynomial_field
from binius_py.core.field import ceil_log2
from binius_py.core.transforms import Division

_FEWEST_POINTS = 256
"""Shorter transforms are no faster for each element."""


def convert(operation: ArrayCall, source: Array, target: Array, undo: bool) -> None:
    """Writes rows of monomial coefficients in the basis X_i, or undoes that."""
    field, log_length = operation.field, ceil_log2(source.shape[1])
    if operation.change_basis(field.to_polynomial, source, target) is not target:
        target[...] = source
    operation.ops.divide(field, target, _conversion_steps(field, log_length, undo), undo)
    operation.change_basis(field.from_polynomial, target, target)


@cache
def _conversion_steps(field: Field, log_length: int, undo: bool) -> tuple[Division, ...]:
    """Level j writes each polynomial in W_j as f(y) + W_j·g(y) for y = W_j² + W_j, which takes only
    additions, and replaces y by W_(j+1)/c_j (after Gao and Mateer). Index bit j + 1 + b stands
    for y^(2^b), so the division that finishes that bit also scales by c_j^-(2^b).
    """
    steps: list[Division] = []
    for j in range(log_length - 1):
        scale, level = field.scales[j] if undo else field.inverse(field.scales[j]), []
        for high in range(j + 1, log_length):
            level.append(Division(high, high - 1, scale))
            scale = field.mul(scale, scale)
        steps += reversed(level)
    return tuple(steps)


def multiply(field: Field, a: Array, b: Array, backend: str) -> Array:
    """Evaluates and interpolates on Cantor's domain, where changing basis takes few additions."""
    (*a_batch, a_length), (*b_batch, b_length) = shape_of(a, field), shape_of(b, field)
    batch = broadcast_shapes(tuple(a_batch), tuple(b_batch))
    length = a_length and b_length and a_length + b_length - 1
    log_points = ceil_log2(length)
    short = min(a_length, b_length)
    points = max(4 << ceil_log2(short), _FEWEST_POINTS)
    if length > 2 * points:
        ordered = (a, b) if a_length > b_length else (b, a)
        return _multiply_in_pieces(field, *ordered, points - short + 1, backend)
    if log_points > field.bits:
        # A tower field is the low half of the next, which has enough points.
        wider = get_field(f"tower{2 * field.bits}")
        product = multiply(wider, a.astype(wider.dtype), b.astype(wider.dtype), backend)
        return product.astype(field.dtype)
    operation = ArrayCall(field, backend, (*batch, length), a, b)
    if not operation.size:
        return operation.finish_empty()

    if a.size // a_length < b.size // b_length:
        a, b = b, a
    # The backend repeats a lone polynomial's values over the batch.
    lone = all(count == 1 for count in shape_of(b, field)[:-1])
    values = _evaluate(operation, a, batch, log_points)
    factors = _evaluate(operation, b, batch if not lone else (1,) * len(batch), log_points)
    flat, cantor = operation.reshape(values, -1), polynomial_field(field.bits)
    operation.ops.multiply(cantor, flat, operation.reshape(factors, -1), flat)
    operation.ops.inverse(cantor, values, values, 0)
    operation.ops.divide(cantor, values, _cantor_steps(0, log_points), True)
    operation.change_basis(field.from_polynomial, values, values)
    return operation.finish(operation.deliver(values)[:, :length])


def _multiply_in_pieces(field: Field, long: Array, short: Array, piece: int, backend: str) -> Array:
    """Multiplies each `piece` coefficients of `long` alone, and adds the products' overlaps."""
    *batch, length = shape_of(long, field)
    count, element = -(-length // piece), field.element_shape
    pieces = _padded(field, long, count * piece).reshape(*batch, count, piece, *element)
    products = multiply(field, pieces, short[_along(field, None, slice(None))], backend)
    *batch, _, points = shape_of(products, field)
    total = library_of(products).zeros((*batch, count + 1, piece, *element), field.dtype)
    total[_along(field, slice(count), slice(None))] = products[_along(field, slice(piece))]
    overlaps = products[_along(field, slice(piece, None))]
    total[_along(field, slice(1, None), slice(points - piece))] ^= overlaps
    flat = total.reshape(*batch, (count + 1) * piece, *element)
    return library_of(flat).ascontiguousarray(flat[_along(field, slice(length + points - piece))])


def _along(field: Field, *index: slice | None) -> tuple[Any, ...]:
    """An index for the last axes of elements."""
    return (..., *index, *(slice(None) for _ in field.element_shape))


def _padded(field: Field, polynomials: Array, length: int) -> Array:
    *batch, given = shape_of(polynomials, field)
    padded = library_of(polynomials).zeros((*batch, length, *field.element_shape), field.dtype)
    padded[_along(field, slice(given))] = polynomials
    return padded


def _evaluate(
    operation: ArrayCall, polynomials: Array, batch: tuple[int, ...], log_points: int
) -> Array:
    field, cantor = operation.field, polynomial_field(operation.field.bits)
    length = shape_of(polynomials, field)[-1]
    log_length, full = ceil_log2(length), (*batch, length, *field.element_shape)
    padded = _padded(
        field, library_of(polynomials).broadcast_to(polynomials, full), 1 << log_length
    )
    rows = operation.load(padded, -1, 1 << log_length)
    operation.change_basis(field.to_polynomial, rows, rows)
    operation.ops.divide(cantor, rows, _cantor_steps(0, log_length), False)
    values = operation.empty(len(rows), 1 << log_points)
    operation.ops.forward(cantor, rows, values, 0)
    return values


@cache
def _cantor_steps(bottom: int, top: int) -> tuple[Division, ...]:
    """From monomials to the basis X_i on Cantor's domain, for index bits `bottom` up to `top`.

    For k a power of two, W_k = x^(2^k) + x and W_(k+j) = W_j(W_k). So an expansion in powers of W_k
    leaves the same problem on the high bits and on the low ones (Lin, Al-Naffouri and Han).
    """
    if top - bottom <= 1:
        return ()
    k = 1 << ceil_log2(top - bottom) - 1
    expansion = tuple(Division(high, high - k) for high in range(top - 1, bottom + k - 1, -1))
    return expansion + _cantor_steps(bottom + k, top) + _cantor_steps(bottom, bottom + k)
