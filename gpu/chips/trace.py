"""Fills the columns of z, a and b, with one launch for each chip.

A chip gets a kernel of its own if that is quick to compile and the chip has enough rows. If not,
the device interprets it, or the host traces it if it is both long and short of rows. A slow compile
is only for a large chip that the interpreter has no room for.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeAlias

import numpy as np

from binius_py.core.backend import Array, Host
from binius_py.core.bytecode import Bytecode
from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip
from binius_py.core.layout import Layout, Table
from binius_py.core.lowering import lower_trace
from binius_py.gpu.chips.source import MAX_TABLES, THREADS, interpreter_source, trace_source
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.device import require_device
from binius_py.gpu.runtime.modules import Module, blocks_for

COMPILED_NODES = 6000
QUICK_SECONDS = 3.0
COMPILED_ELEMENTS, SLOWLY_COMPILED_ELEMENTS = 1 << 13, 1 << 22

INTERPRETED_NODES, INTERPRETED_ROWS = 1000, 64
"""The interpreter takes 0.1 µs an instruction however few the rows are, so the host is quicker for
a chip with more nodes and fewer rows than these."""

WARP = 32
_STATIC_SHARED = 1024

Stacks: TypeAlias = tuple[Array, Array, Array]
Tracer: TypeAlias = Callable[[Host, Array, Stacks], None]

module_of = cache(Module)


def trace(host: Host, layout: Layout, records: Sequence[Array], length: int) -> Stacks:
    # As one allocation, a and b leave room for the lanes' weights, which are longer than either.
    z, operands = memory.elements(length), memory.elements(2, layout.size)
    a, b = operands[0], operands[1]
    for chip, tracer in _tracers(layout):
        tracer(host, records[chip], (z, a, b))
    memory.fill(z[layout.size :], 0)
    return z, a, b


@weak_cache
def _tracers(layout: Layout) -> list[tuple[int, Tracer]]:
    """The chip with the tallest table comes first, so the device works while the host does."""
    tables_of: dict[int, list[Table]] = {}
    for table in layout.tables:
        tables_of.setdefault(table.chip, []).append(table)
    return [(chip, _choose(layout.chips[chip], tables)) for chip, tables in tables_of.items()]


def _choose(chip: Chip, tables: list[Table]) -> Tracer:
    rows, nodes = sum(table.height for table in tables), len(chip.nodes)
    elements, compilable = rows * chip.columns, nodes <= COMPILED_NODES
    if compilable and elements >= COMPILED_ELEMENTS and compile_seconds(chip) <= QUICK_SECONDS:
        return _compiled(chip, tables)
    if nodes <= INTERPRETED_NODES or rows >= INTERPRETED_ROWS:
        bytecode = Bytecode(lower_trace(chip))
        shared = bytecode.slots * WARP * bytecode.lane // 8
        if shared + _STATIC_SHARED <= require_device().shared_memory:
            return _interpreted(chip, tables, bytecode, shared)
    if compilable and elements >= SLOWLY_COMPILED_ELEMENTS:
        return _compiled(chip, tables)
    return _on_host(chip, tables)


def compile_seconds(chip: Chip) -> float:
    """About what NVRTC takes. The stores to the columns cost it more than the operations do."""
    return 0.25e-3 * len(chip.nodes) + 5.5e-3 * chip.columns


def _describe(chip: Chip, tables: list[Table]) -> tuple[int, bytes]:
    """The chip's rows with their padding, and the kernel's `Rows`."""
    assert len(tables) <= MAX_TABLES
    count = sum(table.height for table in tables)
    fields = [count, tables[0].last_row, chip.record_size]
    for table in tables:
        fields += table.first_row, table.height, table.start
    return count, np.array(fields, np.uint64).tobytes()


def _compiled(chip: Chip, tables: list[Table]) -> Tracer:
    module = module_of(trace_source(lower_trace(chip)))
    module.prefetch()
    count, rows = _describe(chip, tables)

    def run(host: Host, records: Array, stacks: Stacks) -> None:
        module["trace"](blocks_for(count, THREADS), THREADS, rows, records, *stacks)

    return run


def _interpreted(chip: Chip, tables: list[Table], bytecode: Bytecode, shared: int) -> Tracer:
    module = module_of(interpreter_source(bytecode.lane))
    module.prefetch()
    count, rows = _describe(chip, tables)
    length = len(bytecode.instructions)
    padding = bytecode.instructions[-1:].repeat(2 * WARP)
    code = memory.resident(np.concatenate([bytecode.instructions, padding]).view(np.uint8))

    def run(host: Host, records: Array, stacks: Stacks) -> None:
        grid = blocks_for(count, WARP)
        module["trace"](grid, WARP, rows, records, *stacks, code, length, shared=shared)

    return run


def _on_host(chip: Chip, tables: list[Table]) -> Tracer:
    alone: list[Table] = []
    for table in tables:
        alone.append(replace(table, chip=0, start=alone[-1].stop if alone else 0))
    layout = Layout((chip,), tuple(alone))

    def run(host: Host, records: Array, stacks: Stacks) -> None:
        traced = host.trace(layout, [memory.download(records)], layout.size)
        for stack, part in zip(stacks, traced, strict=True):
            for table, source in zip(tables, alone, strict=True):
                memory.copy(stack[table.start : table.stop], part[source.start : source.stop])

    return run
