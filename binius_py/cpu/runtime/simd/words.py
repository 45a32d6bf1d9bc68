"""Vectors as words of `bits` bits, which is always a constant. Word 0 is lowest in memory."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.values import (
    Index,
    Int,
    Vec,
    builder,
    call,
    i64,
    integer,
    pick,
    vector_type,
    width,
)


def constant(words: Sequence[int], bits: int) -> Vec:
    """The words, repeated to fill the vector."""
    repeated = list(words) * (width() // bits // len(words))
    number = sum(word % (1 << bits) << bits * i for i, word in enumerate(repeated))
    return Vec(vector_type()([number >> at & (1 << 64) - 1 for at in range(0, width(), 64)]))


@unrolled
def zero() -> Vec:
    return Vec(vector_type()(None))


@unrolled
def splat(word: Index, bits: int) -> Vec:
    if isinstance(word, int):
        return constant([word], bits)
    single = builder().bitcast(word.value, ir.VectorType(ir.IntType(bits), 64 // bits))
    return Vec.of(pick(single, single, [0] * (width() // bits)))


@unrolled
def extract(a: Vec, index: Index, bits: int) -> Int:
    return Int(builder().zext(builder().extract_element(a.words(bits), integer(index)), i64))


@unrolled
def zero_mask(a: Vec, bits: int) -> Int:
    """Bit i is set if word i is zero."""
    flags = builder().icmp_unsigned("==", a.words(bits), zero().words(bits))
    return Int(builder().zext(builder().bitcast(flags, ir.IntType(width() // bits)), i64))


@unrolled
def add(a: Vec, b: Vec, bits: int) -> Vec:
    return Vec.of(builder().add(a.words(bits), b.words(bits)))


@unrolled
def sub(a: Vec, b: Vec, bits: int) -> Vec:
    return Vec.of(builder().sub(a.words(bits), b.words(bits)))


@unrolled
def shl(a: Vec, count: Index, bits: int) -> Vec:
    return Vec.of(builder().shl(a.words(bits), splat(count, bits).words(bits)))


@unrolled
def shr(a: Vec, count: Index, bits: int) -> Vec:
    return Vec.of(builder().lshr(a.words(bits), splat(count, bits).words(bits)))


@unrolled
def rotr(a: Vec, count: Index, bits: int) -> Vec:
    words, counts = a.words(bits), splat(count, bits).words(bits)
    return Vec.of(call(f"llvm.fshr.v{width() // bits}i{bits}", words.type, words, words, counts))


@unrolled
def add32(a: Vec, b: Vec) -> Vec:
    return add(a, b, 32)


@unrolled
def rotr32(a: Vec, count: Index) -> Vec:
    return rotr(a, count, 32)


def shuffle(a: Vec, b: Vec, indices: Sequence[int], bits: int) -> Vec:
    """Word i is word indices[i] of a followed by b. Words may be up to 256 bits wide."""
    parts = max(bits // 64, 1)
    indices = [parts * index + part for index in indices for part in range(parts)]
    return Vec.of(pick(a.words(bits // parts), b.words(bits // parts), indices))


@unrolled
def transpose(rows: Sequence[Vec], bits: int) -> list[Vec]:
    """Transposes 512 / bits vectors as a square matrix of words.

    The steps are interleavings inside 128-bit lanes and then moves of whole lanes, which are
    single instructions in every form.
    """
    rows, count, group = list(rows), width() // bits, 128 // bits
    for first in range(0, count, group):
        block = rows[first : first + group]
        for _ in range(group.bit_length() - 1):
            pairs = zip(block[: group // 2], block[group // 2 :], strict=True)
            block = [interleave(a, b, half, bits) for a, b in pairs for half in (0, 1)]
        rows[first : first + group] = block
    for first in range(group):
        block = rows[first::group]
        for _ in range(2):
            pairs = zip(block[::2], block[1::2], strict=True)
            evens, odds = zip(*(deal_lanes(a, b) for a, b in pairs), strict=True)
            block = [*evens, *odds]
        rows[first::group] = block
    return rows


def interleave(a: Vec, b: Vec, half: int, bits: int) -> Vec:
    """In each 128-bit lane, the words of one half of a's and of b's, in turn."""
    count, group = width() // bits, 128 // bits
    starts = range(half * group // 2, count, group)
    indices = [i + side for at in starts for i in range(at, at + group // 2) for side in (0, count)]
    return shuffle(a, b, indices, bits)


@unrolled
def deal_lanes(a: Vec, b: Vec) -> tuple[Vec, Vec]:
    """The even and the odd ones of eight elements."""
    return shuffle(a, b, [0, 2, 4, 6], 128), shuffle(a, b, [1, 3, 5, 7], 128)


def _scalar(name: str, *arguments: Any) -> Int:
    return Int(call(f"llvm.{name}.i64", i64, *arguments))


@unrolled
def least(a: Index, b: Index) -> Int:
    """`min`, which numba would compile as a function of its own."""
    return _scalar("smin", integer(a), integer(b))


@unrolled
def greatest(a: Index, b: Index) -> Int:
    return _scalar("smax", integer(a), integer(b))


@unrolled
def trailing_zeros(a: Index) -> Int:
    return _scalar("cttz", integer(a), ir.IntType(1)(0))
