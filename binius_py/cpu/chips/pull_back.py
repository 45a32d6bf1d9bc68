"""The verifier's walk through a chip, from its last node to its first.

Each word has a weight for each of its bits. A node passes its word's weights to the bits that the
word is affine in, by the table in `core.chip`, and the weights that reach committed bits are the
result. This reads the nodes themselves, and shares no lowering with the prover.

A word's weights are in a slot from its last use back to its node, and a free slot is all zeros. In
the slot of an ADD, element `top` is the weight of the carry out. Slots are read and written in
whole vectors, so a word of one bit is followed by zeros.
"""

import numpy as np

from binius_py.core.bytecode import assign_slots
from binius_py.core.caching import weak_cache
from binius_py.core.chip import WIDTHS, Chip, Op, byte_size
from binius_py.core.field import BITS, BYTES, LOG_BITS, Elements
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Index,
    Vec,
    Vecs,
    aligned,
    as_elems,
    constant,
    factor,
    lanes_of,
    load,
    load_three,
    mul_by,
    prefetch,
    scratch,
    shuffle,
    splat,
    store,
    store_first,
    store_vectors,
    sum_lanes,
    times_x_power,
    zero,
    zero_bytes,
)

INPUT, CONST, XOR, AND, ADD, CARRY, MASK, SHL, SHR, ROTL, CAST, SPREAD = map(int, Op)
_WORD_VECTORS = max(WIDTHS) // LANES
_VECTORS = BITS // LANES
_FACTOR_VECTORS = 3 * 2 * _VECTORS
_SHIFT_VECTORS = 3 * _WORD_VECTORS
_AHEAD = 9 * 16
"""The walk prefetches the row of the 16th node to come."""


def pull_back(
    chip: Chip,
    columns: Elements,
    a_bits: Elements,
    b_bits: Elements,
    record: Elements,
    assertions: Elements,
    out: Elements,
) -> int:
    walk = walk_of(chip)
    given = columns, a_bits, b_bits, record[: walk.record_end], assertions
    if (*map(len, given), out.shape) != walk.sizes:
        raise ValueError("the weights do not fit the chip")
    out[-1] = 0
    slots = memory.room(BYTES * walk.room)
    return _walk_back.entry(*walk.tables, *map(np.ascontiguousarray, given), slots, out)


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
        self.tables = self.nodes, len(ops), self.top, self.seeds, self.room, self.record_end
        lengths = chip.columns, BITS, BITS, self.record_end, len(chip.assertions)
        self.sizes = *lengths, (chip.columns, BITS, 2)


walk_of = weak_cache(_Walk)


@unrolled
def _add(target: Elems, v: Index, weights: Vec) -> None:
    store(target, v, load(target, v) ^ weights)


@unrolled
def _take(word: Elems, v: Index) -> Vec:
    weights = load(word, v)
    store(word, v, zero())
    return weights


@unrolled
def _first_lane() -> Vec:
    return lanes_of(1)


