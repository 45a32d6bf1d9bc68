"""A program's steps, cut into *pieces* of a few rows, which may run in any order or at once."""

from typing import NamedTuple

import numpy as np

from binius_py.core.chip import Chip
from binius_py.core.field import Indices
from binius_py.core.program import Program
from binius_py.core.routes import Routes, tasks_among

PIECE_BYTES = 1 << 14
"""The bytes in a piece of a buffer that is not a chip's."""


class Pieces(NamedTuple):
    """
    steps    the first piece of each step, and last the number of pieces
    pieces   the first piece of its step, first row, stop row, first task, stop task
    tasks    a route, and the first and stop pair that the piece needs of it
    """

    steps: Indices
    pieces: Indices
    tasks: Indices

    @classmethod
    def of(cls, program: Program, steps: Indices, routes: Routes, piece_rows: int) -> "Pieces":
        """`steps` has each step's buffer, start and stop."""
        heights = [
            piece_rows if isinstance(buffer.op, Chip) else -(-PIECE_BYTES // buffer.stride)
            for buffer in program.buffers
        ]
        sizes = np.array(heights)[steps[:, 0]]
        counts = -(-(steps[:, 2] - steps[:, 1]) // sizes)
        first_pieces = np.concatenate([[0], np.cumsum(counts)])
        step = np.repeat(np.arange(len(steps)), counts)
        starts = steps[step, 1] + (np.arange(len(step)) - first_pieces[step]) * sizes[step]
        stops = np.minimum(starts + sizes[step], steps[step, 2])

        # Each buffer's pieces, from its lowest rows up.
        order = np.lexsort((starts, steps[step, 0]))
        bounds = np.searchsorted(steps[step[order], 0], np.arange(len(program.buffers) + 1))
        lows, highs, found = starts[order], stops[order], [np.empty((0, 4), np.int64)]
        for route, (buffer, rows) in enumerate(
            zip(routes.routes[:, 0], routes.targets, strict=True)
        ):
            own = slice(bounds[buffer], bounds[buffer + 1])
            used, first, stop = tasks_among(rows, lows[own], highs[own])
            found.append(
                np.column_stack([order[own][used], np.full_like(used, route), first, stop])
            )

        tasks = np.concatenate(found)
        tasks = tasks[np.argsort(tasks[:, 0], kind="stable")]
        firsts = np.searchsorted(tasks[:, 0], np.arange(len(step) + 1))
        pieces = np.column_stack([first_pieces[step], starts, stops, firsts[:-1], firsts[1:]])
        return cls(first_pieces, pieces, tasks[:, 1:].copy())
