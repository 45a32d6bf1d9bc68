import pickle
import re

import numpy as np
import pytest

import binius_py as bn
from binius_py.cli.programs import describe_run
from binius_py.vm import Program
from tests.vm import assembler as asm
from tests.vm.assembler import A0, CODE, DATA, S0, SP, T0, T1, T2, call, li, read, show, write
from tests.vm.test_elf import FUNCTION, LOAD, file

# It reads a count, and takes that many turns of a loop that multiplies and touches the stack.
TURNS = [*read(DATA, 4), *li(S0, DATA), ("lw", T0, S0, 0), ("addi", T1, SP, 0), ("beq", T0, 0, 24)]
TURNS += [("mul", T2, T0, T0), ("addi", T1, T1, -4), ("sw", T2, T1, 0), ("addi", T0, T0, -1)]
TURNS += [("bne", T0, 0, -16), *write(asm.CONSTANTS, 3)]


def test_runs_with_one_budget_and_output_have_one_statement_and_one_key():
    program, inputs = asm.program(TURNS), [b"", b"\1", b"\x64\0\0\0 and much more" + bytes(5000)]
    pairs = [bn.prove(program, {"input": data, "cycles": 1000}) for data in inputs]
    key = bn.VerifyingKey.of(program, None, {"cycles": 1000, "output_bytes": 3})
    for statement, proof in pairs:
        assert statement.to_json() == pairs[0][0].to_json()
        bn.verify(
            bn.VerifyingKey.from_bytes(key.to_bytes()), statement, proof, expect={"output": b"con"}
        )
    assert bn.VerifyingKey.of(program, pairs[0][0]).identity == key.identity


@pytest.mark.parametrize(
    "lines",
    [
        TURNS,
        [("mul", T0, T0, T0)] * 30,
        [("sw", 0, SP, -4 * i) for i in range(30)],
        call(0x10000, DATA, DATA) * 3,
    ],
    ids=["steps", "products", "memory", "hashes"],
)
def test_prove_names_the_least_budget_and_chooses_none(lines):
    program = asm.program(lines)
    with pytest.raises(bn.InputError, match="will be public") as refusal:
        bn.prove(program, {"input": b"\3"})
    least = int(re.search(r"cycles=(\d+)", str(refusal.value))[1])
    assert least == program.usage(b"\3").cycles
    bn.verify(program, *bn.prove(program, {"input": b"\3", "cycles": least}))
    bn.run(program, {"input": b"\3", "cycles": least})
    for each in (bn.prove, bn.run):
        with pytest.raises(bn.Unsatisfied, match=f"budget of {least - 1} cycles is spent"):
            each(program, {"input": b"\3", "cycles": least - 1})


def test_usage_counts_the_programs_own_instructions():
    program = asm.program(TURNS)
    assert program.usage(b"\0").instructions == len(TURNS) - 5 + len(asm.EXIT)
    assert program.usage(b"\7").instructions == program.usage(b"\0").instructions + 7 * 5


def test_a_run_with_no_budget_is_bounded(monkeypatch):
    monkeypatch.setattr("binius_py.vm.budgets.RUN_CYCLES", 10**6)
    for each in (bn.run, bn.prove):
        with pytest.raises(bn.Unsatisfied, match="budget of 1,000,000 cycles is spent;"):
            each(asm.program([("jal", 0, 0)]), {})


def test_a_budget_raises_that_bound(monkeypatch):
    monkeypatch.setattr("binius_py.vm.budgets.RUN_CYCLES", 100)
    program, inputs = asm.program(TURNS), {"input": b"\x64", "segment_cycles": 64, "cycles": 1000}
    assert 500 < describe_run(program, inputs)[0]["cycles"] < 1000


