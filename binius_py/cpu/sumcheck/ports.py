"""The two sides of the wiring sumcheck: the ports' values, and their weights."""

from collections.abc import Sequence

import numpy as np

from binius_py.core.backend import Point
from binius_py.core.field import BYTES, Bytes, Elements, Indices
from binius_py.core.ports import PUBLIC, Ports
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    U8,
    Elems,
    Index,
    as_u8,
    least,
    mul_add,
    reduce,
    scratch,
    store_first,
    wide_zero,
    zero,
    zero_bytes,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.tensors import monomials

_GRAIN_BYTES = 1 << 17


def combine_bytes(
    buffer: Bytes, starts: Indices, offsets: Indices, coefficients: Elements
) -> Elements:
    out = memory.elements(len(starts))
    _combine_into(out, np.ascontiguousarray(buffer), starts, offsets, coefficients)
    return out


def port_values(ports: Ports, records: Sequence[Bytes], coefficients: Elements) -> Elements:
    layout, out = ports.layout, memory.elements(ports.size)
    starts_of = {}
    for port in ports.ports:
        table = layout.tables[port.table]
        if port.table not in starts_of:
            rows = np.arange(table.first_row, table.first_row + table.height)
            size = layout.chips[table.chip].record_size
            starts_of[port.table] = np.minimum(rows, table.last_row) * size
        own, starts = out[port.start :], starts_of[port.table]
        _combine_into(own, records[table.chip], starts, port.offsets, coefficients)
    return out


def _combine_into(
    out: Elements, buffer: Bytes, starts: Indices, offsets: Indices, coefficients: Elements
) -> None:
    starts, offsets = (np.ascontiguousarray(values, np.int64) for values in (starts, offsets))
    grain = LANES * (1 + _GRAIN_BYTES // LANES // (len(offsets) + BYTES))
    arguments = buffer, starts, offsets, len(offsets), np.ascontiguousarray(coefficients)
    parallel_for(_combine, len(starts), grain, out, *arguments)


@unrolled
def _rows(buffer: U8, starts: I64, first: Index, last: Index) -> list[U8]:
    return [buffer + starts[least(first + k, last)] for k in range(LANES)]


@unrolled
def _copy_byte(limbs: U8, place: Index, rows: Sequence[U8], offset: Index) -> None:
    for k, row in enumerate(rows):
        limbs[BYTES * k + place] = row[offset]


@kernel
def _combine(
    start: int,
    stop: int,
    out: Elems,
    buffer: U8,
    starts: I64,
    offsets: I64,
    count: int,
    coefficients: Elems,
) -> None:
    """Each lane takes a row."""
    limbs = scratch(1)
    for i in range(start, stop, LANES):
        rows, total = _rows(buffer, starts, i, stop - 1), wide_zero()
        for first in range(0, count, BYTES):
            limbs[0] = zero()
            for place in range(least(BYTES, count - first)):
                _copy_byte(as_u8(limbs), place, rows, offsets[first + place])
            total = mul_add(total, limbs[0], coefficients[first // BYTES])
        store_first(out, i, stop - i, reduce(total))


def port_weights(ports: Ports, point: Point) -> Elements:
    out, pairs = memory.elements(ports.size), len(ports.left)
    _scatter(out, ports.size, ports.left, ports.right, monomials(point, pairs), pairs)
    return out


@kernel
def _scatter(out: Elems, size: int, left: I64, right: I64, weights: Elems, pairs: int) -> None:
    zero_bytes(out, BYTES * size)
    for i in range(pairs):
        out[left[i]] ^= weights[i]
        if right[i] != PUBLIC:
            out[right[i]] ^= weights[i]
