"""A compiled circuit as the verifier knows it: chips, their row counts, and relations between rows.

Data lives in numbered byte buffers. Buffer CONSTANTS is fixed by the circuit. Buffer STATEMENT is
the public inputs and then the outputs, row-major and little-endian, with no gaps. Buffer
FIRST_CHIP + i holds a record for each row of chip i. Buffer COUNTER is public and is not stored:
its row r is a record of COUNTER_BYTES bytes, which hold the number r, little-endian.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from binius_py.core.chip import Chip, byte_size
from binius_py.core.field import Bytes, Indices
from binius_py.core.rows import Rows
from binius_py.core.word_types import WordType

NEWEST_VERSION = 2
"""Of the formats. One circuit has a system for each, since they link its rows differently."""

COUNTER = -1
CONSTANTS = 0
STATEMENT = 1
FIRST_CHIP = 2
COUNTER_BYTES = 8


class Slot(NamedTuple):
    """A named array of words."""

    name: str
    width: int
    shape: tuple[int, ...]
    signed: bool = False

    @property
    def word(self) -> WordType:
        return WordType(self.width, self.signed)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * byte_size(self.width)


class Interface(NamedTuple):
    """What a circuit takes and gives, each in the order that the circuit declares it."""

    private: tuple[Slot, ...]
    public: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    constants: tuple[tuple[str, int], ...]

    @property
    def statement_size(self) -> int:
        return sum(slot.nbytes for slot in self.public + self.outputs)


@dataclass(frozen=True, eq=False)
class Span:
    """The same bytes of several rows of a buffer: byte [i, j] is at rows[i]·stride + offsets[j].

    The stride of a buffer of records is the record's size. That of any other buffer is 1.
    """

    buffer: int
    rows: Rows
    offsets: Indices


@dataclass(frozen=True, eq=False)
class Link:
    """Two spans of one shape are equal. The left is a chip's; the right, a chip's or public."""

    left: Span
    right: Span


@dataclass(frozen=True, eq=False)
class Shuffle:
    """Both lists of chips' spans hold the same byte strings, each as often, in any order."""

    left: tuple[Span, ...]
    right: tuple[Span, ...]


class Product(NamedTuple):
    """In each row of three chips' spans of 16 bytes, a·b = c in the field."""

    a: Span
    b: Span
    c: Span


class LazyBytes(ABC):
    """Constants that are made as they are read, since format 1 may have some for every row."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def chunks(self) -> Iterator[bytes]: ...

    @abstractmethod
    def take(self, positions: Indices) -> Bytes: ...

    def __bytes__(self) -> bytes:
        return b"".join(self.chunks())


@dataclass(frozen=True, eq=False)
class System:
    """Every chip has at least one row and one input."""

    interface: Interface
    chips: tuple[Chip, ...]
    rows: tuple[int, ...]
    links: tuple[Link, ...]
    constants: bytes | LazyBytes
    shuffles: tuple[Shuffle, ...] = ()
    products: tuple[Product, ...] = ()
    first_tables: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """For some chips, the log heights of the tables that take their lowest rows."""

    def spans(self) -> list[Span]:
        spans = [span for link in self.links for span in (link.left, link.right)]
        spans += [span for shuffle in self.shuffles for span in (*shuffle.left, *shuffle.right)]
        return spans + [span for product in self.products for span in product]
