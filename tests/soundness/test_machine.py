"""Provers who break one rule of the machine, and keep all the others."""

import dataclasses

import numpy as np
import pytest

import binius_py as bn
from binius_py.vm import firmware
from binius_py.vm import interpreter as k
from binius_py.vm.operations import HASHED, IDLE, NO_CELL, READ_ONLY, SHA256, SINK, Flag, Op
from tests.vm import assembler as asm
from tests.vm import cheating as c
from tests.vm.assembler import CONSTANTS, DATA, S0, S1, T0, T1, T2, call, li, show, write
from tests.vm.cheating import UNBALANCED, Forgery, go_to, line, set_field, set_memory, set_register

pytestmark = pytest.mark.soundness

ELSEWHERE = "the next step is at another address"
START = [("lui", S0, DATA >> 12), ("addi", T0, 0, -100), ("addi", T1, 0, 7)]
"""Three lines, so that line 3 is the one under test."""


def started(*lines, **options):
    return asm.program([*START, *lines, *show(T2)], **options)


def hashing_in(program):
    """The address of the firmware's step at which the interpreter hashes."""
    code = Forgery(program).run.code
    return int(code[code[:, k.OP].tolist().index(Op.HASH), c.PC])


def test_a_prover_who_meddles_with_nothing_is_accepted():
    Forgery(started(("div", T2, T0, T1)), (line(3), set_register(T1, 7))).is_stopped_by(None)


@pytest.mark.parametrize(
    "instruction",
    [
        *[(name, T2, T0, T1) for name in ("add", "sub", "and", "or", "xor", "slt", "sll", "sra")],
        *[(name, T2, T0, T1) for name in ("mul", "mulh", "div", "remu")],
        ("addi", T2, T0, 1),
        ("lui", T2, 1),
        ("auipc", T2, 1),
        ("jal", T2, 4),
        ("lb", T2, S0, 1),
        ("lw", T2, S0, 0),
    ],
    ids=lambda instruction: instruction[0],
)
def test_a_wrong_result(instruction):
    Forgery(started(instruction), (line(4), set_register(T2, 12345))).is_stopped_by(UNBALANCED)


@pytest.mark.parametrize("address", [DATA + 8, DATA + 64], ids=["data", "zeros"])
def test_a_wrong_store(address):
    program = started(("sh", T0, S0, address - DATA), ("lw", T2, S0, address - DATA))
    Forgery(program, (line(4), set_memory(address, 1))).is_stopped_by(UNBALANCED)


def test_a_write_to_x0():
    program = started(("addi", 0, 0, 5), ("add", T2, 0, 0))
    Forgery(program, (line(4), set_register(0, 5)), (line(5), set_register(0, 0))).is_stopped_by(
        UNBALANCED
    )


def test_a_wrong_hash():
    program = started(*call(SHA256.number, DATA, DATA), ("lw", T2, S0, 0))
    Forgery(program, (hashing_in(program) + 4, set_register(HASHED, 1))).is_stopped_by(UNBALANCED)


@pytest.mark.parametrize(
    ("name", "a", "b", "x", "result", "reason"),
    [
        ("mul", 5, 7, 6, 42, "the multiplier is wrong"),
        ("divu", 100, 7, 13, 13, "the quotient is wrong"),  # the remainder is too large
        ("divu", 5, 2**32 - 2, 1, 1, "the quotient is wrong"),  # the product is
        ("divu", 5, 2, 2**31 + 2, 2**31 + 2, "the multiplier is wrong"),  # the product wraps
    ],
)
def test_a_wrong_factor(name, a, b, x, result, reason):
    lines = [*li(T0, a), *li(T1, b), (name, T2, T0, T1)]
    forgery = Forgery(
        asm.program([*lines, *show(T2)]), (line(len(lines)), set_register(T2, result))
    )
    forgery.tables["products"][0, 4] = x
    forgery.is_stopped_by(reason)


@pytest.mark.parametrize(
    ("instruction", "comes_to", "goes_to"),
    [
        (("fence",), 4, 5),
        (("beq", T0, T1, 8), 4, 5),
        (("bne", T0, T1, 8), 5, 4),
        (("jal", 0, 8), 5, 4),
    ],
    ids=["skipped", "taken", "not taken", "jump"],
)
def test_a_wrong_next_instruction(instruction, comes_to, goes_to):
    program = started(instruction, ("addi", T2, 0, 1))
    Forgery(program, (line(comes_to), go_to(line(goes_to)))).is_stopped_by(ELSEWHERE)


@pytest.mark.parametrize(
    "changes",
    [
        {c.IMMEDIATE: 2},
        {c.REGISTERS: T1 | T2 << 16},
        {c.FLAGS: Flag.XOR, k.OP: Op.XORI},
    ],
    ids=["immediate", "registers", "flags"],
)
def test_a_foreign_instruction(changes):
    def change(run):
        run.entry(line(3))[list(changes)] = list(changes.values())

    Forgery(started(("addi", T2, T0, 5)), (line(3), change)).is_stopped_by(UNBALANCED)


