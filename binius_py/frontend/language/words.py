"""The word types, and their methods."""

import operator
from typing import Any, Self, TypeVar

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.core.word_types import TYPE_OF_DTYPE, WordType
from binius_py.frontend.language import lookup, slices, views
from binius_py.frontend.language.arrays import CLASSES, apply, first_array, word_type
from binius_py.frontend.language.conditions import Condition
from binius_py.frontend.language.operators import Operators
from binius_py.frontend.language.reductions import Axes, cumsum, reduce
from binius_py.frontend.tracing import gates, signs
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.scopes import ChipScope, current
from binius_py.frontend.tracing.versions import traced_version

W = TypeVar("W", bound="Words")


class Words(Operators):
    """An array of words whose values only the prover will know. Arithmetic wraps."""

    __slots__ = ()

    def astype(self, dtype: type[W], signed: bool = False) -> W:
        """Cuts or extends each word. The fill is its top bit if its type is signed, or if `signed`
        is set. To u1, it is `!= 0`.
        """
        if isinstance(self, word_type(dtype)):
            return dtype._coerce(self)
        if dtype.width == self.width:
            return self.view(dtype)
        if dtype.width == 1:
            return apply(gates.nonzero, (self,), (dtype,))[0]
        signed = signed or self.signed
        (words,) = apply(signs.extend if signed else Graph.cast, (self,), (dtype,), dtype.width)
        # A chip's graph knows which bits are zero, and makes better use of that.
        zeros_known = isinstance(current(), ChipScope) and not (signed or dtype.signed)
        if zeros_known or traced_version() == 1:
            return words
        if self._extends and (signed or not self._extends.signed):
            return words._extending(self._extends)
        return words._extending(WordType(self.width, signed))

    def view(self, dtype: type[W], byteorder: str = "little") -> W:
        """The same bytes as words of another type, which may change the last axis. It is free.

        With "big", the first of the narrow words is the most significant part of the wide one.
        Conditions view as the bits of a word, and that is free only inside a chip.
        """
        return views.view(self, dtype, byteorder)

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
            if slices.is_slice(self, key):
                return slices.slice_at(self, key)
            return lookup.look_up(self, slices.as_index(key), Words.bit)
        return super().__getitem__(key)

    def all(self, axis: Axes = None) -> "u1":
        return reduce(self.astype(u1), operator.and_, 1, axis)

    def any(self, axis: Axes = None) -> "u1":
        return reduce(self.astype(u1), operator.or_, 0, axis)

    def xor(self, axis: Axes = None) -> Self:
        """The XOR of the words along an axis."""
        return reduce(self, operator.xor, 0, axis)

    def max(self, axis: Axes = None) -> Self:
        return reduce(self, lambda x, y: x._pair(gates.greater_of, y), None, axis)

    def min(self, axis: Axes = None) -> Self:
        return reduce(self, lambda x, y: x._pair(gates.lesser_of, y), None, axis)

    def sum(self, axis: Axes = None, dtype: "type[Words] | None" = None) -> Any:
        """As in NumPy, the sum is a u64, or for signed words an i64, unless `dtype` is given."""
        return reduce(self.astype(self._sum_type(dtype)), operator.add, 0, axis)

    def cumsum(self, axis: int | None = None, dtype: "type[Words] | None" = None) -> Any:
        """The running sums, of the type that `sum` gives. With no axis, they are flat."""
        return cumsum(self, axis, self._sum_type(dtype))

    def _sum_type(self, dtype: "type[Words] | None") -> "type[Words]":
        return type(word_type(dtype or (i64 if self.signed else u64))(0)._number())


class u1(Words, Condition, word=WordType(1)):
    """Conditions."""

    __slots__ = ()


class u8(Words, word=WordType(8)):
    __slots__ = ()


class u16(Words, word=WordType(16)):
    __slots__ = ()


class u32(Words, word=WordType(32)):
    __slots__ = ()


class u64(Words, word=WordType(64)):
    __slots__ = ()


class i8(Words, word=WordType(8, signed=True)):
    __slots__ = ()


class i16(Words, word=WordType(16, signed=True)):
    __slots__ = ()


class i32(Words, word=WordType(32, signed=True)):
    __slots__ = ()


class i64(Words, word=WordType(64, signed=True)):
    __slots__ = ()


def unify(*values: Any) -> list[Any]:
    """The values as words of one type: that of the words among them, or else of a NumPy array."""
    found = first_array(values)
    dtype: type[Words] | None
    if found is not None:
        dtype = type(found)
    else:  # NumPy's default is int64, so an unsigned array says more of what is meant
        dtype = min(filter(None, map(_numpy_type, values)), key=lambda t: t.signed, default=None)
    if dtype is None:
        raise CircuitError("the width of a plain int is unknown here; write u32(value), say")
    return [dtype._coerce(value) for value in values]


def as_words(value: Any) -> Words:
    return value if isinstance(value, Words) else unify(value)[0]


def _numpy_type(value: Any) -> type[Words] | None:
    if isinstance(value, bytes | bytearray):
        return u8
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "uib":
        return CLASSES[TYPE_OF_DTYPE[value.dtype.newbyteorder("<")]]
    return None