TRAPS = {
    "zeros": ([("word", 0)], "no RV32IM instruction, at 0x10008"),
    "ebreak": ([("word", 0x00100073)], "no RV32IM instruction, at 0x10008"),
    "csr": ([("word", 0xC0002573)], "no RV32IM instruction, at 0x10008"),
    "fence.i": ([("word", 0x100F)], "no RV32IM instruction, at 0x10008"),
    "riscv_flush_icache": (call(259), "no RV32IM instruction, at 0x1000c"),
    "wide shift": ([("word", 0x02009093)], "no RV32IM instruction, at 0x10008"),
    "jump to data": ([("jalr", 0, S0, 0)], "no RV32IM instruction, at 0x30000$"),
    "misaligned jump": ([("jal", 0, 6)], "no RV32IM instruction, at 0x1000e"),
    "misaligned branch": ([("beq", 0, 0, 6)], "no RV32IM instruction, at 0x1000e"),
    "jump to the firmware": ([("lui", T0, 0xFFFF0), ("jalr", 0, T0, 1)], "at 0xffff0000$"),
    "null": ([("lw", T0, 0, 0)], "outside its memory, at 0x10008 in 'main': the address is 0x0"),
    "past the zeros": ([("sb", T0, S0, 128)], "outside its memory.*0x30080"),
    "over the stack": ([("lw", T0, SP, 32)], "outside its memory.*0xf0000000"),
    "misaligned word": ([("lw", T0, S0, 2)], "misaligned.*0x30002"),
    "misaligned half": ([("sh", T0, S0, 3)], "misaligned.*0x30003"),
    "constant": ([("auipc", T0, 0), ("sw", 0, T0, 0)], "read-only memory, at 0x1000c.*0x10008"),
    "bad buffer": (write(8, 1), "outside its memory, at 0x10018 in 'main': the address is 0x8"),
    "status": (call(94, -3), "another status than 0, at 0x10010 in 'main': the status is -3"),
}


@pytest.mark.parametrize("name", TRAPS)
@pytest.mark.parametrize("each", [bn.run, bn.prove])
def test_a_trap_is_unsatisfied_and_says_where_only_on_request(name, each):
    lines, message = TRAPS[name]
    symbols = [(b"main", CODE, 100, FUNCTION)]
    program = asm.program([*li(S0, DATA), ("fence",), *lines], symbols=symbols)
    with pytest.raises(bn.Unsatisfied, match=message):
        each(program, {"cycles": 100}, show_values=True)
    with pytest.raises(bn.Unsatisfied) as trap:
        each(program, {"cycles": 100})
    assert "0x" not in str(trap.value) and "main" not in str(trap.value)
    assert trap.value.__context__ is None


