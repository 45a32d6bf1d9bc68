import json

import pytest

import binius_py as bn
from tests.api.circuits import widths

INPUTS = {"bit": [True, False], "digest": bytes(range(32)), "big": 2**64 - 2, "path": [[1, 2]]}


@pytest.fixture(scope="module")
def proved():
    return bn.prove(widths, INPUTS)


def test_a_statement_survives_a_reader_whose_numbers_are_floats(proved):
    statement, proof = proved
    text = json.dumps(json.loads(statement.to_json(), parse_int=lambda n: int(float(n))))
    again = bn.Statement.from_json(text)
    assert again == statement
    assert again.outputs["next"] == 2**64 - 1
    bn.verify(widths, again, proof)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_statement_saved_on_windows_reads_the_same(proved, encoding):
    data = proved[0].to_json().replace("\n", "\r\n").encode(encoding)
    assert bn.Statement.from_json(data) == proved[0]


@pytest.mark.parametrize(
    "old, new, reason",
    [
        ('"version": 2', '"version": 3', "format version 3"),
        ('"version": 2', '"version": 1', "unknown key, 'security'"),
        ('"security": 100,', "", "lacks the key 'security'"),
        ('"version": 2', '"version": 2, "version": 2', "'version' twice"),
        ('"version": 2', '"version": 2, "note": 1', "unknown key, 'note'"),
        ('"constants": {},', "", "lacks the key 'constants'"),
        ('"constants": {}', '"constants": {"n": 1.5}', "constant 'n'"),
        ('"shape": []}', f'"shape": [{2**60}]}}', "limit"),
        ('"shape": []}', f'"shape": [0, {2**70}]}}', "limit"),
        ('"shape": []}', '"shape": [-1]}', "negative"),
        ('"shape": []}', '"shape": [true]}', "integer"),
        ('"hex": "0100"', '"hex": "0200"', "00 or 01"),
        ('"hex": "0102"', '"hex": "01"', "'path' has 1 words"),
        ('"hex": "0102"', '"hex": "01zz"', "'path' is not hex"),
        ('"u64"', '"f64"', "type of 'next'"),
        ("binius-py statement", "other", "not a binius-py statement"),
        ("{", "[" * 100_000, "nested"),
        ("}\n", "", "not JSON"),
    ],
)
def test_a_malformed_statement_is_refused_with_its_cause(proved, old, new, reason):
    text = proved[0].to_json()
    assert old in text
    with pytest.raises(bn.InputError, match=reason):
        bn.Statement.from_json(text.replace(old, new, 1))


def test_text_read_from_a_file_with_a_byte_order_mark_loads():
    statement = bn.Statement("0" * 64, {"n": 1}, {}, {}, {})
    assert bn.Statement.from_json("\ufeff" + statement.to_json()) == statement
