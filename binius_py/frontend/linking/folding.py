"""Finds the lattices in lists of points."""

from collections.abc import Iterator

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.grids import Axis, Grid, gather, is_list


def find_lattices(grid: Grid) -> list[Grid]:
    """The same points, with an axis in place of each regular part of the list, in its order."""
    return gather(_fold(grid))


def _fold(grid: Grid) -> Iterator[Grid]:
    """Cuts the list into runs of equal gaps. Runs that are alike are folded again, by their heads.

    A point in no run is like those with the same gap after them, which picks out each phase of a
    list that is irregular but periodic.
    """
    count = len(grid.starts)
    if count == 1 or grid.size < grid_sets.FEW:
        yield grid
        return
    gaps = np.diff(grid.points)
    same = (gaps[:, 1:] == gaps[:, :-1]).all(axis=0)
    if same.all():
        yield _heads(grid, np.zeros(1, np.int64), count, gaps[:, 0])
        return
    kept = np.append(same, False) | np.append(False, same)
    kept[1:] &= same | ~kept[:-1]  # a point that two runs share goes to the first
    heads = np.flatnonzero(np.append(True, ~kept))
    lengths = np.diff(heads, append=count)
    # Few kinds of gap in a sample show that sorting all of them may pay.
    sample = gaps[-1, heads[:-1][lengths[:-1] == 1][: grid_sets.FEW]]
    tried = (lengths > (2 * len(np.unique(sample)) > grid_sets.FEW)) & (heads < count - 1)
    heads, lengths = heads[tried], lengths[tried]

    kinds = np.vstack([lengths, gaps[:, heads]])
    order = np.lexsort(kinds)
    heads, kinds = heads[order], kinds[:, order]
    firsts = np.flatnonzero(np.diff(kinds, prepend=0).any(axis=0))
    stops = np.append(firsts[1:], len(heads))[: len(firsts)]
    large = (stops - firsts) * kinds[0, firsts] * grid.volume >= grid_sets.FEW
    taken = np.zeros(count + 1, np.int8)
    for first, stop in zip(firsts[large].tolist(), stops[large].tolist(), strict=True):
        length = int(kinds[0, first])
        taken[heads[first:stop]] += 1
        taken[heads[first:stop] + length] -= 1
        yield from _fold(_heads(grid, heads[first:stop], length, kinds[1:, first]))
    if len(rest := np.flatnonzero(taken[:-1].cumsum() == 0)):
        yield grid.take(rest)


def _heads(grid: Grid, heads: Indices, length: int, steps: Indices) -> Grid:
    axis = Axis(length, tuple(steps.tolist()))
    return Grid(grid.take(heads).points, (axis,) * (length > 1) + grid.axes)


def simplest(grids: list[Grid]) -> list[Grid]:
    """Large lattices with few axes, by decreasing step in rows, and one list of the rest."""
    if is_list(grids) and len(grids[0].starts) < grid_sets.FEW:
        return [grids[0].sorted()]
    found = []
    for grid in grids:
        for part in find_lattices(grid.sorted()):
            found.append(_merge_axes(part) if part.volume >= grid_sets.FEW else part.listed())
    return [grid.sorted() for grid in gather(found)]


def _merge_axes(grid: Grid) -> Grid:
    grid = grid.ascending(0)
    axes: list[Axis] = []
    for axis in grid.axes:
        if axes and axes[-1].steps == axis.scaled(1, axis.length).steps:
            axes[-1] = Axis(axes[-1].length * axis.length, axis.steps)
        else:
            axes.append(axis)
    return Grid(grid.points, tuple(axes))
