import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.circuits import regex
from binius_py.circuits.text.automata import Automata
from binius_py.circuits.text.patterns import END, Graph
from tests.circuits.text.texts import OnTexts, batches

SHORT = [bytes(text) for size in range(5) for text in product(b"aB \n", repeat=size)]
ATOMS = st.sampled_from(["a", "b", "B", ".", r"\w", "[^a]", r"\s", r"\n", "(?i:b)", "(?s:.)"])
ANCHORS = st.sampled_from(["", "^", "$", r"\b", r"\A", r"\Z", "(?m:^)", "(?m:$)"])
REPEATS = st.sampled_from(["*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"])


def compound(parts):
    shapes = st.sampled_from(["{}{}", "({}){}", "{}({})", "(?:{}|{})", "({}|{})"])
    repeated = st.builds(str.format, st.sampled_from(["({}){}", "(?:{}){}"]), parts, REPEATS)
    return st.builds(str.format, shapes, parts, parts) | repeated


PATTERNS = st.recursive(ATOMS | ANCHORS, compound, max_leaves=8).map(str.encode)


def spans_by_tables(automata, forward, groups, text):
    states = [0]
    for symbol in [END, *text[::-1]]:
        states.append(automata.backward[automata.offsets[symbol] + states[-1]])
    if not automata.matches[states[-1]]:
        return None
    offset, places = 0, [-1] * 2 * groups
    for place, state in enumerate(states[:0:-1]):
        offset, marks = forward[offset + state]
        places = [place if marks >> i & 1 else old for i, old in enumerate(places)]
    return tuple(zip(places[::2], places[1::2], strict=True))


@settings(max_examples=150)
@given(PATTERNS, st.sampled_from(["search", "match", "fullmatch"]))
def test_the_tables_of_any_pattern_find_what_re_finds(pattern, method):
    try:
        graph = Graph(pattern, from_start=method != "search", to_end=method == "fullmatch")
    except bn.CircuitError as error:
        assert "may be empty" in str(error)
        return
    automata, find = Automata(graph), getattr(re.compile(pattern), method)
    forward = automata.forward()
    for text in SHORT:
        found = find(text)
        assert spans_by_tables(automata, forward, graph.groups, text) == (found and found.regs)


# Many splits of a text fit this, it has more groups than a word has marks, and it reads zeros.
AMBIGUOUS = rb"(a*)(a*?)(?:(b)|(\0))*(()()()(?P<last>[ab]+))?"


def everything(text):
    found = regex.search(AMBIGUOUS, text)
    spans = [bn.stack(found.span(group), axis=-1) for group in (0, 1, 2)]
    return *spans, found.group(1), found.has(4), found.has("last"), regex.contains(rb"b\0$", text)


searched = OnTexts(everything, 40)


@given(batches(st.lists(st.sampled_from([b"a", b"b", b"\0", b"b" * 9]), max_size=12)))
def test_a_circuit_makes_the_choices_that_re_makes(pieces):
    texts = [b"".join(each)[:40] for each in pieces]
    for text, row in zip(texts, zip(*searched(texts), strict=True), strict=True):
        found = re.search(AMBIGUOUS, text)
        assert row[:4] == (*map(list, found.regs[:3]), found[1])
        assert row[4:] == (found[4] is not None, bool(found["last"]), text.endswith(b"b\0"))


def test_a_group_in_a_repeat_keeps_its_last_turn_and_is_proved():
    last_word = OnTexts(lambda text: regex.fullmatch(rb"(?:(\w+) ?)+", text).group(1, 8), 600)
    texts = [b"one two " * 70 + b"three", b"x " * 299 + b"yz"]
    assert last_word(texts) == [[b"three", b"yz"]]
    last_word.prove_and_verify(texts)


@pytest.mark.parametrize(
    "function, reason",
    [
        (lambda text: regex.search(rb"c", text).has(0), "does not match"),
        (lambda text: regex.search(rb"b\0", text).has(0), "does not match"),
        (lambda text: regex.match(rb"b", text).has(0), "does not match"),
        (lambda text: regex.fullmatch(rb"a", text, "not just a").has(0), "not just a"),
        (lambda text: regex.search(rb"a|(b)", text).span(1), "group 1 is not part"),
        (lambda text: regex.search(rb"ab", text).group(0, 1), "past its capacity"),
    ],
)
def test_a_match_that_is_not_there_is_unsatisfiable(function, reason):
    with pytest.raises(bn.Unsatisfied, match=reason):
        OnTexts(function, 4)([b"ab"])


@pytest.mark.parametrize(
    "pattern, error, reason",
    [
        ("a", bn.CircuitError, "must be bytes"),
        (rb"(a", bn.CircuitError, "missing \\)"),
        (rb"(a)\1", bn.CircuitError, "reference to a group"),
        (rb"a(?=b)", bn.CircuitError, "look-ahead"),
        (rb"a*+", bn.CircuitError, "possessive"),
        (rb"(a*)*", bn.CircuitError, "may be empty"),
        (rb"a\B", bn.CircuitError, "cannot have"),
        (rb"(?L)a", bn.CircuitError, "flag L"),
        (rb"a", bn.CircuitError, "no group 1"),
        (rb"(a{1000}){1000}", bn.TooLarge, "steps in a pattern"),
        (rb".{40}a", bn.TooLarge, "states in a pattern"),
        (rb"(a{300})", bn.TooLarge, "entries in a pattern"),
    ],
)
def test_a_pattern_that_has_no_small_automaton_is_refused(pattern, error, reason):
    with pytest.raises(error, match=reason):
        OnTexts(lambda text: regex.search(pattern, text).group(1), 4)([b"a"])
