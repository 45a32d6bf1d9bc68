"""The verifier's walk through a chip, from its last node to its first.

Each word has a weight for each of its bits. A node passes its word's weights to the bits that the
word is affine in, by the table in `core.chip`, and the weights that reach committed bits are the
result. This reads the nodes themselves, and shares no lowering with the prover.

A word's weights are in a slot from its last use back to its node, and a free slot is all zeros. In
the slot of an ADD, element `top` is the weight of the carry out.
"""

import numpy as np

from binius_py.core import field
from binius_py.core.bytecode import assign_slots
from binius_py.core.caching import weak_cache
from binius_py.core.chip import WIDTHS, Chip, Op, byte_size
from binius_py.core.field import BITS, LOG_BITS, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Vec,
    as_elems,
    factor,
    load,
    load_first,
    mul_by,
    scratch,
    store,
    zero,
)

INPUT, CONST, XOR, AND, ADD, CARRY, MASK, SHL, SHR, ROTL, CAST, SPREAD = map(int, Op)
_WORD_VECTORS = max(WIDTHS) // LANES
_POWERS = field.POWERS_OF_X[: max(WIDTHS)]


def pull_back(
    chip: Chip,
    columns: Elements,
    a_bits: Elements,
    b_bits: Elements,
    record: Elements,
    assertions: Elements,
) -> tuple[Elements, int]:
    walk = _walk(chip)
    # The reshapes refuse arrays that the kernel would read past.
    given = np.concatenate(
        [
            record[: walk.record_end].reshape(walk.record_end, 2),
            assertions.reshape(len(chip.assertions), 2),
        ]
    )
    columns = np.ascontiguousarray(columns).reshape(chip.columns, 2)
    bits = np.concatenate([a_bits.reshape(BITS, 2), b_bits.reshape(BITS, 2), _POWERS])
    weights, slots = memory.elements(chip.columns, BITS), memory.elements(walk.room)
    weights[-1] = slots[:] = 0
    constant = _walk_back(
        walk.nodes, len(walk.nodes), walk.top, walk.seeds, given, columns, bits, slots, weights
    )
    return weights, constant


class _Walk:
    """A row of `nodes` is: op, width, the slots of its word, x and y, k, bit offset, first seed.

    A slot is given by its first element. k is the carry-in's slot for ADD, and the number of bits
    kept for CAST. A seed (index, first bit, bits) puts given[index]·x^v on bits of a node's word.
    """

    def __init__(self, chip: Chip) -> None:
        ops, widths, x, y, k = chip.code.view(np.int64).T
        operands = np.column_stack(
            [
                np.where(np.isin(ops, (INPUT, CONST)), -1, x),
                np.where(np.isin(ops, (XOR, AND, ADD)), y, -1),
                np.where(ops == ADD, k, -1),
            ]
        )
        self.top = max(int(widths.max()), LANES)
        slots = assign_slots(operands) * (self.top + LANES)
        self.room = int(slots.max()) + self.top + LANES
        k = np.where(ops == ADD, slots[operands[:, 2]], k)
        k = np.where(ops == CAST, np.minimum(widths, widths[x]), k)

        self.record_end = chip.record_offsets[-1]
        seeds = [
            (word, offset + byte, 8 * byte, min(widths[word], 8))
            for word, offset in zip(chip.inputs + chip.outputs, chip.record_offsets, strict=False)
            for byte in range(byte_size(widths[word]))
        ]
        seeds += [
            (word, index, 0, widths[word])
            for index, word in enumerate(chip.assertions, self.record_end)
        ]
        table = np.array(sorted(seeds), np.int64)
        self.seeds = table[:, 1:].copy()
        first, stop = (table[:, 0].searchsorted(np.arange(len(ops)), s) for s in ("left", "right"))
        fields = ops, widths, slots, slots[x], slots[y], k, chip.bit_offsets, first, stop
        self.nodes = np.column_stack(fields)


_walk = weak_cache(_Walk)


@helper
def _add(target: Elems, source: Elems, count: int) -> None:
    v = 0
    while v + LANES <= count:
        store(target, v, load(target, v) ^ load(source, v))
        v += LANES
    while v < count:
        target[v] ^= source[v]
        v += 1


@helper
def _scale(target: Elems, source: Elems, scale: Vec, count: int) -> None:
    """Fills up the last vector with zeros."""
    prepared, v = factor(scale), 0
    while v < count:
        store(target, v, mul_by(load_first(source, v, count - v), prepared))
        v += LANES


@kernel
def _walk_back(
    nodes: I64,
    count: int,
    top: int,
    seeds: I64,
    given: Elems,
    columns: Elems,
    bits: Elems,
    slots: Elems,
    weights: Elems,
) -> Vec:
    """`bits` is a_bits, b_bits and the powers of x. Gives the constant."""
    a, b = as_elems(scratch(_WORD_VECTORS)), as_elems(scratch(_WORD_VECTORS))
    constant = zero()
    while count > 0:
        count -= 1
        node = nodes + 9 * count
        op, width, k, offset = node[0], node[1], node[5], node[6]
        word, x, y = slots + node[2], slots + node[3], slots + node[4]
        for index in range(node[7], node[8]):
            seed = seeds + 3 * index
            _scale(a, bits + 2 * BITS, given[seed[0]], seed[2])
            _add(word + seed[1], a, seed[2])

        if offset >= 0:
            z, column, bit = weights + offset, columns[offset >> LOG_BITS], offset & BITS - 1
            _scale(a, bits + bit, column, width)
            _scale(b, bits + (BITS + bit), column, width)
            if op != INPUT:
                _add(x, a, width)
                _add(y, b, width)
            if op == ADD:
                # Bit v of z is in the carry out and in every higher bit of c. So is the carry-in.
                carries, v = word[top], width
                while v > 0:
                    v -= 1
                    z[v] = carries
                    carries ^= word[v] ^ a[v] ^ b[v]
                slots[k] ^= carries
                word[top] = zero()
            else:
                for v in range(width):
                    z[v] = word[v] ^ a[v] ^ b[v] if op == INPUT else word[v]

        if op == XOR or op == ADD:  # noqa: SIM109
            _add(x, word, width)
            _add(y, word, width)
        elif op == SHL or op == ROTL:  # noqa: SIM109
            _add(x, word + k, width - k)
            if op == ROTL:
                _add(x + (width - k), word, k)
        elif op == SHR:
            _add(x + k, word, width - k)
        elif op == CAST:
            _add(x, word, k)
        elif op == CARRY:
            x[top] ^= word[0]
        elif op == SPREAD:
            total = x[0]
            for v in range(width):
                total ^= word[v]
            x[0] = total
        elif op == MASK or op == CONST:  # noqa: SIM109
            for v in range(width):
                if k >> v & 1:
                    if op == MASK:
                        x[v] ^= word[v]
                    else:
                        constant ^= word[v]

        v = 0
        while v < width:
            store(word, v, zero())
            v += LANES
    return constant
