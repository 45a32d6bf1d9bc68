"""Makes the part of a route that some rows of its target need. The tables are `Routes`'."""

from collections.abc import Sequence

from llvmlite import ir

from binius_py.core.routes import ROUTE_FIELDS
from binius_py.core.system import COUNTER
from binius_py.cpu.chips.routines import read, write
from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.simd import I64, Int, as_u8, greatest, least

CURSOR_FIELDS = 3
"""A row before which a task has nothing left to copy; and, if a run of pairs goes on from that row,
its source and how many are left."""

_NEVER = 1 << 62


@unrolled
def _move_units(
    ends: Sequence[Int], steps: Sequence[Int], count: Int, moves: I64, length: Int, unit: int
) -> None:
    """There is at least one pair and one move."""
    with repeat(count) as i, repeat(length) as move:
        to, start = (ends[k] + i * steps[k] + moves[2 * move + k] for k in (0, 1))
        write(to, read(start, ir.IntType(8 * unit)))


@helper
def _copy_run(
    route: I64, moves: I64, bases: I64, row: int, source: int, count: int, step: int, other: int
) -> None:
    """`count` pairs from (row, source) on, each (step, other) after the one before."""
    target, steps = bases[route[0]] + row * route[1], (step * route[1], other)
    own, length, unit = moves + 2 * route[3], route[4] - route[3], route[5]
    if route[2] == COUNTER:
        for i in range(count):
            record, number = as_u8(target + i * steps[0]), source + i * other
            for move in range(length):
                record[own[2 * move]] = number >> 8 * own[2 * move + 1]
        return
    ends = target, bases[route[2]] + source
    if unit == 16:
        _move_units(ends, steps, count, own, length, 16)
    elif unit == 8:
        _move_units(ends, steps, count, own, length, 8)
    elif unit == 4:
        _move_units(ends, steps, count, own, length, 4)
    elif unit == 2:
        _move_units(ends, steps, count, own, length, 2)
    else:
        _move_units(ends, steps, count, own, length, 1)


@helper
def _steps_to(distance: int, step: int) -> int:
    """How many steps cover the distance. A division is slow, and seldom needed."""
    if step == 1 or distance <= 1:
        return distance
    return 1 if distance <= step else (distance + step - 1) // step


@helper
def _seek(route: I64, axes: I64, row: int) -> tuple[int, int, int]:
    """A cursor for the rows of a regular route from this one on."""
    first, source, following = route[8], route[9], _NEVER
    row, last = greatest(row, first), axes + 3 * (route[7] - 1)
    for number in range(route[6], route[7] - 1):
        axis = axes + 3 * number
        index = (row - first) // axis[1]
        if index >= axis[0]:
            return following, 0, 0
        first, source = first + index * axis[1], source + index * axis[2]
        following = least(following, first + axis[1])
    skipped = _steps_to(row - first, last[1])
    if skipped >= last[0]:
        return following, 0, 0
    return first + skipped * last[1], source + skipped * last[2], last[0] - skipped


@helper
def run_task(
    task: I64,
    cursor: I64,
    start: int,
    stop: int,
    routes: I64,
    axes: I64,
    pairs: I64,
    moves: I64,
    bases: I64,
) -> None:
    """A task is a route, and the first and stop pair among which those of the rows are.

    The cursor spares a chain a search at each step. It starts as zeros, and rows must not fall.
    """
    row, source, left = cursor[0], cursor[1], cursor[2]
    if row >= stop:
        return
    route = routes + ROUTE_FIELDS * task[0]
    if route[6] == route[7]:
        own, low, high = pairs + 2 * route[8], task[1], task[2]
        while low < high and own[2 * low] < start:
            middle = low + high >> 1
            low, high = (middle + 1, high) if own[2 * middle] < start else (low, middle)
        while low < task[2] and own[2 * low] < stop:
            _copy_run(route, moves, bases, own[2 * low], own[2 * low + 1], 1, 0, 0)
            low += 1
        cursor[0] = own[2 * low] if low < task[2] else _NEVER
        return

    last = axes + 3 * (route[7] - 1)
    step, other = last[1], last[2]
    while row < stop:
        if row < start or left == 0:
            row, source, left = _seek(route, axes, greatest(row, start))
            continue
        count = least(left, _steps_to(stop - row, step))
        _copy_run(route, moves, bases, row, source, count, step, other)
        source, left = source + count * other, left - count
        row += count * step if left else (count - 1) * step + 1
    cursor[0], cursor[1], cursor[2] = row, source, left


@helper
def reset(cursor: I64) -> I64:
    cursor[0] = cursor[1] = cursor[2] = 0
    return cursor
