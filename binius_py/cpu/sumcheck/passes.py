"""The passes of a sumcheck of a product. One binds a variable and sums the next round.

a and b are shaped (rows, inner), and round j pairs rows 2i and 2i + 1, under the weight that is
entry i << j of one table of monomials. Wide rows are bound in place, each into the first of its
pair, so they lie twice as far apart after every pass. Those writes hit lines that were just read.
"""

from collections.abc import Sequence
from typing import Any

from binius_py.core.field import BYTES
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    LANES,
    Elems,
    Factor,
    Index,
    Sum,
    Vec,
    add_products,
    as_elems,
    copy_bytes,
    deal_lanes,
    factor,
    least,
    load,
    load_lanes,
    mul,
    mul_by,
    new_sum,
    prefetch,
    scratch,
    store,
    sum_lanes,
    sum_of,
    zero,
    zero_bytes,
)
from binius_py.cpu.sumcheck.vectors import AHEAD

SEGMENT = 128
"""Wide rows are cut into items of this many columns."""

PAIRS = LANES
"""With one column, an item is this many pairs of rows."""

_AHEAD_IN_ROW = 4 * SEGMENT
"""How far ahead a long row is prefetched."""

_SEGMENT_VECTORS = SEGMENT // LANES


def total(messages: Sequence[tuple[int, int]]) -> tuple[int, int]:
    at_one = leading = 0
    for message in messages:
        at_one, leading = at_one ^ message[0], leading ^ message[1]
    return at_one, leading


@unrolled
def no_sums() -> tuple[Sum, Sum]:
    return new_sum(), new_sum()


@unrolled
def add_pair(sums: tuple[Sum, Sum], a: Sequence[Vec], b: Sequence[Vec]) -> None:
    """Adds to g(1) and the leading coefficient, from the values at 0 and 1."""
    add_products(sums, [a[1], a[0] ^ a[1]], [b[1], b[0] ^ b[1]])


@unrolled
def add_weighted(sums: tuple[Sum, Sum], parts: tuple[Sum, Sum], weight: Vec) -> None:
    add_products(sums, [sum_of(part) for part in parts], [weight, weight])


@unrolled
def message_of(sums: tuple[Sum, Sum]) -> list[Vec]:
    return [sum_lanes(sum_of(total)) for total in sums]


@unrolled
def _bind(low: Vec, high: Vec, challenge: Factor) -> Vec:
    return low ^ mul_by(low ^ high, challenge)


@helper
def _row(column: Elems, row: int, rows: int, pitch: int, zeros: Elems) -> Elems:
    return column + row * pitch if row < rows else zeros


@helper
def _four_rows(column: Elems, first: int, rows: int, pitch: int, zeros: Elems) -> Any:
    return (
        _row(column, first, rows, pitch, zeros),
        _row(column, first + 1, rows, pitch, zeros),
        _row(column, first + 2, rows, pitch, zeros),
        _row(column, first + 3, rows, pitch, zeros),
    )


@unrolled
def _load_rows(rows: Sequence[Elems], count: int, i: Index, ahead: Index) -> list[Vec]:
    for row in rows[:count]:
        prefetch(row + ahead, i)
    return [load(row, i) for row in rows[:count]]


@unrolled
def _bind_rows(rows: Sequence[Elems], i: Index, ahead: Index, challenge: Factor) -> tuple[Vec, Vec]:
    values = _load_rows(rows, 4, i, ahead)
    low, high = _bind(*values[:2], challenge), _bind(*values[2:], challenge)
    store(rows[0], i, low)
    store(rows[2], i, high)
    return low, high


