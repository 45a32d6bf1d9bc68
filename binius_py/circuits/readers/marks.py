"""Marks: one bit for each byte of a document, as a last axis of `u64`.

A reader's pass marks the bytes that have a role, such as the first of a key. Finding a value is
then a few operations on marks, each of which commits a few bits for each byte.
"""

from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.text.blocks import resized
from binius_py.frontend import u1, u8, u32, u64

ROW = 8
"""The bytes that a row of a pass reads. Its marks are one `u8`."""


def windows(data: u8, ahead: int = 0) -> u8:
    """Rows of bytes, each with the next `ahead`. They reach past the end, in whole `u64` marks."""
    size = 64 * (data.shape[-1] // 64 + 1)
    places = np.arange(0, size, ROW)[:, None] + np.arange(ROW + ahead)
    return resized(data, size + ahead)[..., places]


def packed(conditions: Any) -> u8:
    """In a chip: the marks of a row."""
    return bn.stack(conditions).view(u8)[0]


def in_rows(marks: u64) -> u8:
    """For a scan, with the rows as the first axis."""
    return bn.moveaxis(marks.view(u8), -1, 0)


def gathered(rows: u8) -> u64:
    """Undoes `in_rows`."""
    return bn.moveaxis(rows, 0, -1).view(u64)


def between(like: u64 | int, start: u32, stop: u32) -> u64:
    """The marks from `start` up to `stop`. An int stands for every byte of that capacity."""
    marks = bn.full(like // 64 + 1, 2**64 - 1, u64) if isinstance(like, int) else like
    return _between(marks, _bases(marks), start[..., None], stop[..., None])


def first(marks: u64, start: u32, stop: u32) -> u32:
    """Where the first mark from `start` is, or `stop` if there is none before it."""
    return _first(marks, _bases(marks), start[..., None], stop[..., None]).min(-1)


def count(marks: u64) -> u32:
    return _count(marks).sum(-1, dtype=u32)


def nth(marks: u64, index: u32) -> u64:
    """Only the mark that has `index` others before it."""
    return _nth(marks, _count(marks).cumsum(-1, dtype=u32), index[..., None])


def matches(data: u8, pattern: u8, mask: u8 | None = None) -> u64:
    """Marks where the pattern starts. With a mask, only its set bits are compared."""
    rows, pattern = windows(data, pattern.shape[-1] - 1), pattern[..., None, :]
    if mask is None:
        return _matches(rows, pattern).view(u64)
    return masked_matches(rows, pattern, mask[..., None, :]).view(u64)


@bn.chip
def _matches(window: Annotated[u8, None], pattern: Annotated[u8, None]) -> u8:
    return packed((window[i : i + len(pattern)] == pattern).all() for i in range(ROW))


@bn.chip
def masked_matches(
    window: Annotated[u8, None], pattern: Annotated[u8, None], mask: Annotated[u8, None]
) -> u8:
    return packed(((window[i : i + len(mask)] ^ pattern) & mask == 0).all() for i in range(ROW))


def _bases(marks: u64) -> u32:
    return u32(64 * np.arange(marks.shape[-1]))


def _before(base: u32, place: u32) -> u64:
    """Marks each of the 64 bytes from `base` that is before `place`."""
    left, none = bn.sub_borrow(place, base)
    below = bn.zeros(1, u1)
    for position in range(6):
        both = left.bit(position) & below
        below = bn.concatenate([left.bit(position) ^ below ^ both, both])
    return bn.where(none, 0, bn.where(left >> 6 == 0, below.view(u64)[0], 2**64 - 1))


@bn.chip
def _between(marks: u64, base: u32, start: u32, stop: u32) -> u64:
    return marks & ~_before(base, start) & _before(base, stop)


@bn.chip
def _first(marks: u64, base: u32, start: u32, stop: u32) -> u32:
    marks &= ~_before(base, start)
    lowest, place = (marks & ~(marks - 1))[None].view(u1), base
    for position in range(6):
        place ^= lowest[np.arange(64) >> position & 1 == 1].xor().astype(u32) << position
    return bn.where((marks != 0) & (place < stop), place, stop)


@bn.chip
def _count(marks: u64) -> u32:
    return marks[None].view(u1).astype(u8).sum(dtype=u8).astype(u32)


@bn.chip
def _nth(marks: u64, through: u32, index: u32) -> u64:
    """`through` counts these marks and all before them."""
    rank, later = bn.sub_borrow(through, index)  # of the wanted mark, counted from the top
    ranks = marks[None].view(u1)[::-1].astype(u8).cumsum(dtype=u8)[::-1]
    chosen = (ranks == rank.astype(u8)).view(u64)[0]
    return bn.where(~later & (rank >> 8 == 0), marks & chosen, 0)
