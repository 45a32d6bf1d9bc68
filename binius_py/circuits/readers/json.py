"""Values in a JSON document, found by a path of keys and indices."""

from dataclasses import dataclass, replace
from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits.readers import marks
from binius_py.circuits.readers.json_pass import Structure, structure
from binius_py.circuits.readers.values import Value, as_index
from binius_py.circuits.text.blocks import resized, split
from binius_py.circuits.text.numbers import decimal
from binius_py.circuits.text.strings import Text, TextLike
from binius_py.frontend import u1, u8, u32, u64


@dataclass(frozen=True, eq=False)
class Json(Value):
    """A value in a document whose structure has been checked."""

    _structure: Structure
    _depth: int

    def string(self, capacity: int | None = None) -> Text:
        """What is between the quotes. It asserts that this is a string, with no escapes."""
        self._assert_starts('"', "a string")
        text = self._slice(self.start + 1, self.stop - 1, capacity)
        _assert_no_backslash(split(text.data)[0])
        return text

    def integer(self) -> u64:
        """It asserts that the value has only digits, and is below 2^64."""
        return decimal(self.text(len(str(2**64))))

    def count(self) -> u32:
        """The number of an array's items."""
        return marks.count(self._items(self._own()))

    def has(self, key: str) -> u1:
        """Whether the object has the key."""
        return (self._keys(self._own(), key) != 0).any(-1)

    def assert_contains(self, string: TextLike) -> None:
        """Asserts that one of the array's items is this string, written with no escapes."""
        string, message = Text.of(string), "the JSON array does not contain the string"
        quoted = b'"' + string + b'"'
        mask = Text.prefix(bn.full(quoted.capacity, 255, u8), quoted.length).data
        rows = marks.windows(self.document.data, quoted.capacity - 1)
        # Comparing at every byte is dear, so the prover says where to compare.
        guess = bn.hint(marks.masked_matches, rows, quoted.data[..., None, :], mask[..., None, :])
        own = self._own()
        start = marks.first(guess.view(u64) & self._items(own), self.start, self.stop)
        bn.assert_true(start != self.stop, message)
        bn.assert_true(self._child(own, start).string(string.capacity) == string, message)

    def _assert_starts(self, byte: str, kind: str) -> None:
        bn.assert_eq(self._first_bytes(1), ord(byte), f"the JSON value is not {kind}")

    def _own(self) -> u64:
        """Marks the bytes that are inside this value, and inside none of its parts."""
        level = _at_depth(self._structure.depths, self._depth + 1)
        return marks.between(level, self.start, self.stop)

    def _items(self, own: u64) -> u64:
        self._assert_starts("[", "an array")
        return own & self._structure.values

    def _keys(self, own: u64, key: str) -> u64:
        if not isinstance(key, str) or any(c in '"\\' or c < " " for c in key):
            raise bn.CircuitError(f"a key must be a str that JSON writes with no escapes: {key!r}")
        self._assert_starts("{", "an object")
        parts = self._structure
        # Only \u and \/ can spell a character that needs no escape.
        doubtful = parts.ascii_escapes if key.isascii() and "/" not in key else parts.escapes
        bn.assert_eq(own & doubtful, 0, f"a JSON key has an escape, so it may stand for {key!r}")
        after_quote = resized(self.document.data[..., 1:], self.document.capacity)
        return own & parts.keys & marks.matches(after_quote, u8(f'{key}"'.encode()))

    def _child(self, own: u64, start: u32) -> "Json":
        stop = marks.first(own & self._structure.gaps, start, self.stop)
        return replace(self, start=start, stop=stop, _depth=self._depth + 1)

    def _step(self, step: "str | int | u32") -> "Json":
        own = self._own()
        if isinstance(step, str):
            key = self._only(self._keys(own, step), "the JSON object", f"the key {step!r}")
            return self._child(own, marks.first(self._structure.values, key, self.stop))
        item = marks.nth(self._items(own), as_index(step, "a str, or an index from 0"))
        start = marks.first(item, self.start, self.stop)
        bn.assert_true(start != self.stop, "an index is past the end of the JSON array")
        return self._child(own, start)


def json_field(document: TextLike | Json, *path: "str | int | u32") -> Json:
    """The value at the path. Given a value, it goes on from there, with no new pass."""
    if isinstance(document, Json):
        value = document
    else:
        text = Text.of(document)
        parts = structure(text)
        start = marks.first(parts.values, u32(0), text.length)
        stop = marks.first(_at_depth(parts.depths, 0) & parts.gaps, start, text.length)
        value = Json(text, start, stop, parts, 0)
    for step in path:
        value = value._step(step)
    return value


def _at_depth(depths: u8, depth: int) -> u64:
    return _mark_depth(depths.reshape(*depths.shape[:-2], -1, 64), depth)


@bn.chip
def _mark_depth(depths: Annotated[u8, 64], depth: u8) -> u64:
    return (depths == depth).view(u64)[0]


@bn.chip
def _assert_no_backslash(block: Annotated[u8, None]) -> None:
    bn.assert_true(block != ord("\\"), "the JSON string has an escape; text() gives it as written")
