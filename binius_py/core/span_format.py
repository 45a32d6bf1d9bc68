"""A span as bytes, for keys and fingerprints. Equal spans have equal bytes, however their rows are
described, and no other bytes are read as that span.

    span     buffer (i32), rows, offsets (a list)
    rows     a lattice if one has these rows, and else a list
    lattice  0 (u8), axes (u8), start (i64), and each axis's count and stride (i64)
    list     the least of 1, 2, 4 and 8 bytes that holds each number (u8), count (u64), the numbers

All are little-endian. A lattice has no axis of one row, and no two neighbours that could be one.
"""

import struct
from collections.abc import Callable, Iterator

import numpy as np

from binius_py.core.rows import Lattice, RowList, Rows, as_lattice
from binius_py.core.system import Span
from binius_py.core.validation import require, validate_lattice

_LATTICE = 0
_SIZES = (1, 2, 4, 8)

Take = Callable[[int], bytes | memoryview]
"""Gives exactly that many further bytes, or raises InputError."""


def write_span(span: Span) -> Iterator[bytes]:
    """The bytes in pieces, none of which is large."""
    yield struct.pack("<i", span.buffer)
    if (lattice := as_lattice(span.rows)) is None:
        yield from _write_list(span.rows)
    else:
        numbers = [lattice.start, *(number for axis in lattice.axes for number in axis)]
        yield struct.pack(f"<BB{len(numbers)}q", _LATTICE, len(lattice.axes), *numbers)
    yield from _write_list(RowList(span.offsets))


def read_span(take: Take) -> Span:
    """Listed rows stay in the bytes that `take` gives. The span has yet to pass `validate`."""
    buffer, kind = struct.unpack("<iB", take(5))
    rows: Rows
    if kind == _LATTICE:
        axes, start = struct.unpack("<Bq", take(9))
        rows = Lattice(start, tuple(struct.iter_unpack("<qq", take(16 * axes))))
        validate_lattice(rows)
        require(as_lattice(rows) == rows, "a span has more axes than it needs")
    else:
        rows = _read_list(take, kind)
        require(as_lattice(rows) is None, "a span lists regular rows")
    return Span(buffer, rows, _read_list(take, take(1)[0]).listed())


def _size_for(greatest: int) -> int:
    return next(size for size in _SIZES if greatest >> 8 * size <= 0)


def _write_list(rows: Rows) -> Iterator[bytes]:
    size = _size_for(rows.extremes()[1])
    yield struct.pack("<BQ", size, len(rows))
    for chunk in rows.chunks():
        yield chunk.astype(f"<u{size}").tobytes()


def _read_list(take: Take, size: int) -> RowList:
    (count,) = struct.unpack("<Q", take(8))
    require(size in _SIZES and count > 0, "a span has a list of no known form")
    rows = RowList(np.frombuffer(take(size * count), f"<u{size}"))
    least, greatest = rows.extremes()
    require(least >= 0 and size == _size_for(greatest), "a span's numbers have the wrong size")
    return rows
