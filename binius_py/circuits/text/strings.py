"""The type `Text`: bytes of a private length, in an array of a public capacity."""

from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.text.blocks import BLOCK, inside, joined, resized, split, window
from binius_py.frontend import u1, u8, u32

_REST_IS_NOT_ZERO = "the bytes past a text's length must be zero; Text.prefix makes them so"


class Text:
    """The first `length` bytes of `data`, whose other bytes are zero. Leading axes are a batch.

    `Text(data, length)` asserts that. Wherever a method takes a text, it takes what `of` does.
    """

    __slots__ = ("_data", "_full", "_length")
    _data: u8
    _length: u32
    _full: bool  # the length is the capacity, whatever the inputs are

    def __init__(self, data: u8, length: u32 | int) -> None:
        self._data, self._length = _fitting(data, length)
        self._full = False
        assert_zero_past(*split(self._data), self._length[..., None], _REST_IS_NOT_ZERO)

    @classmethod
    def of(cls, value: "TextLike") -> "Text":
        """All of some bytes, or of an array of `u8`. A text stays as it is."""
        if isinstance(value, Text):
            return value
        data = _bytes(value)
        return unchecked(data, u32(data.shape[-1]), full=True)

    @classmethod
    def prefix(cls, data: u8, length: u32 | int) -> "Text":
        """The first `length` bytes of an array, whatever its other bytes are."""
        data, length = _fitting(data, length)
        return unchecked(
            joined(_zero_past(*split(data), length[..., None]), data.shape[-1]), length
        )

    @property
    def data(self) -> u8:
        return self._data

    @property
    def length(self) -> u32:
        return self._length

    @property
    def capacity(self) -> int:
        return self._data.shape[-1]

    def with_capacity(self, capacity: int) -> "Text":
        """The same text in another array. It asserts that the text fits."""
        if _capacity(capacity) < self.capacity:
            bn.assert_true(self.length <= capacity, f"a text is longer than {capacity} bytes")
        return unchecked(resized(self.data, capacity), self.length)

    def slice(self, start: u32 | int, length: u32 | int, capacity: int | None = None) -> "Text":
        """`length` bytes from `start`. It asserts that they are in the text, and fit `capacity`."""
        capacity = self.capacity if capacity is None else _capacity(capacity)
        _assert_within(start, length, self.length)
        return Text.prefix(self._window(start, capacity), length)

    def _window(self, start: u32 | int, size: int) -> u8:
        if isinstance(start, int):
            return resized(self.data[..., start:], size)
        return window(self.data, _count(start), size)

    def __add__(self, other: "TextLike") -> "Text":
        other = Text.of(other)
        length, capacity = self.length + other.length, self.capacity + other.capacity
        left, right = (_spread(x.data, length.shape) for x in (self, other))
        if self._full:
            return unchecked(bn.concatenate([left, right], axis=-1), length, other._full)
        late = bn.concatenate([bn.zeros(left.shape, u8), right], axis=-1)
        moved = window(late, self.capacity - self.length, capacity)
        both = _xor(split(resized(left, capacity))[0], split(moved)[0])
        return unchecked(joined(both, capacity), length)

    def __radd__(self, other: bytes) -> "Text":
        return Text.of(other) + self

    def __eq__(self, other: "TextLike") -> u1:  # type: ignore[override]
        other = Text.of(other)
        # With equal lengths, both are zero past the smaller capacity.
        size = min(self.capacity, other.capacity)
        same = _equal(*(split(x.data[..., :size])[0] for x in (self, other)))
        return same.all(-1) & (self.length == other.length)

    def __ne__(self, other: "TextLike") -> u1:  # type: ignore[override]
        return ~(self == other)

    def __lt__(self, other: "TextLike") -> u1:
        """In the order of Python's bytes. Where the arrays are equal, the shorter text is less."""
        other = Text.of(other)
        size = max(self.capacity, other.capacity)
        x, y = (split(resized(each.data, size))[0] for each in (self, other))
        shorter = self.length < other.length
        pairs = tuple(bn.moveaxis(each, -2, 0)[::-1] for each in (x, y))
        return bn.scan(lambda less, pair: (_less(*pair, less), None), shorter, pairs)[0]

    def __gt__(self, other: "TextLike") -> u1:
        return Text.of(other) < self

    def __le__(self, other: "TextLike") -> u1:
        return ~(self > other)

    def __ge__(self, other: "TextLike") -> u1:
        return ~(self < other)

    def startswith(self, prefix: "TextLike", start: u32 | int = 0) -> u1:
        """Whether `prefix` is in the text at `start`."""
        prefix = Text.of(prefix)
        fits = _within(start, prefix.length, self.length)
        start = start if isinstance(start, int) else bn.minimum(start, self.length)
        return fits & (Text.prefix(self._window(start, prefix.capacity), prefix.length) == prefix)

    def endswith(self, suffix: "TextLike") -> u1:
        suffix = Text.of(suffix)
        return self.startswith(suffix, self.length - suffix.length)  # too long wraps past the end

    def lower(self) -> "Text":
        """With ASCII's capitals made small."""
        data = joined(_lower(split(self.data)[0]), self.capacity)
        return unchecked(data, self.length, self._full)

    def __bool__(self) -> bool:
        raise bn.CircuitError("a text has no value while tracing; write text.length != 0")


