"""Long runs, at sizes that make them short."""

import dataclasses
import struct
import subprocess
import sys
import threading
from functools import cache

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.job import Job
from binius_py.api.verifying import statement_bytes, system_for, verify_bytes
from binius_py.files.aggregate import Aggregate
from binius_py.files.chain import ENDS
from binius_py.vm import firmware, joining
from tests.vm import assembler as asm
from tests.vm.assembler import DATA, S0, S1, SP, T0, T1, T2, call, li, read, show, write
from tests.vm.cheating import unprepared

SIZES = {"stack": 64, "segment_cycles": 64}
# It reads a count, and sums the squares up to it on the stack. A segment has 11 products.
SQUARES = [*read(DATA, 4), *li(S0, DATA), ("lw", T0, S0, 0), *write(asm.CONSTANTS, 1)]
SQUARES += [("mul", T1, T0, T0), ("add", T2, T2, T1), ("sw", T2, SP, -4), ("addi", T0, T0, -1)]
SQUARES += [("bne", T0, 0, -16), ("lw", S1, SP, -4), *show(S1)]
OUTPUT = b"c" + struct.pack("<I", sum(i * i for i in range(13)))
INPUTS = {"input": b"\x0c", "cycles": 192, **SIZES}
EXPECT = {"output": OUTPUT, "stack": 64}


def squares():
    return asm.program(SQUARES)


@cache
def whole():
    return bn.prove(squares(), INPUTS, context=b"use")


def segments(program=None, inputs=INPUTS):
    """Each one's inputs."""
    chain = Job.of(program or squares(), inputs).chain
    return [
        chain.circuit.prepare(**{**task, "place": np.uint32(task["place"])})
        for task in chain.tasks()
    ]


def proved(inputs):
    return bn.prove(unprepared(squares()), inputs)


def joined(pairs):
    """As a prover would join these segments."""
    statement, _ = whole()
    return statement, joining.join(
        bn.VerifyingKey(*system_for(squares(), statement)), pairs, b"", {}
    )


def test_a_long_run_is_one_proof():
    statement, proof = whole()
    assert statement.constants["segments"] == 3 and list(statement.outputs) == ["output"]
    bn.verify(squares(), statement, proof, expect=EXPECT, context=b"use")
    with pytest.raises(bn.InvalidProof, match="other statements or contexts"):
        bn.verify(squares(), statement, proof, expect=EXPECT)


def test_long_runs_with_one_output_differ_only_in_what_is_random():
    other = bn.prove(squares(), {**INPUTS, "input": b"\x0c\0\0\0 and more"}, context=b"use")
    ours, theirs = (Aggregate.from_bytes(proof) for _, proof in (whole(), other))
    assert other[0] == whole()[0] and theirs.outline == ours.outline
    assert len(theirs.joints) == len(ours.joints) and not set(theirs.joints) & set(ours.joints)


def test_long_and_short_runs_are_aggregated_together():
    short = bn.prove(squares(), {**INPUTS, "segment_cycles": 256})
    statements, contexts = [whole()[0], short[0], whole()[0]], [b"use", b"", b"use"]
    combined = bn.aggregate(squares(), [whole(), short, whole()], context=contexts)
    key = bn.aggregate_key(squares(), statements, combined, {"stack": 64})
    assert key.statements == 3
    for each in (squares(), bn.AggregateKey.from_bytes(key.to_bytes())):
        bn.verify_aggregate(each, statements, combined, expect=EXPECT, context=contexts)


