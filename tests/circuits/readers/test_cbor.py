import cbor2
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits.readers.cbor import EMBEDDED, Tag, cbor_field
from tests.circuits.readers.documents import Reading

NUMBERS = st.sampled_from([0, 23, 24, 255, 256, 65535, 65536, 2**32 - 1]) | st.integers(0, 300)
KEYS = NUMBERS | st.integers(-3, 2**40) | st.text("ab", max_size=2) | st.binary(max_size=2)
LOOKALIKES = st.sampled_from([b"\xa1\x61a\x01", b"\x61a" * 13, b"\x21" * 256])
VALUES = st.recursive(
    KEYS | LOOKALIKES | st.none() | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.builds(cbor2.CBORTag, st.sampled_from([7, 999, 2**33]), inner)
    ),
    max_leaves=5,
)


def deep(text, key, index):
    root = cbor_field(text)
    array = cbor_field(root, "a", Tag(24), EMBEDDED, -2, key)
    return cbor_field(array, index).text(), array.count(), root.has("b")


DEEP = Reading(deep, 1024, numbers=2)
WHOLE = Reading(lambda text: cbor_field(text).text())
NUMBER = Reading(lambda text: cbor_field(text, "a").integer())
SECOND = Reading(lambda text: cbor_field(text, 1).string(4))
WRAPPED = Reading(lambda text: cbor_field(text, Tag(24), EMBEDDED).bytes(4))
HAS = Reading(lambda text: cbor_field(text).has(300))


@settings(max_examples=60)
@given(st.data(), NUMBERS, st.lists(VALUES, min_size=1, max_size=4))
def test_a_field_is_the_one_that_cbor2_wrote(data, key, array):
    def among_others(key, value):
        others = data.draw(st.dictionaries(KEYS, VALUES, max_size=2))
        return dict(data.draw(st.permutations(list((others | {key: value}).items()))))

    inner = cbor2.dumps(among_others(-2, among_others(key, array)))
    whole = among_others("a", cbor2.CBORTag(24, inner))
    document, index = cbor2.dumps(whole), data.draw(st.integers(0, len(array) - 1))
    assume(len(document) <= DEEP.capacity)
    assert DEEP(document, key, index) == (cbor2.dumps(array[index]), len(array), "b" in whole)


@given(st.sampled_from([0, 23, 24, 256, 2**16, 2**32, 2**64 - 1]))
def test_an_integer_has_any_width(number):
    assert NUMBER(cbor2.dumps({"a": number})) == number


def test_only_the_maps_own_key_matches():
    document = cbor2.dumps({"b": {"a": 1}, "c": "a", 2: b"\x61a\x03", b"a": 4, "a": 5, "ab": 6})
    assert NUMBER.proved(document) == 5


def test_an_integer_step_is_a_key_or_an_index():
    assert SECOND(cbor2.dumps(["x", "y"])) == SECOND(cbor2.dumps({1: "y", 0: 1})) == b"y"
    assert HAS(cbor2.dumps({300: 0})) and not HAS(cbor2.dumps({0: 300}))
    assert WRAPPED(cbor2.dumps(cbor2.CBORTag(24, cbor2.dumps(b"abc")))) == b"abc"


REFUSED = [
    (NUMBER, "a1 6162 a1 6161 01", "lacks the key 'a'"),
    (NUMBER, "a2 6161 01 6161 02", "repeats the key 'a'"),
    (NUMBER, "a2 6161 01 780161 02", "shortest form"),
    (NUMBER, "a2 6161 01 79000161 02", "shortest form"),
    (SECOND, "a2 01 60 1a00000001 60", "shortest form"),
    (SECOND, "a2 01 60 1b0000000000000001 60", "shortest form"),
    (NUMBER, "82 6161 01", "not a map"),
    (HAS, "82 19012c 01", "not a map"),
    (NUMBER, "a1 6161 20", "not an unsigned integer"),
    (SECOND, "81 82 60 60", "lacks the key or index 1"),
    (SECOND, "a1 00 60", "lacks the key or index 1"),
    (SECOND, "c1 82 60 60", "not a map or an array"),
    (SECOND, "82 60 40", "not a text string"),
    (WRAPPED, "d819 41 40", "tag is not 24"),
    (WRAPPED, "d818", "ends before its tag's item"),
    (WRAPPED, "d818 42 40", "length is wrong"),
    (WRAPPED, "d818 41 4100", "length is wrong"),
    (WRAPPED, "d818 5f 40", "indefinite"),
    (WRAPPED, "d818 42 40 40", "goes on after"),
    (WHOLE, "", "ends before"),
    (WHOLE, "82 00", "ends before"),
    (WHOLE, "42 00", "ends before"),
    (WHOLE, "59 fffe", "ends before"),
    (WHOLE, "b9 8000", "ends before"),
    (WHOLE, "82 99ffff", "ends before"),
    (WHOLE, "00 81", "goes on after"),
    (WHOLE, "9f ff", "indefinite"),
    (WHOLE, "5a 00000000", "more than 2 bytes"),
]


@pytest.mark.parametrize("reading, document, cause", REFUSED)
def test_a_refusal_names_its_cause(reading, document, cause):
    with pytest.raises(bn.Unsatisfied, match=cause):
        reading(bytes.fromhex(document))


def test_a_capacity_that_the_counts_cannot_hold_is_refused():
    with pytest.raises(bn.TooLarge, match="65,535"):
        Reading(lambda text: cbor_field(text).text(), 2**16)(b"\0")
