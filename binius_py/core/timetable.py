"""A program's schedule as flat tables, which compiled code can walk with no search.

A step is cut into *pieces* of a few rows, which may run in any order or at once. A *task* is the
part of one copy that one piece needs. No two steps of a buffer may share a row.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from binius_py.core.backend import Array
from binius_py.core.chip import Chip
from binius_py.core.field import Indices
from binius_py.core.program import Copy, Program

ALIGNMENT = 64
LARGEST_UNIT = 16
PIECE_BYTES = 1 << 14
"""The rows in a piece of a buffer that is not a chip's, most of which have rows of one byte."""


@dataclass(frozen=True, eq=False)
class Timetable:
    """
    steps    the first piece of each step, and last the number of pieces
    pieces   buffer, first row, stop row, first task, stop task
    tasks    target buffer, source buffer, first pair, stop pair, first move, stop move, unit
    pairs    the byte at which a row starts in the target, and in the source
    moves    where `unit` bytes are in a row of the target, and of the source

    A task makes each of its moves for each of its pairs. Both ends are aligned to the unit.

    The buffers that are written lie in one arena: buffer n at `starts[n]`, with `sizes[n]` bytes.
    The others are not `owned`, and are read where the caller has them.
    """

    steps: Indices
    pieces: Indices
    tasks: Indices
    pairs: Indices
    moves: Indices
    owned: list[bool]
    starts: list[int]
    sizes: list[int]

    @classmethod
    def of(cls, program: Program, piece_rows: int) -> "Timetable":
        steps, pieces = _cut(program, piece_rows)
        # Each buffer's pieces, from its lowest rows up.
        order = np.lexsort((pieces[:, 1], pieces[:, 0]))
        buffers, starts, stops = np.ascontiguousarray(pieces[order].T)
        bounds = np.searchsorted(buffers, np.arange(len(program.buffers) + 1)).tolist()

        tasks, pairs, moves = ([np.empty((0, fields), np.int64)] for fields in (8, 2, 2))
        first_pair = first_move = 0
        for copy in program.copies:
            target, rows = copy.target.buffer, copy.target.rows.listed()
            if not len(rows) or not len(copy.target.offsets):
                continue
            low, high = bounds[target : target + 2]
            high = low + starts[low:high].searchsorted(rows[-1], "right")
            low = low + stops[low:high].searchsorted(rows[0], "right")
            first, stop = rows.searchsorted(starts[low:high]), rows.searchsorted(stops[low:high])
            used = np.flatnonzero(first < stop)

            unit, copy_pairs, copy_moves = _addresses(program, copy)
            stop_move = first_move + len(copy_moves)
            task = np.empty((len(used), 8), np.int64)
            task[:] = (0, target, copy.source.buffer, 0, 0, first_move, stop_move, unit)
            task[:, 0] = order[low + used]
            task[:, 3], task[:, 4] = first_pair + first[used], first_pair + stop[used]
            tasks.append(task)
            pairs.append(copy_pairs)
            moves.append(copy_moves)
            first_pair, first_move = first_pair + len(rows), stop_move

        table = np.concatenate(tasks)
        table = table[np.argsort(table[:, 0], kind="stable")]
        first_tasks = np.searchsorted(table[:, 0], np.arange(len(pieces) + 1))
        pieces = np.column_stack([pieces, first_tasks[:-1], first_tasks[1:]])
        tables = steps, pieces, table[:, 1:].copy(), np.concatenate(pairs), np.concatenate(moves)
        return cls(*tables, *_place(program))

    @property
    def arena_size(self) -> int:
        return self.starts[-1]

    def buffers(self, arena: Array, given: Mapping[int, Array]) -> list[Array]:
        """Views of the arena for the owned buffers, and the given arrays for the others."""
        buffers = []
        for number, (start, size) in enumerate(zip(self.starts, self.sizes, strict=False)):
            if number in given and given[number].nbytes != size:
                raise ValueError(f"buffer {number} has {size} bytes, not {given[number].nbytes}")
            in_arena = self.owned[number] or size == 0
            buffers.append(arena[start : start + size] if in_arena else given[number])
        return buffers


def _place(program: Program) -> tuple[list[bool], list[int], list[int]]:
    numbers = np.arange(len(program.buffers))
    owned = np.isin(numbers, program.schedule.reshape(-1, 3)[:, 0])
    sizes = np.array([buffer.rows * buffer.stride for buffer in program.buffers])
    starts = np.concatenate([[0], np.cumsum(owned * (sizes + -sizes % ALIGNMENT))])
    return owned.tolist(), starts.tolist(), sizes.tolist()


def _cut(program: Program, piece_rows: int) -> tuple[Indices, Indices]:
    """The first piece of each step, and each piece's buffer, first row and stop row."""
    buffers, starts, stops = program.schedule.reshape(-1, 3).T
    is_chip = np.array([isinstance(buffer.op, Chip) for buffer in program.buffers])
    sizes = np.where(is_chip[buffers], piece_rows, PIECE_BYTES)
    counts = -(-(stops - starts) // sizes)
    steps = np.concatenate([[0], np.cumsum(counts)])
    step = np.repeat(np.arange(len(counts)), counts)
    first = starts[step] + (np.arange(len(step)) - steps[step]) * sizes[step]
    stop = np.minimum(first + sizes[step], stops[step])
    return steps, np.column_stack([buffers[step], first, stop])


def _addresses(program: Program, copy: Copy) -> tuple[int, Indices, Indices]:
    """The copy's largest unit, its pairs and its moves."""
    spans = copy.target, copy.source
    pairs = np.column_stack(
        [span.rows.listed() * program.buffers[span.buffer].stride for span in spans]
    )
    moves = np.column_stack([span.offsets for span in spans])
    pairs, moves = pairs + moves[0], moves - moves[0]
    breaks = 1 + np.flatnonzero((np.diff(moves, axis=0) != 1).any(axis=1))
    # A unit must divide the length of every run of bytes, and every address at which one starts.
    multiples = np.concatenate([[len(moves)], breaks, moves[breaks].ravel(), pairs.ravel()])
    low_bits = int(np.bitwise_or.reduce(multiples)) | LARGEST_UNIT
    unit = low_bits & -low_bits
    return unit, pairs, moves[::unit]
