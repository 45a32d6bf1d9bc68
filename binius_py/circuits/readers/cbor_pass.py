"""One pass over a CBOR item (RFC 8949), which checks its structure and marks its parts.

Nesting needs no stack. The pass counts the items that are still *owed*: each head pays one, and
adds those that it contains. Inside a container, that count is at a new low at each of the
container's own items, and nowhere else.
"""

from typing import Annotated, Any, NamedTuple

from binius_py import frontend as bn
from binius_py.circuits.readers.marks import ROW, between, gathered, in_rows, packed, windows
from binius_py.circuits.readers.values import never
from binius_py.circuits.text.strings import Text
from binius_py.core import limits
from binius_py.frontend import u1, u8, u16, u32, u64

UNSIGNED, NEGATIVE, BYTES, STRING, ARRAY, MAP, TAG, SIMPLE = range(8)
LONGEST = 2**16 - 1
_AHEAD = 4
_CUT_SHORT = "the CBOR ends before its item does"


class Structure(NamedTuple):
    owed: u16
    """For each byte, in rows: the items that are owed before it."""
    heads: u64
    """An item's first byte."""
    padded: u64
    """A head that has more bytes than its number needs."""


def structure(text: Text, start: u32, stop: u32) -> Structure:
    limits.check(text.capacity, LONGEST, "bytes in a CBOR document")
    rows = bn.moveaxis(windows(text.data, _AHEAD), -2, 0)
    present = between(text.capacity, start, stop)
    initial = bn.zeros(present.shape[:-1], u16), bn.full(present.shape[:-1], 1, u16)
    (skip, owed), (counts, *found) = bn.scan(
        lambda state, row: _row(*state, *row), initial, (rows, in_rows(present))
    )
    bn.assert_eq(skip | owed, 0, _CUT_SHORT)
    return Structure(bn.moveaxis(counts, 0, -2), *map(gathered, found))


@bn.chip
def _row(skip: u16, owed: u16, window: Annotated[u8, ROW + _AHEAD], present: u8) -> Any:
    """`skip` counts the bytes before the next head."""
    counts, found = [], []
    for i in range(ROW):
        head = present.bit(i) & (skip == 0)
        byte, after = bn.where(head, window[i], 0), window[i + 1 : i + 1 + _AHEAD]
        major, info = byte >> 5, byte & 31
        one, two, four, eight = info == [24, 25, 26, 27]
        wide = after.view(u16, "big")[0]
        number = bn.where(two, wide, bn.where(one, after[0], info).astype(u16))
        string, array, pairs = major >> 1 == 1, major == ARRAY, major == MAP
        never(info >> 2 == 7, "the CBOR has an indefinite length, or a reserved byte")
        never((string ^ array ^ pairs) & (four ^ eight), "a CBOR length has more than 2 bytes")
        never(head & (owed == 0), "the CBOR goes on after its item")

        padded = one & (after[0] < 24) ^ two & (after[0] == 0) ^ four & (wide == 0)
        counts.append(owed)
        found.append((head, padded ^ eight & (after == 0).all()))

        extra = packed([one, two, four, eight] + [u1(False)] * 4).astype(u16)
        size, too_long = bn.add_carry(bn.where(string, number, 0), extra)
        skip = size ^ skip - (present.bit(i) ^ head).astype(u16)
        items = bn.where(array, number, 0) ^ bn.where(pairs, number << 1, 0)
        owed, too_many = bn.add_carry(owed - head.astype(u16), items, major == TAG)
        never(too_long | too_many | pairs & number.bit(15), _CUT_SHORT)
    return (skip, owed), (bn.stack(counts), *map(packed, zip(*found, strict=True)))


def children(parts: Structure, start: u32, stop: u32) -> tuple[u64, u64]:
    """Marks the items of the container at `start`, and those of them that are a map's keys."""
    heads = between(parts.heads, start + 1, stop)
    rows = bn.moveaxis(parts.owed, -2, 0), in_rows(heads)
    initial = bn.full(heads.shape[:-1], LONGEST, u16), bn.zeros(heads.shape[:-1], u1)
    _, (items, keys) = bn.scan(lambda state, row: _new_lows(*state, *row), initial, rows)
    return gathered(items), gathered(keys)


@bn.chip
def _new_lows(low: u16, odd: u1, owed: Annotated[u16, ROW], heads: u8) -> Any:
    items, keys = [], []
    for i in range(ROW):
        item = heads.bit(i) & (owed[i] < low)
        low, odd = bn.where(item, owed[i], low), odd ^ item
        items.append(item)
        keys.append(item & odd)
    return (low, odd), (packed(items), packed(keys))
