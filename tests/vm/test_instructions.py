"""A proof shows that the circuit agrees with the interpreter, and the model that both are right."""

import random
import struct

import pytest

import binius_py as bn
from binius_py.vm.execution import Execution
from tests.vm import assembler as asm
from tests.vm import model
from tests.vm.assembler import DATA, li

EDGES = [
    0,
    1,
    2,
    31,
    32,
    33,
    0x80,
    0x8000,
    2**31 - 1,
    2**31,
    2**31 + 1,
    2**32 - 2,
    2**32 - 1,
]
BASE = 31
"""The register that points to the data."""


def assert_as_the_model(lines, data):
    expected = model.run(lines, data)
    program = asm.program([*lines, *asm.write(DATA, len(data))], data=data)
    used = program.usage()
    assert used.output == expected
    statement, proof = bn.prove(program, {"cycles": used.cycles})
    bn.verify(program, statement, proof, expect={"output": expected})


def operand(rng):
    return rng.choice(EDGES) if rng.random() < 0.5 else rng.getrandbits(rng.choice([8, 32]))


def random_lines(rng):
    """Branches and jumps go forward over one instruction."""
    rd, rs1, rs2 = (rng.choice([0, rng.randrange(4), rng.randrange(BASE)]) for _ in range(3))
    immediate = rng.choice([0, 1, -1, 2047, -2048, rng.randrange(-2048, 2048)])
    skipped = ("xori", rs1, rs1, 0x555)
    load, store = rng.choice([*asm.LOADS]), rng.choice([*asm.STORES])
    return rng.choice(
        [
            li(rd, operand(rng)),
            li(rd, operand(rng)),
            [(rng.choice([*asm.ON_REGISTERS]), rd, rs1, rs2)],
            [(rng.choice([*asm.ON_REGISTERS]), rd, rs1, rs2)],
            [(rng.choice([*asm.ON_IMMEDIATES]), rd, rs1, immediate)],
            [(rng.choice([*asm.SHIFTS]), rd, rs1, rng.randrange(32))],
            [(rng.choice(["lui", "auipc"]), rd, rng.getrandbits(20))],
            [(load, rd, BASE, rng.randrange(-32, 0, model.SIZES[load[1]]))],
            [(store, rs1, BASE, rng.randrange(-32, 0, model.SIZES[store[1]]))],
            [(rng.choice([*asm.BRANCHES]), rs1, rs2, 8), skipped],
            [("jal", rd, 8), skipped],
            [("auipc", 5, 0), ("jalr", rng.choice([rd, 5]), 5, 12 + rng.randrange(2)), skipped],
            [("fence",)],
        ]
    ), rd


@pytest.mark.parametrize("seed", range(6))
def test_a_random_stream_gives_the_models_results(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(Execution, "_stretch", lambda _: seed**3)
    rng, steps = random.Random(seed), 500
    lines = [*li(asm.SP, 0), *li(BASE, DATA + 32)]
    for step in range(steps):
        chosen, rd = random_lines(rng)
        lines += [*chosen, ("sw", rd, BASE, 4 * step)]
    assert_as_the_model(lines, rng.randbytes(32 + 4 * steps))


def test_every_operation_on_every_pair_of_edge_cases():
    """Among them are division by zero, and the quotient that overflows."""
    lines, results = [*li(BASE, DATA + 4 * len(EDGES)), *li(30, DATA)], 0
    for i in range(len(EDGES)):
        for j in range(len(EDGES)):
            lines += [("lw", 1, 30, 4 * i), ("lw", 2, 30, 4 * j)]
            steps = [[(name, 3, 1, 2)] for name in asm.ON_REGISTERS]
            steps += [
                [("addi", 3, 0, 1), (name, 1, 2, 8), ("addi", 3, 0, 0)] for name in asm.BRANCHES
            ]
            for step in steps:
                lines += [*step, ("sw", 3, BASE, 0), ("addi", BASE, BASE, 4)]
            results += len(steps)
    assert_as_the_model(lines, struct.pack(f"<{len(EDGES)}I", *EDGES) + bytes(4 * results))


def test_every_shift_and_every_width_at_every_offset():
    steps = [[(name, 3, 1, by)] for name in asm.SHIFTS for by in range(32)]
    for name in asm.LOADS:
        steps += [[(name, 3, 30, at)] for at in range(0, 8, model.SIZES[name[1]])]
    for name in asm.STORES:
        offsets = range(0, 4, model.SIZES[name[1]])
        steps += [[("sw", 30, 30, 8), (name, 1, 30, 8 + at), ("lw", 3, 30, 8)] for at in offsets]
    lines = [*li(30, DATA), *li(1, 0x9ABCDEF1)]
    for number, step in enumerate(steps):
        lines += [*step, ("sw", 3, 30, 12 + 4 * number)]
    assert_as_the_model(lines, bytes.fromhex("7f80ff01817e00fe") + bytes(4 + 4 * len(steps)))


def test_branches_and_jumps_go_back_and_far():
    far = [("jal", 0, 4 * 3000), *[("addi", 1, 1, 1)] * 2998, ("jal", 0, 12)]
    far += [("addi", 1, 1, 7), ("jal", 0, -8)]
    loop = [*li(3, 5), ("beq", 0, 0, 4 * 1000), *[("addi", 1, 1, 1)] * 999]
    loop += [("addi", 3, 3, -1), ("add", 1, 1, 3), ("bne", 3, 0, -4 * 1002)]
    assert_as_the_model([*far, *loop, *li(BASE, DATA), ("sw", 1, BASE, 0)], bytes(4))
