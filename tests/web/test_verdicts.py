"""Whole proofs, as the two verifiers' callers see them."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from tests.api.circuits import rows
from tests.circuits.samples import samples
from tests.fixtures import keyed
from tests.web.node import agreed, files_of, javascript, needs_node

pytestmark = needs_node

FIXTURES = Path(__file__).parents[1] / "fixtures"
samples = cache(samples)


def demanded(key, statement):
    read = bn.Statement.from_json(statement)
    values = read.public | read.outputs
    return {name: values[name].tolist() for name in bn.VerifyingKey.from_bytes(key).demands}


def assert_only_the_whole_proof_passes(key, statement, proof):
    expect = demanded(key, statement)
    assert agreed(key, statement, proof, expect=expect).verdict == "ok"
    damaged = proof[:-40] + bytes([proof[-40] ^ 1]) + proof[-39:]
    assert agreed(key, statement, damaged, expect=expect).verdict == "InvalidProof"


@pytest.mark.parametrize("name", BUILTINS)
def test_every_built_in_is_verified(name):
    assert_only_the_whole_proof_passes(*files_of(BUILTINS[name], samples()[name]))


@pytest.mark.parametrize("name", keyed.SORTS)
def test_each_sort_of_fixture_is_verified(name):
    parts = "key", "statement.json", "proof"
    assert_only_the_whole_proof_passes(*(keyed.read(f"{name}.{part}") for part in parts))


def test_the_aggregate_among_the_fixtures_is_verified():
    parts = "aggregate.key", "statements.json", "proof"
    files = [keyed.read(f"aggregate.{part}") for part in parts]
    assert javascript("verifyAggregate", *files, {}).verdict == "ok"


@pytest.mark.parametrize("options", [{}, {"small": True}, {"security": 128}], ids=str)
def test_shuffles_memory_and_products_are_verified(options):
    inputs = {"x": np.arange(700) * 7919 % 1000, "y": np.arange(10).reshape(5, 2)}
    key, statement, proof = files_of(keyed.gadgets, inputs, **options)
    system = bn.VerifyingKey.from_bytes(key).system
    assert system.shuffles and system.products
    assert_only_the_whole_proof_passes(key, statement, proof)


@bn.circuit(demand="k")
def typed(
    x: bn.Private[Annotated[bn.i8, 2]],
    k: bn.Public[bn.i64],
    bits: bn.Public[Annotated[bn.u1, 2]],
    n: int = -3,
):
    return {"x": x, "__proto__": (x.astype(bn.i16) * n)[None], "k+1": (k + 1).astype(bn.u64)}


@cache
def proved():
    return files_of(typed, {"x": [-128, 5], "k": -2, "bits": [1, 0]}, context="é".encode())


def test_the_result_is_the_whole_claim():
    claim = javascript("verify", *proved(), {"expect": {"k": -2}, "context": "é"}).value
    key = bn.VerifyingKey.from_bytes(proved()[0])
    assert claim == {
        "identity": key.identity,
        "fingerprint": key.fingerprint,
        "security": 100,
        "constants": {"n": -3},
        "private": {"x": {"shape": [2]}},
        "public": {
            "k": {"type": "i64", "shape": [], "hex": "f" * 15 + "e", "words": [-2]},
            "bits": {"type": "u1", "shape": [2], "hex": "0100", "words": [1, 0]},
        },
        "outputs": {
            "x": {"type": "i8", "shape": [2], "hex": "8005", "words": [-128, 5]},
            "__proto__": {"type": "i16", "shape": [1, 2], "hex": "0180fff1", "words": [384, -15]},
            "k+1": {"type": "u64", "shape": [], "hex": "f" * 16, "words": [2**64 - 1]},
        },
    }


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"expect": {"k": -2, "n": -3, "k+1": 2**64 - 1, "bits": [True, False]}}, "ok"),
        ({"expect": {"k": -2, "x": b"\x80\5", "__proto__": [[384, -15]]}}, "ok"),
        ({"expect": {"k": -2, "__proto__": [[384, 15]]}}, "InvalidProof"),
        ({"expect": {"k": -2, "__proto__": [384, -15]}}, "InvalidProof"),
        ({"expect": {"k": -2, "__proto__": [[384], [-15, 0]]}}, "InputError"),
        ({"expect": {"k": -2, "n": 3}}, "InvalidProof"),
        ({"expect": {"k": 2}}, "InvalidProof"),
        ({"expect": {"k": [-2]}}, "InvalidProof"),
        ({"expect": {"k": 2**64 - 2}}, "InputError"),
        ({"expect": {"k": -2.5}}, "InputError"),
        ({"expect": {"k": "-2"}}, "InputError"),
        ({"expect": {"k": -2, "bits": [2, 0]}}, "InputError"),
        ({"expect": {}}, "InputError"),
        ({"expect": {"n": 3}}, "InputError"),
        ({"context": b""}, "InvalidProof"),
        ({"security": 101}, "InvalidProof"),
        ({"security": 99}, "InputError"),
        ({"security": 129}, "InputError"),
    ],
    ids=str,
)
def test_the_options_have_pythons_effect(change, verdict):
    options = {"expect": {"k": -2}, "context": "é".encode()} | change
    assert agreed(*proved(), **options).verdict == verdict


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"expected": {"n": 3}}, "no option 'expected'"),
        ({"expect": {"k": -2, "m": 3}}, "'m' is not in the statement"),
        ({"expect": 7}, "must be an object"),
        ({"expect": {"k": 2.0**60}}, "exact integer"),
        ({"context": 7}, "must be bytes"),
    ],
    ids=str,
)
def test_a_slip_in_the_options_gives_no_verdict(change, reason):
    answer = javascript("verify", *proved(), {"expect": {"k": -2}, "context": "é"} | change)
    assert answer.verdict == "InputError" and reason in answer.value


@cache
def hashed():
    return files_of(BUILTINS["sha256"], {"message": b"abc"})


def test_an_expected_value_may_be_bytes_or_hex():
    digest = hashlib.sha256(b"abc")
    for value in (digest.digest(), f"0x{digest.hexdigest().upper()}"):
        assert javascript("verify", *hashed(), {"expect": {"digest": value}}).verdict == "ok"


@settings(max_examples=100)
@given(st.integers(0, 2**20), st.integers(0, 255), st.integers(0, 2), st.integers(0, 2))
def test_a_damaged_proof_is_invalid(at, byte, removed, added):
    key, statement, proof = hashed()
    at %= len(proof)
    damaged = proof[:at] + bytes([byte] * added) + proof[at + removed :]
    assert agreed(key, statement, damaged).verdict == ("InvalidProof", "ok")[damaged == proof]


def test_files_of_version_1_and_bundles_point_to_the_python_command():
    old = [
        (FIXTURES / f"v1/merkle_membership.{suffix}").read_bytes()
        for suffix in ("key", "statement.json", "proof")
    ]
    key, statement, proof = hashed()
    bundle = bn.prove_bundle(rows, {"x": [1, 2], "k": [3, 4]}, 2, backend="cpu")[1]
    old_statement = json.loads(statement) | {"version": 1}
    del old_statement["security"]
    for files, verdict in [
        (old, "InputError"),
        ((key, json.dumps(old_statement).encode(), proof), "InvalidProof"),
        ((key, statement, old[2]), "InvalidProof"),
        ((key, statement, bundle), "InvalidProof"),
    ]:
        answer = javascript("verify", *files)
        assert answer.verdict == verdict and "`binius verify`" in answer.value
