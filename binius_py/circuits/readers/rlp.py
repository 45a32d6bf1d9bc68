"""Items in Ethereum's Recursive Length Prefix encoding, found by a path of indices."""

from dataclasses import dataclass
from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.readers import marks
from binius_py.circuits.readers.values import Value, as_index, never
from binius_py.circuits.text.blocks import window
from binius_py.circuits.text.strings import Text, TextLike
from binius_py.core import limits
from binius_py.frontend import u1, u8, u16, u32, u64

LONGEST = 2**16 - 1
_HEAD = 3
_TOO_LONG = "an RLP item runs past the end of what holds it"


@dataclass(frozen=True, eq=False)
class Rlp(Value):
    is_list: u1
    payload: u32
    """Where the head ends."""

    def bytes(self, capacity: int | None = None) -> Text:
        """A string's contents."""
        never(self.is_list, "the RLP item is not a string")
        return self._slice(self.payload, self.stop, capacity)

    def big_endian(self, size: int = 32) -> u8:
        """A number, as `size` bytes. It asserts that the number fits, and has no leading zero."""
        digits = self.bytes(size)
        never((digits.length != 0) & (digits.data[..., 0] == 0), "an RLP number has a leading zero")
        late = bn.concatenate([bn.zeros(digits.data.shape, u8), digits.data], axis=-1)
        return window(late, digits.length, size)

    def integer(self) -> u64:
        return self.big_endian(8).view(u64, "big")[..., 0]

    def items(self) -> "RlpList":
        """One pass over a list, which serves any number of its items."""
        bn.assert_true(self.is_list, "the RLP item is not a list")
        rows = bn.moveaxis(marks.windows(self.document.data, _HEAD - 1), -2, 0)
        present = marks.between(self.document.capacity, self.payload, self.stop)
        skip, heads = bn.scan(
            lambda skip, row: _row(skip, *row),
            bn.zeros(present.shape[:-1], u16),
            (rows, marks.in_rows(present)),
        )
        bn.assert_eq(skip, 0, _TOO_LONG)
        return RlpList(self, marks.gathered(heads))


@dataclass(frozen=True, eq=False)
class RlpList:
    whole: Rlp
    _heads: u64

    def count(self) -> u32:
        return marks.count(self._heads)

    def __getitem__(self, index: int | u32) -> Rlp:
        head = marks.nth(self._heads, as_index(index, "an index from 0"))
        start = marks.first(head, self.whole.start, self.whole.stop)
        bn.assert_true(start != self.whole.stop, "an index is past the end of the RLP list")
        return _item_at(self.whole.document, start)

    def __iter__(self) -> Any:
        raise bn.CircuitError("only the prover knows an RLP list's length; index it instead")


def rlp_item(document: TextLike | Rlp, *path: int | u32) -> Rlp:
    """The item at the path. Given an item, it goes on from there."""
    if isinstance(document, Rlp):
        item = document
    else:
        text = Text.of(document)
        limits.check(text.capacity, LONGEST, "bytes in an RLP document")
        item = _item_at(text, bn.zeros(text.length.shape, u32))
        bn.assert_eq(item.stop, text.length, "the RLP's length is not the one that its head gives")
    for index in path:
        item = item.items()[index]
    return item


def _item_at(text: Text, start: u32) -> Rlp:
    return Rlp(text, start, *_extent(window(text.data, start, _HEAD), start))


@bn.chip
def _extent(head: Annotated[u8, _HEAD], start: u32) -> tuple[u32, u1, u32]:
    single = ~head[0].bit(7)
    stop = start + _rest(head[0], head[1:]).astype(u32) + 1
    size = bn.where(head[0] & 0x38 == 0x38, (head[0] & 7) + 2, 1).astype(u32)
    return stop, head[0] >> 6 == 3, bn.where(single, start, start + size)


def _rest(byte: u8, after: u8) -> u16:
    """The bytes that an item has after its first. It asserts that the head is the shortest."""
    short = bn.where(byte.bit(7), byte & 63, 0)
    long = short >> 3 == 7
    one, two = long & ~short.bit(0), long & short.bit(0)
    padded = (byte == 0x81) & ~after[0].bit(7) ^ one & (after[0] < 56) ^ two & (after[0] == 0)
    never(padded, "an RLP head is not in its shortest form")
    length = bn.where(two, after.view(u16, "big")[0], bn.where(one, after[0], short).astype(u16))
    rest, wraps = bn.add_carry(length, one.astype(u16) ^ two.astype(u16) << 1)
    never(wraps | long & (short & 6 != 0), _TOO_LONG)
    return rest


@bn.chip
def _row(skip: u16, window: Annotated[u8, marks.ROW + _HEAD - 1], present: u8) -> tuple[u16, u8]:
    """`skip` counts the bytes before the next head."""
    heads = []
    for i in range(marks.ROW):
        heads.append(present.bit(i) & (skip == 0))
        rest = _rest(bn.where(heads[i], window[i], 0), window[i + 1 : i + _HEAD])
        skip = rest ^ skip - (present.bit(i) ^ heads[i]).astype(u16)
    return skip, marks.packed(heads)
