"""Aggregates and their keys get Python's verdict."""

import json
import struct
from functools import cache
from typing import Annotated

import numpy as np
import pytest
from blake3 import blake3
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from tests.web.node import javascript, needs_node, python

pytestmark = needs_node


@bn.circuit(demand="k")
def leaf(x: bn.Private[Annotated[bn.u64, None, 2]], k: bn.Public[bn.u64]):
    """It has a shuffle, products, assertions, constants and the counter."""
    return {"y": bn.field_mul(x, x)[bn.argsort(x[:, 0] ^ k ^ 5)[0]][0]}


@cache
def key_of(rows):
    return bn.VerifyingKey.of(leaf, {"x": (rows, 2), "k": ()})


def pair(k, rows=40, context=b""):
    inputs = {"x": np.arange(2 * rows).reshape(rows, 2), "k": k}
    return bn.prove(leaf, inputs, context=context, backend="cpu")


def files(statements, combined):
    key = bn.aggregate_key(leaf, statements, combined)
    return key.to_bytes(), [each.to_dict() for each in statements], combined


@cache
def two():
    pairs = [pair(0), pair(1)]
    return files([each for each, _ in pairs], bn.aggregate(key_of(40), pairs, backend="cpu"))


@cache
def three():
    """They have one k, and the last two are the same."""
    other = bn.prove(leaf, {"x": np.arange(80).reshape(40, 2) + 9, "k": 0}, backend="cpu")
    pairs = [pair(0), other, other]
    return files([each for each, _ in pairs], bn.aggregate(key_of(40), pairs, backend="cpu"))


KS = [{"k": 0}, {"k": 1}]


def agreed(key, statements, combined, **options):
    def verify():
        read = [bn.Statement.from_json(json.dumps(each)) for each in statements]
        bn.verify_aggregate(bn.AggregateKey.from_bytes(key), read, combined, **options)

    ours = javascript("verifyAggregate", key, json.dumps(statements), combined, options)
    theirs = python(verify)
    assert ours.verdict == theirs.verdict, (ours, theirs)
    return ours


def test_a_tree_of_unlike_proofs_gives_each_claim_in_order():
    key, statements, combined = two()
    first, odd = [bn.Statement.from_json(json.dumps(each)) for each in statements], pair(2, 3, b"c")
    contexts = [b"", b"", b"c"]
    combined = bn.aggregate(leaf, [(first, combined), odd], context=contexts, backend="cpu")
    key, statements, _ = files([*first, odd[0]], combined)
    result = agreed(key, statements, combined, expect=[*KS, {"k": 2}], context=contexts).value
    assert result["identity"] == bn.AggregateKey.from_bytes(key).identity
    assert [claim["public"]["k"]["words"] for claim in result["claims"]] == [[0], [1], [2]]
    assert [claim["private"]["x"]["shape"][0] for claim in result["claims"]] == [40, 40, 3]


@pytest.mark.parametrize(
    ("order", "options", "verdict"),
    [
        ([0, 1], {"expect": KS}, "ok"),
        ([1, 0], {"expect": KS[::-1]}, "InvalidProof"),
        ([0, 0], {"expect": KS[0]}, "InvalidProof"),
        ([0], {"expect": KS[0]}, "InvalidProof"),
        ([0, 1, 1], {"expect": [*KS, KS[1]]}, "InvalidProof"),
        ([0, 1], {"expect": KS[0]}, "InvalidProof"),
        ([0, 1], {"expect": [KS[0], {}]}, "InputError"),
        ([0, 1], {"expect": [*KS, {}]}, "InputError"),
        ([0, 1], {"expect": KS, "context": [b"", b"c"]}, "InvalidProof"),
        ([0, 1], {"expect": KS, "security": 101}, "InvalidProof"),
    ],
    ids=str,
)
def test_it_shows_just_its_statements_in_their_order(order, options, verdict):
    key, statements, combined = two()
    assert agreed(key, [statements[i] for i in order], combined, **options).verdict == verdict


def test_the_statements_are_one_json_array_or_an_array_of_files():
    key, statements, combined = two()
    texts, options = [json.dumps(each) for each in statements], {"expect": KS}
    assert javascript("verifyAggregate", key, texts, combined, options).verdict == "ok"
    assert "verifyAggregate" in javascript("verify", key, texts[0], combined).value
    assert "own key" in javascript("verifyAggregate", key_of(40).to_bytes(), texts, combined).value
    assert "own key" in javascript("verify", key_of(40).to_bytes(), texts[0], combined).value


@settings(max_examples=4)
@given(st.integers(0, 2**20))
def test_a_damaged_aggregate_is_invalid(at):
    key, statements, combined = two()
    for place in (at % 200, at % len(combined)):
        flipped = combined[:place] + bytes([combined[place] ^ 1]) + combined[place + 1 :]
        for damaged in (flipped, combined[:place]):
            assert agreed(key, statements, damaged, expect=KS).verdict == "InvalidProof"


# The rest has nodes that check nothing, so that they can prove any statement.


@bn.circuit
def idle(shown: bn.Public[Annotated[bn.u8, None]], n: int = 0):
    return {}


@cache
def idle_key(size, n=0, security=100):
    return bn.VerifyingKey.of(idle, {"shown": (size,)}, {"n": n}, security=security)


def sized(data):
    return struct.pack("<I", len(data)) + data


@cache
def parts():
    """The levels of the two leaves' proofs, and the top node's true statement."""
    combined = two()[2]
    start = 12 + 1 + 33 + 33 + 2
    end = start + 1 + 9 * combined[start]
    return combined[start:end], combined[end + 4 :][: struct.unpack_from("<I", combined, end)[0]]


