"""Running totals of points on a curve y² = x³ + a·x + b of odd order.

A point in memory is the limbs of x and of y, and infinity is all zeros. The kernel works on
projective points, where Montgomery's factor cancels, so it converts nothing.
"""

from functools import cache
from typing import Any

import numpy as np

from binius_py.cpu.primes.numbers import Numbers, divide
from binius_py.cpu.primes.residues import Residue, Residues, Variable, constants_of
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import U8, Int, builder, i64
from binius_py.cpu.runtime.threads import parallel_for

Projective = tuple[Residue, ...]


def walk(
    start: Numbers,
    table: Numbers,
    picks: np.ndarray,
    curve: tuple[int, int, int],
    kept: int,
    base: int,
) -> Numbers:
    """Each row's last `kept` totals. A step doubles the total and adds some points. If `base` is
    -2 rather than 2, it then negates the total.

    `picks` has the shape (rows, steps, points of a step), and names entries of the row's table.
    `curve` is the prime, a and b.
    """
    (prime, a, b), limbs, (rows, steps, terms) = curve, start.shape[-1], picks.shape
    x, z = np.empty((2, rows, kept, 2, limbs), np.uint32)
    constants = np.frombuffer(constants_of(prime, 32 * limbs, a, 3 * b), np.uint8)
    arrays = *map(np.ascontiguousarray, (start, table)), np.ascontiguousarray(picks, np.uint8)
    sizes = table.shape[1], steps, terms, kept, base
    parallel_for(_kernel(32 * limbs), rows, 1, constants, *arrays, x, z, *sizes)
    return divide(x, z, prime)


@cache
def _kernel(bits: int) -> Any:
    def run(
        first: int,
        stop: int,
        constants: U8,
        starts: U8,
        tables: U8,
        picks: U8,
        x: U8,
        z: U8,
        entries: int,
        steps: int,
        terms: int,
        kept: int,
        base: int,
    ) -> None:
        size = bits // 4
        for row in range(first, stop):
            given = starts + row * size, tables + row * entries * size, picks + row * steps * terms
            found = x + row * kept * size, z + row * kept * size
            _walk(bits, constants, given, found, steps, terms, kept, base)

    return kernel(run)


@unrolled
def _walk(
    bits: int,
    constants: U8,
    given: tuple[U8, U8, U8],
    found: tuple[U8, U8],
    steps: Int,
    terms: Int,
    kept: Int,
    base: Int,
) -> None:
    (start, table, picks), (numerators, denominators) = given, found
    code, field = builder(), Residues(constants, bits)
    total = [Variable(x) for x in _load(field, start, 0)]

    def add(point: Projective) -> None:
        result = _add(tuple(x.get() for x in total), point, field.constant(0), field.constant(1))
        for variable, x in zip(total, result, strict=True):
            variable.set(x)

    with repeat(steps) as step:
        add(tuple(x.get() for x in total))
        with repeat(terms) as term:
            add(_load(field, table, picks[step * terms + term]))
        with code.if_then(code.icmp_signed("<", base.value, i64(0))):
            total[1].set(field.raw(0) - total[1].get())
        place = step + kept - steps
        with code.if_then(code.icmp_signed(">=", place.value, i64(0))):
            for k in range(2):
                total[k].get().store(numerators, 2 * place + k)
                total[2].get().store(denominators, 2 * place + k)


def _load(field: Residues, points: U8, index: Int | int) -> Projective:
    x, y, one = field.load(points, 2 * index), field.load(points, 2 * index + 1), field.raw(1)
    return x, y.unless(y.is_zero(), one), one.unless(y.is_zero(), y)


def _add(p: Projective, q: Projective, a: Residue, b3: Residue) -> Projective:
    """The complete addition law of Bosma and Lenstra, with b3 = 3·b."""
    xx, yy, zz = straight = [u * v for u, v in zip(p, q, strict=True)]
    xy, xz, yz = (
        (p[i] + p[j]) * (q[i] + q[j]) - straight[i] - straight[j]
        for i, j in ((0, 1), (0, 2), (1, 2))
    )
    shift, azz = a * xz + b3 * zz, a * zz
    below, above = yy - shift, yy + shift
    tangent, rest = xx + xx + xx + azz, a * (xx - azz) + b3 * xz
    return xy * below - yz * rest, above * below + tangent * rest, yz * above + xy * tangent
