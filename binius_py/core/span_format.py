"""A span as bytes, for keys and fingerprints. Equal spans have equal bytes, however their rows are
described, and no other bytes are read as that span.

    span     buffer (i32), rows, offsets (a list)
    rows     a lattice if one has these rows, and else a list
    lattice  0 (u8), axes (u8), start (i64), and each axis's count and stride (i64)
    list     the least of 1, 2, 4 and 8 bytes that holds each number (u8), count (u64), the numbers

All are little-endian. A lattice has no axis of one row, and no two neighbours that could be one.
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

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
        yield from _write_list(span.rows.extremes()[1], len(span.rows), span.rows.chunks())
    else:
        numbers = [lattice.start, *(number for axis in lattice.axes for number in axis)]
        yield struct.pack(f"<BB{len(numbers)}q", _LATTICE, len(lattice.axes), *numbers)
    yield write_numbers(span.offsets)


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
        rows = _as_rows(_read_list(take, kind, int.from_bytes(take(8), "little")))
        require(as_lattice(rows) is None, "a span lists regular rows")
    return Span(buffer, rows, _as_rows(read_numbers(take)).listed())


def write_numbers(numbers: npt.ArrayLike) -> bytes:
    """As a list, which may be empty."""
    array = np.asarray(numbers, np.uint64)
    return b"".join(_write_list(int(array.max(initial=0)), len(array), [array]))


def read_numbers(take: Take) -> npt.NDArray[np.unsignedinteger[Any]]:
    size, count = struct.unpack("<BQ", take(9))
    return _read_list(take, size, count)


def _size_for(greatest: int) -> int:
    return next(size for size in _SIZES if greatest >> 8 * size <= 0)


def _write_list(greatest: int, count: int, chunks: Iterable[npt.NDArray[Any]]) -> Iterator[bytes]:
    size = _size_for(greatest)
    yield struct.pack("<BQ", size, count)
    for chunk in chunks:
        yield chunk.astype(f"<u{size}").tobytes()


def _read_list(take: Take, size: int, count: int) -> npt.NDArray[np.unsignedinteger[Any]]:
    require(size in _SIZES, "a list has no known form")
    numbers = np.frombuffer(take(size * count), f"<u{size}")
    require(size == _size_for(int(numbers.max(initial=0))), "a list's numbers have the wrong size")
    return numbers


def _as_rows(numbers: npt.NDArray[np.unsignedinteger[Any]]) -> RowList:
    require(len(numbers) > 0 and int(numbers.max()) < 1 << 63, "a span is empty, or out of range")
    return RowList(numbers)
