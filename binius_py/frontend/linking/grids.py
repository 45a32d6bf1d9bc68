"""Sets of integer points that are listed only as far as they are irregular.

The linker follows many rows at once. Each row is a point, whose first coordinate is its number in
the target and whose last is where it starts in the source. Any others are there to be carried
along. The points of a set are in no order.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices

FEW = 256
"""Fewer points than this are cheaper to list than to describe."""

Selection = np.ndarray | slice
Points = tuple[Indices, ...]
"""An array for each coordinate."""


class Axis(NamedTuple):
    """At least two points, each of which is `steps` further than the last."""

    length: int
    steps: tuple[int, ...]

    def scaled(self, length: int, factor: int) -> "Axis":
        return Axis(length, tuple(step * factor for step in self.steps))


class Grid(NamedTuple):
    """A copy of one lattice at each of some listed points. With no axes, it is just the list."""

    points: Points
    axes: tuple[Axis, ...] = ()

    @property
    def volume(self) -> int:
        """The points of one copy."""
        return math.prod([axis.length for axis in self.axes]) if self.axes else 1

    @property
    def size(self) -> int:
        return len(self.points[0]) * self.volume

    @property
    def starts(self) -> Indices:
        return self.points[-1]

    def take(self, chosen: Selection) -> "Grid":
        return Grid(tuple([each[chosen] for each in self.points]), self.axes)

    def starting(self, starts: Indices) -> "Grid":
        return Grid((*self.points[:-1], starts), self.axes)

    def extremes(self, coordinate: int) -> tuple[int, int]:
        below, above = reach((axis.length, axis.steps[coordinate]) for axis in self.axes)
        values = self.points[coordinate]
        return int(values.min()) + below, int(values.max()) + above

    def mapped(self, function: Callable[..., Points]) -> "Grid":
        """Under a function of all coordinates, which must be affine on each copy, and alike."""
        if not self.axes:
            return Grid(function(*self.points))
        first = [int(each[0]) for each in self.points]
        probes = np.array([[0] * len(first), *(axis.steps for axis in self.axes)]) + first
        images = np.array(function(*probes.T)).T
        steps = map(tuple, (images[1:] - images[0]).tolist())
        axes = tuple(Axis(axis.length, each) for axis, each in zip(self.axes, steps, strict=True))
        return Grid(function(*self.points), axes)

    def along(self, axis: int, first: int, *new: Axis) -> "Grid":
        """From index `first` of an axis on, with new axes in its place."""
        pairs = zip(self.points, self.axes[axis].steps, strict=True)
        points = tuple([each + first * step for each, step in pairs]) if first else self.points
        kept = (each for each in new if each.length > 1)
        return Grid(points, (*self.axes[:axis], *kept, *self.axes[axis + 1 :]))

    def unrolled(self, axis: int, indexes: Indices | None = None) -> "Grid":
        """With an axis listed, or else just these indexes of it."""
        length, steps = self.axes[axis]
        indexes = np.arange(length) if indexes is None else indexes
        pairs = zip(self.points, steps, strict=True)
        points = tuple([(indexes[:, None] * step + each).ravel() for each, step in pairs])
        return Grid(points, self.axes[:axis] + self.axes[axis + 1 :])

    def listed(self, which: Callable[[Axis], object] = lambda axis: True) -> "Grid":
        for axis in reversed(range(len(self.axes))):
            if which(self.axes[axis]):
                self = self.unrolled(axis)
        return self

    def sorted(self) -> "Grid":
        """With its list in order of all coordinates but the last."""
        rows = self.points[0]
        if len(rows) == 1 or not np.count_nonzero(rows[1:] <= rows[:-1]):
            return self
        return self.take(np.lexsort(self.points[-2::-1]))

    def ascending(self, coordinate: int) -> "Grid":
        """With axes on which a coordinate does not fall, by decreasing step."""
        for index, axis in enumerate(self.axes):
            if axis.steps[coordinate] < 0:
                self = self.along(index, axis.length - 1, axis.scaled(axis.length, -1))
        return Grid(self.points, tuple(sorted(self.axes, key=lambda a: -a.steps[coordinate])))


def reach(axes: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """How far some lengths and steps go below their first point, and above it."""
    ends = [(length - 1) * step for length, step in axes]
    return sum([end for end in ends if end < 0]), sum([end for end in ends if end > 0])


def is_list(grids: list[Grid]) -> bool:
    """Whether the points are in one list, as all of a small circuit's are."""
    return len(grids) == 1 and not grids[0].axes


def size_of(grids: Iterable[Grid]) -> int:
    return sum([grid.size for grid in grids])


def gather(grids: Iterable[Grid]) -> list[Grid]:
    """The same points in few grids: small ones are listed, and those with equal axes joined."""
    alike: dict[tuple[Axis, ...], list[Grid]] = {}
    for grid in grids:
        grid = grid.listed() if grid.axes and grid.size < FEW else grid
        alike.setdefault(grid.axes, []).append(grid)
    return [each[0] if len(each) == 1 else joined(each) for each in alike.values()]


def joined(grids: Sequence[Grid]) -> Grid:
    columns = zip(*[grid.points for grid in grids], strict=True)
    return Grid(tuple(map(np.concatenate, columns)), grids[0].axes)


def partition(grids: list[Grid], key: Callable[[Indices], Indices]) -> list[list[Grid]]:
    """The copies by the key of their starts, from the least key up."""
    if len(grids) == 1:
        parts = groups(key(grids[0].points[-1]))
        return [grids] if len(parts) == 1 else [[grids[0].take(part)] for part in parts]
    found: dict[int, list[Grid]] = {}
    for grid in grids:
        keys = key(grid.points[-1])
        for chosen in groups(keys):
            found.setdefault(int(keys[chosen][0]), []).append(grid.take(chosen))
    return [found[each] for each in sorted(found)]


def groups(keys: Indices) -> Sequence[Selection]:
    """Where each distinct key stands, by increasing key."""
    if len(keys) == 1 or not np.count_nonzero(keys != keys[0]):
        return [slice(None)]
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    cuts = ((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()
    return [order[a:b] for a, b in zip([0, *cuts], [*cuts, len(keys)], strict=True)]


def remainder(values: Indices, modulus: int) -> Indices:
    """NumPy vectorises division by a scalar, but not `%`."""
    return values - values // modulus * modulus
