"""The part of an array of words that only arranges them: shapes, axes and indexing."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.core.word_types import WordType
from binius_py.frontend.language.emptiness import (
    Iteration,
    could_be_emptied,
    no_words,
    refuse_empty_range,
)
from binius_py.frontend.language.refusals import Refusals
from binius_py.frontend.language.shapes import as_ints, as_shape, common_shape, fixed_index
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.callers import direct_caller
from binius_py.frontend.tracing.host import encode
from binius_py.frontend.tracing.routines import BoundGate, Gate
from binius_py.frontend.tracing.scopes import CONSTANT, Data, Scope, current

A = TypeVar("A", bound="Array")

OWN_CHIP = 1 << 14
"""From this many words up, an operation with a constant is worth a built-in chip of its own."""

_HUGE = 1 << 22

CLASSES: dict[WordType, Any] = {}
"""The class of each type of word."""


class Array(Refusals):
    """`u32(values)` makes a constant from ints, nested lists, bytes or a NumPy array."""

    __slots__ = ("_counts_up", "_data", "_extends", "_marks", "_scope")

    word: ClassVar[WordType]
    width: ClassVar[int]
    signed: ClassVar[bool]
    _data: Data
    _scope: Scope
    _marks: int
    _extends: WordType | None  # a narrower type, if every word is its low bits extended as that
    _counts_up: bool  # whether each word is one more than the last, along the last axis

    def __init_subclass__(cls, word: WordType | None = None) -> None:
        if word:
            cls.word, cls.width, cls.signed = word, word.width, word.signed
            CLASSES[word] = cls

    def __init__(self, values: Any) -> None:
        made = type(self)._coerce(values)
        self._data, self._scope, self._marks = made._data, made._scope, made._marks
        self._extends, self._counts_up = made._extends, made._counts_up

    @classmethod
    def _wrap(cls, data: Data, scope: Scope, marks: int = 0) -> Self:
        array = object.__new__(cls)
        array._data, array._scope, array._marks = data, scope, marks
        array._extends, array._counts_up = None, False
        return array

    def _like(self, data: Data) -> Self:
        array = self._wrap(data, self._scope, self._marks)
        array._extends = self._extends
        return array

    def _extending(self, word: WordType | None) -> Self:
        """Notes on a new array what its words extend."""
        if word and word.width < self.width:
            self._extends = word
        return self

    @classmethod
    def _coerce(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        if isinstance(value, Array):
            raise CircuitError(
                f"expected {cls.__name__} words, not {type(value).__name__}; convert each with "
                f".astype({cls.__name__}), or regroup their bytes with .view({cls.__name__})"
            )
        if type(value) is int and not value >> cls.width - cls.signed:
            data = value.to_bytes((cls.width + 7) // 8, "little")
            return cls._wrap(np.frombuffer(data, np.uint8), CONSTANT)
        if isinstance(value, list | tuple) and first_array(value) is not None:
            return cls._join([cls._coerce(item)[None] for item in value], 0)
        if isinstance(value, np.ndarray):
            limits.check(value.size * cls.width // 8, limits.PUBLIC_BYTES, "constant bytes")
        return cls._wrap(encode(value, cls.word, "a constant"), CONSTANT)

    def _in(self, scope: Scope) -> Data:
        """The data as `scope` holds it."""
        if self._scope is CONSTANT:
            return scope.constant(self._data, self.width)
        reader: Scope | None = scope
        while reader is not self._scope:
            if reader is None:
                raise CircuitError(
                    "these words belong to another circuit, chip or scan body; pass words in as "
                    "arguments and out as results"
                )
            reader = reader.parent
        return self._data

    def _spread(self, scope: Scope, shape: Shape) -> Data:
        """The data in `scope`, broadcast to a shape that it is known to fit."""
        data = self._data if self._scope is scope else self._in(scope)
        return data if data.shape[:-1] == shape else scope.broadcast(data, shape + data.shape[-1:])

    def _broadcast(self, shape: Shape) -> Self:
        if common_shape(self.shape, shape) != shape:
            raise CircuitError(f"cannot broadcast words of shape {self.shape} to {shape}")
        # NumPy would copy a huge broadcast constant to reshape it. A circuit's maps do not.
        huge = self._scope is CONSTANT and math.prod(shape) > _HUGE
        scope = current() if huge else self._scope
        return self._wrap(self._spread(scope, shape), scope, self._marks)._extending(self._extends)

    @classmethod
    def _join(cls, arrays: Sequence[Self], axis: int) -> Self:
        shapes = {array.shape[:axis] + array.shape[axis + 1 :] for array in arrays}
        if len(shapes) > 1 or len({array.ndim for array in arrays}) > 1:
            found = ", ".join(map(str, dict.fromkeys(array.shape for array in arrays)))
            raise CircuitError(f"cannot join arrays of shapes {found} on axis {axis}")
        scope = CONSTANT if all(array._scope is CONSTANT for array in arrays) else current()
        data = scope.concatenate([array._in(scope) for array in arrays], axis)
        first, *others = {array._extends for array in arrays}
        return cls._wrap(data, scope, marks_of(arrays))._extending(None if others else first)

    @classmethod
    def _empty(cls, shape: Shape, marks: int) -> Self:
        return cls._wrap(np.empty((*shape, (cls.width + 7) // 8), np.uint8), CONSTANT, marks)

    @property
    def dtype(self) -> type[Self]:
        return type(self)

    @property
    def shape(self) -> Shape:
        shape: Shape = self._data.shape[:-1]
        if 0 in shape and self._marks:
            refuse_empty_range(direct_caller(), shape, shape)
        return shape

    @property
    def ndim(self) -> int:
        return len(self._data.shape) - 1

    @property
    def size(self) -> int:
        size = math.prod(self.shape)
        if not size and self._marks:
            refuse_empty_range(direct_caller(), 0, self.shape)
        return size

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a single word has no length")
        if not self.shape[0] and self._marks:
            refuse_empty_range(direct_caller(), 0, self.shape)
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        limits.check(len(self), limits.CALLS, "rows for a Python loop (use scan)")
        if not len(self) and could_be_emptied(self._marks):
            raise no_words("a loop", self.shape)
        return Iteration(current(), direct_caller(), self.__getitem__, len(self), self._marks)

    def __reversed__(self) -> Iterator[Self]:
        return self[::-1].__iter__()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} words of shape {self.shape}>"

    def __getitem__(self, key: Any) -> Self:
        try:
            if type(key) is int and self.ndim and isinstance(self._data, np.ndarray):
                part = self._like(self._data[key])
            else:
                items = tuple(map(fixed_index, key if isinstance(key, tuple) else (key,)))
                part = self._like(addresses.index(self._data, items))
        except (IndexError, OverflowError) as error:
            raise CircuitError(f"bad index for words of shape {self.shape}: {error}") from None
        part._marks = self._scope.narrow(part._marks, part._data)
        return part

    def _axis(self, axis: int, extra: int = 0) -> int:
        try:
            return normalize_axis_index(axis, self.ndim + extra)
        except np.exceptions.AxisError:
            raise CircuitError(f"words of shape {self.shape} have no axis {axis}") from None

    def reshape(self, *shape: Any) -> Self:
        wanted = as_shape(shape[0] if len(shape) == 1 else shape, free=True)
        known = math.prod(n for n in wanted if n != -1)
        sizes = tuple(self.size // known if n == -1 and known else n for n in wanted)
        if math.prod(sizes) != self.size or -1 in sizes or wanted.count(-1) > 1:
            raise CircuitError(f"cannot reshape words of shape {self.shape} to {wanted}")
        return self._like(addresses.reshape(self._data, sizes + self._data.shape[-1:]))

    def ravel(self) -> Self:
        return self.reshape(self.size)

    def transpose(self, *axes: Any) -> Self:
        given = axes[0] if len(axes) == 1 else axes or None
        order = tuple(map(self._axis, range(self.ndim)[::-1] if given is None else as_ints(given)))
        if sorted(order) != list(range(self.ndim)):
            raise CircuitError(f"{order} is no order for the axes of shape {self.shape}")
        return self._like(addresses.transpose(self._data, (*order, self.ndim)))

    @property
    def T(self) -> Self:
        return self.transpose()

    def swapaxes(self, first: int, second: int) -> Self:
        order = list(range(self.ndim))
        order[self._axis(first)], order[self._axis(second)] = second, first
        return self.transpose(order)


def apply(
    gate: Gate, operands: Sequence[Array], dtypes: Sequence[type[A]], *statics: Any
) -> list[A]:
    """The results of a gate on each word of the broadcast operands."""
    scope, shape, marks = current(), operands[0].shape, 0
    for operand in operands:
        marks |= operand._marks
        if operand.shape != shape:
            shape = common_shape(shape, operand.shape)
    if 0 in shape:
        return [dtype._empty(shape, marks) for dtype in dtypes]
    if shape and math.prod(shape) >= OWN_CHIP:
        gate, operands = _bind_constants(gate, operands)
    widths = tuple([operand.width for operand in operands])
    results = scope.apply(gate, [x._spread(scope, shape) for x in operands], widths, statics, marks)
    return [dtype._wrap(data, scope, marks) for dtype, data in zip(dtypes, results, strict=True)]


def _bind_constants(gate: Gate, operands: Sequence[Array]) -> tuple[Gate, list[Array]]:
    """Makes single constants part of the gate, where they fold and are not committed."""
    constants = tuple(
        (i, x.width, int.from_bytes(x._data.tobytes(), "little"))
        for i, x in enumerate(operands)
        if x._scope is CONSTANT and not x.ndim
    )
    rest = [x for x in operands if x._scope is not CONSTANT or x.ndim]
    return BoundGate(gate, constants) if constants else gate, rest


def marks_of(arrays: Sequence[Array]) -> int:
    marks = 0
    for array in arrays:
        marks |= array._marks
    return marks


def first_array(values: Sequence[Any]) -> Any:
    """The first array of words in nested lists, or None."""
    for value in values:
        found = first_array(value) if isinstance(value, list | tuple) else value
        if isinstance(found, Array):
            return found
    return None


def word_type(dtype: Any) -> Any:
    if not (isinstance(dtype, type) and issubclass(dtype, Array) and hasattr(dtype, "width")):
        raise CircuitError(f"the type must be u1, u8 to u64, or i8 to i64, not {dtype!r}")
    return dtype
