"""A small system with every kind of node, table and link, and its witnesses, true and false."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import RowList
from binius_py.core.system import (
    CONSTANTS,
    FIRST_CHIP,
    STATEMENT,
    Interface,
    Link,
    Slot,
    Span,
    System,
)
from binius_py.protocol import prover
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.plan import plan_of
from tests.model import chip as chips

STEP = Chip(
    nodes=(
        Node(Op.INPUT, 32),  # 0: the state
        Node(Op.INPUT, 32),  # 1: a key
        Node(Op.INPUT, 1),  # 2: a carry in
        Node(Op.ADD, 32, 0, 1, 2),
        Node(Op.CARRY, 1, 3),
        Node(Op.ROTL, 32, 3, k=7),
        Node(Op.SHL, 32, 0, k=3),
        Node(Op.CONST, 32, k=0x9E3779B9),
        Node(Op.XOR, 32, 6, 7),
        Node(Op.AND, 32, 5, 8),
        Node(Op.XOR, 32, 9, 3),  # 10: the next state
        Node(Op.CAST, 64, 10),
        Node(Op.SPREAD, 64, 4),
        Node(Op.AND, 64, 11, 12),  # 13: nothing depends on it
        Node(Op.SHR, 32, 1, k=31),  # 14: the key's bit 31
        Node(Op.SHR, 32, 1, k=30),
        Node(Op.MASK, 32, 15, k=1),  # 16: the key's bit 30
    ),
    outputs=(10, 4),
    assertions=(14, 16),
)
ADDER, AND, UNUSED_AND = 3, 9, 13
STATE, CARRY_IN, NEXT_STATE, CARRY_OUT = range(4), [8], range(12, 16), [16]

BLOCK = Chip(nodes=(*[Node(Op.INPUT, 64)] * 4, Node(Op.XOR, 64, 0, 3)), outputs=(4,))

ROWS = 21
"""Tables of 16 and 8 rows, so the last three rows are padding."""
LAST, PADDED_ROWS = ROWS - 1, 24
START = 0x01234567


def span(buffer, rows, offsets):
    return Span(buffer, RowList(np.array(rows, np.int64)), np.array(offsets, np.int64))


def bare(chips, rows, links=(), public=()):
    return System(
        Interface((), tuple(public), (), ()), tuple(chips), tuple(rows), tuple(links), b""
    )


CHAIN = System(
    Interface(
        private=(Slot("keys", 32, (ROWS,)),),
        public=(Slot("block", 64, (4,)), Slot("carry in", 1, ())),
        outputs=(Slot("state", 32, ()), Slot("carry out", 1, ())),
        constants=(("rounds", ROWS),),
    ),
    chips=(STEP, BLOCK),
    rows=(ROWS, 1),
    links=(
        Link(span(FIRST_CHIP, range(1, ROWS), STATE), span(FIRST_CHIP, range(LAST), NEXT_STATE)),
        Link(span(FIRST_CHIP, [0], STATE), span(CONSTANTS, [0], range(4))),
        Link(span(FIRST_CHIP + 1, [0], range(32)), span(STATEMENT, [0], range(32))),
        Link(span(FIRST_CHIP, [0], CARRY_IN), span(STATEMENT, [32], [0])),
        Link(span(FIRST_CHIP, [LAST], [*NEXT_STATE, *CARRY_OUT]), span(STATEMENT, [33], range(5))),
    ),
    constants=START.to_bytes(4, "little"),
)
REORDERED_CHAIN = replace(CHAIN, first_tables={0: (0, 2)})
"""Tables of 1, 4 and 16 rows, so the lowest rows are in the last of them."""

TERMS = Terms(2)
FORCED_LEVELS = WeakKeyDictionary()


def with_levels(system, first, *later):
    """A copy that is proved at these levels, however weak, so that a small system can recurse.

    Each is given as (log lane length, log inverse rate, grinding, queries), and perhaps a
    multiplicity.
    """
    plan = plan_of(system)
    lanes = -(-plan.layout.size >> first[0])
    levels = [Level(lanes, *first[:3], plan.masks + 2 * (lanes - 1).bit_length(), *first[3:])]
    for level in later:
        lanes = 1 << levels[-1].log_lane_length - level[0]
        levels.append(Level(lanes, *level[:3], 0, *level[3:]))
    FORCED_LEVELS[copy := replace(system)] = tuple(levels)
    return copy


def levels_of(system, terms=TERMS):
    return FORCED_LEVELS.get(system) or prover.choose_levels(plan_of(system), terms)


DEEP_CHAIN = with_levels(CHAIN, (8, 4, 12, 110), (6, 4, 12, 100), (4, 5, 12, 100))


@dataclass(frozen=True)
class Witness:
    """Each chip's committed bits, an int for each row, padding included; and the statement."""

    system: System
    rows: tuple[list[int], ...]
    statement: bytes = b""


def bit_of(chip, node, bit=0):
    return 1 << int(chip.bit_offsets[node]) + bit


def commit_row(chip, inputs, fault=0):
    """The row in which a & b = z fails in just the bits of `fault`."""
    z, previous = chips.run(chip, inputs)[1], None
    while z != previous:
        _, _, a, b = chips.run(chip, committed=z)
        z, previous = a & b ^ fault, z
    return z


def record_of(chip, z):
    words, *_ = chips.run(chip, committed=z)
    return chips.record_of(chip, words).to_bytes(chip.record_size, "little")


def chain(faults=(), states=(), keys=(), block=0, statement=0, system=CHAIN):
    """A witness, with some bits flipped: by row in its constraints, incoming state or key; in the
    block's row; or in the statement. All that comes after a flip follows from it.
    """
    faults, states, keys = dict(faults), dict(states), dict(keys)
    rows, state = [], START
    for row in range(PADDED_ROWS):
        key = 0x2545F491 * (min(row, LAST) + 1) % 2**30 ^ keys.get(row, 0)
        rows.append(commit_row(STEP, (state ^ states.get(row, 0), key, 1), faults.get(row, 0)))
        if row < LAST:
            state = int.from_bytes(record_of(STEP, rows[-1])[12:16], "little")
    public = bytes(range(32))
    data = public + b"\1" + record_of(STEP, rows[LAST])[12:17]
    data = (int.from_bytes(data, "little") ^ statement).to_bytes(len(data), "little")
    return Witness(system, (rows, [int.from_bytes(public, "little") ^ block]), data)
