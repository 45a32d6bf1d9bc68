"""Quotients, powers and short fractions modulo a prime.

A number is a last axis of u32 limbs, least significant first, and there is an even count of them.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt
from llvmlite import ir

from binius_py.cpu.primes.residues import Residue, Residues, Variable, constants_of
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import U8, Int, builder, call
from binius_py.cpu.runtime.threads import parallel_for

Numbers = npt.NDArray[np.uint32]

DIVISIONS, POWERS, FRACTIONS = 512, 4, 16
"""As many of each take about 50 µs."""


def divide(x: Numbers, y: Numbers, prime: int) -> Numbers:
    """x/y, or 0 where y is 0. Both have one shape."""
    return _for_each(_divide, DIVISIONS, prime, prime - 2, x, y)


def power(x: Numbers, exponent: int, prime: int) -> Numbers:
    return _for_each(_power, POWERS, prime, exponent, x, x)


def short_fraction(x: Numbers, bias: int, prime: int) -> Numbers:
    """v + bias and w + bias on a new axis before the limbs, where x = w/v.

    Both v and w have at most half the bits of x, and v may be negative.
    """
    return _for_each(_short_fraction, FRACTIONS, prime, bias, x, x, (2,))


def _for_each(
    emit: Callable[..., None],
    grain: int,
    prime: int,
    number: int,
    x: Numbers,
    y: Numbers,
    results: tuple[int, ...] = (),
) -> Numbers:
    limbs = x.shape[-1]
    out = np.empty((*x.shape[:-1], *results, limbs), np.uint32)
    fixed = constants_of(prime, 32 * limbs), number.to_bytes(4 * limbs, "little")
    arrays = *(np.frombuffer(data, np.uint8) for data in fixed), *map(np.ascontiguousarray, (x, y))
    parallel_for(_kernel(emit, 32 * limbs), x.size // limbs, grain, *arrays, out)
    return out


@cache
def _kernel(emit: Callable[..., None], bits: int) -> Any:
    job = _JOBS.index(emit)

    def run(start: int, stop: int, constants: U8, number: U8, x: U8, y: U8, out: U8) -> None:
        _emit(job, bits, start, stop - start, constants, number, x, y, out)

    return kernel(run)


@unrolled
def _emit(job: int, bits: int, start: Int, count: Int, constants: U8, *arrays: U8) -> None:
    _JOBS[job](Residues(constants, bits), start, count, *arrays)


def _divide(field: Residues, start: Int, count: Int, exponent: U8, x: U8, y: U8, out: U8) -> None:
    """One inversion serves all. On the way there, `out` holds the products of earlier divisors."""
    total = Variable(field.one)
    with repeat(count) as i:
        total.get().store(out, start + i)
        product = total.get() * field.load(y, start + i)
        total.set(product.unless(product.is_zero(), total.get()))
    total.set(field.power(total.get(), exponent) * field.raw(1))
    with repeat(count) as i:
        at = start + count - 1 - i
        quotient = total.get() * field.load(out, at) * field.load(x, at)
        product = total.get() * field.load(y, at)
        quotient.unless(product.is_zero(), product).store(out, at)
        total.set(product.unless(product.is_zero(), total.get()))


def _power(field: Residues, start: Int, count: Int, exponent: U8, x: U8, _: U8, out: U8) -> None:
    with repeat(count) as i:
        result = field.power(field.load(x, start + i) * field.radix, exponent)
        (result * field.raw(1)).store(out, start + i)


def _short_fraction(
    field: Residues, start: Int, count: Int, bias: U8, x: U8, _: U8, out: U8
) -> None:
    """Euclid's algorithm, stopped halfway. Each pair (v, w) has v·x = w, and divides by shifts."""
    code, wide = builder(), field.type

    def leading_zeros(number: Any) -> Any:
        return call(f"llvm.ctlz.i{wide.width}", wide, number, ir.IntType(1)(0))

    with repeat(count) as i:
        larger = Variable(field.raw(0)), Variable(field.modulus)
        smaller = Variable(field.raw(1)), Variable(field.load(x, start + i) * field.one)
        test, step, done = (code.append_basic_block() for _ in range(3))
        code.branch(test)
        code.position_at_end(test)
        large, small = ([number.get().value for number in pair] for pair in (larger, smaller))
        code.cbranch(code.icmp_unsigned("<", small[1], wide(1 << wide.width // 2)), done, step)

        code.position_at_end(step)
        gap = code.sub(leading_zeros(small[1]), leading_zeros(large[1]))
        shift = code.sub(gap, code.zext(code.icmp_unsigned("!=", gap, wide(0)), wide))
        rest = [code.sub(a, code.shl(b, shift)) for a, b in zip(large, small, strict=True)]
        swap = code.icmp_unsigned("<", rest[1], small[1])
        for first, second, a, b in zip(larger, smaller, rest, small, strict=True):
            first.set(Residue(field, code.select(swap, b, a)))
            second.set(Residue(field, code.select(swap, a, b)))
        code.branch(test)

        code.position_at_end(done)
        for k, number in enumerate(small):
            biased = code.add(number, field.load(bias, 0).value)
            Residue(field, biased).store(out, 2 * (start + i) + k)


_JOBS: tuple[Callable[..., None], ...] = _divide, _power, _short_fraction
