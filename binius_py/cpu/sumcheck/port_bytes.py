"""The value of a public end in a row, as a port with those bytes would have it."""

from collections.abc import Sequence

from binius_py.core.field import BYTES
from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    U8,
    Elems,
    Index,
    Vec,
    as_u8,
    least,
    mul_add,
    reduce,
    scratch,
    wide_zero,
    zero,
)


@unrolled
def _copy_byte(limbs: U8, place: Index, rows: Sequence[U8], offset: Index) -> None:
    for k, row in enumerate(rows):
        limbs[BYTES * k + place] = row[offset]


@helper
def combined(rows: Sequence[U8], offsets: I64, length: int, coefficients: Elems) -> Vec:
    """In each lane, a row's bytes at the offsets, cut into elements and combined."""
    limbs, total = scratch(1), wide_zero()
    for first in range(0, length, BYTES):
        limbs[0] = zero()
        for place in range(least(BYTES, length - first)):
            _copy_byte(as_u8(limbs), place, rows, offsets[first + place])
        total = mul_add(total, limbs[0], coefficients[first // BYTES])
    return reduce(total)
