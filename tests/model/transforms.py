"""The library's fields from their definitions, and every operation of `core.transforms`."""

from functools import cache

import numpy as np

from binius_py.core.domains import REMAINDERS
from tests.model.field import total


def polynomial_mul(bits, a, b):
    product = total(a << bit for bit in range(bits) if b >> bit & 1)
    for bit in range(2 * bits - 2, bits - 1, -1):
        if product >> bit & 1:
            product ^= (1 << bits | REMAINDERS[bits]) << bit - bits
    return product


def tower_mul(bits, a, b):
    """With a = a0 + a1·y, where y² = g·y + 1 and g is the generator of the level below."""
    if bits == 1:
        return a & b
    half = bits // 2
    below = _small_tower_mul if half <= 8 else tower_mul
    (a1, a0), (b1, b0) = divmod(a, 1 << half), divmod(b, 1 << half)
    low, high = below(half, a0, b0), below(half, a1, b1)
    cross = below(half, a0 ^ a1, b0 ^ b1) ^ low ^ high
    return low ^ high | (cross ^ (high and below(half, high, 1 << half // 2))) << half


_small_tower_mul = cache(tower_mul)


def mul(field, a, b):
    """The product in the field's own basis."""
    return (tower_mul if field.name.startswith("tower") else polynomial_mul)(field.bits, a, b)


def power(field, a, exponent, mul=mul):
    result = 1
    for digit in f"{exponent:b}":
        result = mul(field, result, result)
        result = mul(field, result, a) if digit == "1" else result
    return result


def inverse(field, a):
    return power(field, a, 2**field.bits - 2)


def element_at(field, point):
    if field.name.startswith("polynomial"):
        return linear_map(field.domain, point)
    return point


@cache
def _vanishing(field, j, point):
    """The product of (point + i) over the points i under 2^j."""
    if j == 0:
        return element_at(field, point)
    below = _vanishing(field, j - 1, point)
    return mul(field, below, below ^ _vanishing(field, j - 1, 1 << j - 1))


@cache
def _scale(field, j):
    return inverse(field, _vanishing(field, j, 1 << j))


@cache
def subspace(field, j, point):
    return mul(field, _vanishing(field, j, point), _scale(field, j))


def evaluate(field, coefficients, point):
    """Σ_i coefficients[i]·X_i(point), for a power of two of coefficients."""
    for j in range(len(coefficients).bit_length() - 1):
        w, pairs = (
            subspace(field, j, point),
            zip(coefficients[::2], coefficients[1::2], strict=True),
        )
        coefficients = [even ^ mul(field, w, odd) for even, odd in pairs]
    return coefficients[0]


def transform(field, coefficients, start, count):
    """The values at start .. start + count - 1."""
    if len(coefficients) == 1:
        return coefficients * count
    half, values = len(coefficients) // 2, []
    for first in range(start, start + count, half):
        w = subspace(field, half.bit_length() - 1, first)
        pairs = zip(coefficients[:half], coefficients[half:], strict=True)
        values += transform(field, [low ^ mul(field, w, high) for low, high in pairs], first, half)
    return values


def linear_map(images, value):
    return total(image for bit, image in enumerate(images) if value >> bit & 1)


def ints(field, array):
    """All the elements, in row-major order."""
    data, size = np.ascontiguousarray(array).tobytes(), field.bits // 8
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def array(field, values, *shape):
    data = bytearray().join(value.to_bytes(field.bits // 8, "little") for value in values)
    return np.frombuffer(data, field.dtype).reshape(*(shape or (-1,)), *field.element_shape)


def random_elements(field, seed, *shape):
    high = 2 ** min(field.bits, 64)
    return np.random.default_rng(seed).integers(
        0, high, (*shape, *field.element_shape), field.dtype
    )


def _plain_mul(field, a, b):
    return polynomial_mul(field.bits, a, b)


def _store(field, target, values):
    target[...] = array(field, values).reshape(target.shape)


class ModelTransforms:
    empty = staticmethod(np.empty)
    upload = download = staticmethod(np.asarray)

    def forward(self, field, source, target, start):
        rows = [transform(field, ints(field, row), start, target.shape[1]) for row in source]
        _store(field, target, [value for row in rows for value in row])

    def inverse(self, field, source, target, start):
        def interpolate(values, first):
            if len(values) == 1:
                return values
            half = len(values) // 2
            left, right = (
                interpolate(values[:half], first),
                interpolate(values[half:], first + half),
            )
            high = [a ^ b for a, b in zip(left, right, strict=True)]
            w = subspace(field, half.bit_length() - 1, first)
            return [a ^ mul(field, w, b) for a, b in zip(left, high, strict=True)] + high

        _store(field, target, [c for row in source for c in interpolate(ints(field, row), start)])

    def linear_map(self, field, images, source, target):
        _store(field, target, [linear_map(images, value) for value in ints(field, source)])

    def multiply(self, field, a, b, target):
        pairs = zip(ints(field, a), ints(field, b) * (len(a) // len(b)), strict=True)
        _store(field, target, [_plain_mul(field, x, y) for x, y in pairs])

    def power(self, field, source, exponent, target):
        _store(field, target, [power(field, x, exponent, _plain_mul) for x in ints(field, source)])

    def invert(self, field, source, target):
        self.power(field, source, 2**field.bits - 2, target)

    def divide(self, field, array, steps, undo):
        def scaled(values, high, scale):
            pairs = enumerate(values)
            return [_plain_mul(field, x, scale) if i >> high & 1 else x for i, x in pairs]

        values = ints(field, array)
        for high, low, scale in reversed(steps) if undo else steps:
            values = scaled(values, high, scale) if undo and scale != 1 else values
            for i in range(len(values))[:: 1 if undo else -1]:
                if i >> high & 1:
                    values[i - 2**high + 2**low] ^= values[i]
            values = scaled(values, high, scale) if not undo and scale != 1 else values
        _store(field, array, values)
