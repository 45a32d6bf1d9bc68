"""The rounds of the wiring sumcheck.

The first round reads the weights from the runs. So their table is only ever made with one variable
bound, at half the size, in the room that binding the values in place has left.
"""

from collections.abc import Sequence
from typing import Any

from binius_py.core import field
from binius_py.core.backend import Rounds
from binius_py.core.field import Elements, ceil_log2
from binius_py.core.ports import Ends
from binius_py.core.runs import FIELDS, LISTED
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Int,
    Vec,
    as_elems,
    deal_lanes,
    factor,
    greatest,
    least,
    load,
    mul,
    mul_add,
    mul_by,
    reduce,
    scratch,
    shuffle,
    store_first,
    sum_lanes,
    wide_zero,
    zero,
)
from binius_py.cpu.runtime.threads import parallel_for, parallel_halving
from binius_py.cpu.sumcheck.halves import (
    gather,
    halves_of,
    lower_entries,
    rows_at,
    stretch,
    upper_entry,
)
from binius_py.cpu.sumcheck.passes import total
from binius_py.cpu.sumcheck.products import weighted_rounds
from binius_py.cpu.sumcheck.vectors import GRAIN


def port_rounds(terms: Sequence[tuple[Ends, Elements]], values: Elements) -> Rounds[int]:
    size, grain = len(values), GRAIN // 2
    tensors = [(ends, halves_of(u)[2:]) for ends, u in terms]

    def visit(body: Any, *arguments: Any) -> list[Any]:
        """Threads share the regular runs by their places. Listed rows may be anywhere."""
        results = []
        for ends, u in tensors:
            for table, listed in ends.places:
                batch = table, len(table), listed, *u, *arguments
                results += parallel_for(body, size, grain, *batch)
                if len(listed):
                    results.append(body(0, 0, *batch))
        return results

    values, half = memory.padded(values), (size + 1) // 2
    challenge = (yield total(visit(_first_message, values))) if size > 1 else 0
    parallel_halving(_bind, half, grain, values, values, challenge)
    bound, weights = values.reshape(2, -1, 1, 2)[:, :half]
    weights.fill(0)
    visit(_scatter, weights, field.to_array([1 ^ challenge, challenge]))
    rounds = weighted_rounds(weights, bound, ceil_log2(half), None, in_place=True)
    return field.to_int((yield from rounds)[0])


@helper
def _within(run: I64, start: int, stop: int) -> tuple[int, int]:
    """The run's rows whose places are in a range. The empty range stands for all listed rows."""
    count, place, stride = run[1], run[2], run[3]
    if stride == LISTED:
        return 0, count if stop == 0 else 0
    if stride == 0:
        return 0, count if start <= place < stop else 0
    near, far = start - place, stop - place
    if stride < 0:
        near, far, stride = 1 - far, 1 - near, -stride
    return greatest(-(-near // stride), 0), least(-(-far // stride), count)


@unrolled
def _at_ends(values: Elems, places: Sequence[Int]) -> tuple[Vec, Vec]:
    """What a weight at each place multiplies in g(1), and in the leading coefficient."""
    even, odd = (gather(values, [place & -2 | bit for place in places]) for bit in (0, 1))
    kept = _either(zero(), ~zero(), places)
    return odd & kept, even ^ odd


@unrolled
def _either(even: Vec, odd: Vec, places: Sequence[Int]) -> Vec:
    choices = as_elems(scratch(1))
    choices[0], choices[1] = even, odd
    return gather(choices, [place & 1 for place in places])


@kernel
def _first_message(
    start: int, stop: int, runs: I64, count: int, listed: I64, low: int, u: Elems, values: Elems
) -> tuple[Vec, Vec]:
    at_one = leading = zero()
    for index in range(count):
        run = runs + FIELDS * index
        i, last = _within(run, start, stop)
        while i < last:
            end, ones, leads = least(stretch(run, i, low), last), wide_zero(), wide_zero()
            for k in range(i, end, LANES):
                weights = lower_entries(u, low, run[0] + k, end - k)
                odd, both = _at_ends(values, rows_at(run, listed, k, end))
                ones, leads = mul_add(ones, weights, odd), mul_add(leads, weights, both)
            upper = upper_entry(u, low, run[0] + i)
            at_one, leading = at_one ^ mul(reduce(ones), upper), leading ^ mul(reduce(leads), upper)
            i = end
    return sum_lanes(at_one), sum_lanes(leading)


@kernel
def _bind(start: int, stop: int, out: Elems, values: Elems, challenge: Vec) -> None:
    prepared = factor(challenge)
    for i in range(start, stop, LANES):
        even, odd = deal_lanes(load(values, 2 * i), load(values, 2 * i + LANES))
        store_first(out, i, stop - i, even ^ mul_by(even ^ odd, prepared))


@unrolled
def _add_lanes(out: Elems, places: Sequence[Int], weights: Vec) -> None:
    for k, place in enumerate(places):
        out[place >> 1] ^= shuffle(weights, weights, [k] * LANES, 128)


@kernel
def _scatter(
    start: int,
    stop: int,
    runs: I64,
    count: int,
    listed: I64,
    low: int,
    u: Elems,
    out: Elems,
    bound: Elems,
) -> None:
    """Adds each weight at half its place, times the entry of `bound` that the lowest bit picks."""
    for index in range(count):
        run = runs + FIELDS * index
        i, last = _within(run, start, stop)
        while i < last:
            end, upper = least(stretch(run, i, low), last), upper_entry(u, low, run[0] + i)
            even, odd = mul(upper, bound[0]), mul(upper, bound[1])
            for k in range(i, end, LANES):
                places, weights = (
                    rows_at(run, listed, k, end),
                    lower_entries(u, low, run[0] + k, end - k),
                )
                _add_lanes(out, places, mul(weights, _either(even, odd, places)))
            i = end