@unrolled
def _times_powers(weight: Vec, v: Index) -> Vec:
    """Lane i is weight·x^(v + i)."""
    return times_x_power(weight, splat(v, 64) | constant([w // 2 for w in range(2 * LANES)], 64))


@unrolled
def _sums_from(weights: Vec) -> tuple[Vec, Vec]:
    """In each lane, the sum of the higher lanes; and in every lane, the sum of all."""
    sums = weights ^ shuffle(weights, zero(), [1, 2, 3, 4], 128)
    sums ^= shuffle(sums, zero(), [2, 3, 4, 4], 128)
    return sums ^ weights, shuffle(sums, sums, [0] * LANES, 128)


@helper
def _scaled(column: Vec, factors: Vecs, bit: int, width: int) -> Vec:
    """The column's weight times those of a word's bits from `bit` on."""
    scaled = mul_by(column, load_three(factors, bit >> 2))
    if width == 1:
        return sum_lanes(scaled & lanes_of(1 << (bit & LANES - 1))) & _first_lane()
    return scaled


@helper
def _commit(node: I64, top: int, slots: Elems, column: Vec, factors: Vecs, z: Elems) -> None:
    """For a node with committed bits z. In an ADD, bit v of z is in the carry out and in every
    higher bit of the sum. So is the carry-in.
    """
    op, width, bit = node[0], node[1], node[6] & BITS - 1
    word, x, y = slots + node[2], slots + node[3], slots + node[4]
    carries, v = word[top], width + LANES - 1 & -LANES
    while v > 0:
        v -= LANES
        a = _scaled(column, factors, bit + v, width)
        b = _scaled(column, factors, BITS + bit + v, width)
        own = _take(word, v)
        if op == INPUT:
            own ^= a ^ b
        elif op == AND:
            _add(x, v, a)
            _add(y, v, b)
        else:
            _add(x, v, a ^ own)
            _add(y, v, b ^ own)
            higher, total = _sums_from(own ^ a ^ b)
            own, carries = carries ^ higher, carries ^ total
        prefetch(z, v - BITS)
        store_first(z, v, width - v, own)
    if op == ADD:
        _add(slots, node[5], carries & _first_lane())
        word[top] = zero()


@kernel
def _walk_back(
    nodes: I64,
    count: int,
    top: int,
    seeds: I64,
    room: int,
    record_end: int,
    columns: Elems,
    a_bits: Elems,
    b_bits: Elems,
    record: Elems,
    assertions: Elems,
    spare: Elems,
    weights: Elems,
) -> Vec:
    """Gives the constant."""
    factors, shifted = scratch(_FACTOR_VECTORS), as_elems(scratch(_SHIFT_VECTORS))
    for i in range(2 * _VECTORS):
        bits = load(a_bits if i < _VECTORS else b_bits, LANES * i & BITS - 1)
        store_vectors(factors + 3 * i, factor(bits))
    zero_bytes(shifted, BYTES * LANES * _SHIFT_VECTORS)
    slots, constants = aligned(spare), zero()
    zero_bytes(slots, BYTES * room)
    while count > 0:
        count -= 1
        node = nodes + 9 * count
        prefetch(node, -_AHEAD)
        op, width, k, offset = node[0], node[1], node[5], node[6]
        word, x, y = slots + node[2], slots + node[3], slots + node[4]
        kept = _first_lane() if width == 1 else ~zero()
        for index in range(node[7], node[8]):
            seed = seeds + 3 * index
            given = record[seed[0]] if seed[0] < record_end else assertions[seed[0] - record_end]
            for v in range(0, seed[2], LANES):
                _add(word, seed[1] + v, _times_powers(given, v) & kept)

        if offset >= 0:
            _commit(node, top, slots, columns[offset >> LOG_BITS], factors, weights + offset)
        elif op == XOR:
            for v in range(0, width, LANES):
                taken = _take(word, v)
                _add(x, v, taken)
                _add(y, v, taken)
        elif op == SHL or op == SHR or op == ROTL:  # noqa: SIM109
            # The word has zeros before it, and zeros or itself again after it.
            own = shifted + LANES * _WORD_VECTORS
            for v in range(0, width, LANES):
                taken = _take(word, v)
                store(own, v, taken)
                store(own, width + v, taken if op == ROTL else zero())
            for v in range(0, width, LANES):
                _add(x, v, load(own, v - k if op == SHR else v + k) & kept)
        elif op == MASK or op == CAST:  # noqa: SIM109
            mask = k if op == MASK else -1 if k == 64 else (1 << k) - 1
            for v in range(0, width, LANES):
                _add(x, v, _take(word, v) & lanes_of(mask >> v))
        elif op == CONST:
            for v in range(0, width, LANES):
                constants ^= _take(word, v) & lanes_of(k >> v)
        else:
            total = zero()
            for v in range(0, width, LANES):
                total ^= _take(word, v)
            _add(x, top if op == CARRY else 0, sum_lanes(total) & _first_lane())
    return sum_lanes(constants)
