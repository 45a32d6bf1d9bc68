"""Multiplication by x^64 in F, for code that has no carry-less multiplies to spare."""

from binius_py.core import field
from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.values import Vec
from binius_py.cpu.runtime.simd.field import carry_down, swap_halves
from binius_py.cpu.runtime.simd.octets import affine, matrix
from binius_py.cpu.runtime.simd.words import constant, shuffle, zero

_REMAINDER = 0x87


@unrolled
def frugal_times_x64(a: Vec) -> Vec:
    """For a under 2^127. The low half moves up, and the high comes down times x^128's remainder."""
    if not current_form().has("gfni"):
        return carry_down(a)
    # A byte times the remainder is two bytes. Each half of a lane has its own matrix.
    same = matrix(lambda byte: byte)
    low = matrix(lambda byte: field.mul(byte, _REMAINDER))
    high = matrix(lambda byte: field.mul(byte, _REMAINDER) >> 8)
    down_seven = [i + 7 if i % 16 < 9 else 64 for i in range(64)]
    carries = shuffle(affine(a, constant([0, high], 64)), zero(), down_seven, 8)
    return swap_halves(affine(a, constant([same, low], 64))) ^ carries
