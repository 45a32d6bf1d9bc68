"""Sums over runs, kept apart by some bits of each row's number or place."""

import numpy as np

from binius_py.core.field import ELEMENT, Elements, Indices
from binius_py.core.ports import Ends
from binius_py.core.runs import FIELDS
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    as_elems,
    factor,
    mul,
    mul_by,
    scratch,
    store,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.halves import (
    entries_at,
    halves_of,
    lower_entries,
    rows_at,
    stretch,
    upper_entry,
)
from binius_py.cpu.sumcheck.vectors import GRAIN


def sum_places_by(
    ends: Ends, u: Elements, v: Elements, of_numbers: bool, start: int, stop: int
) -> Elements:
    size, tensors = 1 << stop - start, (*halves_of(u)[2:], *halves_of(v)[2:])

    def some_runs(first: int, last: int, table: Indices, listed: Indices) -> Elements:
        out, runs = np.zeros(size, ELEMENT), table[first:last]
        _sum_places_by(out, of_numbers, start, size - 1, runs, len(runs), listed, *tensors)
        return out

    parts = [np.zeros(size, ELEMENT)]
    for runs in ends.places:
        count = len(runs.table)
        parts += parallel_for(some_runs, count, count * GRAIN / runs.table[:, 1].sum(), *runs)
    return np.bitwise_xor.reduce(parts)


@kernel
def _sum_places_by(
    out: Elems,
    of_numbers: int,
    shift: int,
    mask: int,
    runs: I64,
    count: int,
    listed: I64,
    u_low: int,
    u_tables: Elems,
    v_low: int,
    v_tables: Elems,
) -> None:
    terms = as_elems(scratch(1))
    for index in range(count):
        run, i = runs + FIELDS * index, 0
        while i < run[1]:
            stop, upper = stretch(run, i, u_low), factor(upper_entry(u_tables, u_low, run[0] + i))
            for k in range(i, stop, LANES):
                rows = rows_at(run, listed, k, stop)
                weights = mul_by(lower_entries(u_tables, u_low, run[0] + k, stop - k), upper)
                store(terms, 0, mul(weights, entries_at(v_tables, v_low, rows)))
                for lane in range(LANES):
                    out[(run[0] + k + lane if of_numbers else rows[lane]) >> shift & mask] ^= terms[
                        lane
                    ]
            i = stop
