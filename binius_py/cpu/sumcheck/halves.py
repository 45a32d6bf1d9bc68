"""Entries of a tensor, as the product of one from each of two tables: that of its lower variables,
and that of its upper ones. Kernels read them along runs, with a row in each lane.
"""

from collections.abc import Sequence
from typing import NamedTuple

from binius_py.core.field import Elements
from binius_py.core.runs import LISTED
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import brief_kernel, helper, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Index,
    Int,
    Vec,
    least,
    load,
    load_first,
    mul,
    shuffle,
    store,
)


class Halves(NamedTuple):
    """`tables` has the lower table, of 2^low entries, and then the upper. Kernels take all four."""

    factors: Elements
    variables: int
    low: int
    tables: Elements


def halves_of(tensor: Elements) -> Halves:
    low = (len(tensor) + 1) // 2
    tables = memory.elements(2 << low)
    _fill(tables, tensor, len(tensor), low, 1)
    return Halves(tensor, len(tensor), low, tables)


@helper
def _expand(out: Elems, factors: Elems, variables: int, one: Vec) -> None:
    out[0] = one
    for j in range(variables):
        half, at_zero, at_one = 1 << j, factors[2 * j], factors[2 * j + 1]
        for i in range(half % LANES):
            out[half + i], out[i] = mul(out[i], at_one), mul(out[i], at_zero)
        for i in range(0, half & -LANES, LANES):
            entries = load(out, i)
            store(out, half + i, mul(entries, at_one))
            store(out, i, mul(entries, at_zero))


@brief_kernel
def _fill(tables: Elems, factors: Elems, variables: int, low: int, one: Vec) -> None:
    _expand(tables, factors, low, one)
    _expand(tables + (1 << low), factors + 2 * low, variables - low, one)


@unrolled
def gather(table: Elems, indexes: Sequence[Index]) -> Vec:
    a, b, c, d = (table[index] for index in indexes)
    low, high = shuffle(a, b, [0, 5, 2, 3], 128), shuffle(c, d, [0, 1, 2, 7], 128)
    return shuffle(low, high, [0, 1, 6, 7], 128)


@unrolled
def entries_at(tables: Elems, low: Int, indexes: Sequence[Int]) -> Vec:
    lower = gather(tables, [index & (1 << low) - 1 for index in indexes])
    return mul(lower, gather(tables + (1 << low), [index >> low for index in indexes]))


@unrolled
def stretch(run: I64, i: Index, low: Int) -> Int:
    """From row i on, the run's numbers share their entry of the upper table up to this row."""
    return least(run[1], (run[0] + i | (1 << low) - 1) + 1 - run[0])


@unrolled
def upper_entry(tables: Elems, low: Int, number: Int) -> Vec:
    return tables[(1 << low) + (number >> low)]


@unrolled
def lower_entries(tables: Elems, low: Int, number: Int, count: Int) -> Vec:
    """Those of `count` numbers from this one on. Any further lanes are zero."""
    return load_first(tables, number & (1 << low) - 1, count)


@helper
def rows_at(run: I64, listed: I64, i: int, stop: int) -> tuple[int, int, int, int]:
    """The run's rows from i on. The last before `stop` fills up the lanes."""
    b, c, d = least(i + 1, stop - 1), least(i + 2, stop - 1), least(i + 3, stop - 1)
    start, stride = run[2], run[3]
    if stride == LISTED:
        return listed[start + i], listed[start + b], listed[start + c], listed[start + d]
    return start + stride * i, start + stride * b, start + stride * c, start + stride * d
