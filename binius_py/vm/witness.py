"""The private `trace` of a whole run, or of one segment."""

import numpy as np

from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import U32
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.vm.decoding import Words
from binius_py.vm.execution import FILLED_ROWS, MOST_OUTPUT_BYTES, Execution
from binius_py.vm.operations import NO_CELL
from binius_py.vm.shape import Shape


def whole_trace(run: Execution, rows: int) -> tuple[Words, int] | None:
    """With the output's length. It is None if the run does not fit."""
    # The output's length is not known yet.
    widest = Shape(run.machine, rows, min(rows, MOST_OUTPUT_BYTES), segmented=False)
    trace = memory.empty(widest.size, np.uint32)
    touched = run.record(widest, trace)
    if not run.halted or len(touched) > widest.tables["zeros"][0]:
        return None
    shape = Shape(run.machine, rows, len(run.output), segmented=False)
    tables = shape.cut(trace)
    _list_cells(run, shape, tables, run.first_zero)
    _list_zeros(run, touched, tables["zeros"])
    return trace[: shape.size], shape.output_bytes


def segment_trace(
    run: Execution, shape: Shape, output: Words, salts: Words, ends: list[int]
) -> Words:
    """`ends` says whether the segment is the first, and whether it is the last."""
    trace = memory.empty(shape.size, np.uint32)
    tables = shape.cut(trace)
    tables["first"][:] = run.snapshot(shape.output_bytes).values
    run.record(shape, trace)
    _list_cells(run, shape, tables, run.first_fixed)
    tables["ends"][:], tables["salts"][:], tables["output"][:] = [run.pc, *ends], salts, output
    return trace


def output_words(run: Execution) -> Words:
    return run.listed(0, 0, len(run.output))


def _list_cells(run: Execution, shape: Shape, tables: dict[str, Words], stop: int) -> None:
    last, stamps = tables["last"], tables["stamps"]
    last[:], stamps[: len(last)] = (run.listed(i, stop, shape.output_bytes) for i in range(2))
    stamps[len(last) :] = run.cells[run.first_fixed : run.first_output, 1]


def _list_zeros(run: Execution, touched: Words, rows: Words) -> None:
    touched.sort()
    bounds = np.searchsorted(touched, run.starts.astype(np.uint32)).tolist()
    for region, start, low, high in zip(run.regions, run.starts, bounds, bounds[1:], strict=False):
        given = int(region.first - start), touched[low:], run.cells, rows[low:]
        parallel_for(_gather, high - low, FILLED_ROWS, *given)
    parallel_for(_idle, len(rows) - len(touched), FILLED_ROWS, rows[len(touched) :])


@kernel
def _idle(start: int, stop: int, rows: U32) -> None:
    for i in range(start, stop):
        rows[3 * i], rows[3 * i + 1], rows[3 * i + 2] = NO_CELL, 0, 0


@kernel
def _gather(start: int, stop: int, shift: int, touched: U32, cells: U32, rows: U32) -> None:
    for i in range(start, stop):
        at = touched[i]
        rows[3 * i], rows[3 * i + 1], rows[3 * i + 2] = at + shift, cells[2 * at], cells[2 * at + 1]
