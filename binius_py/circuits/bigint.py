"""Unsigned integers of any size.

A number is a last axis of u32 limbs, least significant first, and leading axes are a batch. An
operand may also be a Python int. Of two operands, the shorter is extended with zeros.
"""

from typing import Annotated, Any

import numpy as np
import numpy.typing as npt

from binius_py import frontend as bn
from binius_py.frontend import u1, u8, u32

Limbs = Annotated[u32, None]
Operand = u32 | int

_CHIP_LIMBS = 8
"""A longer product is split into rows of a chip of this size. Rows cost less than columns do."""


def from_bytes(data: u8) -> u32:
    """The number that a last axis of big-endian bytes spells."""
    if not isinstance(data, u8) or not data.ndim:
        raise bn.CircuitError("from_bytes needs u8 words with an axis of bytes")
    *batch, length = data.shape
    zeros = bn.zeros((*batch, -length % 4), u8)
    return bn.concatenate([data[..., ::-1], zeros], axis=-1).view(u32)


def to_bytes(x: Operand) -> u8:
    """Four big-endian bytes for each limb."""
    return number(x).view(u8)[..., ::-1]


def to_ints(limbs: npt.NDArray[np.uint32]) -> list[int]:
    """The numbers in a NumPy array, such as a hint's argument, in row-major order."""
    data, size = limbs.tobytes(), 4 * limbs.shape[-1]
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def from_ints(values: list[int], shape: tuple[int, ...]) -> npt.NDArray[np.uint32]:
    """The inverse of `to_ints`. The last axis of the shape is the limbs."""
    data = b"".join([value.to_bytes(4 * shape[-1], "little") for value in values])
    return np.frombuffer(data, np.uint32).reshape(shape)


