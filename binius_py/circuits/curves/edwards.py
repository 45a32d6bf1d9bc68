"""Points of edwards25519 (RFC 8032), the curve y² - x² = 1 + d·x²·y².

A point has the shape (2, 8), for the residues x and y, and (0, 1) is neutral. Since d is not a
square, the rule for a sum holds for every pair of points, and never divides by zero.
"""

from collections.abc import Iterable
from functools import cache
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs, from_ints, number, to_ints
from binius_py.circuits.curves.parameters import Affine
from binius_py.circuits.curves.points import coordinates
from binius_py.circuits.prime_field import PrimeField
from binius_py.cpu.primes import numbers
from binius_py.frontend import u1, u8, u32

P = 2**255 - 19
D = -121665 * pow(121666, -1, P) % P
ORDER = 2**252 + 27742317777372353535851937790883648493
"""The base point's order, which is prime. The curve has eight times as many points."""
BASE = (0x216936D3CD6E53FEC0A4E231FDD6DC5C692CC7609525A7B2C9562D608F25D51A, 4 * pow(5, -1, P) % P)
NEUTRAL = (0, 1)
FIELD = PrimeField(P)

_ROOT_OF_MINUS_1 = pow(2, (P - 1) // 4, P)
_ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_NOT_A_POINT = "these bytes are not the canonical encoding of a point"

_WINDOWS = 32
_PATTERN = (None, None, 0, None, None, 1, 2)
"""The steps for four bits of a scalar: None doubles, and a number adds that one of three points."""


def from_bytes(data: u8) -> u32:
    """The point with these 32 bytes: y, little-endian, with the parity of x as the top bit."""
    encoding = data.view(u32)
    y = edwards_y(encoding)
    yy = FIELD.square(y)
    xx = FIELD.divide(FIELD.subtract(yy, 1), FIELD.add(FIELD.multiply(yy, D), 1))
    x = bn.hint(_roots, xx, data[..., -1], dtype=u32, shape=y.shape, batched=True)
    check_root(x, FIELD.square(x), xx, data[..., -1])
    return bn.stack([x, y], -2)


@bn.chip
def edwards_y(encoding: Limbs) -> u32:
    y = encoding & number(2**255 - 1)
    bn.assert_true(bigint.less(y, P), _NOT_A_POINT)
    return y


@bn.chip
def check_root(root: Limbs, square: Limbs, wanted: Limbs, last_byte: u8) -> None:
    bn.assert_true(bigint.less(root, P), _NOT_A_POINT)
    bn.assert_eq(root[0].bit(0), last_byte.bit(7), _NOT_A_POINT)
    bn.assert_eq(square, wanted, _NOT_A_POINT)


def _roots(squares: np.ndarray, last_bytes: np.ndarray) -> np.ndarray:
    """P is 5 modulo 8, so this power is a root of the square or of its negative."""
    guesses, roots = to_ints(numbers.power(squares, (P + 3) // 8, P)), []
    for root, square, last in zip(guesses, to_ints(squares), last_bytes.flat, strict=True):
        root = root if root * root % P == square else root * _ROOT_OF_MINUS_1 % P
        roots.append(root if root % 2 == last >> 7 else -root % P)
    return from_ints(roots, squares.shape)


@bn.chip
def has_small_order(point: Annotated[u32, 2, 8]) -> u1:
    """Whether eight times the point is neutral. Those eight points have five values of y."""
    ys = 1, P - 1, 0, _ORDER_8_Y, P - _ORDER_8_Y
    return bn.stack([bigint.equal(point[1], y) for y in ys]).any()


def add(p: u32, q: u32) -> u32:
    (x1, y1), (x2, y2) = coordinates(p), coordinates(q)
    xx, yy = coordinates(FIELD.multiply(p, q))
    straight, t = FIELD.add(xx, yy), FIELD.multiply(FIELD.multiply(xx, yy), D)
    crossed = FIELD.subtract(FIELD.multiply(FIELD.add(x1, y1), FIELD.add(x2, y2)), straight)
    below = bn.stack([FIELD.add(1, t), FIELD.subtract(1, t)], -2)
    return FIELD.divide(bn.stack([crossed, straight], -2), below)


def double(point: u32) -> u32:
    """The rule for a sum, where the curve's equation gives d·x²·y² with no product."""
    xx, yy = coordinates(FIELD.square(point))
    straight, gap = FIELD.add(xx, yy), FIELD.subtract(yy, xx)
    crossed = FIELD.subtract(FIELD.square(FIELD.add(*coordinates(point))), straight)
    below = bn.stack([gap, FIELD.subtract(2, gap)], -2)
    return FIELD.divide(bn.stack([crossed, straight], -2), below)


def combine(scalar: u32, halves: u32, pair: u32) -> u32:
    """scalar·BASE, plus each of a pair of points times its own half-length scalar, of 4 limbs.

    The scalar is cut in two, so that all four share 128 doublings. A hint gives the total after
    each step, and the steps are checked side by side.
    """
    batch = scalar.shape[:-1]
    fixed, picks = edwards_digits(scalar, halves)
    picked = bn.take_along_axis(_table(pair), picks[..., None, None], -3)
    picked = picked.reshape(*batch, _WINDOWS, 2, 2, 8)
    addends = bn.concatenate([picked, _base_table()[fixed[..., None]]], -3)

    steps = (*batch, _WINDOWS * len(_PATTERN), 2, 8)
    after = bn.hint(_totals, addends, dtype=u32, shape=steps, batched=True)
    before = bn.concatenate([_neutral(batch), after[..., :-1, :, :]], -3)
    doubles = np.array([addend is None for addend in _PATTERN] * _WINDOWS)
    doubled = double(before[..., doubles, :, :])
    check_totals(doubled, after[..., doubles, :, :], "a doubled point is wrong")
    sums = add(before[..., ~doubles, :, :], addends.reshape(*batch, -1, 2, 8))
    check_totals(sums, after[..., ~doubles, :, :], "a sum of points is wrong")
    return after[..., -1, :, :]


@bn.chip
def check_totals(found: Annotated[u32, 2, 8], hinted: Annotated[u32, 2, 8], message: str) -> None:
    bn.assert_eq(found, hinted, message)


@bn.chip
def edwards_digits(scalar: Annotated[u32, 8], halves: Annotated[u32, 2, 4]) -> tuple[u8, u8]:
    """The indexes into the base point's table and into the pair's, from the top bits down."""

    def digits(both: u32, bits: int) -> u8:
        data = both.view(u8)
        low, high = bn.stack([data >> i & (1 << bits) - 1 for i in range(0, 8, bits)], -1)
        return (low ^ high << bits).ravel()[::-1]

    return digits(scalar.reshape(2, 4), 4), digits(halves, 2)


def _neutral(batch: tuple[int, ...]) -> u32:
    return bn.broadcast_to(u32(_to_array([NEUTRAL])), (*batch, 1, 2, 8))


def _table(pair: u32) -> u32:
    """Entry i + 4·j is i times the first point, plus j times the second."""
    batch, twice = pair.shape[:-3], double(pair)
    multiples = bn.stack([pair, twice, add(twice, pair)], -3)
    first, second = multiples[..., 0, :, :, :], multiples[..., 1, :, None, :, :]
    rows = bn.concatenate([second, add(second, first[..., None, :, :, :])], -3)
    return bn.concatenate([_neutral(batch), first, rows.reshape(*batch, 12, 2, 8)], -3)


@cache
def _base_table() -> u32:
    """Entry i + 16·j is (i + 2^128·j)·BASE."""
    high = walk([None] * 128, BASE)[-1]
    firsts = walk([NEUTRAL] + [high] * 15)
    return u32(_to_array([p for first in firsts for p in walk([NEUTRAL] + [BASE] * 15, first)]))


def _totals(addends: np.ndarray) -> np.ndarray:
    totals: list[Affine] = []
    for row in addends.reshape(-1, _WINDOWS, 3, 2, 8):
        windows = map(_to_points, row)
        totals += walk([None if i is None else each[i] for each in windows for i in _PATTERN])
    return _to_array(totals).reshape(*addends.shape[:-4], -1, 2, 8)


def walk(steps: Iterable[Affine | None], start: Affine = NEUTRAL) -> list[Affine]:
    """On Python ints, the total after each step, which adds a point or, if it is None, doubles."""
    (x, y), z = start, 1
    above, below = [], []
    for point in steps:
        x2, y2, z2 = (x, y, z) if point is None else (*point, 1)
        xx, yy, zz = x * x2 % P, y * y2 % P, z * z2 % P
        t, one = D * xx * yy % P, zz * zz % P
        x, y = (x * y2 + y * x2) * zz * (one - t) % P, (xx + yy) * zz * (one + t) % P
        z = (one - t) * (one + t) % P
        above.append((x, y))
        below.append((z, z))
    return _to_points(numbers.divide(_to_array(above), _to_array(below), P))


def _to_array(points: list[Affine]) -> np.ndarray:
    return from_ints([value for point in points for value in point], (len(points), 2, 8))


def _to_points(array: np.ndarray) -> list[Affine]:
    values = to_ints(array)
    return list(zip(values[::2], values[1::2], strict=True))
