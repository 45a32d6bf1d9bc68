import hashlib
import hmac
import operator

import pytest
from blake3 import blake3
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from binius_py import circuits
from binius_py.circuits import Text
from tests.circuits.text.texts import OnTexts, batches

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def texts(capacity):
    """Few letters and long runs, so that texts often share a start, or differ only by zeros."""
    pieces = st.sampled_from([b"\0", b"@AZ[", b"\xc1", b"a" * 31, b"z"]) | st.binary(max_size=40)
    return st.lists(pieces, max_size=6).map(lambda each: b"".join(each)[:capacity])


def on_a_pair(x, y):
    joined = x + y, b"<" + x + b">" + y
    return *joined, x.lower(), x.startswith(y), x.endswith(y), *(f(x, y) for f in COMPARISONS)


pairs = OnTexts(on_a_pair, 70, 33)


@given(batches(st.tuples(texts(70), texts(33))))
def test_texts_join_and_compare_as_bytes_do(rows):
    rows = rows + [(x, y) for x, _ in rows for y in (x[:33], x[-20:], x[:32] + b"\0")]
    found = zip(*pairs(*zip(*rows, strict=True)), strict=True)
    assert list(found) == [on_a_pair(*row) for row in rows]


def parts(text, start, length):
    short = bn.minimum(length, 5)
    return (
        text.slice(start, length),
        text.slice(start, short, 5).with_capacity(9),
        text.slice(0, start),
        Text.prefix(text.data, start),
        text.startswith(b"a", start),
    )


sliced = OnTexts(parts, 128, numbers=2)


@given(batches(st.tuples(texts(50), texts(45), texts(33))))
def test_a_slice_has_only_its_own_bytes(rows):
    rows = [*rows, (bytes(range(128)), b"", b"")]
    columns = zip(*((a + b + c, len(a), len(b)) for a, b, c in rows), strict=True)
    expected = [(b, b[:5], a, a, (b + c).startswith(b"a")) for a, b, c in rows]
    assert list(zip(*sliced(*columns), strict=True)) == expected


@pytest.mark.parametrize("start, length", [(0, 4), (3, 1), (4, 0), (2, 2**32 - 1), (2**32 - 1, 2)])
def test_a_slice_cannot_leave_its_text(start, length):
    with pytest.raises(bn.Unsatisfied, match="past the end of its text"):
        sliced([b"abc"], [start], [length])


def test_nothing_starts_past_the_end():
    found = OnTexts(lambda x, at: (x.startswith(b"\0", at), x.startswith(b"", at)), 8, numbers=1)
    assert found([b"a\0"] * 4, [1, 2, 3, 2**32 - 1]) == [[1, 0, 0, 0], [1, 1, 0, 0]]


@pytest.mark.parametrize(
    "length, reason", [(0, "must be zero"), (39, "must be zero"), (301, "past its capacity")]
)
def test_a_text_has_no_bytes_past_its_length(length, reason):
    same = OnTexts(lambda text: text, 300)
    with pytest.raises(bn.Unsatisfied, match=reason):
        bn.run(same.circuit, same.inputs([bytes(39) + b"x"]) | {"x1": [length]})


def test_a_smaller_capacity_must_hold_the_text():
    shrunk = OnTexts(lambda text: text.with_capacity(2), 8)
    assert shrunk([b"ab"]) == [[b"ab"]]
    with pytest.raises(bn.Unsatisfied, match="longer than 2"):
        shrunk([b"ab\0"])


def test_the_hashes_take_a_text():
    names, messages = ["sha256", "sha3_256", "blake2s"], [b"", b"abc", b"\0" * 70]

    def digests(text):
        hashes = [getattr(circuits, name) for name in [*names, "blake3"]]
        return [Text.of(x) for x in (*(f(text) for f in hashes), circuits.hmac(bn.u8(b"k"), text))]

    assert OnTexts(digests, 70)(messages) == [
        *([hashlib.new(name, message).digest() for message in messages] for name in names),
        [blake3(message).digest() for message in messages],
        [hmac.digest(b"k", message, "sha256") for message in messages],
    ]


@pytest.mark.parametrize(
    "function, reason",
    [
        (lambda text: text == "abc", "made of bytes"),
        (lambda text: text.slice(0, 1, text.length), "capacity is public"),
        (lambda text: Text(text.data, text.length.astype(bn.u8)), "are u32"),
        (lambda text: circuits.sha256(text, text.length), "its own length"),
        (lambda text: text or None, "no value while tracing"),
    ],
)
def test_a_misuse_is_named(function, reason):
    with pytest.raises(bn.CircuitError, match=reason):
        OnTexts(function, 4)([b"abc"])


def test_texts_are_proved():
    pairs.prove_and_verify([b"Hello"] * 32, [b"world"] * 32)
