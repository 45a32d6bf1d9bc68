"""Running totals of points on a curve y² = x³ + a·x + b of odd order.

A point in memory is the limbs of x and of y, and infinity is all zeros. The kernel works on
projective points, where Montgomery's factor cancels, so it converts nothing.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir

from binius_py.cpu.primes.numbers import Numbers, divide
from binius_py.cpu.primes.residues import Residue, Residues, Variable, constants_of
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import U8, Int, builder, i64
from binius_py.cpu.runtime.threads import parallel_for

Projective = Sequence[Residue]


def walk(
    start: Numbers,
    table: Numbers,
    picks: np.ndarray,
    curve: tuple[int, int, int],
    kept: int,
    factor: int,
) -> Numbers:
    """Each row's last `kept` totals. A step takes t to t + e, 2·t + e or -(2·t + e), if the
    factor is 1, 2 or -2.

    `picks` has the shape (rows, steps), and names each e in the row's table, which has at most 256
    entries. `curve` is the prime, a small a, and b.
    """
    (prime, a, b), limbs, (rows, steps) = curve, start.shape[-1], picks.shape
    x, z = np.empty((2, rows, kept, 2, limbs), np.uint32)
    constants = np.frombuffer(constants_of(prime, 32 * limbs, 3 * b), np.uint8)
    arrays = *map(np.ascontiguousarray, (start, table)), np.ascontiguousarray(picks, np.uint8)
    sizes = table.shape[1], steps, kept, abs(factor), int(factor < 0)
    parallel_for(_kernel(32 * limbs, a), rows, 1, constants, *arrays, x, z, *sizes)
    return divide(x, z, prime)


@cache
def _kernel(bits: int, a: int) -> Any:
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
        kept: int,
        turns: int,
        negate: int,
    ) -> None:
        size = bits // 4
        for row in range(first, stop):
            given = starts + row * size, tables + row * entries * size, picks + row * steps
            found = x + row * kept * size, z + row * kept * size
            _walk(bits, a, constants, given, found, steps, kept, turns, negate)

    return kernel(run)


@unrolled
def _walk(
    bits: int,
    a: int,
    constants: U8,
    given: tuple[U8, U8, U8],
    found: tuple[U8, U8],
    steps: Int,
    kept: Int,
    turns: Int,
    negate: Int,
) -> None:
    (start, table, picks), (numerators, denominators) = given, found
    code, field = builder(), Residues(constants, bits)
    total = [Variable(x) for x in _load(field, start, 0)]
    with repeat(steps) as step:
        entry = _load(field, table, picks[step])
        # Doubling and adding are two turns of one loop, which halves the time to compile.
        with repeat(turns) as turn:
            own = [x.get() for x in total]
            adding = code.icmp_signed("==", (turn + 1).value, turns.value)
            other = [x.unless(adding, y) for x, y in zip(own, entry, strict=True)]
            for variable, x in zip(total, _add(own, other, a, field.constant(0)), strict=True):
                variable.set(x)
        with code.if_then(code.trunc(negate.value, ir.IntType(1))):
            total[1].set(total[1].get().times(-1))
        place = step + kept - steps
        with code.if_then(code.icmp_signed(">=", place.value, i64(0))):
            for k in range(2):
                total[k].get().store(numerators, 2 * place + k)
                total[2].get().store(denominators, 2 * place + k)


def _load(field: Residues, points: U8, index: Int | int) -> Projective:
    x, y, one = field.load(points, 2 * index), field.load(points, 2 * index + 1), field.raw(1)
    return x, y.unless(y.is_zero(), one), one.unless(y.is_zero(), y)


def _add(p: Projective, q: Projective, a: int, b3: Residue) -> Projective:
    """The complete addition law of Bosma and Lenstra, with b3 = 3·b."""
    xx, yy, zz = straight = [u * v for u, v in zip(p, q, strict=True)]
    xy, xz, yz = (
        (p[i] + p[j]) * (q[i] + q[j]) - straight[i] - straight[j]
        for i, j in ((0, 1), (0, 2), (1, 2))
    )
    shift, azz = xz.times(a) + b3 * zz, zz.times(a)
    below, above = yy - shift, yy + shift
    tangent, rest = xx.times(3) + azz, (xx - azz).times(a) + b3 * xz
    return xy * below - yz * rest, above * below + tangent * rest, yz * above + xy * tangent
