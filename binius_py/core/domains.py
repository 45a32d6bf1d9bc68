"""The fields of the NTT library: GF(2^128) as in `field`, and the binary tower up to 128 bits.

The tower (Wiedemann; Fan and Paar) adjoins y_0, y_1, ... to GF(2), with y_k² = y_(k-1)·y_k + 1
and y_(-1) = 1. Bit i of an element stands for the product of y_k over the set bits k of i.

Hardware multiplies in a polynomial basis only, so a tower field carries an isomorphism to one.
Whatever a `Field` computes or tabulates is in that polynomial basis.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import xor
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core import field as ghash
from binius_py.core.errors import InputError

LOG_DOMAIN = 40

REMAINDERS = {8: 0x1B, 16: 0x2B, 32: 0x8D, 64: 0x1B, 128: 0x87}
"""The polynomial basis of n bits is modulo x^n + REMAINDERS[n]."""

NAMES = ("ghash128", *(f"tower{bits}" for bits in REMAINDERS))


@dataclass(frozen=True, eq=False)
class Field:
    """A field and a domain in it. Point p is the sum of domain[b] over the set bits b of p.

    W_j and X_i are as in `basis`, on these points. A linear map is given by each bit's image.
    """

    name: str
    bits: int
    domain: tuple[int, ...]
    to_polynomial: tuple[int, ...] | None = None
    """None if the elements are in the polynomial basis already."""

    @cached_property
    def from_polynomial(self) -> tuple[int, ...] | None:
        if self.to_polynomial is None:
            return None
        return tuple(map(_Solver(self.to_polynomial), _identity(self.bits)))

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"uint{min(self.bits, 64)}")

    @cached_property
    def element_shape(self) -> tuple[int, ...]:
        """The trailing axes that one element takes in an array."""
        return (2,) if self.bits == 128 else ()

    def to_array(self, scalars: Iterable[int]) -> npt.NDArray[Any]:
        if self.bits == 128:
            return ghash.to_array(scalars)
        return np.array(list(scalars), self.dtype)

    def mul(self, a: int, b: int) -> int:
        # Up to 64 bits, a product in GF(2^128) is the unreduced carry-less product.
        product = ghash.mul(a, b)
        while high := product >> self.bits:
            product ^= ghash.mul(high, 1 << self.bits | REMAINDERS[self.bits])
        return product

    def inverse(self, a: int) -> int:
        if self.bits == 128:
            return ghash.inverse(a)
        return _Solver([self.mul(a, bit) for bit in _identity(self.bits)])(1)

    @cached_property
    def log_domain(self) -> int:
        """A transform has at most 2^log_domain points."""
        return min(self.bits, LOG_DOMAIN)

    @cached_property
    def subspace_table(self) -> npt.NDArray[Any]:
        """W_j(2^b) at [j, b], for j and b under `log_domain`."""
        return np.stack([self.to_array(row) for row in self._subspaces[0]])

    @cached_property
    def scales(self) -> list[int]:
        """The c_j for which W_(j+1) = c_j·(W_j² + W_j)."""
        return self._subspaces[1]

    @cached_property
    def _subspaces(self) -> tuple[list[list[int]], list[int]]:
        rows, scales = [list(self.domain[: self.log_domain])], []
        for j in range(1, self.log_domain):
            values = [self.mul(value, value ^ 1) for value in rows[-1][j:]]
            scales.append(self.inverse(values[0]))
            rows.append([0] * j + [self.mul(value, scales[-1]) for value in values])
        return rows, scales

    def subspace_values(self, point: int) -> npt.NDArray[Any]:
        """W_j(point) for j under `log_domain`. The point may be anywhere in the field."""
        values = [apply_map(self.domain, point)]
        for scale in self.scales:
            value = values[-1]
            values.append(value and self.mul(self.mul(value, value ^ 1), scale))
        return self.to_array(values)


@cache
def get_field(name: str) -> Field:
    """The field in which point p is the element p."""
    if name not in NAMES:
        raise InputError(f"the field must be one of {', '.join(NAMES)}, not {name!r}")
    if name == "ghash128":
        return Field(name, 128, _identity(128))
    plain = polynomial_field(int(name.removeprefix("tower")))
    images, generator = [1], 1
    while len(images) < plain.bits:
        generator = _least_root(plain, generator, 1)
        images += [plain.mul(image, generator) for image in images]
    return Field(name, plain.bits, tuple(images), tuple(images))


def limb_field(field: Field, end: int) -> Field:
    """The field in which to transform on the points under `end`.

    A tower element is a vector over each lower field, whose coordinates are its *limbs*. If the
    points lie in that field, so do the twiddles, and each limb has a transform of its own. Limbs
    under 32 bits would save little, and each width is one more kernel to compile.
    """
    while field.to_polynomial and field.bits > 32 and end <= 1 << field.bits // 2:
        field = get_field(f"tower{field.bits // 2}")
    return field


@cache
def polynomial_field(bits: int) -> Field:
    """The polynomial basis on Cantor's domain, where every scale is 1: W_(j+1) = W_j² + W_j."""
    plain = Field("", bits, ())
    solve, domain = _Solver([plain.mul(bit, bit ^ 1) for bit in _identity(bits)]), [1]
    while len(domain) < plain.log_domain:
        domain.append(solve(domain[-1]))
    return Field(f"polynomial{bits}", bits, tuple(domain))


def apply_map(images: Sequence[int], value: int) -> int:
    return reduce(xor, (image for bit, image in enumerate(images) if value >> bit & 1), 0)


def _identity(bits: int) -> tuple[int, ...]:
    return tuple(1 << bit for bit in range(bits))


def _least_root(plain: Field, b: int, c: int) -> int:
    """The smaller, as an integer, of the two roots of y² + b·y = c."""
    root = _Solver([plain.mul(bit, bit ^ b) for bit in _identity(plain.bits)])(c)
    return min(root, root ^ b)


class _Solver:
    """Finds preimages under a linear map, by Gaussian elimination."""

    def __init__(self, images: Sequence[int]) -> None:
        self._pivots: dict[int, tuple[int, int]] = {}
        for bit, image in enumerate(images):
            rest, source = self._eliminate(image, 1 << bit)
            if rest:
                self._pivots[rest.bit_length()] = rest, source

    def _eliminate(self, value: int, source: int) -> tuple[int, int]:
        while pivot := self._pivots.get(value.bit_length()):
            value, source = value ^ pivot[0], source ^ pivot[1]
        return value, source

    def __call__(self, value: int) -> int:
        rest, source = self._eliminate(value, 0)
        assert rest == 0, "the value is outside the map's image"
        return source
