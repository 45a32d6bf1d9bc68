import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits.readers import marks
from binius_py.circuits.readers.json import json_field
from tests.circuits.readers.documents import Reading

STRINGS = st.text('ab"\\{}[],: é\n', max_size=5) | st.sampled_from(['"a":1', '","a":"', "a"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 2**64) | st.floats(-9, 9) | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=5,
)
STYLES = st.sampled_from(
    [{}, {"separators": (",", ":")}, {"indent": "\t"}, {"ensure_ascii": False}]
)


def deep(text, index):
    root = json_field(text)
    array = json_field(root, "a", "b")
    return json_field(array, index).text(), array.count(), root.has("b"), root.text()


DEEP = Reading(deep, 640, numbers=1)
WHOLE = Reading(lambda text: json_field(text).text())
NUMBER = Reading(lambda text: json_field(text, "exp").integer())
STRING = Reading(lambda text: json_field(text, 1).string(8))
ACCENTED = Reading(lambda text: json_field(text, "é").text())
SLASHED = Reading(lambda text: json_field(text, "a/b").text())


def membership():
    return Reading(lambda text: json_field(text, "_sd").assert_contains(b"abc") or text.length)


@settings(max_examples=60)
@given(st.data(), st.lists(VALUES, min_size=1, max_size=4), STYLES)
def test_a_field_is_the_one_that_json_loads_finds(data, array, style):
    def among_others(key, value):
        others = data.draw(st.dictionaries(STRINGS, VALUES, max_size=2))
        return dict(data.draw(st.permutations(list((others | {key: value}).items()))))

    whole = among_others("a", among_others("b", array))
    document, index = json.dumps(whole, **style).encode(), data.draw(st.integers(0, len(array) - 1))
    assume(len(document) <= DEEP.capacity - 2)
    item, count, has, root = DEEP(b" " + document + b"\n", index)
    assert item == item.strip() and json.loads(item) == array[index]
    assert (count, has, root) == (len(array), "b" in whole, document)


@settings(max_examples=150)
@given(
    st.sampled_from(['{"":[1,{"":1}],"1":{}}', '[[],"\\\\",1]', "1", '""']),
    st.lists(st.tuples(st.integers(0, 22), st.integers(0, 1), st.text('{}[]",:1 ', max_size=1))),
)
def test_a_changed_document_passes_just_if_json_loads_takes_it(document, edits):
    for at, removed, added in edits[:2]:
        document = document[:at] + added + document[at + removed :]
    assume(document.count("\\") == document.count("\\\\") * 2)
    try:
        json.loads(document)
    except ValueError:
        assert not WHOLE.accepts(document.encode())
    else:
        assert WHOLE.accepts(document.encode())


def test_only_the_objects_own_key_matches():
    document = rb'{"a":{"exp":1},"\"exp":2,"b":"exp","c":"\\","exp":5,"expo":[4]}'
    assert NUMBER.proved(document) == 5


def test_a_document_may_fill_its_capacity_and_nest_32_deep():
    assert WHOLE(b"[" * 32 + b"]" * 32) == b"[" * 32 + b"]" * 32
    assert WHOLE(b"1" * 64) == b"1" * 64


def test_an_index_counts_across_many_words_of_marks():
    document = json.dumps({"a": {"b": [i % 10 for i in range(300)]}}, separators=(",", ":"))
    for index in (0, 25, 26, 27, 255, 256, 299):
        assert DEEP(document.encode(), index)[:2] == (b"%d" % (index % 10), 300)
    for index in (300, 556, 2**32 - 1):
        with pytest.raises(bn.Unsatisfied, match="past the end"):
            DEEP(document.encode(), index)


def test_strings_and_keys_may_be_utf8():
    assert STRING('[0,"né"]'.encode()) == "né".encode()
    assert ACCENTED('{"e":1,"é":2}'.encode()) == b"2"
    assert NUMBER(rb'{"\u00e9\/":1,"a":{"\u0065xp":2},"b":"\u0065","exp":3}') == 3


REFUSED = [
    (NUMBER, b'{"a":{"exp":1}}', "lacks the key 'exp'"),
    (NUMBER, b'{"exp":1,"exp":1}', "repeats the key 'exp'"),
    (NUMBER, rb'{"exp":1,"\u0065xp":2}', "may stand for"),
    (ACCENTED, '{"é":1,"\\u00e9":2}'.encode(), "may stand for"),
    (SLASHED, rb'{"a/b":1,"a\/b":2}', "may stand for"),
    (NUMBER, b'["exp",1]', "not an object"),
    (NUMBER, b'{"exp":1e9}', "not a digit"),
    (NUMBER, b'{"exp":"1"}', "not a digit"),
    (STRING, b'{"a":"b","c":"d"}', "not an array"),
    (STRING, b'[["a","b"]]', "past the end"),
    (STRING, b"[0,123]", "not a string"),
    (STRING, rb'[0,"\n"]', "has an escape"),
    (WHOLE, b"", "ends before its value"),
    (WHOLE, b"[1", "ends before its value"),
    (WHOLE, b'"a', "ends inside a string"),
    (WHOLE, b'"\n"', "control character"),
    (WHOLE, b"1\0", "control character"),
    (WHOLE, b"[1 2]", "value where none belongs"),
    (WHOLE, b'["a":1]', "colon that follows no key"),
    (WHOLE, b"[,1]", "comma that follows no value"),
    (WHOLE, b"1,2", "goes on after"),
    (WHOLE, b"[1,]", "lacks a value"),
    (WHOLE, b"[1}", "do not match"),
    (WHOLE, b"[" * 33, "more than 32 deep"),
]


@pytest.mark.parametrize("reading, document, cause", REFUSED)
def test_a_refusal_names_its_cause(reading, document, cause):
    with pytest.raises(bn.Unsatisfied, match=cause):
        reading(document)


def test_an_array_contains_only_its_own_strings():
    contains = membership()
    assert contains.accepts(b'{"_sd":["ab",["x"],"abc","abcd"]}')
    for document in (b'{"_sd":[["abc"],"abcd"],"a":["abc"]}', rb'{"_sd":["\"abc"]}', b'{"_sd":[]}'):
        with pytest.raises(bn.Unsatisfied, match="does not contain"):
            contains(document)


@pytest.mark.parametrize("place", [8, 15, 22, 26], ids=["other", "nested", "comma", "outside"])
def test_a_prover_cannot_point_at_another_string(place, monkeypatch):
    @bn.chip
    def chosen(number: bn.u32):
        return bn.where(number == place // 8, bn.u8(1 << place % 8), 0)

    def lie(_, rows, *__):
        return hint(chosen, bn.u32(range(len(rows))))

    hint = bn.hint
    monkeypatch.setattr(marks.bn, "hint", lie)
    with pytest.raises(bn.Unsatisfied, match="does not contain"):
        membership()(b'{"_sd":["abd",["abc"]],"":"abc"}')


@pytest.mark.parametrize("step", ['a"b', -1, 1.5, True, b"a"])
def test_a_step_that_json_cannot_have_is_an_error(step):
    with pytest.raises(bn.CircuitError, match="must be"):
        Reading(lambda text: json_field(text, step).text())(b"[1,2]")
