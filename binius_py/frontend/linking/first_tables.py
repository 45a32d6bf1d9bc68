"""Chooses a chip's first tables, so that rows which are linked in an unusual way stand apart.

A port has a value in every row of a table, however few of them a span names. So the first steps of
a scan, or its last, could cost a value in each of its other steps too.
"""

from bisect import bisect_left
from functools import partial

from binius_py.core.layout import MOST_FIRST_TABLES, split_rows
from binius_py.core.system import FIRST_CHIP, System

# The prover's time, in that of one value of a port.
_ELEMENT, _PORT, _TABLE = 6, 2000, 10_000
_LEAST_LOG_HEIGHT = 5  # so that later tables start at a whole warp


def choose_first_tables(system: System) -> dict[int, tuple[int, ...]]:
    # By chip and offsets, the least and the greatest row of each span.
    reaches: dict[int, dict[bytes, list[int]]] = {}
    tall = {FIRST_CHIP + chip for chip, rows in enumerate(system.rows) if rows > _TABLE}
    for span in system.spans() if tall else ():
        if span.buffer in tall:
            ports = reaches.setdefault(span.buffer - FIRST_CHIP, {})
            ports.setdefault(span.offsets.tobytes(), []).extend(span.rows.extremes())

    chosen = {}
    for chip, ports in sorted(reaches.items()):
        lows, highs = (sorted(map(end, ports.values())) for end in (min, max))
        rows, best = system.rows[chip], tuple[int, ...]()
        cost = partial(_cost, rows, system.chips[chip].columns, lows, highs)
        for _ in range(MOST_FIRST_TABLES):
            left = rows - sum(1 << each for each in best)
            tries = [(*best, h) for h in range(_LEAST_LOG_HEIGHT, (left - 1).bit_length())]
            better = min(tries, key=cost, default=best)
            if 32 * cost(better) > 31 * cost(best):
                break
            chosen[chip] = best = better
    return chosen


def _cost(
    rows: int, columns: int, lows: list[int], highs: list[int], first: tuple[int, ...]
) -> int:
    """As if each port were used in all the rows from its lowest to its highest."""
    total = 0
    for start, log_height in split_rows(rows, first):
        height = 1 << log_height
        ports = bisect_left(lows, start + height) - bisect_left(highs, start)
        total += _TABLE + ports * (_PORT + height) + _ELEMENT * columns * (height + 8)
    return total