def test_a_foreign_instruction_that_hands_its_token_to_itself():
    """It would, if its count did not rise."""
    forgery = Forgery(
        started(("addi", T2, T0, 5)), (line(3), set_field(line(3), c.IMMEDIATE, 1234))
    )
    forgery.tables["counts"][3] = 0
    forgery.is_stopped_by(UNBALANCED)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (("add", T2, 20, 21), ("add", 20, T0, T1), "a is from the future"),
        (("add", T2, 21, 20), ("add", 20, T0, T1), "b is from the future"),
        (("add", 20, T0, T1), ("add", T2, 20, 21), "or from the future"),
        (("sw", T0, S0, 8), ("lw", T2, S1, 8), "or from the future"),
    ],
    ids=["early a", "early b", "stale register", "stale memory"],
)
def test_two_steps_that_see_each_other_out_of_order(first, second, reason):
    program = started(("addi", S1, S0, 0), first, second)
    order = (line(4), go_to(line(5))), (line(6), go_to(line(4))), (line(5), go_to(line(6)))
    forgery = Forgery(program, *order)
    assert forgery.output != program.usage().output
    forgery.swap_steps(forgery.step_at(line(4)), forgery.step_at(line(5)))
    forgery.is_stopped_by(reason)


def test_a_read_that_takes_its_own_token():
    """Only advice may."""
    program = started(("add", T2, T0, 20))
    forgery = Forgery(program, (line(3), set_register(20, 9)))
    step = forgery.step_at(line(3))
    forgery.steps[step, c.STAMP_B] = 4 * step + 2
    forgery.tables["last"][20] = forgery.tables["stamps"][20] = 0
    forgery.is_stopped_by("b is from the future")


def test_a_loop_of_steps_apart_from_the_run():
    """Nothing leads to lines 4 and 5, which lead to each other."""
    program = started(("jal", 0, 12), ("addi", T2, T2, 1), ("jal", 0, -4))
    forgery = Forgery(program, (line(6), go_to(line(4))), (line(4), go_to(line(6))))
    assert forgery.output == b"\1\0\0\0"
    forgery.is_stopped_by(ELSEWHERE)


def test_an_idle_step_that_changes_the_output():
    """The last step still jumps to itself. It also stores x0's byte where x20 and x0 point."""
    forgery = Forgery(started(("addi", T2, 0, 5), ("addi", 20, 0, 4)))
    row, last, stamps = forgery.steps[-1], forgery.tables["last"], forgery.tables["stamps"]
    output, now = len(last) - 1, 4 * (c.CYCLES - 1)
    row[c.REGISTERS] = 20
    row[c.FLAGS] |= Flag.SECOND | Flag.OUTPUT | Flag.STORE | Flag.BYTE_0
    row[c.A], row[c.STAMP_B] = 4, row[c.STAMP_A]
    row[c.STAMP_A], stamps[20] = stamps[20], now + 1
    stamps[IDLE], row[c.STAMP_C], stamps[output] = row[c.STAMP_C], stamps[output], now + 3
    row[c.OLD], last[output] = last[output], 0
    forgery.is_stopped_by(UNBALANCED)


def test_an_idle_product_that_changes_a_register():
    program = started(("mul", 20, T0, T1), ("sltu", T2, T0, T1))
    forgery = Forgery(program, (line(5), set_register(T2, -700)))
    step = forgery.step_at(line(4))
    row = forgery.steps[step]
    forgery.tables["products"][1] = step, row[c.REGISTERS], row[c.A], row[c.B], row[c.A]
    forgery.is_stopped_by(UNBALANCED)


def test_a_hash_whose_row_is_idle():
    forgery = Forgery(started(*call(SHA256.number, DATA, DATA)))
    forgery.is_stopped_by(None)
    forgery.tables["hash 1"][0, 1] = 0
    forgery.is_stopped_by(UNBALANCED)


def test_an_idle_row_that_hashes_once_more():
    once = call(SHA256.number, DATA, DATA + 32)
    one, two = (started(*once * n, *write(DATA, 32)).usage().output[:32] for n in (1, 2))
    program = started(*once, *write(DATA, 32))

    def hash_again(run):
        run.cells[HASHED : HASHED + 8, 0] = np.frombuffer(two, np.uint32)

    forgery = Forgery(program, (hashing_in(program) + 4, hash_again))
    first, second = forgery.tables["hash 1"][:2]
    second[0], second[2:10] = first[0], np.frombuffer(one, np.uint32)
    forgery.is_stopped_by(UNBALANCED)


def test_idle_products_that_stand_in_for_a_hash():
    """They would hand the loads' zeros back unchanged."""
    program = started(("mul", 20, T0, T1), *call(SHA256.number, DATA, DATA), ("lw", T2, S0, 0))
    hashing = hashing_in(program)
    forgery = Forgery(
        program, (hashing, set_field(hashing, k.OP, Op.ADDI)), (hashing + 4, set_register(SINK, 0))
    )
    assert forgery.output == bytes(4)
    loads = forgery.step_at(hashing) - SHA256.words + np.arange(SHA256.words)
    idle = forgery.tables["products"][1:][: len(loads)]
    idle[:, 0], idle[:, 1] = loads, forgery.steps[loads, c.REGISTERS]
    forgery.is_stopped_by(UNBALANCED)


