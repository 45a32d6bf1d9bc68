"""Format 1's constants. Where it joins transfers of constants, it lays out a new line for each row.

Those lines are made again whenever they are read, so that they take no memory.
"""

from collections.abc import Iterator

import numpy as np

from binius_py.core.field import Bytes, Indices
from binius_py.core.system import CONSTANTS, LazyBytes
from binius_py.frontend.linking.blocks import refolded
from binius_py.frontend.linking.constants import lines_of
from binius_py.frontend.linking.cutting import between, in_chunks, in_order
from binius_py.frontend.linking.grids import Grid, gather, groups, size_of
from binius_py.frontend.linking.transfers import Transfer
from binius_py.frontend.tracing.pool import Pool

_PAGE = 1 << 16  # lines that are made at once
_HELD_BYTES = 1 << 22  # constants of up to this size are made once, and kept


def in_step(parts: list[Transfer]) -> Iterator[tuple[Grid, ...]]:
    """The same rows of transfers that have the same rows, in order."""
    return zip(*(in_chunks(in_order(part.grids), _PAGE) for part in parts), strict=True)


class _Lines:
    """The constants of several transfers, side by side, for each of their rows."""

    def __init__(self, parts: list[Transfer], pool: Pool) -> None:
        self.parts, self.pool = parts, pool
        self.width = sum(len(part.columns) for part in parts)
        self.size = size_of(parts[0].grids) * self.width
        self.rows: list[Grid] = []  # each row, and where its line is among these
        sources: list[Grid] = []  # each line's number, and its start in each transfer
        for page, each in enumerate(in_step(parts)):
            numbers = page * _PAGE + np.arange(len(each[0].starts))
            self.rows += refolded(each[0].starting(numbers * self.width))
            sources += refolded(Grid((numbers, *(grid.starts for grid in each))))
        self.sources = gather(sources)

    def page(self, number: int) -> Bytes:
        lines = in_order(between(self.sources, number * _PAGE, (number + 1) * _PAGE, 0)[0])
        (grid,) = in_chunks(lines, _PAGE)
        return lines_of(self.parts, list(grid.points[1:]), self.pool)[1].ravel()

    def chunks(self) -> Iterator[bytes]:
        return (self.page(n).tobytes() for n in range(-(-self.size // (self.width * _PAGE))))

    def take(self, positions: Indices) -> Bytes:
        pages, places = np.divmod(positions, self.width * _PAGE)
        found = np.empty(len(positions), np.uint8)
        for chosen in groups(pages):
            found[chosen] = self.page(int(pages[chosen][0]))[places[chosen]]
        return found


class LaidOut(LazyBytes):
    """The pool's own bytes, and then the lines."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.lines = pool, dict[int, _Lines]()

    def side_by_side(self, parts: list[Transfer]) -> Transfer:
        lines, end = _Lines(parts, self.pool), self.pool.size
        first = self.pool.reserve(lines.chunks(), lines.size)
        if first >= end:
            self.lines[first] = lines
        columns = np.sort(np.concatenate([part.columns for part in parts]))
        grids = [grid.starting(grid.starts + first) for grid in lines.rows]
        return Transfer(parts[0].target, columns, CONSTANTS, np.arange(lines.width), grids)

    def finished(self) -> bytes | LazyBytes:
        return bytes(self) if len(self) - len(self.pool.data) <= _HELD_BYTES else self

    def __len__(self) -> int:
        return self.pool.size

    def chunks(self) -> Iterator[bytes]:
        yield bytes(self.pool.data)
        end = len(self.pool.data)
        for first, lines in self.lines.items():
            yield bytes(first - end)
            yield from lines.chunks()
            end = first + lines.size

    def take(self, positions: Indices) -> Bytes:
        found, own = np.zeros(positions.shape, np.uint8), positions < len(self.pool.data)
        found[own] = np.frombuffer(self.pool.data, np.uint8)[positions[own]]
        for first, lines in self.lines.items():
            if (chosen := (first <= positions) & (positions < first + lines.size)).any():
                found[chosen] = lines.take(positions[chosen] - first)
        return found
