"""The operations of `core.operations`, on Python's ints."""

from binius_py.core.operations import Access, Mode, Sort, record_offsets
from binius_py.core.program import FailedAssertion
from tests.model.field import mul


def number(data, signed=False):
    return int.from_bytes(data.tobytes(), "little", signed=signed)


def put(data, value):
    data[:] = list((value % 256 ** len(data)).to_bytes(len(data), "little"))


def apply(op, buffer, start, stop, memory):
    *offsets, stride = record_offsets(op.sizes)
    records = memory[buffer].reshape(-1, stride)
    x, y, z = (records[:, at : at + size] for at, size in zip(offsets, op.sizes, strict=True))
    if isinstance(op, Access):
        cells = memory[op.cells].reshape(op.memories, op.length, -1)
        for row in range(start, stop):
            if number(x[row]) >= op.length:
                raise FailedAssertion(buffer, row, 0, records[row].tobytes())
            cell = cells[row * op.memories // len(records), number(x[row])]
            z[row], old, operand = cell, number(cell), number(y[row])
            put(cell, {Mode.LOAD: old, Mode.SWAP: operand, Mode.ADD: old + operand}[op.mode])
    elif isinstance(op, Sort):
        for first in range(start, stop, op.length):
            keys = [number(key, op.signed) for key in x[first : first + op.length]]
            for row, (key, origin) in enumerate(
                sorted(zip(keys, range(op.length), strict=True)), first
            ):
                put(y[row], key)
                put(z[row], origin)
    else:
        for row in range(start, stop):
            put(z[row], mul(number(x[row]), number(y[row])))
