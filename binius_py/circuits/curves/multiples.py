"""a·G + b·P, where G is the curve's generator."""

from functools import lru_cache
from itertools import pairwise
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs, Operand, from_ints, number
from binius_py.circuits.curves import points, walks
from binius_py.circuits.curves.parameters import Affine, Curve
from binius_py.cpu.primes import numbers
from binius_py.cpu.primes.walks import walk as native_walk
from binius_py.frontend import u8, u32

_PIECES = 4
"""With a constant P, each scalar is cut into this many. Their table has 4^_PIECES entries."""


def combine(a: Operand, b: Operand, point: u32, curve: Curve) -> u32:
    """For residues a and b modulo the order, and any point.

    A hint gives the result R, and b as a fraction w/v of half the length. It remains to check that
    v·a·G + w·P - v·R is infinity, which takes half the steps once v·a is cut in two.
    """
    scalars, half, steps = curve.scalars, curve.limbs // 2, 16 * curve.limbs + 2
    a, b, _ = bigint.broadcast(scalars.residue(a), scalars.residue(b), point[..., 0, :])
    point = bn.broadcast_to(point, (*a.shape[:-1], 2, curve.limbs))
    result = bn.hint(_result, a, b, point, curve, dtype=u32, shape=point.shape, batched=True)
    offset = bn.hint(_offset, a, b, point, curve, dtype=u32, shape=point.shape, batched=True)
    points.assert_on_curve(result, curve, or_infinity=True)
    points.assert_on_curve(offset, curve)

    shape = (*b.shape[:-1], 2, half + 1)
    biased = bn.hint(_fraction, b, steps, curve, dtype=u32, shape=shape, batched=True)
    v, w = points.coordinates(scalars.subtract(biased, walks.bias(steps)))
    check_fraction(biased, v, w, scalars.multiply(v, b), steps)
    pieces = _cut(scalars.multiply(v, a), 2, 4 * half, steps, curve)
    padded = bn.concatenate([pieces, bn.zeros((*pieces.shape[:-1], 1), u8)], -1)
    multipliers = bn.concatenate([biased.view(u8)[..., : 4 * half + 1], padded], -2)

    generators = points.constant(_shifted(curve.generator, 2, 32 * half, curve), curve)
    table = _table(offset, [points.negate(result, curve), point, *generators], curve)
    end = walks.walk(offset, _pick(table, walks.digits(multipliers, steps)), curve)
    bn.assert_eq(end, offset, "a sum of multiples is wrong")
    return result


