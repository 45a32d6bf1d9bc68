"""Honest proofs of statements whose shapes make the circuit mean something else."""

from dataclasses import replace
from typing import Annotated

import pytest

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS


@bn.circuit
def same_key(key: bn.Private[bn.u32], plain: bn.Public[Annotated[bn.u32, None]]):
    return {"cipher": plain + key}


@bn.circuit
def first_byte(data: bn.Private[bn.u8]):
    return {"first": data[0]}


@bn.circuit
def offset(x: bn.Private[bn.u32], by: bn.Public[bn.u32]):
    return {"x": x + by}


@pytest.fixture(scope="module")
def a_key_for_each_row():
    return bn.prove(same_key, {"key": [1, 2], "plain": [5, 5]})


def test_a_bare_input_is_one_word(a_key_for_each_row):
    bn.verify(same_key, *bn.prove(same_key, {"key": 1, "plain": [5, 5]}))
    with pytest.raises(bn.InvalidProof, match=r"shapes=\{'key': \(2,\)\}.*Annotated\[u32, 2\]"):
        bn.verify(same_key, *a_key_for_each_row)


def test_bare_bytes_have_one_axis():
    bn.verify(first_byte, *bn.prove(first_byte, {"data": b"ab"}))
    with pytest.raises(bn.InvalidProof, match="one axis of bytes"):
        bn.verify(first_byte, *bn.prove(first_byte, {"data": [b"ab"]}))


def test_a_shape_is_refused_before_the_circuit_runs(a_key_for_each_row):
    @bn.circuit
    def untouched(key: bn.Private[bn.u32], plain: bn.Public[Annotated[bn.u32, None]]):
        pytest.fail("it was traced")

    with pytest.raises(bn.InvalidProof, match="is one word"):
        bn.verify(untouched, *a_key_for_each_row)


def test_the_verifier_pins_a_shape_with_shapes_or_a_key(a_key_for_each_row):
    bn.verify(same_key, *a_key_for_each_row, shapes={"key": (2,)})
    key = bn.VerifyingKey.of(same_key, {"key": (2,), "plain": (2,)})
    bn.verify(key, *a_key_for_each_row)
    for target in (same_key, key):
        with pytest.raises(bn.InvalidProof, match=r"'plain' has shape \(2,\), not \(3,\)"):
            bn.verify(target, *a_key_for_each_row, shapes={"key": (2,), "plain": (3,)})


def test_an_expected_input_pins_itself_and_an_expected_output_pins_nothing():
    proved = bn.prove(offset, {"x": 1, "by": [1, 2]})
    bn.verify(offset, *proved, expect={"by": [1, 2]})
    with pytest.raises(bn.InvalidProof, match=r"bare Public\[u32\]"):
        bn.verify(offset, *proved)
    with pytest.raises(bn.InvalidProof, match=r"bare Private\[u32\]"):
        bn.verify(offset, *bn.prove(offset, {"x": [1, 2], "by": 1}), expect={"x": [2, 3]})


def test_a_key_adopts_no_shape_that_verify_refuses(a_key_for_each_row):
    statement, proof = a_key_for_each_row
    with pytest.raises(bn.InputError, match="is one word"):
        bn.VerifyingKey.of(same_key, statement)
    bn.verify(bn.VerifyingKey.of(same_key, statement, shapes={"key": (2,)}), statement, proof)


def test_a_statement_cannot_leave_an_input_out(a_key_for_each_row):
    statement, proof = a_key_for_each_row
    with pytest.raises(bn.InvalidProof, match="lacks the input 'key'"):
        bn.verify(same_key, replace(statement, private_shapes={}), proof)


def test_an_expected_value_takes_no_type_from_the_statement(a_key_for_each_row):
    statement, proof = a_key_for_each_row
    narrow = replace(statement, public={"plain": statement.public["plain"].astype("u1")})
    with pytest.raises(bn.InvalidProof, match="not of the circuit's type"):
        bn.verify(same_key, narrow, proof, expect={"plain": [5, 500]})


@pytest.mark.parametrize("shapes", [{"kye": (2,)}, {"key": 2}, {"key": (None,)}, {"key": (-1,)}])
def test_a_wrong_pin_is_the_callers_error(a_key_for_each_row, shapes):
    with pytest.raises(bn.InputError, match=repr(*shapes)):
        bn.verify(same_key, *a_key_for_each_row, shapes=shapes)


@pytest.mark.parametrize(
    "name, more",
    [("blake3", {}), ("blake3_prefix", {"length": [[1, 2]]}), ("hmac_sha256", {"key": b"k"})],
)
def test_a_built_in_hash_takes_a_batch(name, more):
    bn.verify(BUILTINS[name], *bn.prove(BUILTINS[name], {"message": [[b"ab", b"cd"]], **more}))


@bn.circuit
def stretched(x: bn.Private[bn.u32], rounds: int = 20):
    for _ in range(rounds):
        x += 1
    return {"y": x}


def test_a_constant_has_its_default_unless_the_verifier_names_it():
    bn.verify(stretched, *bn.prove(stretched, {"x": 1}))
    lazy = bn.prove(stretched, {"x": 21, "rounds": 0})
    with pytest.raises(bn.InvalidProof, match=r"default is 20.*expect=\{'rounds': 0\}"):
        bn.verify(stretched, *lazy, expect={"y": 21})
    bn.verify(stretched, *lazy, expect={"rounds": 0})


def test_a_key_adopts_no_constant_against_its_default():
    statement, proof = bn.prove(stretched, {"x": 21, "rounds": 0})
    with pytest.raises(bn.InputError, match=r"default is 20.*constants=\{'rounds': 0\}"):
        bn.VerifyingKey.of(stretched, statement)
    bn.verify(bn.VerifyingKey.of(stretched, statement, {"rounds": 0}), statement, proof)


def test_a_key_does_not_adopt_the_halves_of_a_public_message():
    hmac = BUILTINS["hmac_sha256"]
    bn.VerifyingKey.of(hmac, bn.prove(hmac, {"key": b"k", "message": b"abcd"})[0])
    statement, proof = bn.prove(hmac, {"key": b"k", "message": [b"ab", b"cd"]})
    with pytest.raises(bn.InputError, match="--shape message=2,2"):
        bn.VerifyingKey.of(hmac, statement)
    bn.verify(bn.VerifyingKey.of(hmac, statement, shapes={"message": (2, 2)}), statement, proof)
