"""Points of a short Weierstrass curve.

A point has the shape (2, limbs), for the residues x and y. Infinity is all zeros. Points come from
`from_bytes`, `lift` and `assert_on_curve`, which check them. The other functions rely on that.
"""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs, from_ints, number
from binius_py.circuits.curves.parameters import Affine, Curve
from binius_py.circuits.prime_field import PrimeField
from binius_py.cpu.primes import numbers
from binius_py.frontend import u1, u8, u32

Point = Annotated[u32, 2, None]


def constant(points: Affine | list[Affine], curve: Curve) -> u32:
    values = np.array(points, object)
    return u32(from_ints(values.ravel().tolist(), (*values.shape, curve.limbs)))


def coordinates(point: u32) -> tuple[u32, u32]:
    return point[..., 0, :], point[..., 1, :]


def from_bytes(data: u8, curve: Curve) -> u32:
    """The point with these bytes, x and then y. Unsatisfiable unless it is on the curve."""
    size = 4 * curve.limbs
    if data.shape[-1:] != (2 * size,):
        raise bn.CircuitError(
            f"a point needs a last axis of {2 * size} bytes, not the shape {data.shape}"
        )
    point = bigint.from_bytes(data.reshape(*data.shape[:-1], 2, size))
    assert_on_curve(point, curve)
    return point


def to_bytes(point: u32) -> u8:
    return bigint.to_bytes(point).reshape(*point.shape[:-2], 8 * point.shape[-1])


def is_infinity(point: u32) -> u1:
    return bigint.equal(point[..., 1, :], 0)


def assert_on_curve(point: u32, curve: Curve, or_infinity: bool = False) -> None:
    x, y = coordinates(curve.field.checked(point, "a coordinate"))
    check_point(point, _cubic(x, curve), curve.field.square(y), or_infinity)


def _cubic(x: u32, curve: Curve) -> u32:
    field = curve.field
    return field.add(field.multiply(field.add(field.square(x), curve.a), x), curve.b)


@bn.chip
def check_point(point: Point, cubic: Limbs, y_squared: Limbs, or_infinity: bool) -> None:
    excused = bigint.equal(point.ravel(), 0) & u1(or_infinity)
    bn.assert_true(bigint.equal(cubic, y_squared) | excused, "a point is not on the curve")


def lift(x: u32, odd: u1, curve: Curve) -> u32:
    """The point with this x and this parity of y. Unsatisfiable if there is none."""
    field = curve.field
    cubic = _cubic(field.checked(x, "a coordinate"), curve)
    root = bn.hint(_square_root, cubic, curve.p, dtype=u32, shape=cubic.shape, batched=True)
    y = point_root(field.checked(root, "a coordinate"), odd, field)
    point = bn.stack(bigint.broadcast(field.residue(x), y), -2)
    check_point(point, cubic, field.square(root), False)
    return point


def _square_root(x: np.ndarray, prime: int) -> np.ndarray:
    return numbers.power(x, (prime + 1) // 4, prime)


@bn.chip
def point_root(root: Limbs, odd: u1, field: PrimeField) -> u32:
    """No point has y = 0, so the two roots differ in parity."""
    return bn.where(root[0].bit(0) ^ odd, bigint.subtract(field.prime, root)[0], root)


def negate(point: u32, curve: Curve) -> u32:
    x, y = coordinates(point)
    return bn.stack([x, curve.field.subtract(0, y)], -2)


def add(p: u32, q: u32, curve: Curve) -> u32:
    """The sum of any two points: they may be equal, opposite or infinite."""
    field, (x1, y1), (x2, _) = curve.field, coordinates(p), coordinates(q)
    square = field.square(x1)
    derivative = field.add(field.add(square, square), field.add(square, curve.a))
    run, rise, opposite = point_line(field.subtract(q, p), field.add(y1, y1), derivative)
    slope = field.divide(rise, run)
    x = field.subtract(field.subtract(field.square(slope), x1), x2)
    y = field.subtract(field.multiply(slope, field.subtract(x1, x)), y1)
    return point_sum(p, q, bn.stack([x, y], -2), opposite)


@bn.chip
def point_line(chord: Point, run: Limbs, rise: Limbs) -> tuple[u32, u32, u1]:
    """The chord's direction, or the tangent's if both points have one x. The run is never zero."""
    upright, level = bigint.equal(chord, 0)
    run, rise = bn.where(upright, bn.stack([run, rise]), chord)
    return bn.where(bigint.equal(run, 0), number(1, len(run)), run), rise, upright & ~level


@bn.chip
def point_sum(p: Point, q: Point, third: Point, opposite: u1) -> u32:
    return bn.where(is_infinity(p) | is_infinity(q), p ^ q, bn.where(opposite, 0, third))
