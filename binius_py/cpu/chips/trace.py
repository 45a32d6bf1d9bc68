"""Fills the columns of z, a and b from the records, a block of one table's rows at a time."""

from collections.abc import Sequence

import numpy as np

from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.field import Bytes, Elements
from binius_py.core.layout import Layout
from binius_py.core.lowering import lower_trace
from binius_py.cpu.chips.interpreter import Interpreted
from binius_py.cpu.chips.routines import run_routine
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import I64, U8, Elems, aligned, fence, least
from binius_py.cpu.runtime.threads import parallel_for

GRAIN = 1 << 14
"""Elements that take about 50 µs."""

CACHED_ELEMENTS = 1 << 18
"""Larger stacks would leave the caches before they are read, so they are written past them."""


def trace(
    layout: Layout, records: Sequence[Bytes], length: int
) -> tuple[Elements, Elements, Elements]:
    size = layout.size
    z, a, b = memory.elements(length), memory.elements(size), memory.elements(size)
    parallel_for(lambda start, stop: z[size:][start:stop].fill(0), length - size, 4 * GRAIN)

    def run(start: int, stop: int, room: int, table: np.ndarray, data: Bytes) -> None:
        slots = memory.room(room)
        _trace_blocks(start, stop, table, data, slots, z, a, b, size > CACHED_ELEMENTS)

    for chip, blocks, grain, room, table in _tables(layout):
        parallel_for(run, blocks, grain, room, table, records[chip])
    return z, a, b


@weak_cache
def _interpreted(chip: Chip) -> Interpreted:
    return Interpreted(lower_trace(chip))


@weak_cache
def _tables(layout: Layout) -> list[tuple[int, int, int, int, np.ndarray]]:
    """For each table: its chip, blocks, grain, room for slots, and what the kernel reads of it."""
    tables = []
    for table in layout.tables:
        chip = layout.chips[table.chip]
        code = _interpreted(chip)
        routine, block_rows, room = code.machine(table.height)
        rows = min(table.height, block_rows)
        machine = routine, code.address, rows, chip.record_size
        fields = np.array([*machine, table.first_row, table.last_row, table.start, table.height])
        grain = -(-GRAIN // (rows * table.columns))
        tables.append((table.chip, table.height // rows, grain, room, fields))
    return tables


@kernel
def _trace_blocks(
    start: int,
    stop: int,
    table: I64,
    records: U8,
    room: U8,
    z: Elems,
    a: Elems,
    b: Elems,
    stream: int,
) -> None:
    routine, code, rows, stride = table[0], table[1], table[2], table[3]
    first_row, last_row, height, slots = table[4], table[5], table[7], aligned(room)
    for block in range(start, stop):
        row, at = least(first_row + block * rows, last_row), table[6] + block * rows
        first, last = records + row * stride, last_row - row
        run_routine(
            routine, code, slots, first, stride, last, rows, z + at, a + at, b + at, height, stream
        )
    fence()