@pytest.mark.parametrize(
    "change",
    [
        {"data": bytes(63) + b"\1"},
        {"zeros": 68},
        {"constants": b"constanT"},
        {"lines": [*TURNS, *asm.EXIT, ("word", 0)]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_statement_binds_even_what_the_run_never_touches(change):
    statement, proof = bn.prove(asm.program(TURNS), {"cycles": 200})
    with pytest.raises(bn.InvalidProof, match=r"fingerprint|does not fit"):
        bn.verify(asm.program(**{"lines": TURNS, **change}), statement, proof)


@pytest.mark.parametrize("start", [0, 0x8000_0000, 0xEFFF_FF00, 0xFFE0_0000])
def test_a_program_may_lie_anywhere_with_segments_that_share_a_word(start):
    lines = [("auipc", S0, 0), ("sw", S0, SP, -4), *call(214, 0), ("sw", S0, A0, 0)]
    lines += [("sb", S0, S0, 131), ("addi", asm.A1, S0, 128), *call(64, 1, None, 8), *asm.EXIT]
    code = b"".join(asm.encode(*line).to_bytes(4, "little") for line in lines).ljust(128, b"\0")
    segments = [(LOAD, start, code + b"ab", 130, 5), (LOAD, start + 130, b"cde", 6, 6)]
    program = Program(file(segments, entry=start))
    bn.verify(program, *bn.prove(program, {"cycles": 100}), expect={"output": b"abc\0e\0\0\0"})


def test_a_misaligned_branch_that_is_not_taken_is_harmless():
    """Constants that share the code's segment often read as such branches."""
    program = asm.program([("bne", 0, 0, 6), ("addi", T0, 0, 1), ("addi", T0, T0, 1), *show(T0)])
    bn.verify(program, *bn.prove(program, {"cycles": 100}), expect={"output": b"\2\0\0\0"})


@pytest.mark.parametrize("offset", [-1, -2, -4, -2048])
def test_a_function_at_address_zero_can_be_called(offset):
    lines = [*asm.EXIT, *li(T0, -offset), ("jalr", 0, T0, offset)]
    code = b"".join(asm.encode(*line).to_bytes(4, "little") for line in lines)
    program = Program(file([(LOAD, 0, code, len(code), 5)], entry=4 * len(asm.EXIT)))
    assert program.usage().instructions == len(lines)


def test_memory_that_is_not_touched_costs_nothing():
    program = asm.program([*call(214, 0), *show(A0)])
    small, large = (bn.stats(program, {"cycles": 1000, "memory": 1 << n}) for n in (16, 29))
    assert small.committed_bits == large.committed_bits < 2_000_000


def test_a_verifier_must_agree_to_other_sizes_of_memory():
    program = asm.program(TURNS)
    statement, proof = bn.prove(program, {"cycles": 200, "stack": 64})
    with pytest.raises(bn.InvalidProof, match="'stack' is 64"):
        bn.verify(program, statement, proof)
    bn.verify(program, statement, proof, expect={"stack": 64})
    with pytest.raises(bn.Unsatisfied, match="outside its memory"):
        bn.run(program, {"input": b"\x09", "stack": 64})


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"cycles": -1}, "at least 1"),
        ({"cycles": 1 << 60}, "too many segments"),
        ({"cycles": 1 << 26, "segment_cycles": 1 << 26}, "too many cycles in one proof"),
        ({"cycles": 100, "segment_cycles": 1000}, "power of two"),
        ({"cycles": 100, "memory": 1 << 31}, "too many bytes of memory"),
        ({"cycles": 100, "stack": 0}, "32 or more"),
        ({"cycles": 100, "trace": [0]}, "'trace' is not an input"),
        ({"cycles": 100, "input": "text"}, "pass bytes"),
    ],
)
def test_bad_arguments_are_refused(inputs, message):
    with pytest.raises(bn.InputError, match=message):
        bn.prove(asm.program(TURNS), inputs)


def test_an_output_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("binius_py.vm.execution.MOST_OUTPUT_BYTES", 7)
    assert len(bn.run(asm.program(write(DATA, 7)), {})["output"]) == 7
    with pytest.raises(bn.TooLarge, match="limit of 7 bytes"):
        bn.run(asm.program(write(DATA, 8)), {})


def test_a_program_takes_the_options_of_any_circuit(tmp_path, backend_name):
    (tmp_path / "turns.elf").write_bytes(asm.elf([*TURNS, *asm.EXIT]))
    program = pickle.loads(pickle.dumps(Program.from_file(tmp_path / "turns.elf")))
    inputs = {"input": np.array([5], np.uint8), "cycles": 200}
    options = {"security": 128, "context": b"use"}
    statement, proof = bn.prove(program, inputs, small=True, backend=backend_name, **options)
    bn.verify(program, statement, proof, **options)
    assert program.name == "turns"


def test_many_runs_fail_alone_and_aggregate():
    program = asm.program(TURNS)
    tasks = [{"input": data, "cycles": 200} for data in (b"\1", b"\xff", b"\2")]
    first, spent, last = bn.prove_many(program, tasks)
    assert isinstance(spent.error, bn.Unsatisfied)
    combined = bn.aggregate(program, [first, last])
    statements = [first.statement, last.statement]
    bn.verify_aggregate(program, statements, combined, expect={"output": b"con"})
