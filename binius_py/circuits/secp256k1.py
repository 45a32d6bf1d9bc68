"""The functions of `curves`, for secp256k1. A point has the shape (2, 8)."""

from binius_py import frontend as bn
from binius_py.circuits.bigint import Operand, number
from binius_py.circuits.curves import multiples, points
from binius_py.circuits.curves.parameters import SECP256K1
from binius_py.circuits.curves.points import is_infinity, to_bytes
from binius_py.frontend import u1, u8, u32

__all__ = ["add", "combine", "from_bytes", "is_infinity", "lift", "to_bytes"]


def from_bytes(data: u8) -> u32:
    """The point with these 64 bytes, x and then y. Unsatisfiable unless it is on the curve."""
    return points.from_bytes(data, SECP256K1)


def lift(x: u32, odd: u1) -> u32:
    """The point with this x and this parity of y. Unsatisfiable if there is none."""
    return points.lift(x, odd, SECP256K1)


def add(p: u32, q: u32) -> u32:
    """The sum of any two points: they may be equal, opposite or infinite."""
    return points.add(p, q, SECP256K1)


def combine(a: Operand, b: Operand, point: u32) -> u32:
    """a·G + b·point, for any scalars of up to 256 bits."""
    if max(number(a).shape[-1], number(b).shape[-1]) > 8:
        raise bn.CircuitError("a scalar has at most 8 limbs; reduce it modulo the group's order")
    a, b = (SECP256K1.scalars.reduce(number(k)) for k in (a, b))
    return multiples.combine(a, b, point, SECP256K1)
