"""Programs' runs, in one proof and in segments, get Python's verdict."""

import pytest

import binius_py as bn
from tests.recursion import chains
from tests.recursion.chains import ZERO, J, K, forged, mixed, pair, run, whole
from tests.vm import assembler as asm
from tests.web import test_aggregates as trees
from tests.web.node import agreed, javascript, needs_node

pytestmark = needs_node

LINES = [*asm.read(asm.DATA, 4), *asm.write(asm.DATA, 4)]


@pytest.mark.parametrize(("segment_cycles", "segments"), [(256, 1), (64, 3)])
def test_a_programs_run_is_verified(segment_cycles, segments):
    program = asm.program(LINES)
    inputs = {"input": b"abcd", "cycles": 192, "stack": 64, "segment_cycles": segment_cycles}
    statement, proof = bn.prove(program, inputs, context=b"use", backend="cpu")
    assert statement.constants["segments"] == segments
    key = bn.VerifyingKey.of(program, statement, {"stack": 64})
    data, text = key.to_bytes(), statement.to_json()
    claim = agreed(data, text, proof, expect={"output": b"abcd"}, context=b"use").value
    assert claim["identity"] == key.identity and list(claim["outputs"]) == ["output"]
    assert javascript("key", data).value["mostStatementBytes"] == key.most_statement_bytes
    assert agreed(data, text, proof).verdict == "InvalidProof"
    other = text.replace(b"abcd".hex(), b"abce".hex())
    assert agreed(data, other, proof, context=b"use").verdict == "InvalidProof"


def of_many(key, statements, combined, **options):
    listed = [each.to_dict() for each in statements]
    return trees.agreed(key.to_bytes(), listed, combined, **options)


def of_one(key, statement, proof):
    return agreed(key.to_bytes(), statement.to_json(), proof)


def test_chains_count_as_one_statement_each():
    claims = of_many(*mixed(), expect=[{"before": x} for x in (0, 0, 1)]).value["claims"]
    assert [list(each["outputs"]) for each in claims] == [["before", "after"]] * 3
    assert javascript("key", mixed()[0].to_bytes()).value["statements"] == 3
    assert of_many(run()[0], [whole()], run()[1]).verdict == "ok"


@pytest.mark.parametrize("joints", chains.FALSE_JOINTS.values(), ids=list(chains.FALSE_JOINTS))
def test_the_joints_cannot_change(joints):
    key, statements, combined = mixed()
    assert of_many(key, statements, combined[:-64] + joints).verdict == "InvalidProof"


def test_the_joints_have_a_limit():
    assert "too many joints" in of_one(run()[0], whole(), run()[1] + J * 16384).value


@pytest.mark.parametrize("ends", [(K, J, J, ZERO), (ZERO, J, J, K)], ids=["late", "early"])
def test_a_chain_that_is_not_whole_is_invalid(ends):
    key, proof = forged([pair(*ends[:2]), pair(*ends[2:])], [J])
    assert "other statements" in of_one(key, whole(), proof).value


def test_one_chain_has_the_security_that_it_states():
    assert of_one(*chains.under_an_idle_node(100)).verdict == "ok"
    assert "too few bits" in of_one(*chains.under_an_idle_node(101)).value


def test_a_segment_shows_nothing_on_its_own():
    statement, proof = pair(ZERO, J)
    assert "on its own" in of_one(chains.key_of(statement), statement, proof).value
    segments = [statement, pair(J, ZERO)[0]]
    assert of_many(run()[0], segments, run()[1][:-32]).verdict == "InvalidProof"


@pytest.mark.parametrize("name", chains.BROKEN_KEYS)
def test_a_key_with_a_broken_chain_is_refused(name):
    make, reason = chains.BROKEN_KEYS[name]
    answer = javascript("key", make().to_bytes())
    assert answer.verdict == "InputError" and reason in answer.value
