"""Makes the part of a route that some rows of its target need. The tables are `Routes`'."""

from llvmlite import ir

from binius_py.core.routes import ROUTE_FIELDS
from binius_py.core.system import COUNTER
from binius_py.cpu.chips.routines import read, write
from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.simd import I64, Int, as_u8, greatest, least


@unrolled
def _move(target: Int, source: Int, size: int) -> None:
    write(target, read(source, ir.IntType(8 * size)))


@helper
def _copy_run(
    route: I64, moves: I64, bases: I64, row: int, source: int, count: int, step: int, other: int
) -> None:
    """`count` pairs from (row, source) on, each (step, other) after the one before."""
    stride, first_move, stop_move, unit = route[1], route[3], route[4], route[5]
    target, counts = bases[route[0]] + row * stride, route[2] == COUNTER
    if not counts:
        source += bases[route[2]]
    while count > 0:
        for move in range(first_move, stop_move):
            to, offset = target + moves[2 * move], moves[2 * move + 1]
            if unit == 16:
                _move(to, source + offset, 16)
            elif unit == 8:
                _move(to, source + offset, 8)
            elif unit == 4:
                _move(to, source + offset, 4)
            elif unit == 2:
                _move(to, source + offset, 2)
            elif counts:
                as_u8(to)[0] = source >> 8 * offset
            else:
                _move(to, source + offset, 1)
        target, source, count = target + step * stride, source + other, count - 1


@helper
def _steps_to(distance: int, step: int) -> int:
    """How many steps cover the distance. Most steps are 1, and a division is slow."""
    return distance if step == 1 else (distance + step - 1) // step


@helper
def run_task(
    task: I64, start: int, stop: int, routes: I64, axes: I64, pairs: I64, moves: I64, bases: I64
) -> None:
    """A task is a route, and the first and stop pair among which those of the rows are."""
    route = routes + ROUTE_FIELDS * task[0]
    if route[6] == route[7]:
        own, low, high = pairs + 2 * route[8], task[1], task[2]
        while low < high and own[2 * low] < start:
            middle = low + high >> 1
            low, high = (middle + 1, high) if own[2 * middle] < start else (low, middle)
        while low < task[2] and own[2 * low] < stop:
            _copy_run(route, moves, bases, own[2 * low], own[2 * low + 1], 1, 0, 0)
            low += 1
        return

    row, last = greatest(start, route[8]), axes + 3 * (route[7] - 1)
    while row < stop:
        # Finds the run of the last axis that is at or before the row, and where the next may be.
        first, source, following, found = route[8], route[9], stop, True
        for number in range(route[6], route[7] - 1):
            axis = axes + 3 * number
            index = (row - first) // axis[1]
            if index >= axis[0]:
                found = False
                break
            first, source = first + index * axis[1], source + index * axis[2]
            following = least(following, first + axis[1])
        if found:
            step, other = last[1], last[2]
            skipped = _steps_to(row - first, step)
            count = least(last[0], _steps_to(stop - first, step)) - skipped
            first, source = first + skipped * step, source + skipped * other
            _copy_run(route, moves, bases, first, source, count, step, other)
        row = following
