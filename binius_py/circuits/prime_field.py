"""Arithmetic modulo a prime that is fixed while tracing.

A residue is a big integer with the limbs of the prime, and less than it. Every result is one. The
operands are not checked, so take what a prover supplies through `checked` or `reduce`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs, Operand, number
from binius_py.cpu.primes import numbers
from binius_py.frontend import u32

_CHIP_LIMBS = 4
"""Shorter chips commit more inputs, and longer ones take longer to walk."""

_FEW_DIGITS = 8
"""A prime with more signed digits would make a long chip, so its multiples are plain products."""


@dataclass(frozen=True)
class PrimeField:
    """A product is cheapest if the prime is a short sum of signed powers of two."""

    prime: int

    def __post_init__(self) -> None:
        if not self.prime % 2 or self.prime < 0 or self.limbs % 2:
            raise bn.CircuitError("a field's prime must be odd, and have an even count of limbs")

    @property
    def limbs(self) -> int:
        return -(-self.prime.bit_length() // 32)

    def residue(self, x: Operand) -> u32:
        """A Python int's residue. Words are only extended with zeros."""
        x = number(x % self.prime if isinstance(x, int) else x, self.limbs)
        if x.shape[-1] > self.limbs:
            raise bn.CircuitError(f"a residue has {self.limbs} limbs, not {x.shape[-1]}")
        return x

    def checked(self, x: u32, what: str = "a number") -> u32:
        """Asserts that x is less than the prime."""
        x = self.residue(x)
        check_residue(x, self.prime, what)
        return x

    def reduce(self, x: u32) -> u32:
        """x may be any number whose quotient by the prime has no more limbs than the prime."""
        x = number(x, 2 * self.limbs)
        if x.shape[-1] > 2 * self.limbs:
            raise bn.CircuitError(f"a number to reduce has at most {2 * self.limbs} limbs")
        quotient = bn.hint(field_quotient, x, self.prime)
        if len([*_signed_digits(self.prime)]) <= _FEW_DIGITS:
            return field_reduce(x, quotient, self.prime)
        return field_remainder(x, _product(quotient, self.prime), self.prime)

    def add(self, x: Operand, y: Operand) -> u32:
        return field_add(self.residue(x), self.residue(y), self.prime)

    def subtract(self, x: Operand, y: Operand) -> u32:
        return field_subtract(self.residue(x), self.residue(y), self.prime)

    def multiply(self, x: Operand, y: Operand) -> u32:
        """One of the factors may be unreduced."""
        return self.reduce(_product(self.residue(x), self.residue(y)))

    def square(self, x: Operand) -> u32:
        return self.reduce(_product(self.residue(x)))

    def divide(self, x: Operand, y: Operand) -> u32:
        """x/y, for the cost of a product. Unsatisfiable if y is 0."""
        x, y = bigint.broadcast(self.residue(x), self.residue(y))
        ratio = bn.hint(_ratios, x, y, self.prime, dtype=u32, shape=x.shape, batched=True)
        check_ratio(ratio, y, self.multiply(ratio, y), x, self.prime)
        return ratio


def _product(*factors: Operand) -> u32:
    return bigint.product(bn.stack(bigint.broadcast(*factors), -2), _CHIP_LIMBS)


def _ratios(x: np.ndarray, y: np.ndarray, prime: int) -> np.ndarray:
    return numbers.divide(x, y, prime)


@bn.chip
def check_residue(x: Limbs, prime: int, what: str) -> None:
    bn.assert_true(bigint.less(x, prime), f"{what} is not less than the field's prime")


@bn.chip
def check_ratio(ratio: Limbs, divisor: Limbs, product: Limbs, dividend: Limbs, prime: int) -> None:
    bn.assert_true(bigint.less(0, divisor), "division by zero")
    bn.assert_eq(product, dividend, "a ratio is wrong")
    check_residue(ratio, prime, "a ratio")


@bn.chip
def field_add(x: Limbs, y: Limbs, prime: int) -> u32:
    total, carry = bigint.add(x, y)
    difference, borrow = bigint.subtract(total, prime)
    return bn.where(borrow ^ carry, total, difference)


@bn.chip
def field_subtract(x: Limbs, y: Limbs, prime: int) -> u32:
    difference, borrow = bigint.subtract(x, y)
    return bigint.add(difference, number(prime) & borrow.astype(u32, signed=True))[0]


@bn.chip
def field_reduce(x: Limbs, quotient: Limbs, prime: int) -> u32:
    return field_remainder(x, _scale(quotient, prime)[: len(x)], prime)


@bn.chip
def field_remainder(x: Limbs, multiple: Limbs, prime: int) -> u32:
    """The multiple is under 2^(32·len(x)) - prime, so a difference that wraps is no residue."""
    low, high = bigint.subtract(x, multiple)[0].reshape(2, -1)
    bn.assert_eq(high, 0, "a quotient is wrong or too long; one factor must be less than the prime")
    bn.assert_true(bigint.less(low, prime), "a quotient is too small")
    return low


@bn.chip
def field_quotient(x: Limbs, prime: int) -> u32:
    """Barrett's estimate, which is short by at most one, and then its correction."""
    limbs = len(x) // 2
    reciprocal = (1 << 64 * limbs + 32) // prime
    estimate = _scale(x[limbs - 2 :], reciprocal)[limbs + 3 : 2 * limbs + 3]
    rest, _ = bigint.subtract(x[: limbs + 1], _scale(estimate, prime)[: limbs + 1])
    return bigint.add(estimate, 0, ~bigint.less(rest, prime))[0]


def _scale(x: u32, factor: int) -> u32:
    """factor·x, in more limbs than it needs. The total is signed, and grows with each term."""
    total = number(0)
    for position, negative in _signed_digits(factor):
        skipped, shift = divmod(position, 32)
        term = number(x, len(x) + 1 + (shift == 31))
        term = (term << shift) ^ (bn.roll(term, 1) >> 32 - shift)
        sign = total[-1].bit(31).astype(u32, signed=True)
        total = bn.concatenate([total, bn.broadcast_to(sign, skipped + len(term) - len(total))])
        upper, _ = (bigint.subtract if negative else bigint.add)(total[skipped:], term)
        total = bn.concatenate([total[:skipped], upper])
    return number(total, len(x) + len(number(factor)) + 1)


def _signed_digits(factor: int) -> Iterator[tuple[int, bool]]:
    """The places and signs of the non-adjacent form, from the lowest."""
    for position in range(factor.bit_length() + 1):
        if factor & 1:
            yield position, bool(factor & 2)
            factor += factor & 2
        factor >>= 1
