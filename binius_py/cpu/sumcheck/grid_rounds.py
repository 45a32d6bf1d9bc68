"""The first rounds of a sumcheck, from its sums on a grid {0, 1, ∞}^rounds."""

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point, Rounds
from binius_py.core.field import Elements
from binius_py.cpu.runtime.jit import brief_kernel
from binius_py.cpu.runtime.simd import (
    LANES,
    Elems,
    Vec,
    factor,
    load_lanes,
    mul,
    mul_by,
    store,
)


def grid_rounds(grid: Elements, rounds: int, point: Point | None = None) -> Rounds[list[int]]:
    # A vector may read and write past the grid's end.
    values = np.empty((3**rounds + 3 * LANES, 2), np.uint64)
    values[: 3**rounds] = grid
    bases = field.to_array([1] * rounds if point is None else point)
    challenges: list[int] = []
    corners = np.empty((1 << rounds, 2), np.uint64)
    for j in range(rounds):
        challenge, points = (challenges[-1], 3 ** (rounds - j)) if j else (0, 0)
        message = _grid_round.entry(values, points, challenge, bases, j, rounds, corners)
        challenges.append((yield message))
    return challenges


@brief_kernel
def _grid_round(
    grid: Elems, points: int, challenge: Vec, bases: Elems, j: int, rounds: int, corners: Elems
) -> tuple[Vec, Vec]:
    """Binds the lowest variable, which leaves `points` entries, and gives round j's message."""
    linear, square = factor(challenge), factor(challenge ^ mul(challenge, challenge))
    for i in range(0, points, LANES):
        low, high = load_lanes(grid, 3 * i, 3), load_lanes(grid, 3 * i + 1, 3)
        leading = load_lanes(grid, 3 * i + 2, 3)
        store(grid, i, low ^ mul_by(low ^ high, linear) ^ mul_by(leading, square))
    later = rounds - j - 1
    for corner in range(1 << later):
        index = 0
        for k in range(later):
            index = 3 * (index + (corner >> later - 1 - k & 1))
        corners[2 * corner], corners[2 * corner + 1] = grid[index + 1], grid[index + 2]
    for k in range(later):
        half, base = 1 << later - k, factor(bases[rounds - 1 - k])
        for i in range(half):
            corners[i] ^= mul_by(corners[half + i], base)
    return corners[0], corners[1]
