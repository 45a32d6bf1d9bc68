"""Blocks: matrices of addresses that are a sum of one row term and one column term.

A link joins the same bytes of many rows, so wiring must be cut into blocks. The fewer there are,
the cheaper the proof. A version 1 fingerprint depends on where the cuts fall, and on their order.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking.cutting import cut, in_chunks, in_order
from binius_py.frontend.linking.folding import find_lattices
from binius_py.frontend.linking.grids import (
    Grid,
    Points,
    Selection,
    groups,
    partition,
    remainder,
)

BUFFER_SHIFT = 40

CACHED = 1 << 14
"""Addresses to look up at once, so that the arrays on the way stay in the cache."""

_NEAR = 16  # neighbouring bytes of a row that are further apart than this go to different blocks
_PATTERNS = 8  # columns whose rows differ in more ways than this are halved
_CHUNK = 1 << 21  # addresses listed at once
_LONG = 1 << 12  # rows that are worth folding before they are listed, or after

Lookup = Callable[[Indices], Indices]


class Block(NamedTuple):
    """The byte labelled columns[j] of a row is at its start + offsets[j]. No offset is negative,
    and one is zero.
    """

    grids: list[Grid]
    columns: Indices
    offsets: Indices
    version: int

    @property
    def start(self) -> int:
        """Of some row."""
        return int(self.grids[0].points[-1][0])

    def of(self, grids: list[Grid]) -> "Block":
        return Block(grids, self.columns, self.offsets, self.version)

    def shifted(self, distance: int) -> "Block":
        return self.of([grid.starting(grid.starts + distance) for grid in self.grids])

    def transformed(self, function: Callable[..., Points]) -> "Block":
        return self.of([grid.mapped(function) for grid in self.grids])

    def narrowed(self, chosen: Selection) -> "Block":
        offsets = self.offsets[chosen]
        lowest = int(offsets.min())
        return Block(
            self.shifted(lowest).grids, self.columns[chosen], offsets - lowest, self.version
        )

    def split(self, edges: Indices, period: int) -> list["Block"]:
        """One block for each interval between sorted edges that has the remainder of a start."""
        grids = cut(self.grids, edges, period)
        parts = partition(grids, lambda at: edges.searchsorted(remainder(at, period), "right"))
        return [self.of(part) for part in parts]

    def split_carries(self, period: int) -> list["Block"]:
        """Blocks in each of whose rows the same columns pass the end of a period."""
        return self.split(np.unique(period - self.offsets % period), period)

    def within(self, period: int) -> Iterator["Block"]:
        """Blocks in which no row passes the end of a period."""
        for part in self.split_carries(period):
            for chosen in groups((part.start % period + part.offsets) // period):
                yield part.narrowed(chosen)

    def mapped(self, at: Lookup, chosen: Selection = slice(None)) -> "Block":
        """The chosen columns under a map that moves every row as it moves the first."""
        offsets = self.offsets[chosen]
        first = at(self.start + offsets)
        lowest = first.argmin()
        grids = [
            grid.mapped(lambda *p: (*p[:-1], at(p[-1] + offsets[lowest]))) for grid in self.grids
        ]
        return Block(grids, self.columns[chosen], first - first[lowest], self.version)


def chunk_rows(block: Block) -> int:
    return max(_CHUNK // len(block.offsets), 1)


def factor(block: Block, at: Lookup) -> Iterator[Block]:
    """The block under any map at all, found by listing its addresses."""
    height = chunk_rows(block)
    if block.version > 1:
        # Rows that start at one address need not be listed apart.
        for grid in (part for each in block.grids for part in _with_repeats(each)):
            for chunk in in_chunks([grid.listed(lambda axis: axis.steps[-1])], height):
                yield from _factor(block, chunk, at)
        return
    for chunk in in_chunks(in_order(block.grids), height):
        for part in _factor(block, chunk, at):
            if len(chunk.starts) > _LONG:
                # No lattice may pass from one buffer to another.
                apart = partition(part.grids, lambda starts: starts >> BUFFER_SHIFT)
                part = part.of([each for (grid,) in apart for each in refolded(grid)])
            yield part


def _with_repeats(grid: Grid) -> list[Grid]:
    """Its list may hide an axis that stays at one address, and so need not be listed."""
    return find_lattices(grid.sorted()) if grid.axes and grid.size > _LONG else [grid]


def refolded(grid: Grid) -> list[Grid]:
    return find_lattices(grid) if len(grid.starts) > _LONG else [grid]


def _factor(block: Block, grid: Grid, at: Lookup) -> Iterator[Block]:
    starts, copies = grid.starts, np.arange(len(grid.starts))
    if len(starts) > 1 and np.count_nonzero(starts[1:] <= starts[:-1]):
        starts, copies = np.unique(starts, return_inverse=True)
    addresses = np.empty((len(starts), len(block.offsets)), np.int64)
    for first in range(0, len(starts), height := max(CACHED // len(block.offsets), 1)):
        addresses[first : first + height] = at(starts[first : first + height, None] + block.offsets)
    # As unsigned numbers, gaps that are too far in either direction pass 2·_NEAR.
    raised = (addresses[:, 1:] - addresses[:, :-1]).view(np.uint64)
    raised += _NEAR
    gaps = np.minimum(raised, 2 * _NEAR + 1, out=raised).astype(np.int8) - _NEAR
    for left, right, patterns in _patterns(gaps, 0, len(block.offsets)):
        for chosen in [slice(None)] if patterns is None else groups(patterns[copies]):
            rows, lines = grid if patterns is None else grid.take(chosen), copies[chosen]
            cuts = (left + 1 + (gaps[lines[0], left : right - 1] > _NEAR).nonzero()[0]).tolist()
            for a, b in zip([left, *cuts], [*cuts, right], strict=True):
                line = addresses[lines[0], a:b]
                lowest = line.argmin()
                part = rows.starting(addresses[lines, a + lowest])
                yield Block([part], block.columns[a:b], line - line[lowest], block.version)


def _patterns(gaps: np.ndarray, left: int, right: int) -> Iterator[tuple[int, int, Indices | None]]:
    """Ranges of columns, with a label for every row unless all have equal gaps there."""
    inner = np.ascontiguousarray(gaps[:, left : right - 1])
    if len(inner) == 1 or not np.count_nonzero(inner != inner[0]):
        yield left, right, None
        return
    distinct, labels = np.unique(inner.view(f"V{inner.shape[1]}")[:, 0], return_inverse=True)
    if len(distinct) <= _PATTERNS:
        yield left, right, labels
    else:
        # Cutting at a power of two keeps words whole for as long as possible.
        middle = left + (1 << (right - left - 1).bit_length() - 1)
        yield from _patterns(gaps, left, middle)
        yield from _patterns(gaps, middle, right)
