"""Keeps a system's constants few: counters and repeated values need no bytes for each row."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from binius_py.core.field import Bytes, Indices
from binius_py.core.system import CONSTANTS, COUNTER
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.folding import simplest
from binius_py.frontend.linking.grids import Axis, Grid, reach
from binius_py.frontend.linking.transfers import Transfer
from binius_py.frontend.tracing.pool import Pool

_WORD_BYTES = (8, 4, 2, 1)
_LONGEST_STEP = 1 << 31  # a longer one comes from two narrow counters side by side


def lines_of(parts: list[Transfer], starts: list[Indices], pool: Pool) -> tuple[Indices, Bytes]:
    """The columns of several transfers in order, and their constants for rows with these starts."""
    data, columns = np.frombuffer(pool.data, np.uint8), np.concatenate([p.columns for p in parts])
    lines = [data[at[:, None] + part.offsets] for part, at in zip(parts, starts, strict=True)]
    order = np.argsort(columns, kind="stable")
    return columns[order], np.concatenate(lines, axis=1).take(order, axis=1)


def side_by_side(parts: list[Transfer], pool: Pool) -> Transfer:
    """Joins transfers of constants that change along no axis. Equal lines are laid out once."""
    grids = []
    for alike in zip(*(part.grids for part in parts), strict=True):
        columns, lines = lines_of(parts, [grid.starts for grid in alike], pool)
        if (lines == lines[0]).all():
            distinct, which = lines[0], np.zeros(len(lines), np.int64)
        else:
            distinct, which = np.unique(lines.view(f"V{len(columns)}")[:, 0], return_inverse=True)
        grids.append(alike[0].starting(pool.place(distinct.tobytes()) + which * len(columns)))
    return Transfer(parts[0].target, columns, CONSTANTS, np.arange(len(columns)), grids)


def reduce(links: list[Transfer], data: bytearray) -> tuple[list[Transfer], bytes]:
    """Links that say the same with fewer constants, and the constants that they still read."""
    links = [part for link in links for part in _by_value(link, data)]
    firsts, stops = [], []
    for link in links:
        if link.source == CONSTANTS:
            for grid in link.grids:
                below, above = reach((axis.length, axis.steps[-1]) for axis in grid.axes)
                firsts.append(grid.starts + below)
                stops.append(grid.starts + (above + int(link.offsets.max()) + 1))
    if not firsts:
        return links, b""
    order = np.argsort(first := np.concatenate(firsts), kind="stable")
    first, stop = first[order], np.maximum.accumulate(np.concatenate(stops)[order])
    apart = first[1:] > stop[:-1]
    first, stop = np.append(first[0], first[1:][apart]), np.append(stop[:-1][apart], stop[-1])
    shifts = (stop - first).cumsum() - stop

    def moved(grid: Grid) -> Grid:
        return grid.starting(grid.starts + shifts[stop.searchsorted(grid.starts, "right")])

    links = [t.of(list(map(moved, t.grids))) if t.source == CONSTANTS else t for t in links]
    return links, b"".join([data[a:b] for a, b in zip(first.tolist(), stop.tolist(), strict=True)])


def _by_value(link: Transfer, data: bytearray) -> list[Transfer]:
    if link.source != CONSTANTS or not any(a.steps[-1] for grid in link.grids for a in grid.axes):
        return [link]
    alike: dict[tuple[int, bytes, bytes], Transfer] = {}
    for grid in link.grids:
        for part in _lines_by_value(link, grid, data):
            key = part.source, part.columns.tobytes(), part.offsets.tobytes()
            alike.setdefault(key, part.of([])).grids.extend(part.grids)
    return [part.of(simplest(part.grids)) for part in alike.values()]


def _lines_by_value(link: Transfer, grid: Grid, data: bytearray) -> Iterator[Transfer]:
    """Looks along the longest axis on which the address changes, if there are few such lines."""
    moving = sorted((axis for axis in grid.axes if axis.steps[-1]), key=lambda axis: axis.length)
    lines = Grid(grid.points, tuple(moving[:-1]))
    if not moving or moving[-1].length < grid_sets.FEW or lines.size > grid_sets.FEW:
        yield link.of([grid])
        return
    lines, axes = lines.listed(), (moving[-1], *(a for a in grid.axes if not a.steps[-1]))
    for index in range(lines.size):
        line = Grid(lines.take(slice(index, index + 1)).points, axes)
        tries = (_counters(link, line, size, data) for size in _WORD_BYTES)
        yield from next(filter(None, tries), [link.of([line])])


def _counters(link: Transfer, line: Grid, size: int, data: bytearray) -> list[Transfer]:
    """The line's runs, if along its first axis each word of `size` bytes mostly counts or stays."""
    length, (row_step, step) = line.axes[0]
    words = np.unique(link.offsets // size).tolist()
    if line.extremes(-1)[1] + (words[-1] + 1) * size > len(data):
        return []
    start = int(line.starts[0])
    values = [np.ndarray(length, f"<u{size}", data, start + size * at, step) for at in words]
    stops = {0, length}
    for each in values:
        gaps = np.diff(each)
        turns = gaps[1:] != gaps[:-1]
        if np.count_nonzero(turns) > 2 + length // grid_sets.FEW:
            return []
        stops.update((np.flatnonzero(turns) + 1).tolist())

    parts = []
    for first, stop in pairwise(sorted(stops)):
        count, fixed = stop - first, np.ones(len(link.offsets), bool)
        for word, each in zip(words, values, strict=True) if count > 1 else ():
            # A word may wrap, since it is only the counter's low bytes.
            low, gap = int(each[first]), int(each[first + 1]) - int(each[first])
            if not gap:
                continue
            high = low + gap * (count - 1)
            if high < 0 or max(low, high) >> 63 or abs(gap) > _LONGEST_STEP:
                return []
            counter = line.along(0, first, Axis(count, (row_step, gap))).starting(np.array([low]))
            own = link.offsets // size == word
            columns, offsets = link.columns[own], link.offsets[own] % size
            parts.append(Transfer(link.target, columns, COUNTER, offsets, [counter]))
            fixed &= ~own
        if fixed.any():
            rest = link._replace(columns=link.columns[fixed], offsets=link.offsets[fixed])
            parts.append(rest.of([line.along(0, first, Axis(count, (row_step, 0)))]))
    return parts
