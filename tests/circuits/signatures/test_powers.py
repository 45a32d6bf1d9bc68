import math
from random import Random

import pytest

import binius_py as bn
from binius_py.circuits.signatures import powers
from tests.circuits.integers import ints, lie, limbs, samples
from tests.frontend.harness import evaluate


def power(xs, exponent, ns, count):
    arrays = limbs(xs, count), limbs(ns, count)
    return ints(evaluate(lambda x, n: powers.power(x, exponent, n), *arrays)[0])


@pytest.mark.parametrize("count, exponent", [(1, 2), (9, 0b101101), (17, 3)])
def test_powers_equal_pythons(count, exponent):
    numbers = samples(count, Random(count))
    pairs = [(x, n) for n in numbers if n for x in (n - 1, *numbers) if x < n]
    xs, ns = zip(*pairs, strict=True)
    assert power(xs, exponent, ns, count) == [pow(x, exponent, n) for x, n in pairs]


@pytest.mark.parametrize("count", [1, 9, 16, 32, 64, 96, 128, 512])
def test_the_short_moduli_leave_no_room_for_an_error_and_their_sums_cannot_wrap(count):
    short, sizes = powers._plan(count)
    assert math.lcm(*(2**a + sign for a in sizes for sign in (-1, 1))) >= 2 ** (64 * count)
    longest = max(32 * count, 64 * short + 2)
    assert all(math.ceil(longest / a) * (2**a + 1) < 2 ** (32 * short) for a in sizes)


def test_a_wrong_step_that_all_moduli_but_one_accept_is_unsatisfiable(monkeypatch):
    n = 2**288 - 1
    moduli = [2**a + sign for a in powers._plan(9)[1] for sign in (-1, 1)]
    errors = [math.lcm(*moduli[:i], *moduli[i + 1 :]) for i in range(len(moduli))]
    errors = [error for error in errors if error < (n - 1) ** 2]
    assert len(errors) > len(moduli) // 2
    lie(monkeypatch, powers, "_steps", lambda *_: divmod((n - 1) ** 2 - errors[-1], n)[::-1])
    squared = bn.circuit(_squared)
    while errors:
        with pytest.raises(bn.Unsatisfied, match="step of a power"):
            bn.run(squared, {"x": limbs([n - 1], 9)[0], "n": limbs([n], 9)[0]})
        errors.pop()


def _squared(x: bn.Private[bn.u32], n: bn.Private[bn.u32]):
    return {"y": powers.power(x, 2, n)}


@pytest.mark.parametrize("wrong", range(4))
def test_every_hinted_number_is_checked(wrong, monkeypatch):
    lie(monkeypatch, powers, "_steps", lambda *xs: [x ^ (i == wrong) for i, x in enumerate(xs)])
    with pytest.raises(bn.Unsatisfied, match="step of a power"):
        power([1000], 3, [1009], 1)


def test_a_result_that_is_not_the_least_is_unsatisfiable(monkeypatch):
    lie(monkeypatch, powers, "_steps", lambda r, q: (r + 1009, q - 1))
    with pytest.raises(bn.Unsatisfied, match="less than its modulus"):
        power([1000], 2, [1009], 1)
