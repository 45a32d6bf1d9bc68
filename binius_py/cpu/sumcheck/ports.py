"""The ports' values: all of them, and those of numbered rows."""

from collections.abc import Sequence

import numpy as np

from binius_py.core.field import BYTES, Bytes, Elements
from binius_py.core.ports import Ends, Ports
from binius_py.core.runs import FIELDS, LISTED
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    U8,
    Elems,
    Index,
    copy_bytes,
    least,
    store_first,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.port_bytes import combined

_GRAIN_BYTES = 1 << 17


def port_values(ports: Ports, records: Sequence[Bytes], coefficients: Elements) -> Elements:
    layout, out = ports.layout, memory.elements(ports.size)
    coefficients = np.ascontiguousarray(coefficients)
    for port in ports.ports:
        table, length = layout.tables[port.table], len(port.offsets)
        size = layout.chips[table.chip].record_size
        rows = records[table.chip], size, table.first_row, table.last_row
        grain = LANES * (1 + _GRAIN_BYTES // LANES // (length + BYTES))
        arguments = out[port.start :], *rows, port.offsets, length, coefficients
        parallel_for(_port_values, table.height, grain, *arguments)
    return out


@unrolled
def _records(records: U8, size: Index, first: Index, last: Index) -> list[U8]:
    return [records + size * least(first + k, last) for k in range(LANES)]


@kernel
def _port_values(
    start: int,
    stop: int,
    out: Elems,
    records: U8,
    size: int,
    first_row: int,
    last_row: int,
    offsets: I64,
    length: int,
    coefficients: Elems,
) -> None:
    for i in range(start, stop, LANES):
        rows = _records(records, size, first_row + i, last_row)
        store_first(out, i, stop - i, combined(rows, offsets, length, coefficients))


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
