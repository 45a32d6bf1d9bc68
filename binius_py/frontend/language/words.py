"""The word types, and their operators."""

import operator
import sys
from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.frontend.language import lookup
from binius_py.frontend.language.arrays import Array, apply, first_array, word_type
from binius_py.frontend.language.conditions import Condition
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.tracing import gates, products
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.routines import Gate

W = TypeVar("W", bound="Words")

Axis = int | tuple[int, ...] | None


class Words(Array):
    """An array of unsigned words whose values only the prover will know. Arithmetic wraps."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def __class_getitem__(cls, lengths: Any) -> NoReturn:
        raise CircuitError(f"a shape is written as typing.Annotated[{cls.__name__}, 20, 32]")

    def __bool__(self) -> NoReturn:
        raise CircuitError(
            "words have no value while a circuit is traced; write where(condition, x, y) for `if`, "
            "assert_true(condition) for `assert`, and & | ~ for `and`, `or` and `not`"
        )

    def __index__(self) -> NoReturn:
        raise CircuitError(
            "words have no value while a circuit is traced; make a size a parameter annotated "
            "`int`, make a table of constants indexable with u8(table), or compute in a hint"
        )

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        raise CircuitError(
            "NumPy cannot read words while a circuit is traced; make a table of constants "
            "indexable with u8(table), or compute in a hint"
        )

    def __array_function__(self, function: Callable[..., Any], *others: Any) -> NoReturn:
        name = function.__name__
        if name in getattr(sys.modules["binius_py"], "__all__", ()):
            advice = f"write bn.{name}"
        elif hasattr(self, name):
            advice = f"use the words' own .{name}"
        else:
            advice = "build it from operators, or compute it in a hint and assert that it is right"
        raise CircuitError(f"np.{name} cannot read words while a circuit is traced; {advice}")

    def _pair(self, gate: Gate, other: Any, swap: bool = False) -> Self:
        other = self._coerce(other)
        return apply(gate, (other, self) if swap else (self, other), (type(self),))[0]

    def _number(self) -> Self:
        if self.width == 1:
            raise CircuitError("conditions have no arithmetic; use & | ^ ~, or .astype(u32) first")
        return self

    def _compare(self, gate: Gate, other: Any, swap: bool = False) -> "u1":
        other = self._coerce(other)
        return apply(gate, (other, self) if swap else (self, other), (u1,))[0]

    def _shift(self, kind: str, amount: Any) -> Self:
        if not isinstance(amount, int | np.integer):
            amount = amount if isinstance(amount, Words) else u64(amount)
            return apply(gates.shift_by_word, (self, amount), (type(self),), kind)[0]
        if kind.startswith("rot"):
            amount = int(amount) % self.width
        elif amount < 0:
            raise CircuitError(f"cannot shift by {amount}; shift the other way")
        return apply(gates.shift, (self,), (type(self),), kind, min(int(amount), self.width))[0]

    def __xor__(self, other: Any) -> Self:
        return self._pair(Graph.xor, other)

    def __and__(self, other: Any) -> Self:
        return self._pair(Graph.and_, other)

    def __or__(self, other: Any) -> Self:
        return self._pair(gates.or_, other)

    def __add__(self, other: Any) -> Self:
        return self._number()._pair(gates.add, other)

    def __mul__(self, other: Any) -> Self:
        return self._number()._pair(products.multiply, other)

    __rxor__, __rand__, __ror__, __radd__, __rmul__ = __xor__, __and__, __or__, __add__, __mul__

    def __invert__(self) -> Self:
        return apply(Graph.invert, (self,), (type(self),))[0]

    def __sub__(self, other: Any) -> Self:
        return self._number()._pair(gates.sub, other)

    def __rsub__(self, other: Any) -> Self:
        return self._number()._pair(gates.sub, other, swap=True)

    def __neg__(self) -> Self:
        return 0 - self

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        """A divisor of zero is unsatisfiable."""
        operands = (self._number(), self._coerce(other))
        quotient, rest = apply(products.divide, operands, (type(self),) * 2)
        return quotient, rest

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return divmod(self._coerce(other), self)

    def __floordiv__(self, other: Any) -> Self:
        return divmod(self, other)[0]

    def __rfloordiv__(self, other: Any) -> Self:
        return self._coerce(other) // self

    def __mod__(self, other: Any) -> Self:
        return divmod(self, other)[1]

    def __rmod__(self, other: Any) -> Self:
        return self._coerce(other) % self

    def __truediv__(self, other: Any) -> NoReturn:
        raise CircuitError("words are integers; write // or divmod")

    __rtruediv__ = __truediv__

    def __pow__(self, other: Any, modulus: Any = None) -> NoReturn:
        raise CircuitError("words have no **; write x * x for a square, and 1 << x for 2**x")

    __rpow__ = __pow__

    def __lshift__(self, amount: Any) -> Self:
        return self._shift("shl", amount)

    def __rshift__(self, amount: Any) -> Self:
        return self._shift("shr", amount)

    def __rlshift__(self, other: Any) -> Self:
        return self._coerce(other) << self

    def __rrshift__(self, other: Any) -> Self:
        return self._coerce(other) >> self

    def rotl(self, amount: Any) -> Self:
        return self._shift("rotl", amount)

    def rotr(self, amount: Any) -> Self:
        return self._shift("rotr", amount)

    def __eq__(self, other: Any) -> "u1":  # type: ignore[override]
        return self._compare(gates.equal, other)

    def __ne__(self, other: Any) -> "u1":  # type: ignore[override]
        return self._compare(gates.unequal, other)

    def __lt__(self, other: Any) -> "u1":
        return self._compare(gates.less, other)

    def __gt__(self, other: Any) -> "u1":
        return self._compare(gates.less, other, swap=True)

    def __ge__(self, other: Any) -> "u1":
        return self._compare(gates.at_least, other)

    def __le__(self, other: Any) -> "u1":
        return self._compare(gates.at_least, other, swap=True)

    def astype(self, dtype: type[W], signed: bool = False) -> W:
        """Cuts or extends each word, with its top bit if `signed`. To u1, it is `!= 0`."""
        if isinstance(self, word_type(dtype)):
            return dtype._coerce(self)
        if dtype.width == 1:
            return apply(gates.nonzero, (self,), (dtype,))[0]
        return apply(gates.sign_extend if signed else Graph.cast, (self,), (dtype,), dtype.width)[0]

    def bit(self, position: int) -> "u1":
        """One bit of each word, counted from the least significant, as a condition."""
        if not 0 <= operator.index(position) < self.width:
            raise CircuitError(f"{type(self).__name__} has no bit {position}")
        return apply(gates.bit, (self,), (u1,), int(position))[0]

    def byteswap(self) -> Self:
        return self._number()[..., None].view(u8, "big").view(type(self))[..., 0]

    def __getitem__(self, key: Any) -> Self:
        """As in NumPy. Words as the index look up rows, and are unsatisfiable if out of range."""
        if isinstance(key, Words):
            return lookup.look_up(self, key, Words.bit)
        return super().__getitem__(key)

    def _reduce(self, combine: Callable[[Self, Self], Self], empty: int, axis: Axis) -> Self:
        axes = range(self.ndim) if axis is None else np.atleast_1d(axis).tolist()
        gone = [self._axis(axis) for axis in axes]
        kept = [axis for axis in range(self.ndim) if axis not in gone]
        shape = tuple(self.shape[axis] for axis in kept)
        if self._marks and any(self.shape[axis] == 0 for axis in gone):
            raise no_words("a reduction", self.shape)
        if 0 in shape and self._marks:
            return self._empty(shape, self._marks)
        if not self.size:
            return type(self)(empty)._broadcast(shape)
        terms = self.transpose(gone + kept).reshape(-1, *shape)
        while len(terms) > 1:
            half = len(terms) // 2
            pairs = combine(terms[:half], terms[half : 2 * half])
            terms = self._join([pairs, terms[-1:]], 0) if len(terms) % 2 else pairs
        return terms[0]

    def all(self, axis: Axis = None) -> "u1":
        return self.astype(u1)._reduce(operator.and_, 1, axis)

    def any(self, axis: Axis = None) -> "u1":
        return self.astype(u1)._reduce(operator.or_, 0, axis)

    def sum(self, axis: Axis = None, dtype: "type[Words] | None" = None) -> Any:
        """As in NumPy, the sum is a u64 unless `dtype` says otherwise."""
        return self.astype(dtype or u64)._number()._reduce(operator.add, 0, axis)

    def xor(self, axis: Axis = None) -> Self:
        """The XOR of the words along an axis."""
        return self._reduce(operator.xor, 0, axis)


class u1(Words, Condition):
    """Conditions."""

    __slots__ = ()
    width = 1


class u8(Words):
    __slots__ = ()
    width = 8


class u16(Words):
    __slots__ = ()
    width = 16


class u32(Words):
    __slots__ = ()
    width = 32


class u64(Words):
    __slots__ = ()
    width = 64


TYPES: dict[int, type[Words]] = {dtype.width: dtype for dtype in (u1, u8, u16, u32, u64)}


def unify(*values: Any) -> list[Any]:
    """The values as words of one type: that of the words among them, or else of a NumPy array."""
    found = first_array(values)
    dtype = type(found) if found is not None else next(filter(None, map(_numpy_type, values)), None)
    if dtype is None:
        raise CircuitError("the width of a plain int is unknown here; write u32(value), say")
    return [dtype._coerce(value) for value in values]


def as_words(value: Any) -> Words:
    return value if isinstance(value, Words) else unify(value)[0]


def _numpy_type(value: Any) -> type[Words] | None:
    if isinstance(value, bytes | bytearray):
        return u8
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "ub":
        return u1 if value.dtype.kind == "b" else TYPES[8 * value.itemsize]
    return None
