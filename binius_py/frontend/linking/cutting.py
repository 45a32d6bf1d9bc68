"""Cuts grids where a piecewise affine map changes, and lists them a little at a time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from binius_py.core import rows
from binius_py.core.field import Indices
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.grids import (
    Grid,
    gather,
    is_list,
    joined,
    reach,
    remainder,
    size_of,
)

_NO_PERIOD = 1 << 62


class _Cells:
    """The intervals between edges that repeat with a period. Each period starts with an edge."""

    def __init__(self, edges: Indices | Sequence[int], period: int) -> None:
        self.ends = np.unique(np.append((np.asarray(edges) - 1) % period + 1, period))
        self.period = period

    def of(self, values: Indices) -> Indices:
        turns = values // self.period
        return turns * len(self.ends) + self.ends.searchsorted(
            values - turns * self.period, "right"
        )

    def end(self, cells: Indices) -> Indices:
        return cells // len(self.ends) * self.period + self.ends[remainder(cells, len(self.ends))]

    def move(self, step: int) -> int:
        """What is left of a step after whole periods."""
        return step % self.period if step >= 0 else -(-step % self.period)


def cut(
    grids: list[Grid],
    edges: Indices | Sequence[int],
    period: int = _NO_PERIOD,
    coordinate: int = -1,
) -> list[Grid]:
    """The same points, in copies on each of which a coordinate's quotient by the period is affine,
    and its remainder stays between two neighbouring edges. An edge is the first value of a cell.
    """
    if is_list(grids) or not any(a.steps[coordinate] % period for g in grids for a in g.axes):
        return grids
    cells, done, waiting = _Cells(edges, period), [], grids[::-1]
    while waiting:
        grid = waiting.pop()
        moves = [(axis.length, cells.move(axis.steps[coordinate])) for axis in grid.axes]
        below, above = reach(moves)
        values = grid.points[coordinate]
        if below == above or (whole := cells.of(values + below) == cells.of(values + above)).all():
            done.append(grid)
            continue
        if whole.any():
            done.append(grid.take(whole))
            grid = grid.take(~whole)
        waiting += _cut_once(grid, moves, cells, coordinate)
    return gather(done)


def _cut_once(
    grid: Grid, moves: list[tuple[int, int]], cells: _Cells, coordinate: int
) -> list[Grid]:
    for index, (length, move) in enumerate(moves):
        # After `cycle` steps the remainder is back where it was.
        axis, cycle = grid.axes[index], cells.period // math.gcd(move, cells.period)
        if move and length >= 2 * cycle:
            turns, rest = divmod(length, cycle)
            parts = [grid.along(index, 0, axis.scaled(turns, cycle), axis.scaled(cycle, 1))]
            return parts + [grid.along(index, length - rest, axis.scaled(rest, 1))] * (rest > 0)

    index = max(range(len(moves)), key=lambda i: abs(moves[i][1]))
    axis, (length, move) = grid.axes[index], moves[index]
    if len(grid.starts) * length <= grid_sets.FEW:
        return [grid.unrolled(index)]
    if move < 0:
        grid, move = grid.along(index, length - 1, axis.scaled(length, -1)), -move
        axis = grid.axes[index]

    # The indexes at which the bottom or the top of some slab across the axis enters a new cell.
    values = grid.points[coordinate]
    bounds = np.concatenate([values + end for end in {*reach(moves[:index] + moves[index + 1 :])}])
    firsts = cells.of(bounds)
    counts = cells.of(bounds + (length - 1) * move) - firsts
    if not 0 < counts.sum() <= len(values) * length:
        return [grid.unrolled(index)]
    crossed = np.repeat(firsts + counts - counts.cumsum(), counts) + np.arange(counts.sum())
    entries = -((np.repeat(bounds, counts) - cells.end(crossed)) // move)
    stops = np.unique(np.append(entries, (0, length)))
    lengths = np.diff(stops)
    long = lengths >= max(math.isqrt(grid_sets.FEW), 2)
    parts = [
        grid.along(index, first, axis.scaled(count, 1))
        for first, count in zip(stops[:-1][long].tolist(), lengths[long].tolist(), strict=True)
    ]
    if not long.all():
        short = [np.arange(a, b) for (a, b), k in zip(pairwise(stops), long, strict=True) if not k]
        parts.append(grid.unrolled(index, np.concatenate(short)))
    return parts


def between(
    grids: list[Grid], first: int, stop: int, coordinate: int = -1
) -> tuple[list[Grid], list[Grid]]:
    """The points at which a coordinate is from `first` up to `stop`, and the others."""
    inside, outside = [], []
    for grid in cut(grids, [first, stop], coordinate=coordinate):
        values = grid.points[coordinate]
        chosen = (first <= values) & (values < stop)
        if chosen.all():
            inside.append(grid)
        elif not chosen.any():
            outside.append(grid)
        else:
            inside.append(grid.take(chosen))
            outside.append(grid.take(~chosen))
    return inside, outside


def in_order(grids: list[Grid], coordinate: int = 0) -> Iterator[Grid]:
    """Lists of all the points, as `Grid.sorted` orders them. None is longer than it must be."""
    if size_of(grids) <= rows.CHUNK or not any(grid.axes for grid in grids):
        lists = [grid.listed() for grid in grids]
        yield (lists[0] if len(lists) == 1 else joined(lists)).sorted()
        return
    lows, highs = zip(*(grid.extremes(coordinate) for grid in grids), strict=True)
    if min(lows) == max(highs):
        yield from in_order(grids, coordinate + 1)
        return
    for half in between(grids, min(lows), (min(lows) + max(highs) + 1) // 2, coordinate):
        yield from in_order(half, coordinate)


def in_chunks(lists: Iterable[Grid], size: int) -> Iterator[Grid]:
    """The same points in the same order. Every list but the last has `size` of them."""
    held, count = [], 0
    for grid in lists:
        held.append(grid)
        count += len(grid.starts)
        if count >= size:
            whole, stop = held[0] if len(held) == 1 else joined(held), count - count % size
            yield from (whole.take(slice(first, first + size)) for first in range(0, stop, size))
            held, count = [whole.take(slice(stop, None))], count - stop
    if count:
        yield held[0] if len(held) == 1 else joined(held)
