"""Random well-formed chips and programs."""

import dataclasses
import random

import numpy as np

from binius_py.core.chip import WIDTHS, Chip, Node, Op, byte_size
from binius_py.core.program import Buffer, Copy, Program
from binius_py.core.rows import Lattice, RowList
from binius_py.core.schedule import Loop, Step
from binius_py.core.system import CONSTANTS, STATEMENT, Span

WIDTH_SETS = [(1,), (8,), (16,), (32,), (64,), (1, 8, 16, 32), WIDTHS]


def random_chip(seed, size=60, widths=WIDTHS, assertions=0):
    """A chip with `size` operations of every kind. Each assertion fails for about 1 row in 256."""
    rng = random.Random(seed)
    nodes, words = [], {width: [] for width in WIDTHS}

    def add(op, width, x=0, y=0, k=0):
        words[width].append(len(nodes))
        nodes.append(Node(op, width, x, y, k))
        return len(nodes) - 1

    def pick(width):
        return rng.choice(words[width][-12:])

    for width in (*widths, *widths):
        add(Op.INPUT, width)
    zero = add(Op.CONST, 1)
    add(Op.CONST, 1, k=1)
    for _ in range(size):
        op, width = rng.choice([*Op, Op.ADD, Op.AND, Op.XOR]), rng.choice(widths)
        sums = [i for i in words[width][-12:] if nodes[i].op == Op.ADD]
        if op == Op.INPUT:
            add(op, width)
        elif op == Op.CONST:
            add(op, width, k=rng.choice([0, 2**width - 1, rng.getrandbits(width)]))
        elif op in (Op.XOR, Op.AND):
            add(op, width, pick(width), pick(width))
        elif op == Op.ADD:
            add(op, width, pick(width), pick(width), rng.choice([zero, pick(1)]))
        elif op == Op.CARRY and sums:
            add(op, 1, rng.choice(sums))
        elif op == Op.MASK:
            add(op, width, pick(width), k=rng.getrandbits(width))
        elif op in (Op.SHL, Op.SHR, Op.ROTL) and width > 1:
            add(op, width, pick(width), k=rng.randrange(1, width))
        elif op == Op.CAST:
            add(op, rng.choice([1, width]), pick(rng.choice(widths)))
        elif op == Op.SPREAD:
            add(op, width, pick(1))

    outputs = rng.choices(range(len(nodes)), k=3 + size // 4)
    asserted = []
    for _ in range(assertions):
        rare = add(Op.CONST, 1, k=1)
        for _ in range(8):
            rare = add(Op.AND, 1, rare, add(Op.INPUT, 1))
        width = rng.choice(widths)
        top = add(Op.MASK, width, add(Op.SPREAD, width, rare), k=1 << width - 1)
        asserted += [top, top][: rng.randint(1, 2)]
    rng.shuffle(asserted)
    return Chip(tuple(nodes), tuple(outputs), tuple(asserted))


def word_bytes(chip):
    """For each byte of the record that holds part of a word: its offset, and its possible bits."""
    return {
        at + i: 1 if chip.nodes[word].width == 1 else 255
        for word, at in zip(chip.inputs + chip.outputs, chip.record_offsets, strict=False)
        for i in range(byte_size(chip.nodes[word].width))
    }


def record_mask(chip):
    mask = np.zeros(chip.record_size, np.uint8)
    for offset, bits in word_bytes(chip).items():
        mask[offset] = bits
    return mask


def random_records(seed, chip, rows):
    """Flat records with random input words. The output words are random too, and so wrong."""
    data = np.random.default_rng(seed).integers(0, 256, (rows, chip.record_size), np.uint8)
    return (data & record_mask(chip)).ravel()


def swap_halves(records):
    """A hint on records of 8 bytes."""
    records[:, 4:] = records[:, 3::-1] ^ 0x5A


def random_program(seed, chips, steps, hints=False):
    """A program and its inputs. `steps` has the row counts of steps, which go to random buffers.

    Each step takes its inputs from private bytes, constants, the statement and earlier steps: in
    order, reversed within words, or shuffled. The last step copies some results to the statement.
    """
    rng = np.random.default_rng(seed)
    ops = [*chips, swap_halves] if hints else list(chips)
    first_op, data, bits = 2, 2 + len(ops), 3 + len(ops)
    sizes = {CONSTANTS: 300, STATEMENT: 300, data: 4096, bits: 1024}
    inputs = {n: rng.integers(0, 2 if n == bits else 256, sizes[n], np.uint8) for n in sizes}
    filled = dict.fromkeys(range(first_op, data), 0)
    copies, schedule = [], []

    def known_bytes(number):
        op = ops[number - first_op]
        return word_bytes(op) if isinstance(op, Chip) else dict.fromkeys(range(8), 255)

    def source(rows, count, only_bits):
        earlier = [number for number, height in filled.items() if height]
        if earlier and rng.random() < 0.6:
            number = int(rng.choice(earlier))
            offsets = [at for at, mask in known_bytes(number).items() if mask == 1 or not only_bits]
            if offsets:
                offsets = np.resize(np.roll(offsets, 4 * rng.integers(8)), count)
                return listed_span(number, rng.integers(filled[number], size=rows), offsets)
        number = bits if only_bits else int(rng.choice([CONSTANTS, STATEMENT, data, data]))
        step = 1 << rng.integers(5)
        starts = step * rng.integers((sizes[number] - count - 3) // step, size=rows)
        order = [np.arange(count), np.arange(count) ^ 3, rng.permutation(count)]
        return listed_span(number, starts, order[rng.choice(3, p=[0.6, 0.2, 0.2])])

    for index, height in enumerate(steps):
        number = first_op + (index if index < len(ops) else int(rng.integers(len(ops))))
        op, rows = ops[number - first_op], filled[number] + np.arange(height)
        end = op.record_offsets[len(op.inputs)] if isinstance(op, Chip) else 4
        for mask in (1, 255):
            offsets = [at for at, m in known_bytes(number).items() if at < end and m == mask]
            while offsets:
                count = rng.choice([3, 4, 8, 16, 32, 64])
                part, offsets = np.array(offsets[:count]), offsets[count:]
                halves = np.split(rows, [rng.integers(height + 1)])
                copies += [
                    Copy(listed_span(number, half, part), source(len(half), len(part), mask == 1))
                    for half in halves
                ]
        schedule.append(Step(number, filled[number], filled[number] + height))
        filled[number] += height

    copies.append(
        Copy(listed_span(STATEMENT, 300 + 8 * np.arange(4), np.arange(8)), source(4, 8, False))
    )
    schedule.append(Step(STATEMENT, 300, 332))
    inputs[STATEMENT] = np.append(inputs[STATEMENT], np.zeros(32, np.uint8))
    buffers = {number: Buffer(len(values)) for number, values in inputs.items()}
    for number, op in enumerate(ops, first_op):
        buffers[number] = Buffer(filled[number], op.record_size if isinstance(op, Chip) else 8, op)
    constants = inputs.pop(CONSTANTS).tobytes()
    ordered = tuple(buffers[number] for number in sorted(buffers))
    return Program(ordered, tuple(copies), tuple(schedule), constants), inputs


def listed_span(buffer, rows, offsets):
    return Span(buffer, RowList(rows), offsets)


def chained(chip):
    """The chip, with a last output that depends on its first input and has that one's width."""
    width = chip.nodes[0].width
    last = max(i for i, node in enumerate(chip.nodes) if node.width == width)
    nodes = (*chip.nodes, Node(Op.XOR, width, 0, last))
    return dataclasses.replace(chip, nodes=nodes, outputs=(*chip.outputs, len(chip.nodes)))


def chain_program(chip, rows, lanes=1):
    """`lanes` chains, in which each row has private inputs, but its first is the last row's last
    output. The two must have one width. Its only input is buffer 3, with a record for each row.
    """
    offsets, size = chip.record_offsets, chip.record_size
    carried = np.arange(offsets[-1] - offsets[-2])
    rest = np.arange(len(carried), offsets[len(chip.inputs)])

    def span(buffer, first, count, offsets):
        stride = 1 if buffer == 2 else size
        return Span(buffer, Lattice(first * stride, ((count, stride),)), offsets)

    later = (rows - 1) * lanes
    copies = (
        Copy(span(2, 0, lanes, carried), span(3, 0, lanes, carried)),
        Copy(span(2, lanes, later, carried), span(2, 0, later, offsets[-2] + carried)),
        Copy(span(2, 0, rows * lanes, rest), span(3, 0, rows * lanes, rest)),
    )
    buffers = Buffer(0), Buffer(0), Buffer(rows * lanes, size, chip), Buffer(rows * lanes * size)
    schedule = (Loop((Step(2, 0, lanes),), rows, {2: lanes}),)
    return Program(buffers, copies, schedule, b"")
