"""A few rows that are linked in an unusual way cost no values of ports in all the others."""

from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py import u32
from binius_py.protocol.plan import plan_of

STEPS = 1 << 16
Keys = Annotated[u32, STEPS]


@bn.chip
def mix(state: Annotated[u32, 2], key: u32) -> Annotated[u32, 2]:
    return state[::-1] ^ key


def run(state, keys):
    return bn.scan(lambda state, key: (mix(state, key), None), state, keys)[0]


@bn.circuit
def plain(keys: bn.Private[Keys]):
    return {"y": run(u32([1, 2]), keys)}


@bn.circuit
def unusual_start(keys: bn.Private[Keys]):
    return {"y": run(keys[:2], keys)}


@bn.circuit
def unusual_end(keys: bn.Private[Keys]):
    return {"y": run(u32([1, 2]), keys)[0]}


def test_a_plain_scan_has_no_first_tables():
    assert not plain.system({"keys": (STEPS,)}, {}, 2).first_tables


@pytest.mark.parametrize(("circuit", "most"), [(unusual_start, 2.01), (unusual_end, 2.5)])
def test_a_third_port_of_a_few_rows_is_in_a_short_table(circuit, most):
    first, second = (circuit.system({"keys": (STEPS,)}, {}, version) for version in (1, 2))
    assert plan_of(first).ports.size >= 3 * STEPS
    assert plan_of(second).ports.size <= most * STEPS


def test_a_key_keeps_the_first_tables():
    statement, proof = bn.prove(unusual_start, {"keys": np.arange(STEPS)}, backend="cpu")
    key = bn.VerifyingKey.from_bytes(bn.VerifyingKey.of(unusual_start, statement).to_bytes())
    bn.verify(key, statement, proof)
