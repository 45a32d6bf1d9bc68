"""A prover who is free to choose a shape cannot skip a check by choosing an empty one."""

import hashlib
import itertools
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.circuits import sha256
from tests.frontend.harness import assert_same, circuit_of, evaluate, in_chip

either_level = pytest.mark.parametrize("place", [lambda f: f, in_chip], ids=["circuit", "chip"])


@bn.chip
def same(x: Annotated[bn.u8, 2], y: Annotated[bn.u8, 2]):
    bn.assert_eq(x, y)


@bn.chip
def flip(x: Annotated[bn.u8, 2]):
    return ~x


def count_first(x, y):
    count = x.shape[-2]
    for i in range(count):
        bn.assert_eq(x[i], y)


@either_level
@pytest.mark.parametrize(
    "check",
    [
        bn.assert_eq,
        same,
        lambda x, y: flip(x),
        lambda x, y: bn.assert_eq(y, x),
        lambda x, y: bn.assert_eq(x ^ y, 0),
        lambda x, y: bn.assert_true(x == y),
        lambda x, y: (x == y).all(),
        lambda x, y: ~(x != y).any(),
        lambda x, y: x.sum(0),
        lambda x, y: (x ^ y).view(bn.u16).xor(),
        lambda x, y: bn.concatenate([x, x])[::-1].sum(),
        lambda x, y: bn.scan(lambda c, _: (c, bn.assert_eq(x, c)), y, length=2)[0],
        lambda x, y: bn.scan(lambda c, row: (c ^ row, None), y, x)[0],
        lambda x, y: [bn.assert_eq(row, y) for row in x],
        lambda x, y: [bn.assert_true(ok) for ok in x == y],
        lambda x, y: [bn.assert_eq(a, b) for a, b in zip(x.ravel(), b"\1\2", strict=False)],
        lambda x, y: [bn.assert_eq(row, y) for row in reversed(x)],
        lambda x, y: [bn.assert_eq(x[i], y) for i in range(len(x))],
        lambda x, y: [bn.assert_eq(x[i], y) for i in reversed(range(len(x)))],
        lambda x, y: [bn.assert_eq(x[i], y) for i in range(x.size // 2)],
        count_first,
        lambda x, y: [bn.assert_eq(x[i], y) for i in range(x.shape[0])],
        lambda x, y: [bn.assert_eq(x[i], y) for i in range(0, len(x), 2)],
        lambda x, y: [bn.assert_eq(x[i], y) for i in range(len(x) - 1)],
    ],
)
def test_a_check_that_an_empty_input_empties_is_refused(check, place):
    wanted = np.array([1, 2], np.uint8)
    evaluate(place(check), wanted[None], wanted)
    with pytest.raises(bn.CircuitError, match=r"has no words, at .*`if len\(x\):`"):
        evaluate(place(check), np.zeros((0, 2), np.uint8), wanted)


@pytest.mark.parametrize("visibility", [bn.Private, bn.Public])
def test_no_pins_do_not_make_three_a_square(visibility):
    @bn.circuit
    def square(pins: visibility[Annotated[bn.u32, None]], target: bn.Public[bn.u32]):
        for pin in pins:
            bn.assert_eq(pin * pin, target)

    bn.run(square, {"pins": [2], "target": 4})
    with pytest.raises(bn.CircuitError, match="input pins is empty, and a loop has no words"):
        bn.run(square, {"pins": np.zeros(0, np.uint32), "target": 3})


@either_level
@pytest.mark.parametrize(
    ("check", "shape"),
    [
        (lambda x: bn.assert_true(x[8:12].view(bn.u32) >= 18), (1, 16)),
        (lambda x: bn.assert_eq(x[4:5], b'"'), (4,)),
        (lambda x: bn.assert_true((x[4:5] == b'"').all()), (4,)),
        (lambda x: bn.assert_true(x[:-1] < x[1:]), (1,)),
        (lambda x: bn.assert_eq(x, b""), (1,)),
    ],
)
def test_a_slice_past_the_end_empties_no_check(check, shape, place):
    with pytest.raises(bn.CircuitError, match="has no words"):
        evaluate(place(check), np.zeros(shape, np.uint8))


@pytest.mark.parametrize(
    "use", [lambda x: [bn.assert_eq(byte, 0) for byte in x[4:]], lambda x: x[4:].sum()]
)
def test_a_loop_or_a_sum_over_an_empty_slice_is_refused_if_a_shape_is_free(use):
    with pytest.raises(bn.CircuitError, match="has no words"):
        evaluate(use, np.zeros(4, np.uint8))
    with pytest.raises(bn.CircuitError, match="has no words"):
        evaluate(lambda x: use(x.ravel()), np.uint8(0))


def test_where_shapes_are_fixed_the_last_slice_of_a_loop_may_be_empty():
    def distinct_with_sums(x, start):
        for i, word in enumerate(x):
            for later in x[i + 1 :]:
                bn.assert_true(word != later)
        return bn.stack([start + x[:i].sum() for i in range(len(x))])

    for function in (distinct_with_sums, in_chip(distinct_with_sums)):
        circuit = circuit_of(function, x=Annotated[bn.u8, 3], start=bn.u64)
        assert bn.run(circuit, {"x": [1, 2, 4], "start": 10})["0"].tolist() == [10, 11, 13]
        with pytest.raises(bn.Unsatisfied):
            bn.run(circuit, {"x": [1, 2, 2], "start": 10})


@either_level
def test_an_author_may_handle_the_empty_case(place):
    def function(x, y):
        if len(x):
            bn.assert_eq(x, y)
        count = len(x)
        if count > 0:
            for i in range(count):
                bn.assert_eq(x[i], y)
        for _ in (*range(len(x), 1), *range(x.shape[1] - 1), *range(min(len(x), 0))):
            y = y + 1
        return y, (x == y).all(axis=1), bn.u8(b"").sum(), *bn.u8(b"")

    found = evaluate(place(function), np.zeros((0, 2), np.uint8), np.uint8(3))
    assert_same(found, [np.uint8(5), np.zeros(0, bool), np.uint64(0)])


def test_an_empty_message_has_a_digest_and_an_empty_batch_has_none():
    assert bytes(evaluate(sha256, np.zeros(0, np.uint8))[0]) == hashlib.sha256().digest()
    for function in (sha256, lambda x: x + 1):
        with pytest.raises(bn.CircuitError, match="has no words"):
            evaluate(function, np.zeros((0, 8), np.uint8))


@pytest.mark.parametrize("lengths", [(1, 3), (3, 1)])
def test_a_short_input_cannot_cut_a_zip_short(lengths):
    def function(x, y):
        for a, b in zip(x, y, strict=False):
            bn.assert_eq(a, b)

    with pytest.raises(bn.CircuitError, match="would stop at the shorter"):
        evaluate(function, *(np.zeros(n, np.uint8) for n in lengths))
    for lengths_that_pass, place in [((3, 3), lambda f: f), (lengths, in_chip)]:
        assert evaluate(place(function), *(np.zeros(n, np.uint8) for n in lengths_that_pass)) == []


@pytest.mark.parametrize(
    "pairs",
    [
        lambda x: zip(b"pin", x, strict=False),
        lambda x: zip(x, [*b"pin"], strict=False),
        lambda x: (row[1:] for row in zip(itertools.count(), np.array([*b"pin"]), x)),
    ],
)
def test_a_short_input_cannot_cut_a_zip_with_pythons_values_short(pairs):
    def function(x):
        for a, b in pairs(x):
            bn.assert_eq(a, b)

    for given in (b"pin", b"pins"):
        evaluate(function, np.frombuffer(given, np.uint8))
    with pytest.raises(bn.CircuitError, match="2 and 3 rows together"):
        evaluate(function, np.frombuffer(b"pi", np.uint8))


def test_loops_that_lose_nothing_to_a_prover_may_differ_in_length():
    def function(x, y):
        rising = [a < b for a, b in zip(x, x[1:], strict=False)]  # noqa: RUF007
        return bn.stack(rising), bn.stack([word for each in (x, y) for word in each])

    found = evaluate(function, np.arange(3, dtype=np.uint8), np.full(1, 3, np.uint8))
    assert_same(found, [np.ones(2, bool), np.arange(4, dtype=np.uint8)])
