"""Sums of multiples of several points, by one walk that they share.

A step takes the total t to -(2·t + e), where the entry e of a table is a sum of some of the points.
As two chords, (t + e) + t, that takes three products and two squares. But a chord needs two finite
points whose x differ. So the walk starts at a point H, and every entry is short by 3·H, which keeps
every total at H more than it would be. Only a few H in the whole group then meet a special case.
Such an H fails an assertion, so soundness asks only that H is on the curve.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.curves.parameters import Curve
from binius_py.circuits.curves.points import add, coordinates
from binius_py.cpu.primes import walks
from binius_py.frontend import u8, u32


def bias(steps: int) -> int:
    """A walk of an even number of steps takes each point k - bias times, for its multiplier k."""
    return (1 << steps) // 3


def digits(multipliers: u8, steps: int) -> u8:
    """The entry for each step. The last two axes are up to 8 points, and little-endian bytes."""
    found = walk_digits(multipliers.swapaxes(-1, -2))
    return found.reshape(*found.shape[:-2], -1)[..., :steps][..., ::-1]


@bn.chip
def walk_digits(column: Annotated[u8, None]) -> u8:
    """Bit i counts -(-2)^i times, so flipping the even bits gives k - bias."""
    flipped = column ^ 0x55
    bits = bn.stack([flipped >> i & 1 for i in range(8)], -1)
    return bn.stack([row << i for i, row in enumerate(bits)]).xor(0)


def walk(start: u32, entries: u32, curve: Curve) -> u32:
    """The last total. The start and the entries must be finite."""
    return _checked_totals(start, entries, curve, -2, _step)[..., -1, :, :]


def running_sums(start: u32, terms: u32, curve: Curve) -> u32:
    """The sum after each term, for any points."""
    return _checked_totals(start, terms, curve, 1, add)


def _checked_totals(
    start: u32, entries: u32, curve: Curve, factor: int, step: Callable[[u32, u32, Curve], u32]
) -> u32:
    """A hint gives all the totals, so the steps are checked side by side."""
    shape = entries.shape
    start = bn.broadcast_to(start, (*shape[:-3], *shape[-2:]))
    after = bn.hint(_totals, start, entries, curve, factor, dtype=u32, shape=shape, batched=True)
    before = bn.concatenate([start[..., None, :, :], after[..., :-1, :, :]], -3)
    bn.assert_eq(step(before, entries, curve), after, "a running total is wrong")
    return after


def _totals(start: np.ndarray, entries: np.ndarray, curve: Curve, factor: int) -> np.ndarray:
    rows = entries.reshape(-1, *entries.shape[-3:])
    steps = rows.shape[1]
    picks = np.broadcast_to(np.arange(steps), (len(rows), steps))
    totals = walks.walk(start, rows, picks, (curve.p, curve.a, curve.b), steps, factor)
    return totals.reshape(entries.shape)


def _step(total: u32, entry: u32, curve: Curve) -> u32:
    """Both chords pass through the total, so the y of the point between them is never needed."""
    field, (x, y), (entry_x, entry_y) = curve.field, coordinates(total), coordinates(entry)
    first = field.divide(field.subtract(entry_y, y), field.subtract(entry_x, x))
    both = field.subtract(field.square(first), entry_x)  # x, plus the x of total + entry
    run = field.subtract(x, field.subtract(both, x))
    second = field.subtract(field.divide(field.add(y, y), run), first)
    new_x = field.subtract(field.square(second), both)
    return bn.stack([new_x, field.add(field.multiply(second, field.subtract(new_x, x)), y)], -2)
