"""The walk through a chip from its first node to its last, with an element for each bit.

It is the transpose of `pull_back`, and keeps words in the same slots. Only the folding of claims
needs it, once for many proofs, so it takes one bit at a time.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.chip import Chip, Op
from binius_py.core.field import BITS, LOG_BITS, Elements
from binius_py.cpu.chips.pull_back import walk_of
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, Elems, Vec, mul, zero

INPUT, CONST, XOR, AND, ADD, CARRY, MASK, SHL, SHR, ROTL, CAST, SPREAD = map(int, Op)


def push_forward(chip: Chip, committed: Elements, one: int) -> tuple[Elements, Elements, Elements]:
    walk = walk_of(chip)
    committed = np.ascontiguousarray(committed).reshape(chip.columns, BITS, 2)
    operands = np.zeros((chip.columns, 2 * BITS), field.ELEMENT)
    seen = np.zeros(walk.record_end + len(chip.assertions), field.ELEMENT)
    tables = walk.nodes, len(walk.nodes), walk.top, walk.seeds, field.POWERS_OF_X
    _walk_forward(*tables, committed, one, memory.elements(walk.room), operands, seen)
    record = np.zeros(chip.record_size, field.ELEMENT)
    record[: walk.record_end] = seen[: walk.record_end]
    return operands, record, seen[walk.record_end :]


@helper
def _commit(node: I64, top: int, slots: Elems, z: Elems, a: Elems) -> None:
    op, b = node[0], a + BITS
    word, x, y = slots + node[2], slots + node[3], slots + node[4]
    carry = slots[node[5]] if op == ADD else zero()
    for v in range(node[1]):
        if op == INPUT:
            a[v], b[v] = z[v], z[v]
        else:
            a[v], b[v] = x[v] ^ carry, y[v] ^ carry
        if op == ADD:
            word[v] = a[v] ^ y[v]
            carry ^= z[v]
        else:
            word[v] = z[v]
    word[top] = carry


@helper
def _source(op: int, width: int, k: int, v: int) -> int:
    """The bit of x that is bit v of the word, or -1 for none."""
    if op == SHL:
        return v - k if v >= k else -1
    if op == SHR:
        return v + k if v + k < width else -1
    if op == ROTL:
        return v - k & width - 1
    if op == CAST:
        return v if v < k else -1
    if op == MASK:
        return v if k >> v & 1 else -1
    return 0


@kernel
def _walk_forward(
    nodes: I64,
    count: int,
    top: int,
    seeds: I64,
    powers: Elems,
    committed: Elems,
    one: Vec,
    slots: Elems,
    operands: Elems,
    seen: Elems,
) -> None:
    for number in range(count):
        node = nodes + 9 * number
        op, width, k, offset = node[0], node[1], node[5], node[6]
        word, x, y = slots + node[2], slots + node[3], slots + node[4]
        if offset >= 0:
            column = operands + (offset >> LOG_BITS) * 2 * BITS
            _commit(node, top, slots, committed + offset, column + (offset & BITS - 1))
        else:
            for v in range(width):
                if op == XOR:
                    word[v] = x[v] ^ y[v]
                elif op == CONST:
                    word[v] = one if k >> v & 1 else zero()
                else:
                    source = top if op == CARRY else _source(op, width, k, v)
                    word[v] = x[source] if source >= 0 else zero()
        for index in range(node[7], node[8]):
            seed = seeds + 3 * index
            for v in range(seed[2]):
                seen[seed[0]] ^= mul(word[seed[1] + v], powers[v])
