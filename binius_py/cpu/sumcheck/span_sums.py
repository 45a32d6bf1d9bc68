"""Sums over runs, in which a tensor u weighs each row by its number.

A short or irregular run is summed row by row. A long one takes a walk over the bits of its numbers.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from binius_py.core.field import ELEMENT, Elements
from binius_py.core.ports import Ends
from binius_py.core.runs import FIELDS, LISTED, MAX_CARRIES, ROWS_PER_CARRY
from binius_py.core.system import COUNTER, COUNTER_BYTES
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    U8,
    Elems,
    Int,
    Vec,
    as_elems,
    as_i64,
    as_u8,
    greatest,
    least,
    mul,
    mul_add,
    reduce,
    scratch,
    sum_lanes,
    trailing_zeros,
    wide_zero,
    zero,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.halves import (
    entries_at,
    gather,
    halves_of,
    lower_entries,
    rows_at,
    stretch,
    upper_entry,
)
from binius_py.cpu.sumcheck.port_bytes import combined

_RUNS = 128
"""Runs that are worth a hop to another thread."""

_COUNTER_BITS = 8 * COUNTER_BYTES
_STATE_VECTORS = 2 * MAX_CARRIES
_TENSOR_VECTORS = 2 * _COUNTER_BITS // LANES

# The lanes of a walk's state: the sums over all numbers, over those under the run's first, and
# over those under its stop; and zero.
_ALL, _UNDER_FIRST, _UNDER_STOP, _NOTHING = range(LANES)


def sum_places(ends: Ends, u: Elements, v: Elements) -> int:
    tensors, total = (*halves_of(u), *halves_of(v)), 0
    for table, listed in ends.places:
        given = table, listed, *tensors, ROWS_PER_CARRY, 1
        # Even one run may have millions of rows to visit, so no call is brief.
        for part in parallel_for(_sum_places.entry, len(table), _RUNS, *given):
            total ^= part
    return total


def walk_places(ends: Ends, u: Elements, v: Elements) -> Elements:
    out, tensors = np.zeros(len(u), ELEMENT), (u, u.shape[1], v, v.shape[1])
    for table, _ in ends.places:
        parallel_for(_walk_each, len(out), _RUNS / len(table), out, table, len(table), *tensors, 1)
    return out


def sum_public(
    ends: Ends, u: Elements, buffers: Mapping[int, bytes], coefficients: Elements
) -> int:
    shared, total = (np.ascontiguousarray(coefficients), *halves_of(u), ROWS_PER_CARRY, 1), 0
    for buffer, offsets, (table, listed) in ends.public:
        source = buffer == COUNTER, b"" if buffer == COUNTER else buffers[buffer]
        total ^= _sum_public(table, len(table), listed, *source, offsets, len(offsets), *shared)
    return total


@helper
def _carries(stride: int) -> int:
    """How many values the carry of a walk takes. It is too many for a listed run."""
    if stride == LISTED:
        return MAX_CARRIES + 1
    return 1 + (greatest(stride, -stride) >> trailing_zeros(stride | 1 << 62))


@helper
def _source(bit: int, bound: int, own: int) -> int:
    """The lane from which numbers with this bit on top come, to be under a bound with that one."""
    return _ALL if bit < bound & 1 else own if bit == bound & 1 else _NOTHING


@helper
def _walk(run: I64, u: Elems, u_variables: int, v: Elems, v_variables: int, one: Vec) -> Vec:
    """Σ u[number]·v[row] over the run, with rows taken modulo the length of v.

    Past the bits that the stride leaves alone, a row is base + odd·number. Take the bits of numbers
    from the lowest up, and keep a sum for each carry that they send into the row's next bit. The
    run is the numbers under its stop, less those under its first.
    """
    first, stop, start, stride = run[0], run[0] + run[1], run[2], run[3]
    fixed = v_variables if stride == 0 else least(trailing_zeros(stride), v_variables)
    odd = 0 if fixed == v_variables else stride >> fixed
    base, lowest = _less(start >> fixed, odd * first), least(odd, 0)
    carries = 1 + greatest(odd, -odd)

    state = scratch(_STATE_VECTORS)
    following, scale = state + MAX_CARRIES, one
    for j in range(fixed):
        scale = mul(scale, v[2 * j + (start >> j & 1)])
    for carry in range(carries):
        state[carry] = zero()
    as_elems(state + -lowest)[_ALL] = scale

    for j in range(greatest(u_variables + 1, v_variables - fixed)):
        for carry in range(carries):
            following[carry] = zero()
        for bit in range(2 if j < u_variables else 1):
            at_zero = at_one = u[2 * j + bit] if j < u_variables else one
            if fixed + j < v_variables:
                at_zero = mul(at_zero, v[2 * (fixed + j)])
                at_one = mul(at_one, v[2 * (fixed + j) + 1])
            under_first = _source(bit, first >> j, _UNDER_FIRST)
            under_stop = _source(bit, stop >> j, _UNDER_STOP)
            for carry in range(carries):
                sums = gather(as_elems(state + carry), (_ALL, under_first, under_stop, _NOTHING))
                total = lowest + carry + odd * bit + (base >> j & 1)
                following[(total >> 1) - lowest] ^= mul(sums, at_one if total & 1 else at_zero)
        state, following = following, state

    result = zero()
    for carry in range(carries):
        result ^= as_elems(state + carry)[_UNDER_FIRST] ^ as_elems(state + carry)[_UNDER_STOP]
    return result


@unrolled
def _less(a: Int, b: Int) -> Int:
    """a - b, modulo 2^64. numba leaves an overflow undefined."""
    return a - b


@kernel
def _walk_each(
    start: int,
    stop: int,
    out: Elems,
    runs: I64,
    count: int,
    u: Elems,
    u_variables: int,
    v: Elems,
    v_variables: int,
    one: Vec,
) -> None:
    for i in range(start, stop):
        own_u, own_v = u + 2 * u_variables * i, v + 2 * v_variables * i
        for index in range(count):
            out[i] ^= _walk(runs + FIELDS * index, own_u, u_variables, own_v, v_variables, one)


@kernel
def _sum_places(
    first: int,
    last: int,
    runs: I64,
    listed: I64,
    u: Elems,
    u_variables: int,
    u_low: int,
    u_tables: Elems,
    v: Elems,
    v_variables: int,
    v_low: int,
    v_tables: Elems,
    rows_per_carry: int,
    one: Vec,
) -> Vec:
    walked = visited = zero()
    for index in range(first, last):
        run, i = runs + FIELDS * index, 0
        carries = _carries(run[3])
        if carries <= MAX_CARRIES and run[1] > rows_per_carry * carries:
            walked ^= _walk(run, u, u_variables, v, v_variables, one)
            continue
        while i < run[1]:
            stop, total = stretch(run, i, u_low), wide_zero()
            for k in range(i, stop, LANES):
                values = entries_at(v_tables, v_low, rows_at(run, listed, k, stop))
                total = mul_add(total, lower_entries(u_tables, u_low, run[0] + k, stop - k), values)
            visited ^= mul(reduce(total), upper_entry(u_tables, u_low, run[0] + i))
            i = stop
    return walked ^ sum_lanes(visited)


@unrolled
def _addresses(counts: Int, data: U8, numbers: I64, rows: Sequence[Int]) -> list[U8]:
    """Where the rows' bytes are. For the counter, `data` is `numbers`, which takes the rows."""
    for k, row in enumerate(rows):
        numbers[k] = row
    return [data + (row + counts * (COUNTER_BYTES * k - row)) for k, row in enumerate(rows)]