def outline_of(kinds):
    """A kind is a key, and each group's kind and number of proofs."""
    return bytes([len(kinds)]) + b"".join(
        bytes.fromhex(key.fingerprint)
        + bytes([len(groups)])
        + b"".join(bytes(group) + parts()[0] for group in groups)
        for key, *groups in kinds
    )


def key_bytes(*kinds, keys=None):
    outline, keys = outline_of(kinds), keys or [key for key, *_ in kinds]
    hashed = outline + b"".join(bytes.fromhex(key.identity) for key in keys)
    identity = blake3(hashed, derive_key_context="binius-py 2 aggregate key").digest()
    return b"BNAGKEY\n\2\0\0\0" + outline + b"".join(sized(k.to_bytes()) for k in keys) + identity


def under_an_idle_node(shown):
    kinds = (key_of(40),), (idle_key(len(shown)), (0, 2))
    proof = bn.prove(idle, {"shown": shown}, backend="cpu")[1]
    combined = b"BNAGGRE\n\2\0\0\0" + outline_of(kinds) + sized(shown) + sized(proof)
    return key_bytes(*kinds), two()[1], combined


@pytest.mark.parametrize(
    ("at", "reason"), [(0, "other statements"), *((at, "misreads") for at in (32, -48, -32, -16))]
)
def test_a_valid_top_proof_of_a_false_name_or_reading_is_rejected(at, reason):
    shown = bytearray(parts()[1])
    assert agreed(*under_an_idle_node(bytes(shown)), expect=KS).verdict == "ok"
    shown[at] ^= 1
    assert reason in agreed(*under_an_idle_node(bytes(shown)), expect=KS).value


def test_the_framing_cannot_change():
    key, statements, combined = under_an_idle_node(parts()[1])
    for changed in (b"b" + combined[1:], combined[:13] + b"?!" + combined[15:], combined + b"\0"):
        assert agreed(key, statements, changed, expect=KS).verdict == "InvalidProof"


def test_a_weak_node_above_strong_proofs_is_weak():
    strong = bn.VerifyingKey.of(leaf, {"x": (40, 2), "k": ()}, security=128)
    key = key_bytes((strong,), (idle_key(len(parts()[1])), (0, 2)))
    statements = [each | {"security": 128, "fingerprint": strong.fingerprint} for each in two()[1]]
    assert "100 bits" in agreed(key, statements, two()[2], expect=KS, security=128).value


def tower(*heights):
    """Each kind has these groups of the kind before it."""
    size = len(parts()[1]) - 48
    nodes = [
        (idle_key(size + 48 * (i + 1), i), *((i, count) for count in counts))
        for i, counts in enumerate(heights)
    ]
    return (key_of(40),), *nodes


def one_node(*groups, spare=0):
    return (key_of(40),), (idle_key(len(parts()[1]) + spare), *groups)


KEYS = {
    "16 proofs": (lambda: key_bytes(*tower([9, 7])), "ok"),
    "32 groups": (lambda: key_bytes(*tower([1] * 16, [1] * 16)), "ok"),
    "2^20 leaves": (lambda: key_bytes(*tower(*[[16]] * 5)), "ok"),
    "17 proofs": (lambda: key_bytes(*tower([9, 8])), "InputError"),
    "33 groups": (lambda: key_bytes(*tower([1] * 16, [1] * 16, [1])), "InputError"),
    "2^21 leaves": (lambda: key_bytes(*tower(*[[16]] * 5, [2])), "InputError"),
    "an empty group": (lambda: key_bytes(*tower([2, 0])), "InputError"),
    "no kinds": (key_bytes, "InputError"),
    "no node": (lambda: key_bytes((key_of(40),)), "InputError"),
    "a node above itself": (lambda: key_bytes(*one_node((1, 2))), "InputError"),
    "a kind too many": (lambda: key_bytes((key_of(3),), *one_node((1, 2))), "InputError"),
    "a kind twice": (
        lambda: key_bytes((key_of(40),), *one_node((0, 1), (1, 1), spare=48)),
        "InputError",
    ),
    "a longer statement": (lambda: key_bytes(*one_node((0, 2), spare=16)), "InputError"),
    "another kind's key": (
        lambda: key_bytes(*tower([2]), keys=[key_of(40), idle_key(len(parts()[1]), 9)]),
        "InputError",
    ),
    "version 3": (lambda: key_bytes(*tower([2])).replace(b"\2", b"\3", 1), "InputError"),
    "a byte after the end": (lambda: key_bytes(*tower([2])) + b"\0", "InputError"),
}


@pytest.mark.parametrize("name", KEYS)
def test_both_refuse_the_same_keys(name):
    data, verdict = KEYS[name][0](), KEYS[name][1]
    answers = javascript("key", data), python(bn.AggregateKey.from_bytes, data)
    assert [answer.verdict for answer in answers] == [verdict] * 2, answers


@pytest.mark.parametrize("levels", [b"\0", b"\1" + bytes(9), b"\xff" * (1 + 9 * 255)], ids=len)
def test_both_treat_an_outlines_levels_alike(levels, monkeypatch):
    shown = parts()[1]
    monkeypatch.setitem(globals(), "parts", lambda: (levels, shown))
    data = key_bytes(*tower([2]))
    answers = javascript("key", data), python(bn.AggregateKey.from_bytes, data)
    assert answers[0].verdict == answers[1].verdict, answers
