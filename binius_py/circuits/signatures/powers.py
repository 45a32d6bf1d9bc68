"""Powers modulo a long number, for under half of what `modular.power` commits.

A hint gives each step's quotient q and result r. With every number under 2^L, the error
x·y - q·n - r lies strictly between ±2^(2L). It is asserted to be a multiple of some short moduli,
whose least common multiple is at least 2^(2L), so it is zero. Those moduli are the pairs 2^a ± 1,
to which a number is reduced by adding up its digits of a bits. So many short products stand for one
long product.
"""

import functools
import math
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs, number
from binius_py.frontend import u32

_WRONG = "a step of a power is wrong"


def power(x: u32, exponent: int, modulus: u32) -> u32:
    """The least residue of x to a power of 2 or more. x is less than the modulus, and as long."""
    x, modulus = bigint.broadcast(x, modulus)
    *batch, limbs = x.shape
    squares = _squares(exponent)
    steps = len(squares)
    shape = (*batch, 2 * steps, limbs)
    hinted = bn.hint(_steps, x, exponent, modulus, dtype=u32, shape=shape, batched=True)
    short = residues(bn.concatenate([x[..., None, :], hinted, modulus[..., None, :]], -2))
    values, quotients, n = (
        short[..., part, :, :] for part in np.s_[: steps + 1, steps + 1 : -1, -1:]
    )
    order = np.argsort(~squares, kind="stable")  # the squares, and then the other steps
    products = [bigint.square(values[..., np.flatnonzero(squares), :, :])]
    if not squares.all():
        others = values[..., np.flatnonzero(~squares), :, :]
        products.append(bigint.multiply(others, values[..., :1, :, :]))
    errors = step_error(
        bn.concatenate(products, -3),
        bigint.multiply(quotients[..., order, :, :], n),
        values[..., order + 1, :, :],
        _offsets(limbs),
    )
    check_multiples(errors, limbs)
    result = hinted[..., steps - 1, :]
    check_least(result, modulus)
    return result


def _squares(exponent: int) -> np.ndarray:
    """Whether each step squares the value before it. The others multiply that by x."""
    return np.array([step == "0" for step in f"{exponent:b}"[1:].replace("1", "01")])


def _steps(x: np.ndarray, exponent: int, modulus: np.ndarray) -> np.ndarray:
    """The result of each step, and then the quotient of each."""
    squares, found, limbs = _squares(exponent), [], x.shape[-1]
    for base, n in zip(bigint.to_ints(x), bigint.to_ints(modulus), strict=True):
        value, results, quotients = base, [], []
        for square in squares:
            quotient, value = divmod(value * (value if square else base), n) if n else (0, 0)
            results.append(value)
            quotients.append(quotient % (1 << 32 * limbs))
        found += results + quotients
    return bigint.from_ints(found, (*x.shape[:-1], 2 * len(squares), limbs))


@functools.cache
def _plan(limbs: int) -> tuple[int, tuple[int, ...]]:
    """The limbs of a residue, and the digit size a of each pair of moduli.

    With w bits to a residue, all pairs together give about 0.4·w² bits, of which 2L are needed.
    """
    bits = 32 * limbs
    short = max(math.isqrt(8 * bits - 1) // 32 + 1, 2)
    longest = max(bits, 64 * short + 2)  # a number or an error, whose digits must sum in w bits
    fitting = [a for a in range(8, 32 * short) if (longest // a + 2) << a < 1 << 32 * short]
    sizes, covered = [], 1
    while covered < 1 << 2 * bits:
        sizes.append(max(fitting, key=lambda a: (4**a - 1) // math.gcd(4**a - 1, covered)))
        covered = math.lcm(covered, 4 ** sizes[-1] - 1)
    return short, tuple(sizes)


def _digit(x: u32, start: int, size: int, limbs: int) -> u32:
    """`size` bits of x from bit `start`, in so many limbs."""
    skipped, shift = divmod(start, 32)
    x = number(x, skipped + limbs + 1)[skipped : skipped + limbs + 1]
    return ((x[:-1] >> shift) ^ (x[1:] << 32 - shift)) & number((1 << size) - 1, limbs)


def _reduced(x: u32, bits: int, size: int, limbs: int) -> tuple[u32, u32]:
    """Short numbers that equal x, which has so many bits, modulo 2^size - 1 and 2^size + 1.

    They are the sum of its digits and their alternating sum, which is kept from being negative.
    """
    digits = [_digit(x, start, size, limbs) for start in range(0, bits, size)]
    even, odd = (
        functools.reduce(lambda a, b: bigint.add(a, b)[0], part or [number(0)])
        for part in (digits[::2], digits[1::2])
    )
    lifted, _ = bigint.add(even, len(digits) // 2 * (2**size + 1))
    return bigint.add(even, odd)[0], bigint.subtract(lifted, odd)[0]


@bn.chip
def residues(x: Limbs) -> u32:
    short, sizes = _plan(len(x))
    return bn.stack([each for a in sizes for each in _reduced(x, 32 * len(x), a, short)])


def _offsets(limbs: int) -> u32:
    """For each modulus, a multiple that keeps an error positive.

    With w bits to a residue, it is over 2^(2w), and the sum is under 2^(2w + 2).
    """
    short, sizes = _plan(limbs)
    moduli = [2**a + sign for a in sizes for sign in (-1, 1)]
    multiples = [(2 ** (64 * short) // m + 1) * m for m in moduli]
    return u32(bigint.from_ints(multiples, (len(moduli), 2 * short + 1)))


@bn.chip
def step_error(product: Limbs, multiple: Limbs, result: Limbs, offset: Limbs) -> u32:
    total, _ = bigint.add(offset, product)
    return bigint.subtract(bigint.subtract(total, multiple)[0], result)[0]


@bn.chip
def check_multiples(errors: Annotated[u32, None, None], limbs: int) -> None:
    """With digits h and l, h·2^a + l is a multiple of 2^a + 1 if l = h, and of 2^a - 1 if l = ~h.

    A short positive multiple always has that form.
    """
    short, sizes = _plan(limbs)
    for index, error in enumerate(errors):
        size, plus = sizes[index // 2], index % 2
        rest = _reduced(error, 64 * short + 2, size, short)[plus]
        low, high = _digit(rest, 0, size, short), _digit(rest, size, 32 * short - size, short)
        bn.assert_eq(low ^ high, number(0 if plus else 2**size - 1, short), _WRONG)


@bn.chip
def check_least(result: Limbs, modulus: Limbs) -> None:
    bn.assert_true(bigint.less(result, modulus), "a power must be less than its modulus")