@kernel
def _sum_public(
    runs: I64,
    count: int,
    listed: I64,
    counts: int,
    stored: U8,
    offsets: I64,
    length: int,
    coefficients: Elems,
    u: Elems,
    u_variables: int,
    low: int,
    tables: Elems,
    rows_per_carry: int,
    one: Vec,
) -> Vec:
    """A repeated row is a value times a sum of u. The counter's value is linear in its row's bits,
    and bit b of a row is an entry of the tensor of ones that has a zero at [b, 0].
    """
    numbers, one_bit = as_i64(scratch(1)), as_elems(scratch(_TENSOR_VECTORS))
    data = as_u8(numbers) if counts else stored
    walked = visited = zero()
    for index in range(count):
        run, i = runs + FIELDS * index, 0
        carries, bits = _carries(run[3]), int(run[3] == 0)
        if counts and run[3] != 0 and carries <= MAX_CARRIES:
            while greatest(run[2], run[2] + run[3] * (run[1] - 1)) >> bits:
                bits += 1
        if bits > 0 and run[1] > rows_per_carry * carries * bits:
            for b in range(bits):
                row, variables = (run[2], 0) if run[3] == 0 else (1 << b, b + 1)
                rows = _addresses(counts, data, numbers, (row, row, row, row))
                one_bit[2 * b], one_bit[2 * b + 1] = zero(), one
                weight = _walk(run, u, u_variables, one_bit, variables, one)
                walked ^= mul(weight, combined(rows, offsets, length, coefficients))
                one_bit[2 * b] = one
            continue
        while i < run[1]:
            stop, total = stretch(run, i, low), wide_zero()
            for k in range(i, stop, LANES):
                rows = _addresses(counts, data, numbers, rows_at(run, listed, k, stop))
                values = combined(rows, offsets, length, coefficients)
                total = mul_add(total, lower_entries(tables, low, run[0] + k, stop - k), values)
            visited ^= mul(reduce(total), upper_entry(tables, low, run[0] + i))
            i = stop
    return walked ^ sum_lanes(visited)
