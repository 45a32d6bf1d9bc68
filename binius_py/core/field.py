"""Scalars of F = GF(2^128) modulo x^128 + x^7 + x^2 + x + 1.

A scalar is a Python int whose bit i is the coefficient of x^i, so addition is `^`. An array of
elements is uint64 with a last axis of two, low half first: 16 little-endian bytes an element.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

BITS = 128
LOG_BITS = 7
BYTES = 16
ORDER = 1 << BITS
ELEMENT: "np.dtype[Any]" = np.dtype((np.uint64, 2))
"""An array made with this dtype gains the last axis."""

Elements: TypeAlias = npt.NDArray[np.uint64]
Bytes: TypeAlias = npt.NDArray[np.uint8]
Indices: TypeAlias = npt.NDArray[np.int64]
Point: TypeAlias = Sequence[int]
Array: TypeAlias = Any
"""NumPy's, or a backend's own."""


class Unknown:
    """Elements that have no values yet, because a circuit is being traced. The verifier takes them
    for arrays, and single ones for scalars, so the conversions below leave them unknown.
    """

    def scalars(self) -> list[Any]:
        raise NotImplementedError

    @staticmethod
    def joined(scalars: Sequence[Any]) -> Any:
        """The array of these, of which some may be ints."""
        raise NotImplementedError


_DIGIT_OF_PARITY = bytes(ord("0") + (count & 1) for count in range(256))
_BYTE_OF_DIGIT = bytes.maketrans(b"01", b"\0\1")


def _spread(a: int) -> int:
    return int.from_bytes(f"{a:b}".encode().translate(_BYTE_OF_DIGIT))


def mul(a: int, b: int) -> int:
    """The product. With a byte for each bit, an integer product has no carries between bits."""
    counts = (_spread(a) * _spread(b)).to_bytes(2 * BITS)
    product = int(counts.translate(_DIGIT_OF_PARITY), 2)
    while high := product >> BITS:
        product = product % ORDER ^ high ^ high << 1 ^ high << 2 ^ high << 7
    return product


def inverse(a: int) -> int:
    """The reciprocal, by Euclid's algorithm on polynomials."""
    if a == 0:
        raise ZeroDivisionError("0 has no inverse in GF(2^128)")
    b, a_factor, b_factor = ORDER | 0x87, 1, 0
    while a != 1:
        shift = a.bit_length() - b.bit_length()
        if shift < 0:
            a, b, a_factor, b_factor, shift = b, a, b_factor, a_factor, -shift
        a ^= b << shift
        a_factor ^= b_factor << shift
    return a_factor


def from_bytes(data: bytes) -> Elements:
    """A read-only view of bytes as elements."""
    return np.frombuffer(data, ELEMENT)


def to_bytes(scalars: Iterable[int]) -> bytes:
    return b"".join([scalar.to_bytes(BYTES, "little") for scalar in scalars])


def to_array(scalars: Iterable[Any]) -> Elements:
    listed = list(scalars)
    try:
        return np.frombuffer(bytearray(to_bytes(listed)), ELEMENT)
    except AttributeError:
        return next(each for each in listed if isinstance(each, Unknown)).joined(listed)


POWERS_OF_X = to_array(1 << v for v in range(BITS))
ONE = POWERS_OF_X[:1]


def to_ints(elements: Elements | Unknown) -> list[int]:
    """All the elements, in row-major order."""
    if isinstance(elements, Unknown):
        return elements.scalars()
    return [low | high << 64 for low, high in elements.reshape(-1, 2).tolist()]


def to_int(element: Elements | Unknown) -> int:
    if isinstance(element, Unknown):
        return element.scalars()[0]
    return int.from_bytes(element.tobytes(), "little")


def ceil_log2(count: int) -> int:
    """How many variables index `count` entries."""
    return (count - 1).bit_length() if count > 0 else 0
