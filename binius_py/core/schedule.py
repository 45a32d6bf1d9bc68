"""The order in which the prover fills the rows of buffers: steps, and loops of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from binius_py.core.field import Indices


class Step(NamedTuple):
    """Rows start .. stop - 1 of a buffer. `call` is the frontend's number for their origin."""

    buffer: int
    start: int
    stop: int
    call: int = -1


class Loop(NamedTuple):
    """Steps that repeat. From one round to the next, each moves on by its buffer's entry of `rows`.

    In each buffer the rounds follow one another, with no other step's rows among them.
    """

    steps: "Schedule"
    length: int
    rows: Mapping[int, int]


Schedule: TypeAlias = Sequence[Step | Loop]


def renumbered(schedule: Schedule, numbers: Mapping[int, int]) -> Schedule:
    """With other numbers for the buffers. One that has no number must have no rows."""
    items: list[Step | Loop] = []
    for item in schedule:
        if isinstance(item, Loop):
            rows = {numbers[b]: count for b, count in item.rows.items() if b in numbers}
            items.append(Loop(renumbered(item.steps, numbers), item.length, rows))
        elif item.start < item.stop:
            items.append(Step(numbers[item.buffer], *item[1:]))
    return tuple(items)


def counted(schedule: Schedule, repeats: int = 1) -> Iterator[tuple[Step, int]]:
    """Each step as it first runs, and how often it does."""
    for item in schedule:
        if isinstance(item, Loop):
            yield from counted(item.steps, repeats * item.length)
        else:
            yield item, repeats


def unroll(schedule: Schedule) -> Indices:
    """The buffer, start and stop of every step that runs, in order."""
    parts = [np.empty((0, 3), np.int64)]
    for item in schedule:
        if isinstance(item, Loop):
            body = unroll(item.steps)
            moves = np.zeros_like(body)
            for buffer, rows in item.rows.items():
                moves[body[:, 0] == buffer, 1:] = rows
            parts.append((body + np.arange(item.length)[:, None, None] * moves).reshape(-1, 3))
        else:
            parts.append(np.array([item[:3]]))
    return np.concatenate(parts)


class Visit(NamedTuple):
    """A row is this far into a step, the `round`th of the `rounds` times that the step runs."""

    step: Step
    row: int
    round: int
    rounds: int


def find_row(schedule: Schedule, buffer: int, row: int) -> Visit | None:
    for item in schedule:
        if isinstance(item, Step):
            if item.buffer == buffer and item.start <= row < item.stop:
                return Visit(item, row - item.start, 0, 1)
        elif starts := [step.start for step, _ in counted(item.steps) if step.buffer == buffer]:
            done = (row - min(starts)) // item.rows[buffer]
            inside = 0 <= done < item.length
            if inside and (found := find_row(item.steps, buffer, row - done * item.rows[buffer])):
                rounds = found.rounds
                return found._replace(
                    round=done * rounds + found.round, rounds=item.length * rounds
                )
    return None
