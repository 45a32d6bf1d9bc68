"""Arithmetic on arrays of binary field elements.

The functions take and return the plain NumPy or CuPy arrays that `binius_py.ntt` does, with its
`field` and `backend` arguments, and they broadcast. `FieldArray` adds operators.

>>> from binius_py import field
>>> x = field.array([2, 3, 255], "tower8")
>>> (x * x + 1).tolist()
[2, 3, 113]
>>> (x / x).tolist()
[1, 1, 1]
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from binius_py.algebra import arrays
from binius_py.algebra.arrays import ArrayCall, is_cupy, library_of, move, read_elements, shape_of
from binius_py.core import field as ghash
from binius_py.core import limits
from binius_py.core.backend import Array
from binius_py.core.domains import NAMES, Field, get_field
from binius_py.core.errors import InputError

__all__ = [
    "NAMES",
    "FieldArray",
    "add",
    "array",
    "convert",
    "from_ints",
    "invert",
    "multiply",
    "power",
    "to_ints",
]


def from_ints(values: Any, field: str = "ghash128") -> Array:
    """A NumPy array of elements, from a Python int or nested lists of them."""
    chosen = get_field(field)
    ints = arrays.read_python_ints(values, chosen.bits, "values")
    return chosen.to_array(ints.flat).reshape((*ints.shape, *chosen.element_shape))


def to_ints(x: Any, field: str = "ghash128") -> Any:
    """The elements as a Python int or nested lists of them."""
    chosen = get_field(field)
    x = move(read_elements(x, chosen, "x"), to_gpu=False)
    if chosen.element_shape:
        x = np.array(ghash.to_ints(x), dtype=object).reshape(shape_of(x, chosen))
    return x.tolist()


def add(a: Any, b: Any, field: str = "ghash128") -> Array:
    """The sums, which are also the differences. They are taken where the arrays are."""
    chosen = get_field(field)
    a, b = read_elements(a, chosen, "a"), read_elements(b, chosen, "b")
    arrays.broadcast_shapes(shape_of(a, chosen), shape_of(b, chosen))
    on_gpu = is_cupy(a) or is_cupy(b)
    return move(a, on_gpu) ^ move(b, on_gpu)


def multiply(a: Any, b: Any, field: str = "ghash128", *, backend: str = "auto") -> Array:
    chosen = get_field(field)
    a, b = read_elements(a, chosen, "a"), read_elements(b, chosen, "b")
    shape = arrays.broadcast_shapes(shape_of(a, chosen), shape_of(b, chosen))
    operation = ArrayCall(chosen, backend, shape, a, b)
    if not operation.size:
        return operation.finish_empty()
    small, large = sorted((a, b), key=lambda operand: operand.size)
    full = (*shape, *chosen.element_shape)
    # The backend repeats its second operand, which covers broadcasts over leading axes.
    repeated = full[len(full) - small.ndim :]
    large, small = (
        _in_polynomial_basis(operation, x if x.shape == to else library_of(x).broadcast_to(x, to))
        for x, to in ((large, full), (small, repeated))
    )
    product = operation.empty(operation.size)
    operation.ops.multiply(chosen, large, small, product)
    return operation.finish(operation.change_basis(chosen.from_polynomial, product, product))


def invert(x: Any, field: str = "ghash128", *, backend: str = "auto") -> Array:
    """The reciprocals. A zero raises ZeroDivisionError."""
    return power(x, -1, field, backend=backend)


def power(x: Any, exponent: int, field: str = "ghash128", *, backend: str = "auto") -> Array:
    """Each element to one integer power, which may be negative if none is zero. 0^0 is 1."""
    chosen = get_field(field)
    x, exponent = read_elements(x, chosen, "x"), arrays.read_integer(exponent, "the exponent")
    operation = ArrayCall(chosen, backend, shape_of(x, chosen), x)
    if not operation.size:
        return operation.finish_empty()
    source, target = _in_polynomial_basis(operation, x), operation.empty(operation.size)
    if exponent < 0:
        if not (x[..., 0] | x[..., 1] if chosen.element_shape else x).all():
            raise ZeroDivisionError(f"0 has no inverse in {chosen.name}")
        operation.ops.invert(chosen, source, target)
        source = target
    if exponent != -1:
        # A positive exponent stays positive, for the sake of zeros.
        reduced = exponent and (abs(exponent) - 1) % (2**chosen.bits - 1) + 1
        operation.ops.power(chosen, source, reduced, target)
    return operation.finish(operation.change_basis(chosen.from_polynomial, target, target))


def convert(x: Any, source: str, target: str, *, backend: str = "auto") -> Array:
    """Elements of "tower128" as those of "ghash128", or the reverse, by an isomorphism."""
    old, new = get_field(source), get_field(target)
    if {source, target} != {"tower128", "ghash128"}:
        raise InputError(f"conversion is between tower128 and ghash128, not {source} and {target}")
    x = read_elements(x, old, "x")
    operation = ArrayCall(new, backend, shape_of(x, old), x)
    if not operation.size:
        return operation.finish_empty()
    images = old.to_polynomial or new.from_polynomial
    return operation.finish(
        operation.change_basis(images, operation.load(x, -1), operation.empty(operation.size))
    )


def _in_polynomial_basis(operation: ArrayCall, x: Array) -> Array:
    source, images = operation.load(x, -1), operation.field.to_polynomial
    return (
        operation.change_basis(images, source, operation.empty(len(source))) if images else source
    )


def array(values: Any, field: str = "ghash128", *, backend: str = "auto") -> "FieldArray":
    """A `FieldArray` of ints, of `FieldArray`s, or of either in nested lists.

    An integer array has an element in each entry. But in a field of 128 bits, an array of uint64
    is a plain array, as the functions here return: its last axis has each element's two halves.
    """
    chosen = get_field(field)
    if isinstance(values, FieldArray):
        data = values._in(field).data
    elif not _is_array(values) or values.dtype == object:
        data = from_ints(_unwrap(values, field), field)
    elif chosen.element_shape and not _has_halves(values, chosen):
        library = library_of(values)
        halves = library.stack([values, library.zeros_like(values)], axis=-1)
        data = read_elements(halves, chosen, "values")
    else:
        data = read_elements(values, chosen, "values")
    return FieldArray(data, field, backend)


def _is_array(values: Any) -> bool:
    return is_cupy(values) or isinstance(values, np.ndarray)


def _has_halves(values: Any, field: Field) -> bool:
    wide = _is_array(values) and values.dtype.newbyteorder("=") == field.dtype
    return wide and bool(field.element_shape)


def _unwrap(values: Any, field: str, depth: int = 0) -> Any:
    """Nested lists, with ints in the place of each `FieldArray`."""
    if isinstance(values, FieldArray):
        return values._in(field).tolist()
    if not isinstance(values, list | tuple):
        return values
    limits.check(depth + 1, limits.AXES, "axes in values")
    return [value if type(value) is int else _unwrap(value, field, depth + 1) for value in values]


@dataclass(frozen=True, eq=False)
class FieldArray:
    """Elements with operators. The other operand is anything that `array` takes."""

    data: Array
    field: str
    backend: str = "auto"

    __array_ufunc__ = None  # so that NumPy's and CuPy's operators defer to these

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.data, self._field)

    @property
    def _field(self) -> Field:
        return get_field(self.field)

    def tolist(self) -> Any:
        return to_ints(self.data, self.field)

    def to(self, field: str) -> "FieldArray":
        """The same elements in the other field of 128 bits."""
        data = convert(self.data, self.field, field, backend=self.backend)
        return replace(self, data=data, field=field)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """The plain array, on the host."""
        if dtype is not None and np.dtype(dtype) == object:  # halves would pass for elements
            raise InputError("a FieldArray is not ints: pass its .tolist(), or its .data")
        if copy is False and is_cupy(self.data):
            raise ValueError("elements on the GPU cannot reach NumPy without a copy")
        data = move(self.data, to_gpu=False) if is_cupy(self.data) else self.data
        return np.array(data, dtype, copy=copy)

    def __int__(self) -> int:
        if self.shape:
            raise TypeError("only a single element is an int")
        return self.tolist()

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single element has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.shape:
            raise TypeError("only a single element is true or false")
        return bool(self.data.any())

    def __getitem__(self, index: Any) -> "FieldArray":
        index = index if isinstance(index, tuple) else (index,)
        halves = (slice(None),) * len(self._field.element_shape)
        return replace(self, data=self.data[(*index, *halves)])

    def __repr__(self) -> str:
        return f"array({self.tolist()}, {self.field!r})"

    def __eq__(self, other: object) -> Any:
        """Elementwise, as an array of booleans."""
        equal = (self + other).data == 0
        return equal.all(axis=-1) if self._field.element_shape else equal

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __add__(self, other: Any) -> "FieldArray":
        return replace(self, data=add(self.data, self._coerce(other).data, self.field))

    def __mul__(self, other: Any) -> "FieldArray":
        data = multiply(self.data, self._coerce(other).data, self.field, backend=self.backend)
        return replace(self, data=data)

    def __pow__(self, exponent: int) -> "FieldArray":
        return replace(self, data=power(self.data, exponent, self.field, backend=self.backend))

    def __truediv__(self, other: Any) -> "FieldArray":
        return self * self._coerce(other) ** -1

    def __rtruediv__(self, other: Any) -> "FieldArray":
        return self**-1 * other

    def __neg__(self) -> "FieldArray":
        return self

    __radd__ = __sub__ = __rsub__ = __add__
    __rmul__ = __mul__

    def _coerce(self, other: Any) -> "FieldArray":
        operand = array(other, self.field, backend=self.backend)
        sizes = zip(self.shape[::-1], operand.data.shape[::-1], strict=False)
        if _has_halves(other, self._field) and all(a == b or 1 in (a, b) for a, b in sizes):
            raise InputError(
                f"uint64 of shape {other.shape} may be whole elements or their halves: write "
                f"`x.tolist()` for elements, or `field.array(x, {self.field!r})` for halves"
            )
        return operand

    def _in(self, field: str) -> "FieldArray":
        if self.field != field:
            raise InputError(f"one operand is in {field} and the other in {self.field}")
        return self
