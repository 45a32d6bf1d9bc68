"""A vector's bytes as elements of GF(2^8) modulo x^8 + x^4 + x^3 + x + 1. This needs GFNI."""

from collections.abc import Callable

from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.values import VECTOR_BYTES, Vec, call, i8
from binius_py.cpu.runtime.simd.words import shuffle


def mul(a: Vec, b: Vec) -> Vec:
    octets = a.words(8)
    return Vec.of(call("llvm.x86.vgf2p8mulb.512", octets.type, octets, b.words(8)))


@unrolled
def affine(data: Vec, matrices: Vec) -> Vec:
    """Each byte under the `matrix` that is in the same 64 bits."""
    octets = data.words(8)
    return Vec.of(
        call("llvm.x86.vgf2p8affineqb.512", octets.type, octets, matrices.words(8), i8(0))
    )


def matrix(function: Callable[[int], int]) -> int:
    """A linear map of bytes as GFNI takes it: a byte for each output bit, last to first."""
    return sum(
        (function(1 << i) >> bit & 1) << 8 * (7 - bit) + i for bit in range(8) for i in range(8)
    )


def rotate(a: Vec, count: int, group: int) -> Vec:
    """In each group of bytes, byte i is the one that was at i + count, modulo the group's size."""
    return shuffle(a, a, [i - i % group + (i + count) % group for i in range(VECTOR_BYTES)], 8)
