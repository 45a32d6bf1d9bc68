"""Provers that lie about signs, slices and matrix products."""

import json
from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.protocol import prover
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from tests.frontend.harness import in_chip
from tests.soundness.compiled import evaluate_unchecked
from tests.soundness.test_circuit_checks import prove_unchecked

TABLE = np.arange(256, dtype=np.uint8)

# A function of a private i8, a value that passes it, and one that does not.
CHECKS = {
    "a negative index whose bits name a row": (lambda i: bn.u8(TABLE)[i], 127, -1),
    "a slice one past the end": (lambda i: bn.dynamic_slice(TABLE[:9], i, 4), 5, 6),
    "a start whose low bits fit": (lambda i: bn.dynamic_slice(TABLE[:9], i, 2), 7, 64),
    "a start whose bits name a row": (lambda i: bn.dynamic_slice(TABLE, i, 2), 127, -128),
    "a window past the end": (in_chip(lambda i: bn.stack([i] * 9)[i + np.arange(4)]), 5, 6),
    "a signed division by zero": (lambda i: -7 // i, -1, 0),
    "a signed comparison": (lambda i: bn.assert_true(i > 5), 6, -1),
}


@pytest.mark.parametrize("check", CHECKS)
def test_the_verifier_makes_the_check(check):
    function, good, bad = CHECKS[check]

    @bn.circuit
    def circuit(i: bn.Private[bn.i8]):
        function(i)

    bn.verify(circuit, *prove_unchecked(circuit, {"i": good}))
    with pytest.raises(bn.InvalidProof):
        bn.verify(circuit, *prove_unchecked(circuit, {"i": bad}))


@bn.circuit
def layer(a: bn.Private[Annotated[bn.i8, 3, 20]], x: bn.Private[Annotated[bn.i8, 20]]):
    y = a.astype(bn.i32) @ x.astype(bn.i32)
    return {"y": y, "running": y.cumsum(), "top": y.max()}


def test_no_chip_of_a_matrix_product_takes_another_witnesss_rows():
    rng = np.random.default_rng(0)
    ours, theirs = (
        {"a": rng.integers(-128, 128, (3, 20)), "x": rng.integers(-128, 128, 20)} for _ in range(2)
    )
    system, statement, records = evaluate_unchecked(layer, ours)
    others, data = evaluate_unchecked(layer, theirs)[2], statement_bytes(statement, system)
    bn.verify(layer, statement, prover.prove(system, data, records, get_host()))
    for i in range(len(records)):
        mixed = [*records[:i], others[i], *records[i + 1 :]]
        with pytest.raises(bn.InvalidProof):
            bn.verify(layer, statement, prover.prove(system, data, mixed, get_host()))


def typed_as(private, public, output):
    """The same chips and links, whatever the signs."""

    @bn.circuit
    def mix(x: bn.Private[private], k: bn.Public[public]):
        return {"y": x.view(output) ^ k.view(output)}

    return mix


def retyped(statement, section, name, kind):
    document = json.loads(statement.to_json())
    document[section][name]["type"] = kind
    return bn.Statement.from_json(json.dumps(document))


@pytest.mark.parametrize(("section", "name"), [("public", "k"), ("outputs", "y")])
@pytest.mark.parametrize(("ours", "theirs"), [(bn.i32, "u32"), (bn.u32, "i32")])
def test_a_statement_cannot_change_a_sign(section, name, ours, theirs):
    circuit = typed_as(ours, ours, ours)
    statement, proof = bn.prove(circuit, {"x": 1, "k": 2})
    for verifier in (circuit, bn.VerifyingKey.of(circuit, statement)):
        bn.verify(verifier, retyped(statement, section, name, ours.__name__), proof)
        with pytest.raises(bn.InvalidProof, match="types"):
            bn.verify(verifier, retyped(statement, section, name, theirs), proof)


@pytest.mark.parametrize("place", range(3))
def test_a_proof_is_bound_to_each_sign(place):
    types = [bn.i32 if i == place else bn.u32 for i in range(3)]
    inputs = {"x": 1, "k": 2}
    proof = bn.prove(typed_as(*[bn.u32] * 3), inputs)[1]
    claim = bn.prove(typed_as(*types), inputs)[0]
    with pytest.raises(bn.InvalidProof):
        bn.verify(typed_as(*types), claim, proof)


def test_version_1_has_no_signed_types():
    """Its fingerprint has no room for a sign, so it would be that of the unsigned circuit."""
    signed, unsigned = typed_as(bn.i32, bn.u32, bn.u32), typed_as(*[bn.u32] * 3)
    statement = bn.prove(unsigned, {"x": 1, "k": 2})[0]
    old = fingerprint(unsigned.system(statement.shapes, {}, 1), Terms(1)).hex()
    statement = replace(statement, version=1, fingerprint=old)
    assert bn.VerifyingKey.of(unsigned, statement).fingerprint == old
    with pytest.raises(bn.InputError, match="no signed types"):
        bn.VerifyingKey.of(signed, statement)
    with pytest.raises(bn.InputError, match="no signed types"):
        retyped(statement, "outputs", "y", "i32")


def test_a_key_has_no_signed_conditions():
    key = bn.VerifyingKey.of(typed_as(bn.u1, bn.u1, bn.u1))
    interface = key.system.interface
    interface = interface._replace(outputs=(interface.outputs[0]._replace(signed=True),))
    data = replace(key, system=replace(key.system, interface=interface)).to_bytes()
    with pytest.raises(bn.InputError, match="unknown type"):
        bn.VerifyingKey.from_bytes(data)
