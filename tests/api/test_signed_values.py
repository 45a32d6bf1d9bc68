"""Signed inputs and outputs, from Python values to files and back."""

import json
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import word_type
from tests.frontend.strategies import SIGNED, arrays


@bn.circuit(batch=True)
def scaled(x: bn.Private[Annotated[bn.i8, None]], k: bn.Public[Annotated[bn.i16, None]]):
    return {"y": x.astype(bn.i32) * k.astype(bn.i32)}


@given(st.data(), st.sampled_from(SIGNED))
def test_values_survive_a_statement_and_a_key(data, dtype):
    x, k = data.draw(arrays(dtype, 3)), data.draw(arrays(dtype, 3))
    row = Annotated[word_type(x), 3]

    @bn.circuit
    def least(x: bn.Private[row], k: bn.Public[row]):
        return {"y": bn.minimum(x, k)}

    statement, proof = bn.prove(least, {"x": x, "k": k.tolist()})
    statement = bn.Statement.from_json(statement.to_json())
    key = bn.VerifyingKey.from_bytes(bn.VerifyingKey.of(least).to_bytes())
    np.testing.assert_array_equal(statement.outputs["y"], np.minimum(x, k), strict=True)
    bn.verify(key, statement, proof, expect={"y": np.minimum(x, k).tolist(), "k": k})


def test_a_statement_has_twos_complement_in_hex():
    statement, proof = bn.prove(scaled, {"x": b"\xff\x02", "k": [3, -4]})
    entry = json.loads(statement.to_json())["outputs"]["y"]
    assert entry == {"type": "i32", "shape": [2], "hex": "fffffffdfffffff8"}
    with pytest.raises(bn.InvalidProof, match="not the expected"):
        bn.verify(scaled, statement, proof, expect={"y": [3, -8]})
    with pytest.raises(bn.InputError, match="outside i32's range"):
        bn.verify(scaled, statement, proof, expect={"y": [2**32 - 3, -8]})


@pytest.mark.parametrize("x", [[128], [-129], np.array([200], np.uint8), np.array([-200])])
def test_a_value_outside_the_range_is_refused(x):
    with pytest.raises(bn.InputError, match="outside i8's range, -128 to 127"):
        bn.run(scaled, {"x": x, "k": [1]})


def test_a_bare_i8_is_one_word():
    @bn.circuit
    def bare(x: bn.Private[bn.i8]):
        return {"y": -x}

    with pytest.raises(bn.InvalidProof, match=r"a bare Private\[i8\] is one word"):
        bn.verify(bare, *bn.prove(bare, {"x": [1, 2]}))


def test_a_bundle_keeps_its_signs():
    x = np.arange(-3, 3)
    statement, bundle = bn.prove_bundle(scaled, {"x": x, "k": x - 300}, parts=2)
    bn.verify_bundle(scaled, statement, bundle, expect={"y": x * (x - 300)})
