"""Sums of multiples of several points, by one walk that they share.

A step takes the total t to -(2·t + e), where the entry e of a table is a sum of some of the points.
As two chords, (t + e) + t, that takes three products and two squares. But a chord needs two finite
points whose x differ. So the walk starts at a point H, and every entry is short by 3·H, which keeps
every total at H more than it would be. Only a few H in the whole group then meet a special case.
Such an H fails an assertion, so soundness asks only that H is on the curve.
"""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.curves.parameters import Curve
from binius_py.circuits.curves.points import coordinates
from binius_py.cpu.primes import walks
from binius_py.frontend import u8, u16, u32


def bias(steps: int) -> int:
    """A walk of an even number of steps takes each point k - bias times, for its multiplier k."""
    return (1 << steps) // 3


def digits(multipliers: u8, steps: int) -> u16:
    """The entry for each step. The last two axes are the points, and their little-endian bytes."""
    found = walk_digits(multipliers.swapaxes(-1, -2))
    return found.reshape(*found.shape[:-2], -1)[..., :steps][..., ::-1]


@bn.chip
def walk_digits(column: Annotated[u8, None]) -> u16:
    """Bit i counts -(-2)^i times, so flipping the even bits gives k - bias."""
    flipped = (column ^ 0x55).astype(u16)
    bits = bn.stack([flipped >> i & 1 for i in range(8)], -1)
    return bn.stack([row << i for i, row in enumerate(bits)]).xor(0)


def walk(start: u32, entries: u32, curve: Curve) -> u32:
    """The last total. A hint gives all the totals, so the steps are checked side by side."""
    start = bn.broadcast_to(start, (*entries.shape[:-3], *entries.shape[-2:]))
    after = bn.hint(_totals, start, entries, curve, dtype=u32, shape=entries.shape, batched=True)
    before = bn.concatenate([start[..., None, :, :], after[..., :-1, :, :]], -3)
    bn.assert_eq(_step(before, entries, curve), after, "a running total is wrong")
    return after[..., -1, :, :]


def _totals(start: np.ndarray, entries: np.ndarray, curve: Curve) -> np.ndarray:
    rows = entries.reshape(-1, *entries.shape[-3:])
    steps = rows.shape[1]
    picks = np.broadcast_to(np.arange(steps), (len(rows), steps))
    totals = walks.walk(start, rows, picks, (curve.p, curve.a, curve.b), kept=steps, negate=True)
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
