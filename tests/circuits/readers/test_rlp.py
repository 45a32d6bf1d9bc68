import pytest
import rlp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits.readers.rlp import rlp_item
from tests.circuits.readers.documents import Reading

STRINGS = st.binary(max_size=3) | st.sampled_from([b"\xc1" * n for n in (55, 56, 255, 256)])
VALUES = st.recursive(STRINGS, lambda inner: st.lists(inner, max_size=3), max_leaves=4)


def deep(text, outer, inner):
    items = rlp_item(text, outer).items()
    return items[inner].text(), items[inner].is_list, items.count(), items[0].bytes()


DEEP = Reading(deep, 1024, numbers=2)
NUMBER = Reading(lambda text: rlp_item(text, 1).integer())


@settings(max_examples=60)
@given(st.data(), st.lists(VALUES, max_size=3), STRINGS, st.lists(VALUES, max_size=3))
def test_an_item_is_the_one_that_rlp_wrote(data, others, string, rest):
    items = [string, *rest]
    outer, inner = (data.draw(st.integers(0, len(x))) for x in (others, rest))
    document = rlp.encode([*others[:outer], items, *others[outer:]])
    assume(len(document) <= DEEP.capacity)
    expected = rlp.encode(items[inner]), isinstance(items[inner], list), len(items), string
    assert DEEP(document, outer, inner) == expected


def test_a_number_has_any_width():
    for number in (0, 1, 127, 128, 256, 2**64 - 1):
        assert NUMBER(rlp.encode([[7, 8], number])) == number
    assert NUMBER.proved(rlp.encode([b"\x01\x02", 300])) == 300


REFUSED = [
    ("82 01 02", "not a list"),
    ("c2 01 c0", "not a string"),
    ("c3 c2 01 02", "index is past the end"),
    ("c4 01 820001", "leading zero"),
    ("cb 01 89 010000000000000000", "past its capacity"),
    ("c2 01 02 03", "not the one that its head gives"),
    ("c3 01 02", "not the one that its head gives"),
    ("", "not the one that its head gives"),
    ("c3 01 02 82", "runs past the end"),
    ("c5 01 02 b9fffe", "runs past the end"),
    ("c6 01 02 ba380000", "runs past the end"),
    ("c3 8101 02", "shortest form"),
    ("f802 01 02", "shortest form"),
    ("f90002 01 02", "shortest form"),
]


@pytest.mark.parametrize("document, cause", REFUSED)
def test_a_refusal_names_its_cause(document, cause):
    with pytest.raises(bn.Unsatisfied, match=cause):
        NUMBER(bytes.fromhex(document))


def test_a_length_of_three_bytes_is_not_read_as_one_of_one():
    with pytest.raises(bn.Unsatisfied, match="runs past the end"):
        NUMBER(bytes.fromhex("f83c 01 02 ba38") + bytes(56))


def test_a_list_cannot_be_iterated():
    with pytest.raises(bn.CircuitError, match="index it"):
        Reading(lambda text: list(rlp_item(text).items()))(b"\xc0")