def test_its_key_is_plain_data_that_needs_no_frontend(tmp_path):
    statement, proof = whole()
    key = bn.VerifyingKey.of(squares(), statement, {"stack": 64})
    assert bn.VerifyingKey.from_bytes(key.to_bytes()).identity == key.identity
    for name, data in {
        "key": key.to_bytes(),
        "json": statement.to_json().encode(),
        "proof": proof,
    }.items():
        (tmp_path / name).write_bytes(data)
    script = f"""if True:
        import sys, pathlib, binius_py as bn
        read = lambda name: (pathlib.Path({str(tmp_path)!r}) / name).read_bytes()
        key = bn.VerifyingKey.from_bytes(read("key"))
        bn.verify(key, key.read_statement(read("json")), read("proof"), context=b"use")
        assert not any("frontend" in name or "binius_py.vm" in name for name in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_least_budget_fits_and_one_less_does_not():
    least = squares().usage(b"\x28", **SIZES).cycles
    assert least > 4 * 64
    bn.run(squares(), {**INPUTS, "input": b"\x28", "cycles": least})
    for each in (bn.run, bn.prove):
        with pytest.raises(bn.Unsatisfied, match="is spent"):
            each(squares(), {**INPUTS, "input": b"\x28", "cycles": least - 1})


def test_every_budget_past_the_one_that_is_named_fits():
    """One proof of 1,024 cycles has room for it, and three segments of 512 do not."""
    lines = [*[("mul", T0, T0, T0)] * 100, *call(0x10000, DATA, DATA) * 5, *call(0x10001, DATA) * 3]
    program, sizes = asm.program(lines, zeros=256), {"segment_cycles": 512}
    least = program.usage(**sizes).cycles
    for cycles in range(least, least + 1024, 64):
        bn.run(program, {"cycles": cycles, **sizes})


def test_an_output_too_long_to_join_is_refused_before_any_segment_is_compiled():
    with pytest.raises(bn.InputError, match="to 4,194,304 bytes"):
        bn.VerifyingKey.of(squares(), None, {"cycles": 1 << 26, "output_bytes": 1 << 23})


def test_segments_join_across_calls_full_tables_and_the_end_of_the_run():
    lines = [*read(DATA + 32, 90), *call(0x10000, DATA, DATA + 32) * 2, *[("mul", T0, T0, T0)] * 25]
    program = asm.program([*lines, *write(DATA, 40)])
    inputs = {"input": bytes(range(100)), **SIZES}
    used, joints = program.usage(**inputs), []
    for each in segments(program, {**inputs, "cycles": used.cycles + 128}):
        statement, proof = bn.prove(unprepared(program), each)
        assert statement.outputs["output"].tobytes() == used.output
        system, terms = system_for(program, statement)
        verify_bytes(system, terms, statement_bytes(statement, system), proof, b"")
        joints += [joint.tobytes() for joint in statement.outputs[ENDS.name]]
    assert joints[0] == joints[-1] == bytes(32) and joints[1:-1:2] == joints[2::2]
    assert len(set(joints)) == len(joints) // 2, "even a halted machine's joints all differ"


def test_more_segments_than_one_node_takes_fit_the_key(monkeypatch):
    for module in ("vm.joining", "recursion.tree"):
        monkeypatch.setattr(f"binius_py.{module}.MAX_CHILDREN", 2)
    statement, proof = bn.prove(squares(), INPUTS)
    assert statement == whole()[0]
    bn.verify(bn.VerifyingKey.of(squares(), statement, {"stack": 64}), statement, proof)


def test_a_full_node_does_not_wait_for_the_next_segment(monkeypatch):
    """So the proofs in memory do not grow with the run."""
    whole()  # before the spy
    begun, prove_tree = threading.Event(), joining.prove_tree
    monkeypatch.setattr(joining, "MAX_CHILDREN", 2)
    monkeypatch.setattr(joining, "prove_tree", lambda *it: begun.set() or prove_tree(*it))

    def pairs():
        for index, each in enumerate(segments()):
            assert begun.wait(60) if index == 2 else not begun.is_set()
            yield proved(each)

    joined(pairs())


def test_segments_are_proved_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    options = {
        "processes": False,
        "dashboard_address": None,
        "n_workers": 1,
        "threads_per_worker": 1,
    }
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **options) as cluster:
        statement, proof = bn.prove(squares(), INPUTS, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 3
    bn.verify(squares(), statement, proof, expect=EXPECT)


@cache
def two_runs():
    return [[proved(each) for each in segments()] for _ in range(2)]


@pytest.mark.soundness
def test_honest_segments_are_accepted():
    bn.verify(squares(), *joined(two_runs()[0]), expect=EXPECT)


@pytest.mark.soundness
@pytest.mark.parametrize(
    "picks",
    [[0, 2], [0, 1], [1, 2], [0, 1, 1], [0, 0, 2], [0, 2, 1], [0, 4, 2], [3, 1, 2], [0, 1, 2] * 2],
    ids=str,
)
def test_segments_dropped_repeated_moved_or_taken_from_another_run(picks):
    pool = [pair for run in two_runs() for pair in run]
    with pytest.raises(bn.InvalidProof, match=r"another number|other statements"):
        bn.verify(squares(), *joined([pool[i] for i in picks]), expect=EXPECT)


@pytest.mark.soundness
def test_a_segment_shows_nothing_on_its_own():
    """Any state may stand behind a joint, so the first segment of any run may state any output."""
    inputs = segments()[0]
    tables(inputs)["output"][1] = ord("X")
    statement, proof = proved(inputs)
    expect = {"stack": 64, "output": statement.outputs["output"]}
    for claim in (statement, dataclasses.replace(statement, outputs={"output": expect["output"]})):
        with pytest.raises(bn.InvalidProof):
            bn.verify(squares(), claim, proof, expect=expect)


def tables(inputs):
    constants = {name: value for name, value in inputs.items() if name != "trace"}
    return bn.vm.program._shaped(squares()._image, **constants)[1].cut(inputs["trace"])


@pytest.mark.soundness
@pytest.mark.parametrize("forgery", ["starts late", "ends early", "another output"])
def test_a_chain_starts_at_the_start_and_ends_with_the_output(forgery):
    inputs = segments()[2 if forgery == "another output" else 1]
    own = tables(inputs)
    if forgery == "starts late":
        own["ends"][1], own["salts"][0] = 1, 0
    elif forgery == "ends early":
        own["ends"][2], own["output"][:] = 1, own["last"][-len(own["output"]) :]
        own["output"][0] = len(OUTPUT)
        own["first"][-3], own["last"][-3] = len(OUTPUT), len(OUTPUT)
    else:
        own["output"][1] ^= 1
    with pytest.raises(bn.Unsatisfied, match="a run's start or its end is wrong"):
        proved(inputs)


@pytest.mark.soundness
@pytest.mark.parametrize("part", ["register", "memory", "output", "pc"])
def test_a_joint_binds_all_of_the_state(part):
    chain = Job.of(squares(), INPUTS).chain
    _, honest, _ = chain.tasks()
    task = {**honest, "values": honest["values"].copy(), "place": list(honest["place"])}
    if part == "pc":
        task["place"][0] = firmware.START
    else:
        task["values"][{"register": 20, "memory": 128 + 15, "output": -1}[part]] ^= 1
    ours, theirs = (bn.run(chain.circuit, each)[ENDS.name] for each in (honest, task))
    assert (ours != theirs).any(axis=1).all()


@pytest.mark.soundness
def test_no_part_of_a_long_runs_proof_may_change():
    statement, proof = whole()
    other = dataclasses.replace(
        statement, outputs={"output": np.frombuffer(b"d" + OUTPUT[1:], np.uint8)}
    )
    places = (0, 8, 12, 15, 80, 3000, len(proof) - 64, len(proof) - 1)
    flipped = [proof[:i] + bytes([proof[i] ^ 1]) + proof[i + 1 :] for i in places]
    for claim, data in [
        (other, proof),
        *((statement, x) for x in [*flipped, proof[:-32], proof[:-64], proof + b"\0"]),
    ]:
        with pytest.raises(bn.InvalidProof):
            bn.verify(squares(), claim, data, expect={"stack": 64}, context=b"use")
