"""The additive NTT over binary fields, and what is built on it.

The functions work along the last element axis of a batch of any shape. An element is one unsigned
integer of the field's width, or at 128 bits a last axis of two uint64, low half first.

- `field` is "ghash128", "tower8", "tower16", "tower32", "tower64" or "tower128".
- `backend` is "cpu", "gpu" or "auto". NumPy in gives NumPy out, and CuPy in gives CuPy out.
- `out` receives the result and is returned. It may be the input. Nothing else is ever changed.

>>> import numpy as np
>>> from binius_py import ntt
>>> values = ntt.forward(np.array([7, 1, 0, 0], np.uint8), field="tower8")  # 7 + x
>>> values
array([7, 6, 5, 4], dtype=uint8)
>>> ntt.inverse(values, field="tower8")
array([7, 1, 0, 0], dtype=uint8)
"""

from typing import Any

from binius_py.algebra import polynomials
from binius_py.algebra.arrays import ArrayCall, read_elements, read_integer, shape_of
from binius_py.core.backend import Array
from binius_py.core.domains import Field, get_field
from binius_py.core.errors import InputError, TooLarge

__all__ = ["encode", "forward", "from_monomial", "inverse", "polymul", "to_monomial"]


def forward(
    x: Any, field: str = "ghash128", *, coset: int = 0, backend: str = "auto", out: Any = None
) -> Array:
    """The values of Σ_i x[i]·X_i at the n field elements from coset·n on, for n a power of two."""
    return _transform(x, 0, field, coset, backend, out, undo=False)


def inverse(
    x: Any, field: str = "ghash128", *, coset: int = 0, backend: str = "auto", out: Any = None
) -> Array:
    """The coefficients from which `forward` gives the values x."""
    return _transform(x, 0, field, coset, backend, out, undo=True)


def encode(
    x: Any,
    log_inv_rate: int,
    field: str = "ghash128",
    *,
    coset: int = 0,
    backend: str = "auto",
    out: Any = None,
) -> Array:
    """The Reed-Solomon codeword: as `forward`, at N = n·2^log_inv_rate elements from coset·N on."""
    return _transform(x, log_inv_rate, field, coset, backend, out, undo=False)


def from_monomial(
    x: Any, field: str = "ghash128", *, backend: str = "auto", out: Any = None
) -> Array:
    """The coefficients in the basis X_i of the polynomial whose coefficient of t^i is x[i]."""
    return _convert(x, field, backend, out, undo=False)


def to_monomial(
    x: Any, field: str = "ghash128", *, backend: str = "auto", out: Any = None
) -> Array:
    """The ordinary coefficients, lowest first, of Σ_i x[i]·X_i."""
    return _convert(x, field, backend, out, undo=True)


def polymul(a: Any, b: Any, field: str = "ghash128", *, backend: str = "auto") -> Array:
    """The product of polynomials of any lengths, with ordinary coefficients, lowest first.

    Batches broadcast. The product has len(a) + len(b) - 1 coefficients, or none if either has none.
    """
    chosen = get_field(field)
    return polynomials.multiply(chosen, _read(a, chosen, "a"), _read(b, chosen, "b"), backend)


def _transform(
    x: Any, log_inv_rate: int, name: str, coset: int, backend: str, out: Any, undo: bool
) -> Array:
    field = get_field(name)
    x = _read(x, field, "x")
    *batch, length = shape_of(x, field)
    points = _count_points(field, length, read_integer(log_inv_rate, "log_inv_rate"))
    start = read_integer(coset, "coset") * points
    if start >> field.bits:
        raise InputError(
            f"{field.name} has {2**field.bits // points} cosets of {points} points, "
            "numbered from 0, and this coset is not among them"
        )
    operation = ArrayCall(field, backend, (*batch, points), x, out=out)
    if not operation.size:
        return operation.finish_empty()
    rows = operation.size // points
    source = operation.load(x, rows, length)
    target = operation.target(source, rows, points)
    (operation.ops.inverse if undo else operation.ops.forward)(field, source, target, start)
    return operation.finish(target)


def _convert(x: Any, name: str, backend: str, out: Any, undo: bool) -> Array:
    field = get_field(name)
    x = _read(x, field, "x")
    shape = shape_of(x, field)
    _count_points(field, shape[-1], 0)
    operation = ArrayCall(field, backend, shape, x, out=out)
    if not operation.size:
        return operation.finish_empty()
    source = operation.load(x, -1, shape[-1])
    target = operation.target(source, len(source), shape[-1])
    polynomials.convert(operation, source, target, undo)
    return operation.finish(target)


def _read(x: Any, field: Field, name: str) -> Array:
    x = read_elements(x, field, name)
    if not shape_of(x, field):
        raise InputError(f"{name} is one element, but must have an axis of elements")
    return x


def _count_points(field: Field, length: int, log_inv_rate: int) -> int:
    if length.bit_count() != 1:
        raise InputError(f"the length must be a power of two, not {length}")
    if log_inv_rate < 0:
        raise InputError("log_inv_rate must not be negative")
    log_points = length.bit_length() - 1 + log_inv_rate
    if log_points > field.bits:
        raise InputError(
            f"a domain of 2^{log_points} points is larger than the field {field.name}, "
            f"which has 2^{field.bits} elements"
        )
    if log_points > field.log_domain:
        raise TooLarge(f"a domain has at most 2^{field.log_domain} points, not 2^{log_points}")
    return 1 << log_points