def combine_constant(a: Operand, b: Operand, point: Affine, curve: Curve) -> u32:
    """As `combine`, but unsatisfiable if the result is infinity.

    The table is constant, so it can be long, and the walk short.
    """
    size = -(-4 * curve.limbs // _PIECES)
    steps, (start, table) = 8 * size, _constant_table(point, 8 * size, curve)
    pair = bigint.broadcast(curve.scalars.residue(a), curve.scalars.residue(b))
    pieces = _cut(bn.stack(pair, -2), _PIECES, size, steps, curve)
    picks = walks.digits(pieces.reshape(*pieces.shape[:-3], 2 * _PIECES, size), steps)
    return walks.walk(start, table[picks], curve)


def _cut(scalar: u32, count: int, size: int, steps: int, curve: Curve) -> u8:
    """Multipliers of `size` bytes for the `_shifted` points, which make up for a walk's bias."""
    bias = sum(walks.bias(steps) << 8 * size * i for i in range(count))
    data = number(curve.scalars.add(scalar, bias), -(-count * size // 4)).view(u8)
    return data[..., : count * size].reshape(*data.shape[:-1], count, size)


@lru_cache(maxsize=32)
def _shifted(point: Affine, count: int, bits: int, curve: Curve) -> list[Affine]:
    shifted = [point]
    while len(shifted) < count:
        shifted.append(curve.times(1 << bits, shifted[-1]))
    return shifted


def _table(offset: u32, bases: list[u32], curve: Curve) -> u32:
    """Entry i is -3·offset, plus the bases that the bits of i name.

    In the order of the Gray code, each entry is one base more or less than the one before.
    """
    plus = bn.stack([bn.broadcast_to(point, offset.shape) for point in (*bases, offset)], -3)
    minus, order = points.negate(plus, curve), [i ^ i >> 1 for i in range(1 << len(bases))]
    start = minus[..., -1, :, :]
    terms = [start, start]
    for old, new in pairwise(order):
        terms.append((plus if new > old else minus)[..., (old ^ new).bit_length() - 1, :, :])
    sums = walks.running_sums(start, bn.stack(terms, -3), curve)
    table = sums[..., 1 + np.argsort(order), :, :]
    bn.assert_true(~points.is_infinity(table), "an offset makes an entry infinite")
    return table


def _pick(table: u32, digits: u8) -> u32:
    """The entries, by selections. A look-up commits less, but its shuffle takes longer."""
    *batch, steps = digits.shape
    share = max(count for count in range(1, 17) if steps % count == 0)
    columns = table.reshape(*batch, 1, table.shape[-3], -1).swapaxes(-1, -2)
    picked = table_pick(columns, digits.reshape(*batch, -1, 1, share))
    return picked.swapaxes(-1, -2).reshape(*batch, steps, *table.shape[-2:])


@bn.chip
def table_pick(column: Annotated[u32, 16], digits: Annotated[u8, None]) -> u32:
    return column[digits]


@lru_cache(maxsize=16)
def _constant_table(point: Affine, steps: int, curve: Curve) -> tuple[u32, u32]:
    """A start, and the `_table` of an offset H.

    The start is H - H/2^steps, so that the walk ends with no offset. Scalars that met a special
    case before that would give the logarithm of H.
    """
    offset = curve.hashed_point(repr(point).encode())
    table = [curve.negate(curve.times(3, offset))]
    for first in (curve.generator, point):
        for base in _shifted(first, _PIECES, steps, curve):
            table += [curve.add(entry, base) for entry in table]
    start = curve.times((1 - pow(2, -steps, curve.n)) % curve.n, offset)
    return points.constant(start, curve), points.constant(table, curve)


@bn.chip
def check_fraction(
    biased: Annotated[u32, 2, None],
    v: Limbs,
    w: Limbs,
    product: Limbs,
    steps: int,
) -> None:
    bn.assert_eq(biased[:, -1] >> steps % 32, 0, "a fraction is too long")
    bn.assert_true(bigint.less(0, v), "a fraction's denominator is zero")
    bn.assert_eq(product, w, "a fraction is wrong")


def _fraction(b: np.ndarray, steps: int, curve: Curve) -> np.ndarray:
    return numbers.short_fraction(b, walks.bias(steps), curve.n)[..., : steps // 32 + 1]


def _offset(a: np.ndarray, b: np.ndarray, point: np.ndarray, curve: Curve) -> np.ndarray:
    """It depends on all that a special case does, so nobody can arrange one."""
    offset = curve.hashed_point(a.tobytes() + b.tobytes() + point.tobytes())
    return np.broadcast_to(from_ints([*offset], point.shape[-2:]), point.shape)


def _result(a: np.ndarray, b: np.ndarray, point: np.ndarray, curve: Curve) -> np.ndarray:
    """By a plain walk over all the bits, whose table is infinity, G, P and G + P."""
    rows, equation = point.reshape(-1, 2, curve.limbs), (curve.p, curve.a, curve.b)
    table = np.zeros((len(rows), 4, 2, curve.limbs), np.uint32)
    table[:, 1], table[:, 2] = from_ints([*curve.generator], rows.shape[1:]), rows

    def last_total(start: int, picks: np.ndarray, factor: int) -> np.ndarray:
        return native_walk(table[:, start], table, picks, equation, 1, factor)[:, 0]

    table[:, 3] = last_total(1, np.full((len(rows), 1), 2), factor=1)
    pair = np.stack([a, b], -2).reshape(rows.shape).view(np.uint8)
    bits = np.unpackbits(pair, axis=-1, bitorder="little")[..., ::-1]
    return last_total(0, bits[:, 0] + 2 * bits[:, 1], factor=2).reshape(point.shape)
