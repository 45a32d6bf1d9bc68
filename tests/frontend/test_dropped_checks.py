"""A check that the author wrote is made, or tracing fails."""

# ruff: noqa: B015, F841, RUF059

import numpy as np
import pytest

import binius_py as bn
from binius_py.circuits import bigint
from tests.frontend.harness import evaluate, in_chip

X = np.array([1, 2], np.uint32)


def in_scan(function):
    return lambda x: bn.scan(lambda c, _: (c, function(c)), x, length=2)[1]


anywhere = pytest.mark.parametrize("place", [lambda f: f, in_chip, in_scan])


@anywhere
@pytest.mark.parametrize(
    "function",
    [
        lambda x: bn.assert_true(x[0] < 18, x[1] >= 700),
        lambda x: bn.assert_eq(x, x, x + 1),
        lambda x: bn.assert_eq(x, x, 7),
    ],
)
def test_a_second_check_is_not_taken_for_a_message(function, place):
    with pytest.raises(bn.CircuitError, match="message must be a str"):
        evaluate(place(function), X)


@bn.chip
def is_small(x: bn.u32):
    return x < 100


@bn.chip
def checked_small(x: bn.u32):
    small = x < 100
    bn.assert_true(small)
    return small


def comparison(x):
    x < 100


def library_call(x):
    bigint.less(x, 100)


def chip_call(x):
    is_small(x[0])


def joined(x):
    ((x < 100) & (x != 0)).all()


def listed(x):
    [word < 100 for word in x]


def helper_call(x):
    (lambda: x == 0)()


def scanned(x):
    bn.scan(lambda ok, word: (ok & (word < 100), None), bn.u1(1), x)


def gathered(x, ok=True):
    ok &= x < 100


def list_as_truth(x):
    return None if [word < 100 for word in x] else x


def assigned(x):
    small = bigint.less(x, 100)


@anywhere
@pytest.mark.parametrize(
    "function",
    [
        comparison,
        library_call,
        chip_call,
        joined,
        listed,
        helper_call,
        scanned,
        assigned,
        gathered,
        list_as_truth,
    ],
)
def test_a_dropped_condition_is_an_error(function, place):
    line = function.__code__.co_firstlineno + 1
    with pytest.raises(bn.CircuitError, match=f"checks.py:{line} is computed and then dropped"):
        evaluate(place(function), X)


def generated(x):
    (bn.assert_eq(word, 0) for word in x)


def mapped(x):
    map(bn.assert_eq, x, x + 1)


@anywhere
@pytest.mark.parametrize("function", [generated, mapped])
def test_a_lazy_loop_that_never_runs_is_an_error(function, place):
    with pytest.raises(bn.CircuitError, match="never runs"):
        evaluate(place(function), X)


def add_with_carry(x, y):
    return x + y, x + y < x


def checks_and_returns(x):
    small = x < 100
    bn.assert_true(small)
    return small


@anywhere
def test_a_carry_or_part_of_a_result_may_be_dropped(place):
    def function(x):
        total, carry = bn.add_carry(x, x)
        total = bigint.add(total, x)[0]
        total, overflow = add_with_carry(total, x)
        _ = x < 100
        checks_and_returns(x)
        checked_small(x[0])
        bigint.divide(x, x)
        flag = bn.u1(0)
        for word in x:
            total, flag = total + flag.astype(bn.u32), bn.u1(0)
            flag = word == 0
        ok = x != 7
        ok &= x != 8
        bn.assert_true(ok)
        ok &= x != 9
        return total + (x > 1)[0].astype(bn.u32)

    assert (evaluate(place(function), X)[0] == 4 * X).all()
