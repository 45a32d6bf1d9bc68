"""Runs a program's schedule. Python has control only around hints and steps worth many threads."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import ir

from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.field import Bytes, Indices
from binius_py.core.lowering import lower_evaluation
from binius_py.core.program import FailedAssertion, Program
from binius_py.core.system import CONSTANTS
from binius_py.core.timetable import Timetable
from binius_py.cpu.chips.interpreter import Interpreted
from binius_py.cpu.chips.routines import PASSED, load_compiled, read, run_routine, write
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import I64, U8, Int, least
from binius_py.cpu.runtime.threads import parallel_for

PIECE_ROWS = 64
GRAIN = 30_000
"""Instructions on a block that take about 50 µs."""

FEW_ROWS = 16
"""Up to this many rows, compiled code for one row at a time outruns the interpreter's block."""

COMPILED_STEPS = 256
"""A chip is compiled if it has this many steps of few rows. That takes as long as interpreting
200,000 steps, but happens once: the code is kept on disk."""

COMPILED_INSTRUCTIONS = 20_000

UNINTERRUPTED_STEPS = 4096
"""Python handles Ctrl-C only between kernels."""


def evaluate(program: Program, inputs: Mapping[int, Bytes]) -> list[Bytes]:
    schedule = _schedule(program)
    timetable = schedule.timetable
    arena = memory.empty(timetable.arena_size)
    given = {**inputs, CONSTANTS: np.frombuffer(program.constants, np.uint8)}
    buffers, bases = timetable.buffers(arena, given), np.add(timetable.starts, arena.ctypes.data)
    for number, data in given.items():
        if timetable.owned[number]:
            buffers[number][:] = data
        else:
            buffers[number] = np.ascontiguousarray(data)
            bases[number] = buffers[number].ctypes.data

    def run(start: int, stop: int, first: int) -> tuple[int, int]:
        slots = memory.empty(schedule.room)
        return _run_pieces(first + start, first + stop, *schedule.tables, bases, slots)

    for first, count, grain, hinted in schedule.phases:
        for piece, failure in parallel_for(run, count, grain, first):
            if failure != PASSED:
                number, row = int(timetable.pieces[piece, 0]), failure >> 32
                row += int(timetable.pieces[piece, 1])
                record = buffers[number].reshape(program.buffers[number].rows, -1)[row]
                raise FailedAssertion(number, row, failure % 2**32, record.tobytes())
        if hinted:
            number, start, stop = hinted
            hint: Any = program.buffers[number].op
            hint(buffers[number].reshape(program.buffers[number].rows, -1)[start:stop])
    return buffers


@weak_cache
def _interpreted(chip: Chip) -> Interpreted:
    return Interpreted(lower_evaluation(chip))


class _Schedule:
    """A phase is a run of pieces with the grain to share them by, and then perhaps a hint's step.

    A buffer's row of `machines` is its stride, its bytecode or 0, the routine for one row and the
    most rows to use that for, and the routine for a block and a block's rows.
    """

    def __init__(self, program: Program) -> None:
        timetable = self.timetable = Timetable.of(program, PIECE_ROWS)
        steps = program.schedule.reshape(-1, 3)
        machines = np.zeros((len(program.buffers), 6), np.int64)
        grains = np.full(len(program.buffers), len(timetable.pieces) + 1)
        self.room = 0
        for number, buffer in enumerate(program.buffers):
            if isinstance(buffer.op, Chip):
                code = _interpreted(buffer.op)
                _, starts, stops = steps[steps[:, 0] == number].T
                routines = _routines(buffer.op, stops - starts)
                machines[number] = buffer.stride, code.address, *routines, code.block_rows
                work = (len(code.instructions) + 8 * buffer.stride) * PIECE_ROWS // code.block_rows
                grains[number] = -(-GRAIN // work)
                self.room = max(self.room, code.room)
        self.tables = timetable.pieces, timetable.tasks, timetable.pairs, timetable.moves, machines

        is_hint = np.array([callable(buffer.op) for buffer in program.buffers])[steps[:, 0]]
        shared = np.diff(timetable.steps) >= 2 * grains[steps[:, 0]]
        cuts = {len(steps), *range(0, len(steps), UNINTERRUPTED_STEPS)}
        cuts.update(
            np.flatnonzero(shared).tolist(), (np.flatnonzero(shared | is_hint) + 1).tolist()
        )
        self.phases = []
        for first, stop in pairwise(sorted(cuts)):
            count = int(timetable.steps[stop] - timetable.steps[first])
            grain = int(grains[steps[first, 0]]) if shared[first] else count + 1
            hinted = steps[stop - 1].tolist() if is_hint[stop - 1] else None
            self.phases.append((int(timetable.steps[first]), count, grain, hinted))


_schedule = weak_cache(_Schedule)


def _routines(chip: Chip, heights: Indices) -> tuple[int, int, int]:
    """For a chip with steps of these heights: the routine for one row, its most rows, a block's."""
    code = _interpreted(chip)
    narrow_steps = np.count_nonzero(heights <= FEW_ROWS)
    if narrow_steps >= COMPILED_STEPS and len(code.instructions) <= COMPILED_INSTRUCTIONS:
        one_row, few = load_compiled(lower_evaluation(chip), chip.digest), FEW_ROWS
    else:
        one_row, few = code.routine(1), 1
    return one_row, few, code.routine(code.block_rows)


@unrolled
def _move(target: Int, source: Int, size: int) -> None:
    write(target, read(source, ir.IntType(8 * size)))


@helper
def _run_task(task: I64, pairs: I64, moves: I64, bases: I64) -> None:
    target_base, source_base = bases[task[0]], bases[task[1]]
    pair, stop_pair, first_move, stop_move, unit = task[2], task[3], task[4], task[5], task[6]
    while pair < stop_pair:
        target, source = target_base + pairs[2 * pair], source_base + pairs[2 * pair + 1]
        for move in range(first_move, stop_move):
            to, start = target + moves[2 * move], source + moves[2 * move + 1]
            if unit == 16:
                _move(to, start, 16)
            elif unit == 8:
                _move(to, start, 8)
            elif unit == 4:
                _move(to, start, 4)
            elif unit == 2:
                _move(to, start, 2)
            else:
                _move(to, start, 1)
        pair += 1


@kernel
def _run_pieces(
    start: int,
    stop: int,
    pieces: I64,
    tasks: I64,
    pairs: I64,
    moves: I64,
    machines: I64,
    bases: I64,
    slots: U8,
) -> tuple[int, int]:
    """Gives the first piece that fails and its failure, with rows counted within the piece."""
    for index in range(start, stop):
        piece = pieces + 5 * index
        for task in range(piece[3], piece[4]):
            _run_task(tasks + 7 * task, pairs, moves, bases)
        machine = machines + 6 * piece[0]
        stride, code = machine[0], machine[1]
        row = piece[1]
        while code != 0 and row < piece[2]:
            routine, count = machine[4], least(machine[5], piece[2] - row)
            if count <= machine[3]:
                routine, count = machine[2], 1
            records = bases[piece[0]] + row * stride
            failure = run_routine(
                routine, code, slots, records, stride, count, count, 0, 0, 0, 0, 0
            )
            if failure != PASSED:
                return index, failure + (row - piece[1] << 32)
            row += count
    return stop, PASSED
