"""Numbered rows in the flat form that kernels read.

A *run* is (first, count, start, stride): for i under count, number first + i goes with row
start + stride·i. If the stride is LISTED, it goes with row `listed[start + i]` instead.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from binius_py.core.field import Indices
from binius_py.core.rows import CHUNK, Lattice, Rows

FIELDS = 4
LISTED = -(1 << 63)

SHORTEST_RUN = 8
"""A lattice of several shorter runs is listed."""

MAX_CARRIES = 256
ROWS_PER_CARRY = 64
"""A sum over a run has a closed form, which has a carry for each value up to the odd part of the
stride. Each carry costs about as much as this many rows do, one by one. The linker orders axes
by both numbers, so version 2 fingerprints depend on them."""

_WORTH_A_LOOK = 1 << 10
_NONE = np.empty(0, np.int64)


class Runs(NamedTuple):
    table: Indices
    listed: Indices = _NONE

    @property
    def entries(self) -> int:
        return self.table.size + self.listed.size

    def merged(self) -> "Runs":
        """The same rows, where a run that goes on with the one before is part of it."""
        first, count, start, stride = self.table.T
        follows = (np.diff(first) == count[:-1]) & (stride[1:] == stride[:-1])
        follows &= np.diff(start) == np.where(stride == LISTED, 1, stride)[:-1] * count[:-1]
        heads = np.flatnonzero(np.append(True, ~follows)[: len(first)])
        table = self.table[heads]
        table[:, 1] = np.add.reduceat(count, heads)
        return Runs(table, self.listed)

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        if len(parts) == 1:
            return parts[0]
        table = np.concatenate([_NONE.reshape(0, FIELDS), *(part.table for part in parts)])
        lengths = np.array([len(part.listed) for part in parts], np.int64)
        before = np.repeat(lengths.cumsum() - lengths, [len(part.table) for part in parts])
        table[:, 2] += before * (table[:, 3] == LISTED)
        return cls(table, np.concatenate([_NONE, *(part.listed for part in parts)]))


def runs_of(
    rows: Rows, first: int = 0, bounds: Sequence[int] = (), shifts: Sequence[int] = (0,)
) -> Iterator[Runs]:
    """The rows, numbered from `first`. Each is moved by the shift of its interval.

    The increasing `bounds` cut all numbers into intervals, and each starts one.
    """
    if (regular := as_runs(rows)) is None:
        for chunk in rows.chunks():
            yield from _runs_of_list(chunk, first, bounds, shifts)
            first += len(chunk)
        return
    outer, count, stride = regular
    for starts in outer.chunks():
        table = np.empty((len(starts), FIELDS), np.int64)
        table[:] = first, count, 0, stride
        table[:, 0] += count * np.arange(len(starts))
        table[:, 2] = starts if bounds else starts + shifts[0]
        first += count * len(starts)
        yield Runs(_cut(table, stride, bounds, shifts) if bounds else table)


def _runs_of_list(
    rows: Indices, first: int, bounds: Sequence[int], shifts: Sequence[int]
) -> Iterable[Runs]:
    """Format 1 lists all rows, and most of its long lists are evenly spaced."""
    if len(rows) >= _WORTH_A_LOOK:
        stride = int(rows[1] - rows[0])
        if rows[2] - rows[1] == stride and (np.diff(rows) == stride).all():
            return runs_of(Lattice(int(rows[0]), ((len(rows), stride),)), first, bounds, shifts)
    moved = rows + (np.take(shifts, _intervals(rows, bounds)) if bounds else shifts[0])
    return [Runs(np.array([[first, len(rows), 0, LISTED]]), moved)]


def _intervals(rows: Indices, bounds: Sequence[int]) -> npt.NDArray[np.uint8]:
    """Of each row. With so few bounds, comparing is several times as fast as searching."""
    found = np.zeros(len(rows), np.uint8)
    for bound in bounds:
        found += rows >= bound
    return found


def rows_visited(count: int, stride: int) -> int:
    """What the sum over a run of places costs, in rows that are summed one by one."""
    carries = 1 + abs(stride) // (stride & -stride) if stride else 1
    return count if carries > MAX_CARRIES else min(count, ROWS_PER_CARRY * carries)


def as_runs(rows: Rows) -> tuple[Lattice, int, int] | None:
    """The runs' starts, their count and their stride; or None if the rows are to be listed."""
    if not isinstance(rows, Lattice) or not len(rows):
        return None
    *outer, (count, stride) = rows.axes or ((1, 0),)
    if outer and count < SHORTEST_RUN:
        return None
    return Lattice(rows.start, tuple(outer)), count, stride


def _cut(table: Indices, stride: int, bounds: Sequence[int], shifts: Sequence[int]) -> Indices:
    """The parts of runs of one stride that are in each interval, moved by its shift."""
    _, counts, starts, _ = table.T
    # How many rows of each run come before each interval, and after the last.
    edges = np.zeros((len(bounds) + 2, len(table)), np.int64)
    edges[0 if stride < 0 else -1] = counts
    distances = starts - np.array(bounds)[:, None]
    before = -((distances + (stride < 0)) // stride) if stride else counts * (distances < 0)
    edges[1:-1] = np.minimum(np.maximum(before, 0), counts)
    skipped, stops = (edges[1:], edges[:-1]) if stride < 0 else (edges[:-1], edges[1:])
    parts = table + skipped[..., None] * (1, 0, stride, 0)
    parts[..., 1] = stops - skipped
    parts[..., 2] += np.array(shifts)[:, None]
    return parts[skipped < stops]


def intervals_of(rows: Rows, bounds: Sequence[int]) -> list[int]:
    """Which of the intervals have some of the rows."""
    if not bounds:
        return [0]
    low, high = (bisect_right(bounds, row) for row in rows.extremes())
    found = {low, high}
    if high - low > 1:
        runs = runs_of(rows, 0, bounds, [0] * (len(bounds) + 1))
        for some in (each.table[:, 2] for each in runs) if as_runs(rows) else rows.chunks():
            found.update(np.flatnonzero(np.bincount(_intervals(some, bounds))))
            if len(found) > high - low:
                break
    return sorted(map(int, found))


def batched(parts: Iterable[Runs]) -> Iterator[Runs]:
    """The same runs, with small parts joined."""
    pending: list[Runs] = []
    entries = 0
    for part in parts:
        pending.append(part)
        entries += part.entries
        if entries >= CHUNK:
            yield Runs.joined(pending)
            pending, entries = [], 0
    if pending:
        yield Runs.joined(pending)
