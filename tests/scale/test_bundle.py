import dataclasses
from typing import Annotated

import pytest

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from binius_py.files.bundle import read_parts, write_parts
from tests.api.circuits import mixed, rows

HEADER = 48
SAME_ROWS = {"x": [1] * 4, "k": [2] * 4}


def test_a_bundle_proves_all_the_rows_however_they_divide():
    inputs = {"x": list(range(20, 30)), "k": list(range(10))}
    statement, bundle = bn.prove_bundle(rows, inputs, 3, context=b"c")
    expect = {"y": list(map(mixed, inputs["x"], inputs["k"]))}
    statement = bn.Statement.from_json(statement.to_json())
    bn.verify_bundle(rows, statement, bundle, expect=expect, context=b"c")
    with pytest.raises(bn.InvalidProof):
        bn.verify_bundle(rows, statement, bundle)
    with pytest.raises(bn.InvalidProof):
        bn.verify(rows, statement, bundle, context=b"c")
    statement.outputs["y"][-1] ^= 1
    with pytest.raises(bn.InvalidProof):
        bn.verify_bundle(rows, statement, bundle, context=b"c")


def records(bundle):
    return [bytes.fromhex(f) + len(p).to_bytes(4, "little") + p for f, p in read_parts(bundle)]


def test_a_bundle_verifies_only_whole_and_in_order():
    statement, bundle = bn.prove_bundle(rows, SAME_ROWS, 2)
    header, (first, second) = bundle[:HEADER], records(bundle)
    foreign = records(bn.prove_bundle(rows, SAME_ROWS, 2)[1])[1]
    bn.verify_bundle(rows, statement, header + first + second)
    for body in (second + first, first + first, first + foreign, first, first + second + b"\0"):
        with pytest.raises(bn.InvalidProof):
            bn.verify_bundle(rows, statement, header + body)


def test_a_part_is_no_bundle_and_no_proof_by_itself():
    _, bundle = bn.prove_bundle(rows, SAME_ROWS, 2)
    half = {"x": [1] * 2, "k": [2] * 2}
    one_part = bundle[:12] + (1).to_bytes(4, "little") + bundle[16:HEADER] + records(bundle)[0]
    with pytest.raises(bn.InvalidProof, match="another statement, circuit or context"):
        bn.verify_bundle(rows, bn.prove_bundle(rows, half, 1)[0], one_part)
    with pytest.raises(bn.InvalidProof, match="another statement, circuit or context"):
        bn.verify(rows, bn.prove(rows, half)[0], next(read_parts(bundle))[1])


def test_a_statement_with_more_rows_than_were_proved_is_invalid():
    statement, bundle = bn.prove_bundle(rows, SAME_ROWS, 2)
    longer = dataclasses.replace(statement, outputs={"y": statement.outputs["y"].repeat(2)})
    with pytest.raises(bn.InvalidProof, match="same first axis"):
        bn.verify_bundle(rows, longer, bundle)


@pytest.mark.parametrize(
    "inputs, parts, reason",
    [({"x": [1, 2], "k": 1}, 2, "same first axis"), (SAME_ROWS, 5, "4 rows cannot be cut")],
)
def test_inputs_that_do_not_divide_are_refused(inputs, parts, reason):
    with pytest.raises(bn.InputError, match=reason):
        bn.prove_bundle(rows, inputs, parts)


@bn.circuit
def running_sum(x: bn.Private[Annotated[bn.u32, None]]):
    return {"sums": bn.scan(lambda total, x: (total + x, total + x), bn.u32(0), x)[1]}


@bn.circuit(batch=True)
def counts_rows(x: bn.Private[Annotated[bn.u32, None]]):
    return {"y": x + len(x) // 600}


@bn.circuit(batch=True)
def odd_at_300(x: bn.Private[Annotated[bn.u32, None]]):
    return {"y": x + int(len(x) == 300)}


NOT_BATCHES = pytest.mark.parametrize(
    "circuit, inputs, parts",
    [
        (BUILTINS["sha256"], {"message": bytes(64)}, 2),
        (BUILTINS["hmac_sha256"], {"key": bytes(4), "message": [b"message"] * 4}, 2),
        (running_sum, {"x": [1, 2, 3, 4]}, 2),
        (counts_rows, {"x": [1] * 600}, 2),
        (odd_at_300, {"x": [1] * 600}, 2),
    ],
    ids=["one message", "a shared key", "a running sum", "an odd whole", "odd parts"],
)


@NOT_BATCHES
def test_what_is_no_batch_is_refused_before_any_part_is_proved(circuit, inputs, parts, monkeypatch):
    monkeypatch.setattr("binius_py.scale.bundle.prove_many", None)
    with pytest.raises((bn.InputError, bn.CircuitError), match="cannot be cut into parts"):
        bn.prove_bundle(circuit, inputs, parts)


@NOT_BATCHES
def test_a_prover_that_cuts_it_anyway_is_refused(circuit, inputs, parts, monkeypatch):
    with monkeypatch.context() as dishonest:
        dishonest.setattr(bn.Circuit, "check_batch", lambda *_: None)
        forged = bn.prove_bundle(circuit, inputs, parts)
    with pytest.raises(bn.InvalidProof, match="cannot be cut into parts"):
        bn.verify_bundle(circuit, *forged)


def test_a_bundle_without_proofs_is_refused_before_its_rows_are_compared(monkeypatch):
    statement, bundle = bn.prove_bundle(rows, SAME_ROWS, 2)
    hollow = write_parts(bundle[:HEADER], [(name, b"") for name, _ in read_parts(bundle)])
    monkeypatch.setattr(bn.Circuit, "check_batch", lambda *_: pytest.fail("they were compared"))
    with pytest.raises(bn.InvalidProof, match="not a binius-py proof"):
        bn.verify_bundle(rows, statement, hollow)


def test_a_key_verifies_a_bundle_only_if_it_records_a_batch():
    proved = bn.prove_bundle(rows, SAME_ROWS, 2)
    key = bn.VerifyingKey.of(rows, {"x": (2,), "k": (2,)})
    bn.verify_bundle(key, *proved, shapes={"x": (4,)})
    with pytest.raises(bn.InvalidProof, match="against the circuit's source"):
        bn.verify_bundle(dataclasses.replace(key, batch=False), *proved)
    assert not bn.VerifyingKey.of(running_sum, {"x": (2,)}).batch
    assert not bn.VerifyingKey.of(BUILTINS["sha256"], {"message": (32,)}).batch


@pytest.mark.parametrize("name", [name for name, circuit in BUILTINS.items() if circuit.batch])
@pytest.mark.parametrize("shape", [(1, 0), (3, 70), (2, 2, 2100)])
def test_every_built_in_hash_is_a_batch_of_messages(name, shape):
    lengths = {"length": shape[:-1]} if name.endswith("_prefix") else {}
    assert bn.VerifyingKey.of(BUILTINS[name], {"message": shape, **lengths}).batch
