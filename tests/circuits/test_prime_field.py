from itertools import product
from random import Random

import pytest

import binius_py as bn
from binius_py.circuits import bigint, prime_field
from binius_py.circuits.curves.parameters import P256, P384, SECP256K1
from binius_py.circuits.prime_field import PrimeField
from tests.circuits.integers import ints, lie, limbs, samples
from tests.frontend.harness import evaluate

P, FIELD = P256.p, P256.field


@pytest.mark.parametrize("prime", [SECP256K1.p, P256.p, P256.n, P384.p, 2**255 - 19, 2**61 - 1])
def test_arithmetic_is_that_of_python_ints(prime):
    field = PrimeField(prime)
    values = [x % prime for x in (-1, -2, *samples(field.limbs, Random(1)))]
    pairs = [(x, y) for x, y in product(values, repeat=2) if y]
    x, y = (limbs(column, field.limbs) for column in zip(*pairs, strict=True))
    operations = field.add, field.subtract, field.multiply, field.divide
    found = evaluate(lambda x, y: (*(f(x, y) for f in operations), field.square(x)), x, y)
    assert list(zip(*map(ints, found), strict=True)) == [
        tuple(z % prime for z in (x + y, x - y, x * y, x * pow(y, -1, prime), x * x))
        for x, y in pairs
    ]


def test_numbers_next_to_a_multiple_of_the_prime_are_reduced():
    quotients = samples(8, Random(2))
    values = [q * P + rest for q in quotients for rest in (0, 1, P - 1)]
    assert ints(*evaluate(FIELD.reduce, limbs(values, 16))) == [x % P for x in values]


@pytest.mark.parametrize(
    "x, quotient, reason",
    [
        (P + 1, 0, "too small"),
        (2**256 + 1, 0, "wrong or too long"),
        (5, 1, "wrong or too long"),
    ],
)
@pytest.mark.parametrize("field", [FIELD, P256.scalars])
def test_a_wrong_quotient_is_unsatisfiable(field, x, quotient, reason, monkeypatch):
    @bn.chip
    def lying(x: bigint.Limbs, prime: int) -> bn.u32:
        return x[8:] & 0 ^ bigint.number(quotient, 8)

    monkeypatch.setattr(prime_field, "field_quotient", lying)
    with pytest.raises(bn.Unsatisfied, match=reason):
        evaluate(field.reduce, limbs([x], 16))


@pytest.mark.parametrize(
    "x, y, ratio, reason",
    [(6, 3, 3, "ratio is wrong"), (6, 3, 2 + P, "not less than"), (0, 0, 5, "division by zero")],
)
def test_a_wrong_ratio_is_unsatisfiable(x, y, ratio, reason, monkeypatch):
    lie(monkeypatch, prime_field, "_ratios", lambda _: [ratio])
    with pytest.raises(bn.Unsatisfied, match=reason):
        evaluate(FIELD.divide, *limbs([x, y], 8))


def test_what_does_not_fit_is_refused():
    for prime in (2**31 - 1, 2**64, -3):
        with pytest.raises(bn.CircuitError, match="must be odd"):
            PrimeField(prime)
    with pytest.raises(bn.CircuitError, match="has 8 limbs"):
        evaluate(FIELD.square, limbs([1], 9))
    with pytest.raises(bn.CircuitError, match="at most 16 limbs"):
        evaluate(FIELD.reduce, limbs([1], 17))
