"""Arithmetic in F on each of a vector's four lanes.

Carry-less multiplies are the scarce instruction, so sums of products stay unreduced for as long
as they can.
"""

import functools
import operator
from typing import Any, TypeAlias

from llvmlite import ir

from binius_py.core import field
from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.values import (
    LANES,
    Vec,
    builder,
    call,
    emitting,
    i8,
    i32,
    i64,
    pick,
    width,
)
from binius_py.cpu.runtime.simd.octets import affine, matrix
from binius_py.cpu.runtime.simd.words import constant, interleave, shl, shr, shuffle, splat, zero

_REMAINDER = 0x87
_SAME_BYTE = matrix(lambda byte: byte)
_LOW_BYTE = matrix(lambda byte: field.mul(byte, _REMAINDER))
_HIGH_BYTE = matrix(lambda byte: field.mul(byte, _REMAINDER) >> 8)

Wide: TypeAlias = tuple[Vec, Vec, Vec]
"""An unreduced product, as Karatsuba's three: of the low halves, the halves' sums and the high."""

Factor: TypeAlias = tuple[Vec, Vec, Vec]
"""A multiplier t, prepared for many uses.

With s = t·x^64 and 64-bit halves, t·b = (b0·t0 + b1·s0) + x^64·(b0·t1 + b1·s1). By Winograd's
identity each bracket is (b0 + s_i)·(b1 + t_i) + b0·b1 + s_i·t_i. The brackets share the second
term, and the third is the multiplier's own. A Factor is (s0, t0), (s1, t1) and that third term.
"""


@unrolled
def clmul(a: Vec, b: Vec, a_half: int, b_half: int) -> Vec:
    """In each lane, the carry-less product of a 64-bit half of a and one of b."""
    form = current_form()
    if form.has("pclmul"):
        bits = 512 if form.has("avx512f") else 256 if form.has("vpclmulqdq") else 128
        name = "llvm.x86.pclmulqdq" + (f".{bits}" if bits > 128 else "")
        pairs = zip(split(a.value, bits), split(b.value, bits), strict=True)
        return join([call(name, x.type, x, y, i8(a_half | b_half << 4)) for x, y in pairs])
    if form.has("neon"):
        lanes = [
            [builder().extract_element(v.value, i32(2 * k + half)) for k in range(LANES)]
            for v, half in ((a, a_half), (b, b_half))
        ]
        name, result = "llvm.aarch64.neon.pmull64", ir.VectorType(i8, 16)
        return join([call(name, result, x, y) for x, y in zip(*lanes, strict=True)])
    x, y = (pick(v.value, v.value, range(half, 8, 2)) for v, half in ((a, a_half), (b, b_half)))
    return Vec(builder().call(_software_clmul(), [x, y]))


def split(words: Any, bits: int) -> list[Any]:
    """An LLVM vector in the pieces that a form's instructions take."""
    count = words.type.count * bits // width()
    if bits == width():
        return [words]
    return [pick(words, words, range(at, at + count)) for at in range(0, words.type.count, count)]


def join(pieces: list[Any]) -> Vec:
    while len(pieces) > 1:
        pairs = zip(pieces[::2], pieces[1::2], strict=True)
        pieces = [pick(low, high, range(2 * low.type.count)) for low, high in pairs]
    return Vec.of(pieces[0])


def _software_clmul() -> Any:
    """Integer products of every fifth bit, whose carries stay in the gaps between the bits."""
    module, name = builder().module, "software_clmul"
    if name in module.globals:
        return module.globals[name]
    halves, products = ir.VectorType(i64, LANES), ir.VectorType(ir.IntType(128), LANES)
    function = ir.Function(module, ir.FunctionType(Vec.llvm_type, [halves, halves]), name)
    function.linkage = "internal"
    for attribute in ("noinline", "nounwind", "readnone"):
        function.attributes.add(attribute)
    code = ir.IRBuilder(function.append_basic_block())
    masks = [products([sum(1 << i for i in range(k, 128, 5))] * LANES) for k in range(5)]
    a, b = ([code.and_(code.zext(v, products), mask) for mask in masks] for v in function.args)
    sums = [
        functools.reduce(code.xor, [code.mul(a[i], b[k - i]) for i in range(5)]) for k in range(5)
    ]
    with emitting(code):
        code.ret(Vec.of(functools.reduce(code.or_, map(code.and_, sums, masks))).value)
    return function


