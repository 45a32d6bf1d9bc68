"""Points of a short Weierstrass curve: the limbs of x and of y. Infinity is all zeros."""

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint, modular
from binius_py.circuits.bigint import from_ints, number, to_ints
from binius_py.circuits.curves.parameters import Curve
from binius_py.frontend import u1, u8, u32


def from_bytes(data: u8, curve: Curve) -> u32:
    point, p = bigint.from_bytes(data.reshape(*data.shape[:-1], 2, 4 * curve.limbs)), curve.p
    bn.assert_true(bigint.less(point, p), "a coordinate is not less than the field's prime")
    x, y = point[..., 0, :], point[..., 1, :]
    cubic = modular.multiply(modular.add(modular.square(x, p), curve.a % p, p), x, p)
    bn.assert_eq(
        modular.add(cubic, curve.b, p), modular.square(y, p), "a point is not on the curve"
    )
    return point


def add(first: u32, second: u32, curve: Curve) -> u32:
    p = curve.p
    x1, y1, x2, y2 = (point[..., i, :] for point in (first, second) for i in range(2))
    tangent, square = bigint.equal(x1, x2)[..., None], modular.square(x1, p)
    derivative = modular.add(modular.add(square, square, p), modular.add(square, curve.a % p, p), p)
    rise = bn.where(tangent, derivative, modular.subtract(y2, y1, p))
    run = bn.where(tangent, modular.add(y1, y1, p), modular.subtract(x2, x1, p))
    run = bn.where(bigint.equal(run, 0)[..., None], number(1, curve.limbs), run)
    slope = modular.multiply(rise, modular.inverse(run, p), p)
    x = modular.subtract(modular.subtract(modular.square(slope, p), x1, p), x2, p)
    y = modular.subtract(modular.multiply(slope, modular.subtract(x1, x, p), p), y1, p)
    opposite = tangent & ~bigint.equal(y1, y2)[..., None]
    total = bn.where(opposite[..., None], 0, bn.stack([x, y], -2))
    total = bn.where(bigint.equal(y1, 0)[..., None, None], second, total)
    return bn.where(bigint.equal(y2, 0)[..., None, None], first, total)


def combine(a: u32, b: u32, point: u32, curve: Curve) -> u32:
    """a·G + b·point."""
    a, b, _ = bigint.broadcast(a, b, point[..., 0, :])
    point = bn.broadcast_to(point, (*a.shape[:-1], 2, curve.limbs))
    generator = u32(from_ints(list(curve.generator), (2, curve.limbs)))
    both, point = add(point, generator, curve)[..., None, :, :], point[..., None, :, :]
    i, j = (k.view(u1)[..., ::-1, None, None] for k in (a, b))
    terms = bn.where(i, bn.where(j, both, generator), bn.where(j, point, 0))
    after = bn.hint(_walk, terms, curve, dtype=u32, shape=terms.shape, batched=True)
    zero = bn.zeros((*a.shape[:-1], 1, 2, curve.limbs), u32)
    before = bn.concatenate([zero, after[..., :-1, :, :]], -3)
    bn.assert_eq(add(add(before, before, curve), terms, curve), after, "a running total is wrong")
    return after[..., -1, :, :]


def _walk(terms: np.ndarray, curve: Curve) -> np.ndarray:
    values: list[int] = []
    for row in terms.reshape(-1, *terms.shape[-3:]):
        total = (0, 0)
        for x, y in map(to_ints, row):
            total = curve.add(curve.add(total, total), (x, y))
            values += total
    return from_ints(values, terms.shape)
