"""Polynomials in the monomial basis: conversion to and from the basis X_i, and products."""

from functools import cache

from binius_py.algebra.arrays import Operation, broadcast_shapes, library_of, shape_of
from binius_py.core.backend import Array
from binius_py.core.domains import Field, get_field, polynomial_field
from binius_py.core.field import ceil_log2
from binius_py.core.transforms import Division


def convert(operation: Operation, source: Array, target: Array, undo: bool) -> None:
    """Writes rows of monomial coefficients in the basis X_i, or undoes that.

    Level j writes each polynomial in W_j as f(y) + W_j·g(y) for y = W_j² + W_j, which takes only
    additions, and then replaces y by W_(j+1)/c_j (after Gao and Mateer).
    """
    field, log_length = operation.field, ceil_log2(source.shape[1])
    # A field in its polynomial basis has the identity for its domain, which copies.
    operation.change_basis(field.domain, source, target)
    for j in range(log_length - 1)[:: -1 if undo else 1]:
        steps = [(high, high - 1) for high in range(log_length - 1, j, -1)]
        if undo:
            operation.ops.scale(field, target, field.scales[j], j + 1)
        operation.ops.divide(field, target, steps, undo)
        if not undo:
            operation.ops.scale(field, target, field.inverse(field.scales[j]), j + 1)
    operation.change_basis(field.from_polynomial, target, target)


def multiply(field: Field, a: Array, b: Array, backend: str) -> Array:
    """Evaluates and interpolates on Cantor's domain, where changing basis takes few additions."""
    (*a_batch, a_length), (*b_batch, b_length) = shape_of(a, field), shape_of(b, field)
    batch = broadcast_shapes(tuple(a_batch), tuple(b_batch))
    length = a_length and b_length and a_length + b_length - 1
    log_points = ceil_log2(length)
    if log_points > field.bits:
        # A tower field is the low half of the next, which has enough points.
        wider = get_field(f"tower{2 * field.bits}")
        product = multiply(wider, a.astype(wider.dtype), b.astype(wider.dtype), backend)
        return product.astype(field.dtype)
    operation = Operation(field, backend, (*batch, length), a, b)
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


def _evaluate(
    operation: Operation, polynomials: Array, batch: tuple[int, ...], log_points: int
) -> Array:
    field, cantor = operation.field, polynomial_field(operation.field.bits)
    length = shape_of(polynomials, field)[-1]
    log_length = ceil_log2(length)
    padded = library_of(polynomials).zeros(
        (*batch, 1 << log_length, *field.element_shape), field.dtype
    )
    padded[(slice(None),) * len(batch) + (slice(length),)] = polynomials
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
    expansion = tuple((high, high - k) for high in range(top - 1, bottom + k - 1, -1))
    return expansion + _cantor_steps(bottom + k, top) + _cantor_steps(bottom, bottom + k)