def number(x: Operand, limbs: int = 1) -> u32:
    """x as words, extended with zeros to at least this many limbs."""
    if isinstance(x, int):
        if x < 0:
            raise bn.CircuitError("a big integer cannot be negative")
        return u32(from_ints([x], (max(-(-x.bit_length() // 32), limbs),)))
    x = u32(x)
    if not x.ndim or not x.shape[-1]:
        raise bn.CircuitError(f"a big integer needs a last axis of limbs, not the shape {x.shape}")
    missing = limbs - x.shape[-1]
    return bn.concatenate([x, bn.zeros((*x.shape[:-1], missing), u32)], -1) if missing > 0 else x


def broadcast(*operands: Operand) -> list[u32]:
    """The operands with the same leading axes. Each keeps its limbs."""
    numbers = [number(x) for x in operands]
    try:
        batch = np.broadcast_shapes(*(x.shape[:-1] for x in numbers))
    except ValueError:
        shapes = [x.shape for x in numbers]
        raise bn.CircuitError(f"big integers of shapes {shapes} do not broadcast") from None
    return [bn.broadcast_to(x, (*batch, x.shape[-1])) for x in numbers]


def _aligned(x: Limbs, y: Limbs) -> Any:
    limbs = max(len(x), len(y))
    return zip(number(x, limbs), number(y, limbs), strict=True)


@bn.chip
def bigint_add(x: Limbs, y: Limbs, carry: u1) -> tuple[u32, u1]:
    limbs = []
    for a, b in _aligned(x, y):
        limb, carry = bn.add_carry(a, b, carry)
        limbs.append(limb)
    return bn.stack(limbs), carry


@bn.chip
def bigint_subtract(x: Limbs, y: Limbs, borrow: u1) -> tuple[u32, u1]:
    limbs = []
    for a, b in _aligned(x, y):
        limb, borrow = bn.sub_borrow(a, b, borrow)
        limbs.append(limb)
    return bn.stack(limbs), borrow


@bn.chip
def bigint_equal(x: Limbs, y: Limbs) -> u1:
    return ~less(0, bn.stack([a ^ b for a, b in _aligned(x, y)]))


def add(x: Operand, y: Operand, carry: u1 | int = 0) -> tuple[u32, u1]:
    """x + y + carry in as many limbs as the longer operand has, and the carry out."""
    return bigint_add(number(x), number(y), carry)


def subtract(x: Operand, y: Operand, borrow: u1 | int = 0) -> tuple[u32, u1]:
    """x - y - borrow in as many limbs as the longer operand has, and the borrow out."""
    return bigint_subtract(number(x), number(y), borrow)


def less(x: Operand, y: Operand) -> u1:
    return subtract(x, y)[1]


def equal(x: Operand, y: Operand) -> u1:
    return bigint_equal(number(x), number(y))


def multiply(x: Operand, y: Operand) -> u32:
    """The whole product, which has the limbs of both factors."""
    short, long = sorted(broadcast(x, y), key=lambda factor: factor.shape[-1])
    *batch, size = short.shape
    total = size + long.shape[-1]
    if long.shape[-1] < 2 * size:
        return product(bn.stack([number(short, long.shape[-1]), long], -2))[..., :total]
    count = -(-long.shape[-1] // size)
    pieces = number(long, count * size).reshape(*batch, count, size)
    products = multiply(short[..., None, :], pieces)
    low, high = (
        half.reshape(*batch, count * size) for half in (products[..., :size], products[..., size:])
    )
    return bn.concatenate([low[..., :size], add(low[..., size:], high)[0]], -1)[..., :total]


def square(x: Operand) -> u32:
    """x·x, for about three quarters of the cost."""
    return product(number(x)[..., None, :])


def product(factors: u32, chip_limbs: int = _CHIP_LIMBS) -> u32:
    """The last axis but one holds two factors, or one to square."""
    if factors.shape[-1] > chip_limbs:
        return _karatsuba(factors, lambda halves: product(halves, chip_limbs))
    return bigint_multiply(factors) if factors.shape[-2] == 2 else bigint_square(factors)


@bn.chip
def bigint_multiply(factors: Annotated[u32, 2, None]) -> u32:
    return _short_product(factors)


@bn.chip
def bigint_square(factors: Annotated[u32, 1, None]) -> u32:
    return _short_product(factors)


def _short_product(factors: u32) -> u32:
    if factors.shape[-1] > 1:
        return _karatsuba(factors, _short_product)
    if factors.shape[-2] == 1:
        return _square_word(factors[..., 0, 0])
    return bn.stack(bn.mul_wide(factors[..., 0, 0], factors[..., 1, 0]), -1)


def _karatsuba(factors: u32, multiply_halves: Any) -> u32:
    """Three products of half the size: x0·y0, x1·y1 and |x0 - x1|·|y0 - y1|."""
    size = factors.shape[-1]
    half = -(-size // 2)
    low, high = factors[..., :half], number(factors[..., half:], half)
    distances, signs = karatsuba_split(low, high)
    products = multiply_halves(bn.stack([low, high, distances], -3))
    return karatsuba_join(products, signs)[..., : 2 * size]


@bn.chip
def karatsuba_split(low: Limbs, high: Limbs) -> tuple[u32, u1]:
    difference, negative = subtract(low, high)
    return add(difference ^ negative.astype(u32, signed=True), 0, negative)[0], negative


@bn.chip
def karatsuba_join(products: Annotated[u32, 3, None], signs: Annotated[u1, None]) -> u32:
    """The middle term is x0·y1 + x1·y0 = x0·y0 + x1·y1 - (x0 - x1)·(y0 - y1)."""
    low, high, cross = products
    half, minus = len(low) // 2, ~(signs[0] ^ signs[-1])
    outer, first_carry = add(low, high)
    middle, second_carry = add(outer, cross ^ minus.astype(u32, signed=True), minus)
    top = (first_carry ^ second_carry ^ minus).astype(u32)
    upper, _ = add(bn.concatenate([low[half:], high]), bn.concatenate([middle, top[None]]))
    return bn.concatenate([low[:half], upper])


def _square_word(x: u32) -> u32:
    """x² = 2^32·x - x - x·~x, and the last term needs only a triangle of adders.

    It is the sum over j of 2^j times the j low bits of x, complemented if bit j is set.
    """
    low = total = u32(0)
    for j in range(1, 32):
        total = (total >> 1) + ((x ^ x.bit(j).astype(u32, signed=True)) & (1 << j) - 1)
        low ^= (total & 1) << j
    negated, borrow = bn.sub_borrow(0, x)
    low, second_borrow = bn.sub_borrow(negated, low)
    high = bn.sub_borrow(bn.sub_borrow(x, total >> 1, borrow)[0], 0, second_borrow)[0]
    return bn.stack([low, high], -1)


def divide(x: Operand, y: Operand, quotient_limbs: int | None = None) -> tuple[u32, u32]:
    """The quotient, with the limbs of x, and the remainder, with those of y.

    A shorter quotient costs less. One that does not fit is unsatisfiable, as is a divisor of zero.
    """
    x, y = broadcast(x, y)
    limbs = x.shape[-1] if quotient_limbs is None else quotient_limbs
    shapes = (*x.shape[:-1], limbs), y.shape
    quotient, rest = bn.hint(_divide, x, y, limbs, dtype=(u32, u32), shape=shapes, batched=True)
    check_division(x, y, multiply(quotient, y), rest)
    return quotient, rest


def _divide(x: np.ndarray, y: np.ndarray, limbs: int) -> tuple[np.ndarray, np.ndarray]:
    pairs = [divmod(a, b or 1) for a, b in zip(to_ints(x), to_ints(y), strict=True)]
    quotients = [quotient & (1 << 32 * limbs) - 1 for quotient, _ in pairs]
    return from_ints(quotients, (*x.shape[:-1], limbs)), from_ints([r for _, r in pairs], y.shape)


@bn.chip
def check_division(x: Limbs, y: Limbs, multiple: Limbs, rest: Limbs) -> None:
    bn.assert_true(less(rest, y), "a remainder must be less than its divisor, which cannot be 0")
    total, carry = add(number(multiple, len(x)), rest)
    message = "a quotient is wrong or too long; one factor must be less than the modulus"
    bn.assert_true(~carry, message)
    bn.assert_eq(total, number(x, len(total)), message)
