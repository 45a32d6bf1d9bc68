"""Both verifiers read a statement alike, however it is saved or damaged."""

import json
from functools import cache
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from tests.web.node import agreed, files_of, needs_node

pytestmark = needs_node


@bn.circuit
def shown(
    x: bn.Private[bn.u64],
    bits: bn.Public[Annotated[bn.u1, 2]],
    grid: bn.Public[Annotated[bn.u8, 1, 2]],
    n: int = 3,
):
    return {"é😀": x + n}


@cache
def proved():
    key, statement, proof = files_of(shown, {"x": 7, "bits": [1, 0], "grid": [[0xAB, 0xCD]]})
    return key, json.dumps(json.loads(statement), ensure_ascii=False), proof


def verdict_on(statement):
    key, _, proof = proved()
    return agreed(key, statement, proof).verdict


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_statement_reads_the_same_however_it_is_saved(encoding, mark):
    text = json.dumps(json.loads(proved()[1]), indent="\t", sort_keys=True, ensure_ascii=False)
    data = (mark + text.replace("\n", "\r\n")).encode(encoding)
    assert verdict_on(data) == "ok"
    assert verdict_on(data[:-1]) == "InputError"


def test_a_statement_may_be_as_long_as_its_key_allows():
    most = bn.VerifyingKey.from_bytes(proved()[0]).most_statement_bytes
    assert verdict_on(proved()[1].encode().ljust(most)) == "ok"
    assert verdict_on(proved()[1].encode().ljust(most + 1)) == "InputError"


HEX, SHAPE, PRINT = '"abcd"', '"shape": []}', '"fingerprint": "'
EDITS = {
    "ok": [
        *((HEX, each) for each in ['"ABCD"', '" 0Xab cd\\n"', '"\\u00a0ab\\tcd \\u001c"']),
        ('"3"', '"003"'),
        ('"bits"', '"\\u0062its"'),
    ],
    "InvalidProof": [
        (HEX, '"abce"'),
        ('"3"', '"4"'),
        ('"3"', f'"{"9" * 4000}"'),
        ('"n": "3"', ""),
        ('"n": "3"', '"n": "3", "m": "3"'),
        ('"security": 100', '"security": 101'),
        ('"version": 2, "security": 100', '"version": 1'),
        ('"u1"', '"u8"'),
        ('"u64"', '"i64"'),
        ("[1, 2]", "[2]"),
        ('"x"', '"y"'),
        ('"grid"', '"\\ud800"'),
        (SHAPE, '"shape": [-0]}'),
        (SHAPE, f'"shape": [0, {2**33}]}}'),
    ],
    "InputError": [
        *((HEX, each) for each in ['"ab"', '"a bcd"', '"abzz"', '"0xab 0xcd"', "43981"]),
        (HEX, '"ab\\u00a0cd"'),
        ('"0100"', '"0200"'),
        *(('"3"', each) for each in ["3", '"+3"', '"3\\n"', '"0x3"', '""', f'"{"9" * 4001}"']),
        *(('"version": 2', f'"version": {each}') for each in (0, 1, 3, 2.0, "true", '"2"')),
        *(('"security": 100', f'"security": {each}') for each in (99, 129, 100.0, '"100"')),
        ('"security": 100, ', ""),
        ('"version": 2', '"version": 2, "version": 2'),
        ('"version": 2', '"version": 2, "note": 1'),
        ('{"n": "3"}', "[]"),
        ("{" + SHAPE, "7"),
        *((SHAPE, f'"shape": {each}}}') for each in ([-1], [1.0], "[true]", "[NaN]", 1, [1] * 17)),
        (SHAPE, f'"shape": [0, {2**33 + 1}]}}'),
        (SHAPE, '"shape": [], "type": "u64"}'),
        ('"u64"', '"f64"'),
        ('"u64"', '"constructor"'),
        (PRINT, PRINT + "0"),
        ("binius-py statement", "other"),
        (SHAPE, f'"shape": {"[" * 15000}{"]" * 15000}}}'),
        ("{", "\ufeff\ufeff{"),
    ],
}


@pytest.mark.parametrize(
    ("verdict", "old", "new"),
    [(verdict, *edit) for verdict, edits in EDITS.items() for edit in edits],
    ids=lambda text: text[:30],
)
def test_an_edited_statement_gets_pythons_verdict(verdict, old, new):
    text = proved()[1]
    assert old in text
    assert verdict_on(text.replace(old, new, 1).encode()) == verdict


def test_only_the_keys_fingerprint_passes_in_either_case():
    statement = json.loads(proved()[1])
    for fingerprint, verdict in [
        (statement["fingerprint"].upper(), "ok"),
        ("0" * 64, "InvalidProof"),
    ]:
        assert verdict_on(json.dumps(statement | {"fingerprint": fingerprint})) == verdict


@settings(max_examples=300)
@given(
    st.integers(0, 9999),
    st.integers(0, 2),
    st.binary(max_size=2) | st.text('01a-.e"\\,:[]{} ', max_size=2).map(str.encode),
)
def test_any_changed_bytes_get_the_same_verdict(at, removed, added):
    data = proved()[1].encode()
    at %= len(data)
    verdict_on(data[:at] + added + data[at + removed :])