@kernel
def wide_round(
    start: int,
    stop: int,
    a: Elems,
    b: Elems,
    rows: int,
    inner: int,
    pitch: int,
    binds: int,
    challenge: Vec,
    weights: Elems,
    stride: int,
) -> tuple[Vec, Vec]:
    """An item is a segment of a pair of bound rows. Missing rows are zeros, and bind to zeros."""
    width, prepared, sums = least(inner, SEGMENT), factor(challenge), no_sums()
    ahead = _AHEAD_IN_ROW if inner > _AHEAD_IN_ROW else 4 * pitch
    zeros = as_elems(scratch(_SEGMENT_VECTORS))
    zero_bytes(zeros, BYTES * width)
    for item in range(start, stop):
        pair, column = item * width // inner, item * width & inner - 1
        x = _four_rows(a + column, 2 * pair << binds, rows, pitch, zeros)
        y = _four_rows(b + column, 2 * pair << binds, rows, pitch, zeros)
        parts = no_sums()
        if binds:
            for i in range(0, width, LANES):
                add_pair(
                    parts, _bind_rows(x, i, ahead, prepared), _bind_rows(y, i, ahead, prepared)
                )
        else:
            for i in range(0, width, LANES):
                add_pair(parts, _load_rows(x, 2, i, ahead), _load_rows(y, 2, i, ahead))
        add_weighted(sums, parts, weights[pair * stride])
    return message_of(sums)


@helper
def padded(source: Elems, count: int, needed: int, spare: Elems) -> Elems:
    """`source` if it has the elements needed, and else a copy that is filled up with zeros."""
    if count >= needed:
        return source
    zero_bytes(spare, BYTES * needed)
    copy_bytes(spare, source, BYTES * count)
    return spare


@unrolled
def _load_pairs(source: Elems) -> tuple[Vec, Vec]:
    prefetch(source, AHEAD)
    prefetch(source, AHEAD + LANES)
    return deal_lanes(load(source, 0), load(source, LANES))


@unrolled
def _bind_pairs(out: Elems, source: Elems, challenge: Factor) -> tuple[Vec, Vec]:
    bound = [_bind(*_load_pairs(source + at), challenge) for at in (0, 2 * LANES)]
    store(out, 0, bound[0])
    store(out, LANES, bound[1])
    return deal_lanes(*bound)


@unrolled
def _weigh(values: Sequence[Vec], weights: Elems, first: Index, last: Index, stride: Index) -> Any:
    """Pairs past the last are zero, so any weight does for them."""
    gathered = as_elems(scratch(1))
    for k in range(PAIRS):
        gathered[k] = weights[least(first + k, last) * stride]
    return [mul(value, load_lanes(gathered, 0, 1)) for value in values]


@kernel
def narrow_round(
    start: int,
    stop: int,
    a: Elems,
    b: Elems,
    rows: int,
    a_out: Elems,
    b_out: Elems,
    binds: int,
    challenge: Vec,
    weights: Elems,
    stride: int,
) -> tuple[Vec, Vec]:
    """For one column. Each lane takes a pair, and the bound rows are written with no gaps."""
    prepared, sums = factor(challenge), no_sums()
    a_spare, b_spare = as_elems(scratch(PAIRS)), as_elems(scratch(PAIRS))
    needed = 2 * PAIRS << binds
    for item in range(start, stop):
        first, at = item * needed, item * 2 * PAIRS
        x = padded(a + first, rows - first, needed, a_spare)
        y = padded(b + first, rows - first, needed, b_spare)
        if binds:
            u, v = _bind_pairs(a_out + at, x, prepared), _bind_pairs(b_out + at, y, prepared)
        else:
            u, v = _load_pairs(x), _load_pairs(y)
        if stride:
            u = _weigh(u, weights, item * PAIRS, rows - 1 >> 1 + binds, stride)
        add_pair(sums, u, v)
    return message_of(sums)


@kernel
def bind_last(
    start: int,
    stop: int,
    out: Elems,
    inner: int,
    a: Elems,
    b: Elems,
    rows: int,
    pitch: int,
    challenge: Vec,
) -> None:
    """From one or two rows of each, to one. `out` has a's and then b's."""
    prepared, second = factor(challenge), pitch * (rows - 1)
    present = ~zero() if rows > 1 else zero()
    for side in range(2):
        x, own = b if side else a, out + side * inner
        if inner == 1:
            own[0] = _bind(x[0], x[second] & present, prepared)
        for i in range(start, stop & -LANES, LANES):
            prefetch(x, i + AHEAD)
            prefetch(x, second + i + AHEAD)
            store(own, i, _bind(load(x, i), load(x, second + i) & present, prepared))
