"""A program's schedule as flat tables, which compiled code can follow. Loops stay loops."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binius_py.core.arena import Arena
from binius_py.core.field import Indices
from binius_py.core.program import Program
from binius_py.core.routes import Routes, tasks_among
from binius_py.core.rows import Rows
from binius_py.core.schedule import Schedule, Step

REPEAT = -1
LINE_FIELDS = 5

CHAIN_STEPS, CHAIN_ROWS = 4096, 16
"""A chain has a step of at most so many rows that runs at least so many times."""

_FEW_LINES = 2
"""Each of so few steps of a loop gets all the buffer's tasks there. An idle task costs little."""


@dataclass(frozen=True, eq=False)
class Timetable:
    """
    lines     a step: buffer, start, stop, first task, stop task; or
              the end of a loop: REPEAT, its first line, its length, first advance, stop advance
    tasks     a route, and its first and stop pair among which are all that the step ever needs
    advances  a buffer, and the rows by which its steps move on from one round to the next

    A step's rows are those of the first round of every loop around it. It runs `repeats` times.

    A buffer with many short steps is a chain, which one thread must follow. So its copies from
    buffers that are never written are left out of its steps: they are tasks to run `ahead`.
    """

    lines: Indices
    tasks: Indices
    advances: Indices
    repeats: Indices
    ahead: dict[int, Indices]
    routes: Routes
    arena: Arena

    @classmethod
    def of(cls, program: Program) -> "Timetable":
        listing, routes = _Listing(), Routes.of(program)
        blocks = listing.add(program.schedule, 1)
        found, early = [np.empty((0, 4), np.int64)], dict[int, list[tuple[int, int, int]]]()
        chains = listing.chains()
        for route, (buffer, rows) in enumerate(
            zip(routes.routes[:, 0].tolist(), routes.targets, strict=True)
        ):
            if buffer in chains and routes.routes[route, 2] not in blocks:
                early.setdefault(buffer, []).append((route, 0, len(rows)))
            elif buffer in blocks:
                found += blocks[buffer].tasks(route, rows)
        tasks = np.concatenate(found)
        tasks = tasks[np.argsort(tasks[:, 0], kind="stable")]

        lines = np.array(listing.lines, np.int64).reshape(-1, LINE_FIELDS)
        steps = np.flatnonzero(lines[:, 0] != REPEAT)
        lines[steps, 3], lines[steps, 4] = (tasks[:, 0].searchsorted(steps + k) for k in (0, 1))
        advances, repeats = (
            np.array(listing.advances, np.int64),
            np.array(listing.repeats, np.int64),
        )
        ahead = {buffer: np.array(own, np.int64) for buffer, own in early.items()}
        arena = Arena.of(program, blocks)
        return cls(lines, tasks[:, 1:].copy(), advances, repeats, ahead, routes, arena)


class _Blocks:
    """One buffer's rows in one round of a body: a range for each of the body's steps and loops."""

    def __init__(self) -> None:
        self.ranges: list[tuple[int, int, int]] = []  # start, stop, and the step's or REPEAT's line
        self.loops: dict[int, tuple[int, _Blocks]] = {}  # by line: the advance, and the body
        self.lines: list[int] = []  # of all the steps, however deep

    @cached_property
    def table(self) -> Indices:
        return np.ascontiguousarray(np.array(sorted(self.ranges), np.int64).T)

    def tasks(self, route: int, rows: Rows) -> list[Indices]:
        """Tasks for the steps that have some of a route's rows, each after its step's line."""
        starts, stops, lines = self.table
        used, firsts, ends = tasks_among(rows, starts, stops)
        tasks = np.column_stack([lines[used], np.full_like(used, route), firsts, ends])
        if not self.loops:
            return [tasks]
        looped = np.isin(tasks[:, 0], self.loop_lines)
        found, exact = [tasks[~looped]], None
        for line, *task in tasks[looped].tolist():
            inside = self.loops[line][1].lines
            if len(inside) > _FEW_LINES:
                exact = exact or set().union(*map(self.lines_at, rows.chunks()))
                inside = sorted(exact.intersection(inside))
            found += [np.array([[own, *task]]) for own in inside]
        return found

    @cached_property
    def loop_lines(self) -> Indices:
        return np.array(list(self.loops), np.int64)

    def lines_at(self, rows: Indices) -> set[int]:
        """The lines of the steps that have these rows, in any round."""
        starts, _, lines = self.table
        which = (starts.searchsorted(rows, "right") - 1).clip(0)
        found = set()
        for index in np.flatnonzero(np.bincount(which)).tolist():
            if (line := int(lines[index])) in self.loops:
                (advance, body), start = self.loops[line], starts[index]
                found |= body.lines_at(start + (rows[which == index] - start) % advance)
            else:
                found.add(line)
        return found


class _Listing:
    def __init__(self) -> None:
        self.lines: list[tuple[int, ...]] = []
        self.advances: list[tuple[int, int]] = []
        self.repeats: list[int] = []

    def chains(self) -> set[int]:
        return {
            buffer
            for (buffer, start, stop, *_), repeats in zip(self.lines, self.repeats, strict=True)
            if repeats >= CHAIN_STEPS and stop - start <= CHAIN_ROWS
        }

    def add(self, body: Schedule, repeats: int) -> dict[int, _Blocks]:
        """Appends the body's lines, and gives the blocks of each buffer that it has steps of."""
        blocks: dict[int, _Blocks] = {}
        for item in body:
            first_line = len(self.lines)
            if isinstance(item, Step):
                buffer, start, stop, _ = item
                if start < stop:
                    own = blocks.get(buffer) or blocks.setdefault(buffer, _Blocks())
                    own.ranges.append((start, stop, first_line))
                    own.lines.append(first_line)
                    self.lines.append((buffer, start, stop, 0, 0))
                    self.repeats.append(repeats)
            elif item.length and (inner := self.add(item.steps, repeats * item.length)):
                line, first_advance = len(self.lines), len(self.advances)
                for buffer, of_body in inner.items():
                    own, advance = blocks.setdefault(buffer, _Blocks()), item.rows[buffer]
                    start, stop = int(of_body.table[0, 0]), int(of_body.table[1, -1])
                    own.ranges.append((start, stop + (item.length - 1) * advance, line))
                    own.loops[line] = advance, of_body
                    own.lines += of_body.lines
                    self.advances.append((buffer, advance))
                advanced = first_advance, len(self.advances)
                self.lines.append((REPEAT, first_line, item.length, *advanced))
                self.repeats.append(0)
        return blocks
