import json

import numpy as np
import pytest

import binius_py as bn

STATEMENTS = [
    bn.Statement("ab" * 32, {"n": 3}, {"x": (2,)}, {}, {"y": np.array([n], np.uint32)})
    for n in range(3)
]
TEXT = bn.statements_to_json(STATEMENTS)


def test_the_array_holds_each_statements_own_json():
    assert json.loads(TEXT) == [json.loads(each.to_json()) for each in STATEMENTS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_array_reads_the_same_however_it_was_saved(encoding):
    saved = json.dumps(json.loads(TEXT), indent=4, sort_keys=True).replace("\n", "\r\n")
    assert bn.statements_from_json(saved.encode(encoding)) == STATEMENTS


def test_a_lone_statement_is_a_list_of_one():
    assert bn.statements_from_json(STATEMENTS[1].to_json()) == STATEMENTS[1:2]


def test_a_malformed_entry_is_named():
    with pytest.raises(bn.InputError, match="statement 2: 'y' is not hex"):
        bn.statements_from_json(TEXT.replace("00000002", "0000000g"))
    with pytest.raises(bn.InputError, match="statement 0: this is a list"):
        bn.statements_from_json(f"[{TEXT}]")


def test_too_many_entries_are_refused_unread():
    with pytest.raises(bn.TooLarge, match="statements in one aggregate"):
        bn.statements_from_json(json.dumps([0] * (2**20 + 1)))
