"""Runs a program's schedule. Python has control only around hints and steps worth many threads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from binius_py.core.backend import Allocate
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.field import Bytes
from binius_py.core.lowering import lower_evaluation
from binius_py.core.operations import Operation
from binius_py.core.program import FailedAssertion, Program
from binius_py.core.system import CONSTANTS
from binius_py.core.timetable import LINE_FIELDS, REPEAT, Timetable
from binius_py.cpu.chips.copies import CURSOR_FIELDS, reset, run_task
from binius_py.cpu.chips.interpreter import Interpreted
from binius_py.cpu.chips.operations import prepare
from binius_py.cpu.chips.routines import PASSED, compiling_pays, load_compiled, run_routine
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, U8, aligned, as_i64, greatest, least, scratch
from binius_py.cpu.runtime.threads import parallel_for

PIECE_ROWS = 128
"""A chip's rows are filled and then run this many at a time, so that they stay in the cache."""

GRAIN = 30_000
"""Instructions on a block that take about 50 µs."""

GRAIN_BYTES = 1 << 17
"""Bytes of records whose copies take about as long."""

FEW_ROWS = 16
"""Up to this many rows, compiled code for one row at a time outruns the interpreter's block."""

SMALL_ROOM = 1 << 16
"""A step that needs more bytes of slots than this, as a long sort does, gets its own."""

UNINTERRUPTED_STEPS = 4096
"""Python handles Ctrl-C only between kernels."""


