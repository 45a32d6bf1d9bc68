"""A program's copies as flat tables, in which regular rows stay a few axes.

A *route* is a copy whose pairs of rows are in the order of their target rows. A route makes each
of its *moves* for each of its pairs. Both ends of a move are aligned to the route's unit.
"""

import math
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from binius_py.core.field import Indices
from binius_py.core.program import Copy, Program
from binius_py.core.rows import Lattice, RowList, Rows, as_lattice
from binius_py.core.system import COUNTER

LARGEST_UNIT = 16
ROUTE_FIELDS = 10

RouteAxis = tuple[int, int, int]
"""A count, and the strides of the target and of the source."""


@dataclass(frozen=True, eq=False)
class Routes:
    """
    routes   target buffer, its stride, source buffer, first move, stop move, unit,
             first axis, stop axis, and the first pair; or, if there are no axes, its index and 0
    axes     count, and how far the two parts of a pair move on; the last axis runs fastest
    pairs    a target row, and the byte at which its source starts, or the counter's number
    moves    where `unit` bytes are in a row of the target, and of the source

    The target stride of an axis is more than the later axes reach. `targets` has each route's rows.
    """

    routes: Indices
    axes: Indices
    pairs: Indices
    moves: Indices
    targets: list[Rows]

    @classmethod
    def of(cls, program: Program) -> "Routes":
        routes, axes, targets = [], list[RouteAxis](), list[Rows]()
        pairs, moves = ([np.empty((0, 2), np.int64)] for _ in range(2))
        first_pair = first_move = 0
        for copy in program.copies:
            target, source = copy.target, copy.source
            if not len(target.rows) or not len(target.offsets):
                continue
            stride, first_axis = program.buffers[target.buffer].stride, len(axes)
            scale = 1 if source.buffer == COUNTER else program.buffers[source.buffer].stride
            if regular := _regular(target.rows, source.rows):
                row, start, own = regular
                first = origin = row, start * scale
                axes += [(count, step, scale * other) for count, step, other in own]
                distances = reduce(or_, (stride * t | s for _, t, s in axes[first_axis:]))
                targets.append(Lattice(row, tuple(axis[:2] for axis in own)))
            else:
                pairs.append(_listed(target.rows, source.rows, scale))
                first, origin = (first_pair, 0), tuple(pairs[-1][0].tolist())
                distances = int(np.bitwise_or.reduce((pairs[-1] - origin) * (stride, 1), None))
                first_pair += len(pairs[-1])
                targets.append(RowList(np.ascontiguousarray(pairs[-1][:, 0])))
            unit, own_moves = _moves(copy, (origin[0] * stride, origin[1]), distances)
            moves.append(own_moves)
            made = first_move, first_move + len(own_moves), unit
            routes.append(
                (target.buffer, stride, source.buffer, *made, first_axis, len(axes), *first)
            )
            first_move += len(own_moves)
        table = np.array(routes, np.int64).reshape(-1, ROUTE_FIELDS)
        listed = np.concatenate(pairs), np.concatenate(moves)
        return cls(table, np.array(axes, np.int64).reshape(-1, 3), *listed, targets)

    @property
    def tables(self) -> tuple[Indices, Indices, Indices, Indices]:
        return self.routes, self.axes, self.pairs, self.moves


def tasks_among(target: Rows, starts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices]:
    """Which ranges of rows have some of a route's, and the first and stop pair in each of those.

    The ranges increase, and do not overlap.
    """
    least, greatest = target.extremes()
    low, high = stops.searchsorted(least, "right"), starts.searchsorted(greatest, "right")
    first, stop = (_pairs_before(target, rows[low:high]) for rows in (starts, stops))
    used = np.flatnonzero(first < stop)
    return low + used, first[used], stop[used]


def _pairs_before(target: Rows, rows: Indices) -> Indices:
    if not isinstance(target, Lattice):
        return target.listed().searchsorted(rows)
    # The last pair before a row has the greatest index at each axis that still leaves it before.
    left, last = np.maximum(rows - 1 - target.start, 0), np.zeros_like(rows)
    for count, stride in target.axes:
        index = np.minimum(left // stride, count - 1)
        left, last = left - index * stride, last * count + index
    return last + (rows > target.start)


def _regular(target: Rows, source: Rows) -> tuple[int, int, list[RouteAxis]] | None:
    """The first pair and the axes, if the two are lattices that have such axes in common."""
    if not isinstance(target, Lattice) or not isinstance(source, Lattice):
        return None
    ours, theirs = (list((as_lattice(rows) or rows).axes) for rows in (target, source))
    row, start, axes = target.start, source.start, []
    while ours:
        count, step, other = math.gcd(ours[-1][0], theirs[-1][0]), ours[-1][1], theirs[-1][1]
        if count == 1:
            return None
        for side in (ours, theirs):
            whole, stride = side.pop()
            if whole > count:
                side.append((whole // count, stride * count))
        if step < 0:
            row, start = row + (count - 1) * step, start + (count - 1) * other
            step, other = -step, -other
        axes.append((count, step, other))
    axes.sort(key=lambda axis: axis[1])
    reach = 0
    for count, step, _ in axes:
        if step <= reach:
            return None
        reach += (count - 1) * step
    return row, start, axes[::-1] or [(1, 1, 0)]


def _listed(target: Rows, source: Rows, scale: int) -> Indices:
    pairs = np.column_stack([target.listed(), source.listed() * scale])
    if (pairs[1:, 0] < pairs[:-1, 0]).any():
        return pairs[np.argsort(pairs[:, 0], kind="stable")]
    return pairs


def _moves(copy: Copy, first: tuple[int, int], distances: int) -> tuple[int, Indices]:
    """The largest unit, and the moves. The first pair's rows start at the bytes `first`.

    `distances` has each bit that is set in the distance of any other pair's from them.
    """
    moves = np.column_stack([copy.target.offsets, copy.source.offsets])
    if copy.source.buffer == COUNTER:
        return 1, moves
    runs = np.append(0, 1 + np.flatnonzero((np.diff(moves, axis=0) != 1).any(axis=1)))
    # A unit must divide the length of every run of bytes, and every address at which one starts.
    multiples = np.concatenate([runs, (moves[runs] + first).ravel()])
    low_bits = int(np.bitwise_or.reduce(multiples)) | len(moves) | distances | LARGEST_UNIT
    unit = low_bits & -low_bits
    return unit, moves[::unit]
