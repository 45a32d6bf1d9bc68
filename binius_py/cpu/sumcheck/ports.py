"""The ports' values: all of them, and those of numbered rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from binius_py.core import field
from binius_py.core.caching import weak_cache
from binius_py.core.field import BYTES, Bytes, Elements
from binius_py.core.layout import Layout
from binius_py.core.ports import Ends, Ports
from binius_py.core.runs import FIELDS, LISTED
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Index,
    Vec,
    copy_bytes,
    least,
    mul_add,
    reduce,
    store_first,
    wide_zero,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.halves import gather as gather_lanes
from binius_py.cpu.sumcheck.vectors import multiply

_GRAIN_BYTES = 1 << 17
_TILE_BYTES = 1 << 14

_MOVES = field.to_array(
    [
        *(field.inverse(1 << 8 * k) for k in range(BYTES - 1, 0, -1)),
        *(1 << 8 * k for k in range(BYTES)),
    ]
)
"""Entry BYTES - 1 + k is the factor that moves an element's bytes up by k places."""


class _Terms:
    """A port's value is a sum of *terms*: one of the record's elements, masked, times a factor. A
    term has the bytes that move equally far into the same element of the port.

    A row of a table's `ports` is a port's start, and its first and stop term.
    """

    def __init__(self, ports: Ports) -> None:
        masks: list[int] = []
        found: list[tuple[int, int, int]] = []
        listed: dict[int, list[tuple[int, int, int]]] = {}
        for port in ports.ports:
            own: dict[tuple[int, int, int], int] = {}
            for rank, offset in enumerate(port.offsets.tolist()):
                term = offset // BYTES, rank // BYTES, BYTES - 1 + rank % BYTES - offset % BYTES
                own[term] = own.get(term, 0) | 255 << 8 * (offset % BYTES)
            listed.setdefault(port.table, []).append(
                (port.start, len(found), len(found) + len(own))
            )
            found += own
            masks += own.values()
        self.sources, self.targets, moves = np.array(found, np.int64).reshape(-1, 3).T.copy()
        self.masks, self.moves = field.to_array(masks), _MOVES[moves]
        self.tables = [_work_on(ports.layout, number, own) for number, own in listed.items()]


def _work_on(layout: Layout, number: int, own: list[tuple[int, int, int]]) -> tuple[Any, ...]:
    """A table's chip, height and grain, and what the kernel reads of it."""
    table, terms = layout.tables[number], own[-1][2] - own[0][1]
    size = layout.chips[table.chip].record_size
    grain = LANES * (1 + _GRAIN_BYTES // LANES // (BYTES * terms + size))
    rows = size, table.first_row, table.last_row
    return table.chip, table.height, grain, (*rows, np.array(own, np.int64), len(own))


_terms = weak_cache(_Terms)


def port_values(ports: Ports, records: Sequence[Bytes], coefficients: Elements) -> Elements:
    out, terms = memory.elements(ports.size), _terms(ports)
    shared = terms.sources, terms.masks, multiply(coefficients.take(terms.targets, 0), terms.moves)
    for chip, height, grain, own in terms.tables:
        parallel_for(_port_values, height, grain, out, records[chip], *own, *shared)
    return out


@unrolled
def _in_rows(records: Elems, size: Index, first: Index, last: Index) -> Vec:
    return gather_lanes(records, [size * least(first + k, last) for k in range(LANES)])


@kernel
def _port_values(
    start: int,
    stop: int,
    out: Elems,
    records: Elems,
    size: int,
    first_row: int,
    last_row: int,
    ports: I64,
    count: int,
    sources: I64,
    masks: Elems,
    factors: Elems,
) -> None:
    """All the ports take their turn on a tile of records, while that is in the cache."""
    tile, size = LANES * (4 + _TILE_BYTES // LANES // size), size // BYTES
    for first in range(start, stop, tile):
        for number in range(count):
            port = ports + 3 * number
            for i in range(first, least(first + tile, stop), LANES):
                total = wide_zero()
                for term in range(port[1], port[2]):
                    words = _in_rows(records + sources[term], size, first_row + i, last_row)
                    total = mul_add(total, words & masks[term], factors[term])
                store_first(out + port[0], i, stop - i, reduce(total))


def gather(ends: Ends, values: Elements) -> Elements:
    out = memory.elements(ends.count)
    for table, listed in ends.places:
        _gather(out, values, table, len(table), listed)
    return out


@kernel
def _gather(out: Elems, values: Elems, runs: I64, count: int, listed: I64) -> None:
    for index in range(count):
        run = runs + FIELDS * index
        own, start, stride = out + run[0], run[2], run[3]
        if stride == 1:
            copy_bytes(own, values + start, BYTES * run[1])
        else:
            for i in range(run[1]):
                own[i] = values[listed[start + i] if stride == LISTED else start + stride * i]
