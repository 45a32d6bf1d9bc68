"""Programs' runs, in one proof and in segments, get Python's verdict."""

import json
import struct
from functools import cache
from typing import Annotated

import numpy as np
import pytest
from blake3 import blake3

import binius_py as bn
from tests.vm import assembler as asm
from tests.web import test_aggregates as trees
from tests.web.node import agreed, javascript, needs_node, python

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


# The rest has segments and a node that check nothing, so that they can prove any chain.


@bn.circuit
def segment(ends: bn.Private[Annotated[bn.u8, None, 32]], segments: int):
    return {"before": ends[0, 0] ^ ends[0, 0] ^ 1, "chain ends": ends, "after": bn.u16(2)}


@cache
def segment_key(segments, security=100, ends=2):
    return bn.VerifyingKey.of(
        segment, {"ends": (ends, 32)}, {"segments": segments}, security=security
    )


JOINTS = [bytes(32), b"j" * 32, bytes(32)]


def pair(i, segments, security=100):
    ends = np.frombuffer(b"".join(JOINTS[i : i + 2]), np.uint8).reshape(2, 32)
    return bn.prove(segment, {"ends": ends, "segments": segments}, security=security, backend="cpu")


@cache
def readings(segments, security):
    """The end of a true node's statement."""
    combined = bn.aggregate(segment, [pair(i, segments, security) for i in (0, 1)], backend="cpu")
    end = 82 + 9 * combined[81]
    return combined[end + 36 : end + 4 + struct.unpack_from("<I", combined, end)[0]]


def chain(segments=2, security=100, joints=JOINTS, sent=1):
    names = b"".join(
        blake3(b"\1" + joints[i] + joints[i + 1] + b"\2\0").digest() + blake3().digest()
        for i in (0, 1)
    )
    shown = blake3(names).digest() + readings(segments, security)
    kinds = (segment_key(segments, security),), (trees.idle_key(len(shown)), (0, 2))
    proof = bn.prove(trees.idle, {"shown": shown}, backend="cpu")[1]
    combined = (
        b"BNAGGRE\n\2\0\0\0" + trees.outline_of(kinds) + trees.sized(shown) + trees.sized(proof)
    )
    statement = pair(0, segments, security)[0].to_dict()
    del statement["outputs"]["chain ends"]
    header = b"BNCHAIN\n" + struct.pack("<II", 2, sent)
    return (
        trees.key_bytes(*kinds),
        json.dumps(statement),
        header + b"".join(joints[1 : 1 + sent]) + combined,
    )


def test_no_part_of_a_chains_framing_can_change():
    key, statement, proof = chain()
    assert agreed(key, statement, proof).verdict == "ok"
    flipped = [proof[:i] + bytes([proof[i] ^ 1]) + proof[i + 1 :] for i in (0, 8, 12, 15, 16, 47)]
    for damaged in (*flipped, proof[:40], proof[48:], proof + b"\0"):
        assert agreed(key, statement, damaged).verdict == "InvalidProof"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"segments": 3}, "another number"),
        ({"segments": 3, "sent": 2}, "another number"),
        ({"security": 101}, "too few bits"),
        ({"joints": [b"s" * 32, *JOINTS[1:]]}, "other statements"),
        ({"joints": [*JOINTS[:2], b"e" * 32]}, "other statements"),
    ],
    ids=["the count", "too small a tree", "a weak node", "starts late", "ends early"],
)
def test_a_chain_that_is_not_whole_is_invalid(change, reason):
    answer = agreed(*chain(**change))
    assert answer.verdict == "InvalidProof" and reason in answer.value


def test_a_segment_shows_nothing_on_its_own():
    statement, proof = pair(0, 2)
    assert "on its own" in agreed(segment_key(2).to_bytes(), statement.to_json(), proof).value


@pytest.mark.parametrize(
    ("leaves", "reason"), [([(2, 100, 3)], "not two hashes"), ([(2,), (3,)], "two kinds")], ids=str
)
def test_a_key_that_is_nearly_a_chains_verifies_nothing(leaves, reason):
    keys = [segment_key(*each) for each in leaves]
    groups = [(i, 2 // len(keys)) for i in range(len(keys))]
    # The node's statement must have one of these sizes.
    sizes = (32 + len(readings(2, 100)) + 16 * more for more in range(6))
    (data,) = (
        each
        for size in sizes
        for each in [trees.key_bytes(*((key,) for key in keys), (trees.idle_key(size), *groups))]
        if python(bn.AggregateKey.from_bytes, each).verdict == "ok"
    )
    statement = json.loads(chain()[1]) | {"fingerprint": keys[0].fingerprint}
    statement["private"]["ends"]["shape"] = keys[0].system.interface.private[0].shape
    assert reason in agreed(data, json.dumps(statement), chain()[2]).value