TextLike = Text | u8 | bytes


def unchecked(data: u8, length: u32, full: bool = False) -> Text:
    """For the library's own results, which have a text's properties already."""
    text = object.__new__(Text)
    batch = np.broadcast_shapes(data.shape[:-1], length.shape)
    text._data, text._length = _spread(data, batch), bn.broadcast_to(length, batch)
    text._full = full
    return text


def _spread(data: u8, batch: tuple[int, ...]) -> u8:
    return bn.broadcast_to(data, (*batch, data.shape[-1]))


def _bytes(value: Any) -> u8:
    data = u8(value) if isinstance(value, bytes | bytearray) else value
    if not isinstance(data, u8) or not data.ndim:
        raise bn.CircuitError(
            f"a text is made of bytes, or of u8 words with an axis, not {type(value).__name__}"
        )
    return data


def _count(value: Any) -> u32:
    if isinstance(value, bn.Words) and not isinstance(value, u32):
        raise bn.CircuitError("a text's lengths and offsets are u32; write .astype(u32)")
    return value if isinstance(value, u32) else u32(value)


def _capacity(capacity: int) -> int:
    if not isinstance(capacity, int | np.integer) or capacity < 0:
        raise bn.CircuitError("a capacity is public, so it must be an int, and not negative")
    return int(capacity)


def _fitting(data: u8, length: u32 | int) -> tuple[u8, u32]:
    text = unchecked(_bytes(data), _count(length))
    message = f"a text's length is past its capacity of {text.capacity} bytes"
    bn.assert_true(text.length <= text.capacity, message)
    return text.data, text.length


@bn.chip
def _within(start: u32, length: u32, total: u32) -> u1:
    end, wraps = bn.add_carry(start, length)
    return ~wraps & (end <= total)


def _assert_within(start: u32 | int, length: u32 | int, total: u32) -> None:
    bn.assert_true(_within(start, length, total), "a slice runs past the end of its text")


@bn.chip
def _zero_past(block: Annotated[u8, BLOCK], start: u32, length: u32) -> u8:
    return bn.where(inside(start, length), block, 0)


@bn.chip
def assert_zero_past(block: Annotated[u8, BLOCK], start: u32, length: u32, message: str) -> None:
    bn.assert_eq(_zero_past(block, start, length), block, message)


@bn.chip
def _xor(x: Annotated[u8, BLOCK], y: Annotated[u8, BLOCK]) -> u8:
    return x ^ y


@bn.chip
def _equal(x: Annotated[u8, BLOCK], y: Annotated[u8, BLOCK]) -> u1:
    return (x.view(bn.u64) == y.view(bn.u64)).all()


@bn.chip
def _less(x: Annotated[u8, BLOCK], y: Annotated[u8, BLOCK], if_equal: u1) -> u1:
    borrow = if_equal
    for a, b in zip(x.view(bn.u64, "big")[::-1], y.view(bn.u64, "big")[::-1], strict=True):
        _, borrow = bn.sub_borrow(a, b, borrow)
    return borrow


@bn.chip
def _lower(block: Annotated[u8, BLOCK]) -> u8:
    return block ^ (block - ord("A") < 26).astype(u8) << 5
