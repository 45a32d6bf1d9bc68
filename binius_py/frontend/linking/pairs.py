"""The rows of a transfer as the two ends of spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from binius_py.core import rows
from binius_py.core.field import Indices
from binius_py.core.rows import Lattice, RowList, Rows
from binius_py.core.runs import rows_visited
from binius_py.frontend.linking.cutting import in_chunks, in_order
from binius_py.frontend.linking.folding import simplest
from binius_py.frontend.linking.grids import Axis, Grid, size_of
from binius_py.frontend.linking.transfers import Pairs, Transfer

_RUN_COST = 32  # of starting a run, in rows


@dataclass(frozen=True, eq=False)
class OrderedRows(Rows):
    """One coordinate of some points, in the order of their first."""

    grids: list[Grid]
    coordinate: int

    def __len__(self) -> int:
        return size_of(self.grids)

    def chunks(self) -> Iterator[Indices]:
        for chunk in in_chunks(in_order(self.grids), rows.CHUNK):
            yield chunk.points[self.coordinate]

    def extremes(self) -> tuple[int, int]:
        lows, highs = zip(*(grid.extremes(self.coordinate) for grid in self.grids), strict=True)
        return min(lows), max(highs)


def ordered_pairs(transfer: Transfer) -> Pairs:
    """All the rows, in the target's order."""
    grids = transfer.grids
    if not any(grid.axes for grid in grids):
        (whole,) = in_order(grids)
        return transfer, RowList(whole.points[0]), RowList(whole.starts)
    first, *others = grids = simplest(grids)
    if not others and len(first.starts) == 1 and _increases(first):
        return next(_lattices(transfer, first, first.axes))
    return transfer, OrderedRows(grids, 0), OrderedRows(grids, -1)


def copied_pairs(transfer: Transfer) -> Iterator[Pairs]:
    """Each lattice and each list apart. The target's rows increase in each."""
    regular = any(grid.axes for grid in transfer.grids)
    for grid in simplest(transfer.grids) if regular else transfer.grids:
        if grid.axes and _increases(grid):
            yield from _lattices(transfer, grid, grid.axes)
        else:
            yield ordered_pairs(transfer.of([grid]))


def linked_pairs(link: Transfer) -> Iterator[Pairs]:
    """Each lattice apart, and each list."""
    for grid in link.grids:
        if grid.axes:
            yield from _lattices(link, grid, _quickest_order(grid.axes))
        else:
            yield link, RowList(grid.points[0]), RowList(grid.starts)


def _quickest_order(axes: Sequence[Axis]) -> list[Axis]:
    """A verifier sums the last axis in closed form, and visits the others. Of those that suit it
    about best, the one with the shortest steps is last, since the prover then reads in order.
    """
    near_last = sorted(axes, key=lambda axis: -max(map(abs, axis.steps)))
    costs = [
        sum(_RUN_COST + rows_visited(length, step) for step in steps) / length
        for length, steps in near_last
    ]
    last = max(index for index, cost in enumerate(costs) if cost <= 2 * min(costs))
    return [*near_last[:last], *near_last[last + 1 :], near_last[last]]


def _lattices(transfer: Transfer, grid: Grid, axes: Sequence[Axis]) -> Iterator[Pairs]:
    left, right = (tuple((length, steps[side]) for length, steps in axes) for side in (0, -1))
    for row, start in zip(grid.points[0].tolist(), grid.starts.tolist(), strict=True):
        yield transfer, Lattice(row, left), Lattice(start, right)


def _increases(grid: Grid) -> bool:
    spans = [(length, steps[0]) for length, steps in grid.axes] + [(1, 1)]
    return all(outer >= length * step for (_, outer), (length, step) in pairwise(spans))
