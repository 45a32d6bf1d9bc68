"""Groups divisions into few passes over memory.

Two divisions commute if they have no index bit in common. So a pass takes tiles that span a window
of the bits, and makes every division in the window that waits for none outside it. A change of
basis at 2^24 is 276 divisions on neighbouring bits, which then take about a dozen passes.

Steps here are in the order in which they run: last first, if they are undone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from binius_py.core.transforms import Division


class TilePass(NamedTuple):
    """Bit b of a place in a tile is bit b of the index if b < log_run, and else bit b + gap."""

    gap: int
    steps: list[Division]
    """On the bits of a place."""


def passes(steps: Sequence[Division], log_tile: int, log_run: int) -> Iterator[TilePass | Division]:
    """A division that would have a tile to itself, or that fits none, is a pass of its own."""
    width, top = log_tile - log_run, max((step.high + 1 for step in steps), default=0)
    windows = [(1 << log_tile) - 1]
    windows += [(1 << width) - 1 << log_run + gap for gap in range(1, top - log_tile + 1)]
    while steps:
        choices = [_split(steps, window) for window in windows]
        gap = max(range(len(windows)), key=lambda gap: len(choices[gap][0]))
        taken, left = choices[gap]
        if len(taken) < 2 and steps[0].scale == 1:
            yield steps[0]
            steps = steps[1:]
        else:
            yield TilePass(gap, [Division(high - gap, low - gap, s) for high, low, s in taken])
            steps = left


def _split(steps: Sequence[Division], window: int) -> tuple[list[Division], list[Division]]:
    """The steps that can be made in the window, and the others."""
    taken, left = [], []
    for step in steps:
        if step.bits & ~window:
            left.append(step)
            window &= ~step.bits
        else:
            taken.append(step)
    return taken, left


def chains(steps: Sequence[Division], undo: bool, longest: int) -> Iterator[list[Division]]:
    """Cuts the steps into chains, whose scales one multiplication of each entry can apply.

    In a chain every division is on two neighbouring bits, one bit under the division before it (or
    above, to undo). So none of them touches a bit that an earlier one has scaled.
    """
    chain = [steps[0]]
    for step in steps[1:]:
        upper, lower = (step, chain[-1]) if undo else (chain[-1], step)
        linked = upper.high - 1 == upper.low == lower.high == lower.low + 1
        if not linked or len(chain) == longest:
            yield chain
            chain = []
        chain.append(step)
    yield chain
