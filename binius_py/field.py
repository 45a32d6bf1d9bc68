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
from binius_py.algebra.arrays import Operation, is_cupy, library_of, move, read_elements, shape_of
from binius_py.core import field as ghash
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
    operation = Operation(chosen, backend, shape, a, b)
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
    operation = Operation(chosen, backend, shape_of(x, chosen), x)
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
    operation = Operation(new, backend, shape_of(x, old), x)
    if not operation.size:
        return operation.finish_empty()
    images = old.to_polynomial or new.from_polynomial
    return operation.finish(
        operation.change_basis(images, operation.load(x, -1), operation.empty(operation.size))
    )


def _in_polynomial_basis(operation: Operation, x: Array) -> Array:
    source, images = operation.load(x, -1), operation.field.to_polynomial
    return (
        operation.change_basis(images, source, operation.empty(len(source))) if images else source
    )


def array(values: Any, field: str = "ghash128", *, backend: str = "auto") -> "FieldArray":
    """A `FieldArray` of a NumPy or CuPy array's elements, or of Python ints in nested lists."""
    is_array = is_cupy(values) or (isinstance(values, np.ndarray) and values.dtype != object)
    data = (
        read_elements(values, get_field(field), "values") if is_array else from_ints(values, field)
    )
    return FieldArray(data, field, backend)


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
        if not isinstance(other, FieldArray):
            return array(other, self.field, backend=self.backend)
        if other.field != self.field:
            raise InputError(f"one operand is in {self.field} and the other in {other.field}")
        return other