def test_a_forged_output_byte():
    program = started()
    forgery = Forgery(program)
    forgery.tables["last"][-1] ^= 1 << 8
    forgery.is_stopped_by(UNBALANCED)

    statement, proof = bn.prove(program, {"cycles": 100})
    forged = dataclasses.replace(statement, outputs={"output": np.uint8([0, 1, 0, 0])})
    with pytest.raises(bn.InvalidProof):
        bn.verify(program, forged, proof)


@pytest.mark.parametrize("length", [1, 3])
def test_an_output_that_is_cut_short_or_drawn_out(length):
    forgery = Forgery(asm.program(write(CONSTANTS, 2)))
    forgery.output_bytes = length
    forgery.is_stopped_by("the output has another length")


@pytest.mark.parametrize("address", [CONSTANTS, DATA + 4, DATA + 64, 0xEFFF_FF00])
def test_a_changed_initial_memory(address):
    program = started(*li(S1, address), ("lw", T2, S1, 0))
    Forgery(program, (line(0), set_memory(address, 1))).is_stopped_by(UNBALANCED)


def test_a_changed_initial_register():
    Forgery(started(), (line(0), set_register(T2, 1))).is_stopped_by(UNBALANCED)


@pytest.mark.parametrize("between", [[], [[NO_CELL, 0, 0]]], ids=["next", "past an idle row"])
def test_a_cell_that_is_zero_twice(between):
    program = started(("sw", T1, S0, 64), ("lw", T2, S0, 64))

    def forget(run):
        run.forgotten = [(DATA + 64) // 4, *run.cell(DATA + 64)]
        run.cell(DATA + 64)[:] = 0

    forgery = Forgery(program, (line(4), forget))
    assert forgery.output == bytes(4)
    forgery.tables["zeros"][1 : 2 + len(between)] = [*between, forgery.run.forgotten]
    forgery.is_stopped_by("the cells are out of order")


@pytest.mark.parametrize("address", [0xEFF0_0000 - 4, 0xEFF0_0000 - 16])
def test_a_cell_under_the_stack(address):
    program = started(*li(S1, address), ("sw", T1, S1, 0))
    Forgery(program, stack=(1 << 20) + 16).is_stopped_by("the cell is outside memory")


def test_a_cell_just_past_the_zeros():
    forgery = Forgery(started())
    forgery.tables["zeros"][0] = (DATA + 128) // 4, 0, 0
    forgery.is_stopped_by("the cell is outside memory")


@pytest.mark.parametrize("after_a_load", [False, True])
def test_a_store_to_read_only_memory(after_a_load):
    loads = [("lw", 20, S1, 0)] if after_a_load else [("fence",)]
    program = started(*li(S1, CONSTANTS), *li(21, ord("c")), *loads, ("sb", 21, S1, 0))

    def unlock(run):
        run.cell(CONSTANTS)[1] = run.cell(CONSTANTS)[1] - READ_ONLY or 1

    forgery = Forgery(program, (line(6), unlock))
    if not after_a_load:
        forgery.steps[forgery.step_at(line(6)), c.STAMP_C] = READ_ONLY
    forgery.is_stopped_by(UNBALANCED if after_a_load else "the cell is read-only")


@pytest.mark.parametrize(("name", "offset"), [("lw", 1), ("lw", 2), ("lh", 1)])
def test_a_misaligned_load(name, offset):
    program = started((name, T2, S0, 8 + offset))
    forgery = Forgery(program, (line(3), set_field(line(3), c.IMMEDIATE, 8)))
    forgery.steps[forgery.step_at(line(3)), c.IMMEDIATE] = 8 + offset
    forgery.is_stopped_by("it is misaligned")


def test_a_jump_into_the_firmware():
    """It would halt without the check of its status."""
    halt = Forgery(started()).run.machine.firmware.halt
    program = asm.program([*li(T0, halt), ("jalr", 0, T0, 0)])
    Forgery(program, (halt - 1, go_to(halt))).is_stopped_by(ELSEWHERE)


def test_a_run_that_starts_later():
    program = started(("jal", 0, 0), ("addi", T2, 0, 1))
    Forgery(program, (firmware.START, go_to(line(4)))).is_stopped_by("the run starts elsewhere")


def test_a_run_that_never_ends(monkeypatch):
    monkeypatch.setattr(c.Meddled, "halted", True)
    Forgery(asm.program([("jal", 0, 0)])).is_stopped_by(ELSEWHERE)


def test_an_exit_with_another_status():
    program = asm.program(call(93, 1))
    code = Forgery(started()).run.machine.firmware
    Forgery(program, (code.failed, go_to(code.halt - 4))).is_stopped_by(ELSEWHERE)
