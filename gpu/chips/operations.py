"""Applies the operations of `core.operations` to all the rows of a step at once.

Accesses that write are sorted by cell and then by time, so each finds the one before it next door.
"""

from collections.abc import Sequence

import numpy as np

from binius_py.core.field import Array
from binius_py.core.operations import Mode, Multiply, Operation, Sort, record_offsets
from binius_py.core.schedule import Step
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for

MODULE = Module.from_file("chips/operations.cu")
_THREADS = 256


def apply(op: Operation, step: Step, buffers: Sequence[Array], failed: int) -> None:
    """Sets the word at address `failed` if a row fails."""
    own, count = buffers[step.buffer], step.stop - step.start
    _, second, third, stride = record_offsets(op.sizes)
    records = _packed(own.data.ptr + step.start * stride, count, stride, second, third)
    if isinstance(op, Multiply):
        _launch("multiply", count, records)
    elif isinstance(op, Sort):
        _sort(op, count, records)
    else:
        share = len(own) // stride // op.memories
        done, row = divmod(step.start, share)
        first = buffers[op.cells].data.ptr + done * op.length * op.sizes[-1]
        _access(op.mode, count, records, _packed(first, op.length, share, row, *op.sizes), failed)


def _packed(*words: int) -> bytes:
    return np.array(words, np.uint64).tobytes()


def _launch(name: str, count: int, *arguments: object) -> None:
    MODULE[name](blocks_for(count, _THREADS), _THREADS, *arguments)


def _access(mode: Mode, count: int, records: bytes, cells: bytes, failed: int) -> None:
    if mode is Mode.LOAD:
        _launch("load", count, records, cells, failed)
        return
    items = memory.empty(count)
    _launch("list_cells", count, records, cells, items, failed)
    _sort_items(items)
    if mode is Mode.SWAP:
        _launch("read_swapped", count, records, cells, items)
    else:
        sums = memory.empty(count)
        _launch("list_operands", count, records, cells, items, sums)
        _sum_earlier(sums)
        _launch("read_added", count, records, cells, items, sums)
    _launch("write_last", count, records, cells, items, int(mode is Mode.ADD))


def _sum_earlier(values: Array) -> None:
    """Replaces each value by the sum of those before it."""
    totals = memory.empty(blocks_for(len(values), _THREADS))
    _launch("sum_blocks", len(values), values, len(values), totals)
    if len(totals) > 1:
        _sum_earlier(totals)
        _launch("add_totals", len(values), values, len(values), totals)


def _sort(op: Sort, count: int, records: bytes) -> None:
    parts = [(at, min(op.key_bytes - at, 4)) for at in range(0, op.key_bytes, 4)]
    items, order = memory.empty(count), None
    for at, size in parts + [(0, 0)] * (count > op.length):
        sign = 1 << 8 * size - 1 if op.signed and at + size == op.key_bytes else 0
        _launch("list_keys", count, records, order, items, at, size, sign, op.length)
        _sort_items(items)
        before, order = order, memory.empty(count, np.uint32)
        _launch("reorder", count, count, before, items, order)
    _launch("write_sorted", count, records, order, op.key_bytes, op.length)


def _sort_items(items: Array) -> None:
    """CuPy sorts one contiguous axis with Thrust, which it has compiled, on the current stream."""
    try:
        items.sort()
        return
    except MemoryError:
        pass  # raised outside the handler, so that no traceback keeps arrays alive
    raise memory.out_of_memory(memory.available() + items.nbytes)
