"""Items in a CBOR document, found by a path of keys, indices and tags."""

import builtins
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.readers import cbor_pass as cbor
from binius_py.circuits.readers import marks
from binius_py.circuits.readers.values import Value, as_index
from binius_py.circuits.text.strings import Text, TextLike
from binius_py.frontend import u1, u8, u32, u64

_STEPS = "a str, bytes, an integer of up to 32 bits, a Tag or EMBEDDED"


@dataclass(frozen=True)
class Tag:
    """A step to the item under a tag, which must have this number."""

    number: int


class _Step(Enum):
    EMBEDDED = "EMBEDDED"


EMBEDDED = _Step.EMBEDDED
"""A step to the item that a byte string holds."""


@dataclass(frozen=True, eq=False)
class Cbor(Value):
    """An item in a document. It lacks a structure only part of the way along a path."""

    _structure: cbor.Structure | None

    def bytes(self, capacity: int | None = None) -> Text:
        """A byte string's contents."""
        return self._slice(self._head(cbor.BYTES, "a byte string")[1], self.stop, capacity)

    def string(self, capacity: int | None = None) -> Text:
        """A text string's contents."""
        return self._slice(self._head(cbor.STRING, "a text string")[1], self.stop, capacity)

    def integer(self) -> u64:
        """It asserts that the item is an integer, and not negative."""
        return self._head(cbor.UNSIGNED, "an unsigned integer")[0]

    def count(self) -> u32:
        """The number of an array's items."""
        return self._head(cbor.ARRAY, "an array")[0].astype(u32)

    def has(self, key: "str | builtins.bytes | int | u32") -> u1:
        """Whether the map has the key."""
        self._head(cbor.MAP, "a map")
        _, keys = cbor.children(self._parts(), self.start, self.stop)
        return (self._matching(keys, key) != 0).any(-1)

    def _head(self, major: int, kind: str) -> tuple[u64, u32]:
        """The head's number, and where the head ends."""
        found, number, size = _decode(self._first_bytes(9))
        bn.assert_eq(found, major, f"the CBOR item is not {kind}")
        return number, self.start + size

    def _parts(self) -> cbor.Structure:
        return self._structure or cbor.structure(self.document, self.start, self.stop)

    def _matching(self, keys: u64, key: Any) -> u64:
        bn.assert_eq(keys & self._parts().padded, 0, "a CBOR key is not in its shortest form")
        return keys & marks.matches(self.document.data, *_pattern(key))

    def _step(self, step: Any) -> "Cbor":
        # Until a step needs the pass, a wrapper's own checks show that it is whole.
        if isinstance(step, Tag):
            number, start = self._head(cbor.TAG, "a tag")
            bn.assert_eq(number, step.number, f"the CBOR tag is not {step.number}")
            bn.assert_true(start < self.stop, "the CBOR ends before its tag's item")
            return replace(self, start=start)
        if step is EMBEDDED:
            length, start = self._head(cbor.BYTES, "a byte string")
            whole = (start < self.stop) & (length == (self.stop - start).astype(u64))
            bn.assert_true(whole, "the CBOR byte string is empty, or its length is wrong")
            return replace(self, start=start, _structure=None)
        return replace(self, _structure=self._parts())._child(step)

    def _child(self, step: Any) -> "Cbor":
        items, keys = cbor.children(self._parts(), self.start, self.stop)
        if isinstance(step, str | bytes) or (isinstance(step, int) and step < 0):
            self._head(cbor.MAP, "a map")
            start = self._only(self._matching(keys, step), "the CBOR map", f"the key {step!r}") + 1
        else:
            index, major = as_index(step, _STEPS), self._first_bytes(1)[..., 0] >> 5
            is_map = major == cbor.MAP
            bn.assert_true(is_map | (major == cbor.ARRAY), "the CBOR item is not a map or an array")
            key = self._matching(bn.where(is_map[..., None], keys, 0), step)
            found = bn.where(is_map[..., None], key, marks.nth(items, index))
            name = f"the key or index {step}" if isinstance(step, int) else "the key or index"
            start = self._only(found, "the CBOR item", name) + is_map.astype(u32)
        start = marks.first(items, start, self.stop)
        return replace(self, start=start, stop=marks.first(items, start + 1, self.stop))


def cbor_field(document: TextLike | Cbor, *path: Any) -> Cbor:
    """The item at the path. Given an item, it goes on from there, with no new pass.

    An integer is a map's key or an array's index, whichever the document has there.
    """
    if isinstance(document, Cbor):
        item = document
    else:
        text = Text.of(document)
        item = Cbor(text, bn.zeros(text.length.shape, u32), text.length, None)
    for step in path:
        item = item._step(step)
    return replace(item, _structure=item._parts())


def _pattern(key: Any) -> tuple[u8, u8 | None]:
    """The key in its shortest form, and a mask if only the prover knows its length."""
    if isinstance(key, str | bytes):
        major, body = (cbor.STRING, key.encode()) if isinstance(key, str) else (cbor.BYTES, key)
        return u8(_encode(major, len(body)) + body), None
    if isinstance(key, int) and -(2**32) <= key < 0:
        return u8(_encode(cbor.NEGATIVE, ~key)), None
    index = as_index(key, _STEPS)
    return (u8(_encode(cbor.UNSIGNED, key)), None) if isinstance(key, int) else _encode_words(index)


def _encode(major: int, number: int) -> bytes:
    if number < 24:
        return bytes([major << 5 | number])
    log_size = ((number.bit_length() - 1) // 8).bit_length()
    return bytes([major << 5 | 24 + log_size]) + number.to_bytes(1 << log_size, "big")


@bn.chip
def _encode_words(number: u32) -> tuple[u8, u8]:
    digits, pattern, mask = number[None].view(u8, "big"), bn.zeros(5, u8), bn.zeros(5, u8)
    for least, info, size in ((0, digits[3], 0), (24, 24, 1), (2**8, 25, 2), (2**16, 26, 4)):
        head = bn.concatenate([bn.stack([u8(0) ^ info]), digits[4 - size :], bytes(4 - size)])
        pattern = bn.where(number >= least, head, pattern)
        mask = bn.where(number >= least, b"\xff" * (1 + size) + bytes(4 - size), mask)
    return pattern, mask


@bn.chip
def _decode(head: Annotated[u8, 9]) -> tuple[u8, u64, u32]:
    """The major type, the number and the head's size."""
    info, digits = head[0] & 31, head[1:].view(u64, "big")[0]
    bn.assert_true(info < 28, "the CBOR has an indefinite length, or a reserved byte")
    number, size = info.astype(u64), u32(1)
    for code, count in enumerate((1, 2, 4, 8), 24):
        number = bn.where(info == code, digits >> 64 - 8 * count, number)
        size = bn.where(info == code, 1 + count, size)
    return head[0] >> 5, number, size
