import dataclasses
import json

import numpy as np
import pytest

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from tests.api.circuits import rows
from tests.fixtures.test_stored_files import load

INPUTS = {"x": [1, 2], "k": [3, 4]}


@pytest.fixture(scope="module")
def proofs():
    return {bits: bn.prove(rows, INPUTS, security=bits) for bits in (100, 127, 128)}


def test_a_verifier_accepts_what_it_asks_for_and_more(proofs):
    for bits, proved in proofs.items():
        assert proved[0].security == bits
        bn.verify(rows, *proved)
        bn.verify(rows, *proved, security=bits)


@pytest.mark.parametrize("bits", [100, 127])
def test_a_verifier_refuses_less_than_it_asks_for(proofs, bits):
    for circuit in (rows, bn.VerifyingKey.of(rows, proofs[bits][0])):
        with pytest.raises(bn.InvalidProof, match=f"has {bits} bits"):
            bn.verify(circuit, *proofs[bits], security=128)


def test_a_version_1_proof_has_100_bits_whatever_its_statement_says():
    statement, proof = load(1, "sha256")
    for claimed in (100, 128):
        stated = dataclasses.replace(statement, security=claimed)
        with pytest.raises(bn.InvalidProof, match="100 bits"):
            bn.verify(BUILTINS["sha256"], stated, proof, security=128)


def test_a_weak_proof_does_not_pass_under_a_strong_statement(proofs):
    with pytest.raises(bn.InvalidProof, match="bits"):
        bn.verify(rows, proofs[128][0], proofs[100][1], security=128)
    with pytest.raises(bn.InvalidProof, match="fingerprint"):
        bn.verify(rows, dataclasses.replace(proofs[100][0], security=128), proofs[100][1])


def test_a_key_fixes_its_level(proofs):
    key = bn.VerifyingKey.of(rows, proofs[100][0], security=128)
    key = bn.VerifyingKey.from_bytes(key.to_bytes())
    assert key.security == 128
    bn.verify(key, *proofs[128])
    with pytest.raises(bn.InvalidProof, match="the key is for version 2 and 128 bits"):
        bn.verify(key, *proofs[100])


def test_a_key_for_a_stored_statement_has_that_statements_version():
    statement, proof = load(1, "sha256")
    key = bn.VerifyingKey.from_bytes(bn.VerifyingKey.of(BUILTINS["sha256"], statement).to_bytes())
    bn.verify(key, statement, proof)
    assert json.loads(statement.to_json())["version"] == key.version == 1
    with pytest.raises(bn.InvalidProof, match="the key is for version 2"):
        bn.verify(bn.VerifyingKey.of(BUILTINS["sha256"], statement.shapes), statement, proof)


@pytest.mark.parametrize("bits", [0, 99, 129])
def test_a_level_out_of_range_is_refused_everywhere(proofs, bits):
    statement, proof = proofs[100]
    for call in (
        lambda: bn.prove(rows, INPUTS, security=bits),
        lambda: bn.prove_many(rows, [INPUTS], security=bits),
        lambda: bn.stats(rows, INPUTS, security=bits),
        lambda: bn.verify(rows, statement, proof, security=bits),
        lambda: bn.VerifyingKey.of(rows, statement, security=bits),
        lambda: bn.Statement.from_json(json.dumps(statement.to_dict() | {"security": bits})),
    ):
        with pytest.raises(bn.InputError, match="100 to 128"):
            call()


def test_a_bundle_has_the_level_of_its_parts():
    circuit, inputs = BUILTINS["blake3"], {"message": np.zeros((4, 8), np.uint8)}
    key = bn.VerifyingKey.of(circuit, {"message": (2, 8)}, security=110)
    key = bn.VerifyingKey.from_bytes(key.to_bytes())
    statement, bundle = bn.prove_bundle(circuit, inputs, 2, security=110)
    for target in (circuit, key):
        bn.verify_bundle(target, key.read_statement(statement.to_json()), bundle, security=110)
        with pytest.raises(bn.InvalidProof, match="has 110 bits"):
            bn.verify_bundle(target, statement, bundle, security=111)


def test_a_small_proof_is_shorter_as_stats_foretell():
    circuit, inputs, sizes = BUILTINS["blake3"], {"message": np.zeros((512, 64), np.uint8)}, []
    for small in (False, True):
        statement, proof = bn.prove(circuit, inputs, small=small)
        bn.verify(circuit, statement, proof)
        assert len(proof) == pytest.approx(bn.stats(circuit, inputs, small=small).proof_bytes, 0.05)
        sizes.append(len(proof))
    assert sizes[1] < 0.8 * sizes[0]