def evaluate(
    program: Program, inputs: Mapping[int, Bytes], allocate: Allocate | None = None
) -> list[Bytes]:
    runner = _runner(program)
    lines, arena = runner.timetable.lines, runner.timetable.arena
    array = (allocate or memory.empty)(arena.size)
    given = {**inputs, CONSTANTS: np.frombuffer(program.constants, np.uint8)}
    buffers, bases = arena.buffers(array, given), np.add(arena.starts, array.ctypes.data)
    for number, data in given.items():
        if arena.owned[number]:
            buffers[number][:] = data
        else:
            buffers[number] = np.ascontiguousarray(data)
            bases[number] = buffers[number].ctypes.data
    for number, tasks in runner.timetable.ahead.items():
        buffer, copies = (
            program.buffers[number],
            (tasks, len(tasks), *runner.timetable.routes.tables),
        )
        parallel_for(_copy_rows, buffer.rows, -(-GRAIN_BYTES // buffer.stride), *copies, bases)
    cursors = np.zeros((len(runner.timetable.tasks), CURSOR_FIELDS), np.int64)
    tables = *runner.tables, bases, np.zeros(len(lines) + len(buffers), np.int64), cursors

    def run(start: int, stop: int, first: int, line: int, steps: int) -> tuple[int, int, int, int]:
        room = runner.room if steps else runner.large_rooms.get(lines[line, 0], runner.room)
        return _run(first + start, first + stop, line, steps, *tables, memory.room(room))

    def records(line: int) -> Bytes:
        number = lines[line, 0]
        return buffers[number].reshape(program.buffers[number].rows, -1)

    def check(line: int, start: int, stop: int, failure: int) -> None:
        if failure != PASSED:
            row = start + (failure >> 32)
            record = records(line)[row].tobytes()
            raise FailedAssertion(int(lines[line, 0]), row, failure % 2**32, record)

    line, start, stop = -1, 0, 0
    while line < len(lines):
        line, start, stop, failure = run(start, stop, 0, line, UNINTERRUPTED_STEPS)
        check(line, start, stop, failure)
        if line < len(lines) and (grain := int(runner.grains[line])):
            for outcome in parallel_for(run, stop - start, grain, start, line, 0):
                check(*outcome)
            op: Any = program.buffers[lines[line, 0]].op
            if callable(op):
                op(records(line)[start:stop])
            start = stop
    return buffers


@weak_cache
def _interpreted(chip: Chip) -> Interpreted:
    return Interpreted(lower_evaluation(chip))


class _Runner:
    """A line with a grain is left to Python, which shares its rows by that and applies any hint.

    A buffer's row of `machines` is its stride, its bytecode or 0, the routine for one row and the
    most rows to use that for, and the routine for a block and a block's rows. An operation has
    only the routine for a block.
    """

    def __init__(self, program: Program) -> None:
        timetable = self.timetable = Timetable.of(program)
        numbers, starts, stops = timetable.lines[:, :3].T
        heights, count = stops - starts, len(program.buffers)
        narrow = (numbers != REPEAT) & (heights <= FEW_ROWS)
        narrow_steps = np.bincount(numbers[narrow], timetable.repeats[narrow], count)
        steps = np.bincount(numbers[numbers != REPEAT], timetable.repeats[numbers != REPEAT], count)
        machines = np.zeros((count, 6), np.int64)
        # The last entries, which stay zero, are those of REPEAT.
        grains, least_heights = np.zeros((2, count + 1), np.int64)
        self.room, self.large_rooms, self.codes = 0, {}, []
        for number, buffer in enumerate(program.buffers):
            if isinstance(buffer.op, Chip):
                code = _interpreted(buffer.op)
                routine, rows, room = code.machine(max(buffer.rows // int(steps[number] or 1), 2))
                one_row = _one_row(buffer.op, narrow_steps[number])
                machines[number] = buffer.stride, code.address, *one_row, routine, rows
                work = (len(code.instructions) + 8 * buffer.stride) * PIECE_ROWS // rows
                grains[number] = PIECE_ROWS * -(-GRAIN // work)
                least_heights[number] = 2 * grains[number]
                self.room = max(self.room, room)
            elif isinstance(buffer.op, Operation):
                routine, table, independent, together, room = prepare(buffer.op, number, buffer)
                self.codes.append(table)
                block = together * -(-PIECE_ROWS // together)
                machines[number] = buffer.stride, table.ctypes.data, 0, 0, routine, block
                grains[number] = independent * block * -(-GRAIN_BYTES // (block * buffer.stride))
                if room > SMALL_ROOM:
                    self.large_rooms[number] = room
                else:
                    least_heights[number], self.room = 2 * grains[number], max(self.room, room)
            elif buffer.op is not None:
                grains[number] = buffer.rows
        self.grains = grains[numbers] * (heights >= least_heights[numbers])
        followed = timetable.lines, len(numbers), timetable.advances, self.grains
        self.tables = *followed, timetable.tasks, *timetable.routes.tables, machines


_runner = weak_cache(_Runner)


def _one_row(chip: Chip, narrow_steps: int) -> tuple[int, int]:
    """The routine for one row, and the most rows to use that for."""
    code = _interpreted(chip)
    if compiling_pays(len(code.instructions), narrow_steps):
        return load_compiled(lower_evaluation(chip), chip.digest), FEW_ROWS
    return code.machine(1).routine, 1


@kernel
def _copy_rows(
    start: int,
    stop: int,
    tasks: I64,
    count: int,
    routes: I64,
    axes: I64,
    pairs: I64,
    moves: I64,
    bases: I64,
) -> None:
    cursor = as_i64(scratch(1))
    for first in range(start, stop, PIECE_ROWS):
        end = least(first + PIECE_ROWS, stop)
        for task in range(count):
            run_task(tasks + 3 * task, reset(cursor), first, end, routes, axes, pairs, moves, bases)


@helper
def _next_step(line: int, lines: I64, count: int, advances: I64, rounds: I64, shifts: I64) -> int:
    """`rounds` has the round of each loop, by its last line, and `shifts` each buffer's advance."""
    line += 1
    while line < count and lines[LINE_FIELDS * line] == REPEAT:
        end = lines + LINE_FIELDS * line
        again = rounds[line] + 1 < end[2]
        change = 1 if again else -rounds[line]
        rounds[line] += change
        for index in range(end[3], end[4]):
            shifts[advances[2 * index]] += change * advances[2 * index + 1]
        line = end[1] if again else line + 1
    return line


@helper
def _run_chip(machine: I64, records: int, rows: int, slots: U8, bases: I64) -> int:
    stride, code, row = machine[0], machine[1], 0
    while code != 0 and row < rows:
        routine, count = machine[4], least(machine[5], rows - row)
        if count <= machine[3]:
            routine, count = machine[2], 1
        first = records + row * stride
        failure = run_routine(routine, code, slots, first, stride, count, count, bases, 0, 0, 0, 0)
        if failure != PASSED:
            return failure + (row << 32)
        row += count
    return PASSED


@kernel
def _run(
    start: int,
    stop: int,
    line: int,
    steps: int,
    lines: I64,
    count: int,
    advances: I64,
    grains: I64,
    tasks: I64,
    routes: I64,
    axes: I64,
    pairs: I64,
    moves: I64,
    machines: I64,
    bases: I64,
    rounds: I64,
    cursors: I64,
    room: U8,
) -> tuple[int, int, int, int]:
    """Runs some rows of a line's step, and then moves on by at most `steps` steps.

    Gives the line and the rows that are next, and any failure, whose row counts from their start.
    """
    shifts, spare, slots = rounds + count, as_i64(scratch(1)), aligned(room)
    while True:
        while start < stop:
            step = lines + LINE_FIELDS * line
            machine = machines + 6 * step[0]
            end = least(start + greatest(PIECE_ROWS, machine[5]), stop) if machine[1] else stop
            for task in range(step[3], step[4]):
                # With no steps to follow, other threads may have other rows of the same task.
                cursor = cursors + CURSOR_FIELDS * task if steps else reset(spare)
                run_task(tasks + 3 * task, cursor, start, end, routes, axes, pairs, moves, bases)
            records = bases[step[0]] + start * machine[0]
            failure = _run_chip(machine, records, end - start, slots, bases)
            if failure != PASSED:
                return line, start, stop, failure
            start = end
        if steps == 0:
            return line, start, stop, PASSED
        line, steps = _next_step(line, lines, count, advances, rounds, shifts), steps - 1
        if line == count:
            return line, 0, 0, PASSED
        step = lines + LINE_FIELDS * line
        start, stop = step[1] + shifts[step[0]], step[2] + shifts[step[0]]
        if grains[line]:
            return line, start, stop, PASSED
