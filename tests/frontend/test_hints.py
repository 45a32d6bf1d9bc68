import math
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from tests.frontend.harness import assert_same, evaluate, in_chip

SQUARES = np.arange(1, 41, dtype=np.uint32) ** 2


def checked_root(x, isqrt=math.isqrt):
    root = bn.hint(isqrt, x, dtype=bn.u16)
    bn.assert_eq(root.astype(bn.u32) * root.astype(bn.u32), x)
    return root


def guess(x):
    return bn.hint(lambda x: x, x, dtype=x.dtype, shape=x.shape)


def test_a_hint_is_called_once_on_numpy_arrays():
    calls = []

    def sort(x, flags, note):
        calls.append((x.dtype, x.shape, flags.dtype, note))
        return np.sort(x), True

    def function(x):
        ordered, flag = bn.hint(sort, x, x > 5, "plain", dtype=(bn.u16, bn.u1), shape=(x.shape, ()))
        bn.assert_true((ordered[:-1] <= ordered[1:]) & flag)
        return ordered

    x = np.random.default_rng(0).integers(2**16, size=20_001, dtype=np.uint16)
    assert_same(evaluate(function, x), np.sort(x))
    assert calls == [(np.uint16, x.shape, bool, "plain")]


def test_hints_work_in_scans_and_chips(layouts):
    @bn.chip
    def root(x: bn.u32):
        return checked_root(x)

    @bn.chip
    def fourth_root(x: bn.u32):
        return root(root(x * x).astype(bn.u32))

    def function(x):
        in_scan = bn.scan(lambda _, x: (None, checked_root(x)), None, x)[1]
        in_both = bn.scan(lambda _, x: (None, root(x)), None, x.reshape(8, 5))[1]
        return in_scan, root(x), fourth_root(x), in_both.ravel()

    assert_same(evaluate(function, SQUARES), [np.arange(1, 41, dtype=np.uint16)] * 4)


def test_a_batched_hint_gets_all_rows_at_once():
    shapes = []

    def halve(x):
        shapes.append(x.shape)
        return x // 2

    @bn.chip
    def half(x: Annotated[bn.u32, 2]):
        result = bn.hint(halve, x << 1, dtype=bn.u32, shape=2, batched=True)
        bn.assert_eq(result, x)
        return result

    x = np.arange(6000, dtype=np.uint32).reshape(3, 1000, 2)
    assert_same(evaluate(half, x), x)
    assert shapes == [(3000, 2)]


@pytest.mark.parametrize("place", [lambda f: f, in_chip])
def test_a_wrong_hint_is_unsatisfied(place):
    with pytest.raises(bn.Unsatisfied):
        evaluate(place(lambda x: checked_root(x, lambda x: 4)), np.uint32(9))


@pytest.mark.parametrize(
    ("result", "message"),
    [(31337, "does not fit u8"), (-1, "does not fit"), (1.5, "integers"), ([1], r"shape \(\)")],
)
def test_a_malformed_result_is_an_error_that_does_not_show_it(result, message):
    with pytest.raises(bn.CircuitError, match=message) as caught:
        evaluate(lambda x: bn.assert_eq(bn.hint(lambda: result, dtype=bn.u8), x), np.uint8(1))
    assert "31337" not in str(caught.value)
    assert __file__ in str(caught.value)


def ignores_its_first(x, y):
    bn.assert_eq(y, 3)
    return x


def check_never(x):
    guessed = guess(x)
    bn.scan(lambda c, _: (c, bn.assert_eq(guessed, c)), x, length=0)
    return guessed


def check_later(x):
    def step(carry, _):
        bn.assert_eq(carry[0], x)
        return (carry[1], guess(x)), None

    bn.scan(step, (x, x), length=3)


@pytest.mark.parametrize(
    "function",
    [
        guess,
        lambda x: (guess(x), x)[1],
        lambda x: bn.assert_eq(guess(guess(x)), x),
        lambda x: in_chip(guess)(x),
        lambda x: in_chip(lambda x: (guess(x), x)[1])(x),
        lambda x: in_chip(ignores_its_first)(guess(x), x),
        lambda x: bn.scan(lambda c, _: (c + guess(c), None), x, length=2)[0],
        check_never,
    ],
)
def test_a_hint_that_no_assertion_depends_on_is_an_error(function):
    with pytest.raises(bn.CircuitError, match=r"no assertion depends on the hint at .*test_hints"):
        evaluate(function, np.uint8(3))


def guess_two(x):
    return bn.hint(lambda x: (x, x), x, dtype=(x.dtype, x.dtype))


def check_the_first(x, two=guess_two):
    first, second = two(x)
    bn.assert_eq(first, x)
    return second


def swap_guesses(x):
    return in_chip(lambda a, b: (b, a))(*guess_two(x)[::-1])


@pytest.mark.parametrize(
    "function",
    [
        check_the_first,
        lambda x: (check_the_first(x), x)[1],
        in_chip(check_the_first),
        in_chip(lambda x: (check_the_first(x), x)[1]),
        lambda x: check_the_first(x, in_chip(guess_two)),
        lambda x: check_the_first(x, swap_guesses),
        lambda x: bn.scan(lambda c, _: (c, check_the_first(c)), x, length=2)[1],
        lambda x: check_the_first(
            x, lambda x: bn.scan(lambda c, _: (guess_two(x), None), (x, x), length=2)[0]
        ),
    ],
)
def test_each_result_of_a_hint_needs_an_assertion(function):
    with pytest.raises(bn.CircuitError, match="no assertion depends on result 2 of the hint"):
        evaluate(function, np.uint8(3))


def check_one_word(x):
    guessed = guess(x)
    bn.assert_eq(guessed[0], x[0])
    return guessed


@pytest.mark.parametrize(
    "place",
    [lambda f: f, in_chip, lambda f: lambda x: bn.scan(lambda c, _: (c, f(c)), x, length=2)[1][1]],
)
def test_each_word_that_reaches_an_output_needs_an_assertion(place):
    x = np.array([3, 4], np.uint8)
    for function in (check_one_word, lambda x: check_one_word(x)[1] + 1):
        with pytest.raises(bn.CircuitError, match="no assertion depends on some words of the hint"):
            evaluate(place(function), x)
    assert_same(evaluate(place(lambda x: check_one_word(x)[0]), x), x[0])
    assert evaluate(lambda x: bn.assert_eq(place(check_one_word)(x), x), x) == []


def test_a_hint_may_be_checked_word_by_word():
    def function(x):
        guessed = guess(x)
        for a, b in zip(guessed, x, strict=True):
            bn.assert_eq(a, b)
        return guessed

    for length in (3, 2100):
        x = np.arange(length).astype(np.uint8)
        assert_same(evaluate(function, x), x)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: bn.assert_eq(check_the_first(x, swap_guesses), x),
        lambda x: bn.assert_eq(in_chip(check_the_first)(x), x),
        lambda x: bn.assert_eq(in_chip(guess)(x), x),
        lambda x: in_chip(lambda y: bn.assert_eq(y, 3))(guess(x)[None] ^ 0),
        lambda x: bn.assert_eq(bn.scan(lambda c, _: (c, c), guess(x), length=2)[1], x),
        check_later,
    ],
)
def test_the_assertion_may_come_later(function):
    assert evaluate(function, np.uint8(3)) == []
