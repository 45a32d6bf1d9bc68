from itertools import product
from random import Random

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

import binius_py as bn
from binius_py.circuits import secp256k1
from binius_py.circuits.curves import multiples, points, walks
from binius_py.circuits.curves.parameters import P256, P384, SECP256K1
from tests.circuits import curve
from tests.circuits.curve import INFINITY, N, P, times_generator
from tests.circuits.integers import ints, lie, limbs
from tests.frontend.harness import circuit_of, run, word_type

G = times_generator(1)
OPENSSL = {SECP256K1: ec.SECP256K1(), P256: ec.SECP256R1(), P384: ec.SECP384R1()}
CUBE_ROOT = pow(3, (N - 1) // 3, N)
BIAS = 2**130 // 3
each_curve = pytest.mark.parametrize("group", OPENSSL, ids=lambda group: group.name)


def evaluate(function, *arrays):
    """The harness's own also follows every linked byte, of which a walk has too many."""
    inputs = {f"x{i}": array for i, array in enumerate(arrays)}
    circuit = circuit_of(function, **{name: word_type(x) for name, x in inputs.items()})
    return list(run(circuit, **inputs).values())


def multiple(k, group):
    if k % group.n == 0:
        return INFINITY
    numbers = ec.derive_private_key(k % group.n, OPENSSL[group]).public_key().public_numbers()
    return numbers.x, numbers.y


def as_limbs(scalars, group=SECP256K1):
    values = [value for k in scalars for value in multiple(k, group)]
    return limbs(values, group.limbs).reshape(-1, 2, group.limbs)


@each_curve
def test_addition_is_complete(group):
    # On secp256k1, CUBE_ROOT·G has the y of G, but not its x.
    scalars = [0, 1, -1, 2, -2, CUBE_ROOT, -CUBE_ROOT, 0xC0FFEE]
    given = as_limbs(scalars, group)
    (sums,) = evaluate(lambda p, q: points.add(p, q, group), given[:, None], given)
    assert ints(sums) == ints(as_limbs(map(sum, product(scalars, repeat=2)), group))


def test_a_point_whose_x_is_zero_is_not_infinity():
    zero = 0, pow(P256.b, (P256.p + 1) // 4, P256.p)

    def there_and_back(p, q):
        points.assert_on_curve(p, P256)
        return points.add(points.add(p, q, P256), points.negate(q, P256), P256)

    assert ints(*evaluate(there_and_back, limbs(zero, 8), as_limbs([5], P256))) == [*zero]


def special_scalars(group):
    half, random = 16 * group.limbs, Random(3)
    return [
        *[(0, 0), (1, 1), (1, group.n - 1), (group.n - 1, group.n - 1), (0, 2**half - 1)],
        *[(2**half, 2**half), (5, pow(2**half - 1, -1, group.n)), (0, group.n // 2)],
        *((random.randrange(group.n), random.randrange(group.n)) for _ in range(3)),
    ]


@each_curve
def test_combinations_of_special_points_and_scalars(group):
    keys = 0, 1, -1, 2 ** (16 * group.limbs)
    scalars = special_scalars(group)
    cases = [(*pair, k) for pair in scalars[:4] for k in keys] + [
        (*pair, 77) for pair in scalars[4:]
    ]
    a, b, k = zip(*cases, strict=True)
    given = limbs(a, group.limbs), limbs(b, group.limbs), as_limbs(k, group)
    (found,) = evaluate(lambda a, b, p: multiples.combine(a, b, p, group), *given)
    assert ints(found) == ints(as_limbs([a + b * k for a, b, k in cases], group))


@pytest.mark.parametrize("group, k", [(P256, 1), (SECP256K1, -(2**64)), (P384, 0xC0FFEE)])
def test_combinations_with_a_constant_point(group, k):
    cases = [(a, b) for a, b in special_scalars(group) if (a + b * k) % group.n]
    point = multiple(k, group)
    given = (limbs(column, group.limbs) for column in zip(*cases, strict=True))
    (found,) = evaluate(lambda a, b: multiples.combine_constant(a, b, point, group), *given)
    assert ints(found) == ints(as_limbs([a + b * k for a, b in cases], group))


def test_a_scalar_of_secp256k1_may_be_an_int_short_or_unreduced():
    given = limbs([3], 1), as_limbs([1])[0]
    (found,) = evaluate(lambda b, p: secp256k1.combine(2**256 - 1, b, p), *given)
    assert ints(found) == [*times_generator(2**256 + 2)]


SMALL = curve.first_point_from(1)
ROOT_OF_ONE = pow(-6, (P + 2) // 9, P)
"""The x of the point (x, 1)."""


@pytest.mark.parametrize(
    "point, reason",
    [
        (INFINITY, "not on the curve"),
        ((G[0], G[1] + 1), "not on the curve"),
        ((SMALL[0] + P, SMALL[1]), "not less than"),
        ((ROOT_OF_ONE, 1 + P), "not less than"),
    ],
)
def test_bytes_that_spell_no_point_are_unsatisfiable(point, reason):
    if reason == "not less than":
        assert (point[1] ** 2 - point[0] ** 3 - 7) % P == 0
    data = np.frombuffer(b"".join(value.to_bytes(32) for value in point), np.uint8)
    with pytest.raises(bn.Unsatisfied, match=reason):
        evaluate(secp256k1.from_bytes, data)


def test_either_square_root_lifts_to_the_same_point(monkeypatch):
    lie(monkeypatch, points, "_square_root", lambda y: [P - y])
    (found,) = evaluate(lambda x: secp256k1.lift(x, bn.u1([0, 1])), limbs([G[0]], 8))
    assert ints(found) == [*G, G[0], P - G[1]]


@pytest.mark.parametrize(
    "x, change, reason",
    [
        (G[0], lambda y: [y + 2], "not on the curve"),
        (ROOT_OF_ONE, lambda y: [1 + P], "not less than"),
        (SMALL[0] + P, lambda y: [y], "not less than"),
    ],
)
def test_a_wrong_square_root_is_unsatisfiable(x, change, reason, monkeypatch):
    lie(monkeypatch, points, "_square_root", change)
    with pytest.raises(bn.Unsatisfied, match=reason):
        evaluate(lambda x: secp256k1.lift(x, 0), limbs([x], 8))


def answers(*values):
    return lambda *_: values


def ending_at_the_offset(*values):
    """Leaves the table's sums alone, of which there are fewer than a walk has steps."""
    return (*values[:-2], *SMALL) if len(values) == 2 * 130 else values


WRONG = {"_result": answers(*times_generator(3 + 6 * 7))}
THIRD = pow(3, -1, N)


@pytest.mark.parametrize(
    "b, lies, reason",
    [
        (5, WRONG, "sum of multiples is wrong"),
        (5, {"_result": answers(*INFINITY)}, "sum of multiples is wrong"),
        (5, {"_result": lambda x, y: (x, y + 1)}, "not on the curve"),
        (5, {"_result": lambda x, y: (x, 0)}, "not on the curve"),
        (5, WRONG | {"_fraction": answers(BIAS, BIAS)}, "denominator is zero"),
        (5, WRONG | {"_fraction": answers(BIAS + 1, BIAS + 6)}, "fraction is wrong"),
        (2**130 + 6, WRONG | {"_fraction": answers(BIAS + 1, BIAS + 2**130 + 6)}, "too long"),
        (5, {"_offset": lambda x, y: (x, y + 1)}, "not on the curve"),
        (5, {"_offset": answers(*INFINITY)}, "not on the curve"),
        (5, {"_offset": answers(*times_generator(7 * THIRD))}, "entry infinite"),
        (5, {"_totals": lambda *all: (all[0], P - all[1], *all[2:])}, "running total"),
        (
            5,
            WRONG | {"_offset": answers(*SMALL), "_totals": ending_at_the_offset},
            "running total",
        ),
    ],
)
def test_a_prover_cannot_steer_a_combination(b, lies, reason, monkeypatch):
    for hint, change in lies.items():
        lie(monkeypatch, walks if hint == "_totals" else multiples, hint, change)
    with pytest.raises(bn.Unsatisfied, match=reason):
        evaluate(secp256k1.combine, *limbs([3, b], 8), as_limbs([7])[0])


@pytest.mark.parametrize("entry", [5, -5, -10])
def test_a_walk_that_meets_a_special_case_is_unsatisfiable(entry):
    """With an equal entry, any slope would fit the first chord."""
    with pytest.raises(bn.Unsatisfied, match="division by zero"):
        evaluate(lambda t, e: walks.walk(t, e, SECP256K1), as_limbs([5])[0], as_limbs([entry]))
