import numpy as np
import pytest

import binius_py as bn
from tests.frontend.gadgets.checking import at, bits_of, of_arrays, random, refusal, results
from tests.frontend.harness import assert_same, compile_for


@bn.chip
def divide(x: bn.u16, y: bn.u16):
    quotient, rest = divmod(x, y)
    return {"quotient": quotient, "rest": rest}


def checked(x, y):
    found = bn.hint(divide, x, y)
    wide = found["quotient"].astype(bn.u32) * y.astype(bn.u32) + found["rest"].astype(bn.u32)
    bn.assert_true((wide == x.astype(bn.u32)) & (found["rest"] < y))
    return found["quotient"]


@bn.chip
def checked_in_a_chip(x: bn.u16, y: bn.u16):
    return checked(x, y)


def checked_in_a_scan(x, y):
    return bn.scan(lambda c, pair: (c, checked_in_a_chip(*pair) & checked(*pair)), None, (x, y))[1]


WAYS = [checked, checked_in_a_chip, checked_in_a_scan]


@pytest.mark.parametrize("function", WAYS)
def test_a_chip_that_is_a_hint_runs_without_python_and_is_not_proved(function, layouts):
    x, y = random(9, np.uint16), random(9, np.uint16, below=300) + 1
    assert_same(results(function, x, y), x // y)
    circuit, inputs = of_arrays(function, x, y)
    compiled = compile_for(circuit, **inputs)
    assert not any(callable(buffer.op) for buffer in compiled.program.buffers)
    assert "divide" not in [chip.name for chip in compiled.system.chips]


def test_only_the_check_is_paid_for():
    @bn.chip
    def slow_copy(x: bn.u32):
        return x * x * x * 0 + (x + 1 - 1)

    @bn.chip
    def copy(x: bn.u32):
        bn.assert_eq(bn.hint(slow_copy, x), x)

    assert bits_of(copy, random(10)) == 128 * 10


@pytest.mark.parametrize("function", WAYS[:2])
def test_its_assertions_stop_an_honest_prover(function):
    text = refusal(function, np.ones(3, np.uint16), np.array([1, 0, 1], np.uint16))
    assert at(divide.function, 2) in text and text.endswith("row 1")


@bn.chip
def unchecked_in_a_chip(x: bn.u16):
    return bn.hint(divide, x, x)["rest"]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: bn.hint(divide, x, x)["rest"],
        unchecked_in_a_chip,
        # The divisor is asserted to be nonzero, but only in a chip that is not proved.
        lambda x: checked_by_nothing(x, bn.hint(lambda: 1, dtype=bn.u16)),
    ],
)
def test_its_assertions_count_as_no_check(function):
    with pytest.raises(bn.CircuitError, match="no assertion depends on"):
        results(function, np.uint16(5))


def checked_by_nothing(x, y):
    found = bn.hint(divide, x, y)
    bn.assert_eq(found["quotient"], found["rest"])


@bn.chip
def root(x: bn.u16):
    return bn.hint(lambda value: int(value**0.5), x, dtype=bn.u16) + 0 * x


@pytest.mark.parametrize("inside", [False, True])
def test_it_may_have_hints_of_its_own(inside):
    def square_root(x: bn.u16):
        found = bn.hint(root, x)
        bn.assert_eq(found * found, x)
        return found

    x = np.array([4, 49, 10_000], np.uint16)
    found = results(bn.chip(square_root) if inside else square_root, x)
    assert_same(found, np.array([2, 7, 100], np.uint16))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: bn.hint(root, x, dtype=bn.u16), "gives its own types"),
        (lambda x: bn.hint(int, x), "needs its result's type"),
    ],
)
def test_the_options_must_suit_the_function(function, message):
    with pytest.raises(bn.CircuitError, match=message):
        results(function, np.uint16(5))