def swap_halves(a: Vec) -> Vec:
    return shuffle(a, a, [word ^ 1 for word in range(width() // 64)], 64)


def _cross(a: Vec) -> Vec:
    return clmul(a, a, 0, 1)


@unrolled
def times_x64(a: Vec) -> Vec:
    """The low half moves up, and the high comes down times x^128's remainder."""
    if not current_form().has("gfni"):
        return interleave(zero(), a, 0, 64) ^ clmul(a, constant([_REMAINDER], 64), 1, 0)
    # A byte times the remainder is two bytes. Each half of a lane has its own matrix.
    down_seven = [i + 7 if i % 16 < 9 else 64 for i in range(64)]
    carries = shuffle(affine(a, constant([0, _HIGH_BYTE], 64)), zero(), down_seven, 8)
    return swap_halves(affine(a, constant([_SAME_BYTE, _LOW_BYTE], 64))) ^ carries


@unrolled
def carry_down(high: Vec) -> Vec:
    """`times_x64` of a value under 2^127. It shifts in the forms that multiply a lane at a time."""
    if current_form().has("vpclmulqdq") or current_form().has("neon"):
        return times_x64(high)
    shifted = shl(high, 1, 64) ^ shl(high, 2, 64) ^ shl(high, 7, 64)
    return swap_halves(high) ^ interleave(shifted, shr(high, 62, 64) ^ shr(high, 57, 64), 1, 64)


@unrolled
def times_x_power(a: Vec, exponents: Vec) -> Vec:
    """Both halves of a lane of `exponents` have its exponent, which is under 64."""
    code, rest = builder(), exponents ^ splat(63, 64)
    low, high = code.shl(a.value, exponents.value), code.lshr(shr(a, 1, 64).value, rest.value)
    return Vec(low) ^ times_x64(Vec(high))


@unrolled
def wide_zero() -> Wide:
    return zero(), zero(), zero()


@unrolled
def mul_wide(a: Vec, b: Vec) -> Wide:
    middle = clmul(a ^ swap_halves(a), b ^ swap_halves(b), 0, 0)
    return clmul(a, b, 0, 0), middle, clmul(a, b, 1, 1)


@unrolled
def mul_add(total: Wide, a: Vec, b: Vec) -> Wide:
    return tuple(map(operator.xor, total, mul_wide(a, b)))


@unrolled
def reduce(product: Wide) -> Vec:
    low, middle, high = product
    return low ^ times_x64(low ^ middle ^ high ^ times_x64(high))


@unrolled
def mul(a: Vec, b: Vec) -> Vec:
    return reduce(mul_wide(a, b))


@unrolled
def factor(t: Vec) -> Factor:
    low, high = (interleave(times_x64(t), t, half, 64) for half in (0, 1))
    return low, high, _cross(low) ^ times_x64(_cross(high))


@unrolled
def mul_by_parts(a: Vec, prepared: Factor) -> tuple[Vec, Vec]:
    """The product as low + x^64·high, in three carry-less multiplies."""
    low, high = (_cross(a ^ half) ^ _cross(a) for half in prepared[:2])
    return low ^ prepared[2], high


@unrolled
def mul_by(a: Vec, prepared: Factor) -> Vec:
    low, high = mul_by_parts(a, prepared)
    return low ^ carry_down(high)


@unrolled
def sum_lanes(a: Vec) -> Vec:
    """The sum of the four elements, in every lane."""
    a ^= shuffle(a, a, [2, 3, 0, 1], 128)
    return a ^ shuffle(a, a, [1, 0, 3, 2], 128)
