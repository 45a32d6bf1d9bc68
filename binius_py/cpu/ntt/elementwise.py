"""Elementwise arithmetic, a piece at a time. A smaller field's piece is lifted into F and back."""

from collections.abc import Callable

from binius_py.core import field as ghash
from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.core.field import Elements
from binius_py.cpu.ntt.linear import embedding
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import LANES, U8, Elems, Index, Vec
from binius_py.cpu.runtime.threads import parallel_for

_PIECE = 1 << 14
_AHEAD = 256
_CHAINS = 4
"""Vectors that are raised to a power together, to hide the latency of their multiplies."""


def _elementwise(
    field: Field, operation: Callable[..., None], target: Array, *sources: Array
) -> None:
    """Calls operation(target, *sources) on pieces in F. A source that is shorter repeats."""
    periods = [len(source) for source in sources]
    wrapped = [_wrap(source, len(target)) for source in sources]
    maps = embedding(field.bits) if field.bits < ghash.BITS else None

    def run(start: int, stop: int) -> None:
        for at in range(start, stop, _PIECE):
            out = target[at : min(at + _PIECE, stop)]
            pieces = [s[at % n :][: len(out)] for s, n in zip(wrapped, periods, strict=True)]
            if maps is None:
                operation(out, *pieces)
                continue
            lifted = memory.elements(len(pieces), len(out))
            for piece, image in zip(pieces, lifted, strict=True):
                maps.lift(piece, image)
            operation(lifted[0], *lifted)
            maps.lower(lifted[0], out)

    parallel_for(run, len(target), _PIECE)


def _wrap(source: Array, count: int) -> Array:
    """Repeats the source so that a piece can start anywhere in it."""
    if len(source) == count:
        return source
    copies = 1 + -(-min(count, _PIECE) // len(source))
    return source[None].repeat(copies, axis=0).reshape(-1, *source.shape[1:])


def multiply(field: Field, a: Array, b: Array, target: Array) -> None:
    _elementwise(field, _multiply, target, a, b)


def power(field: Field, source: Array, exponent: int, target: Array) -> None:
    _elementwise(field, lambda out, piece: _power(out, piece, exponent), target, source)


def invert(field: Field, source: Array, target: Array) -> None:
    _elementwise(field, _invert, target, source)


def _multiply(target: Elements, a: Elements, b: Elements) -> None:
    _products(target, a, b, len(target))


@kernel
def _products(target: Elems, a: Elems, b: Elems, count: int) -> None:
    for i in range(0, count, LANES):
        simd.prefetch(a, i + _AHEAD)
        simd.prefetch(b, i + _AHEAD)
        simd.prefetch(target, i + _AHEAD)
        product = simd.mul(simd.load_first(a, i, count - i), simd.load_first(b, i, count - i))
        simd.store_first(target, i, count - i, product)


def _invert(target: Elements, source: Elements) -> None:
    """Montgomery's trick: the reciprocal of a product gives those of both its factors."""
    half = len(source) // 2
    if half < _CHAINS * LANES:
        _power(target, source, ghash.ORDER - 2)
        return
    a, b, products = source[:half].copy(), source[half : 2 * half], source[half:].copy()
    _multiply(products[:half], a, b)
    _invert(products, products)
    _multiply(target[:half], products, b)
    _multiply(target[half : 2 * half], products, a)
    target[2 * half :] = products[half:]


def _power(target: Elements, source: Elements, exponent: int) -> None:
    _powers(
        target, source, len(target), exponent.to_bytes(ghash.BYTES, "little"), exponent.bit_length()
    )


@kernel
def _powers(target: Elems, source: Elems, count: int, exponent: U8, bits: int) -> None:
    for i in range(0, count, _CHAINS * LANES):
        bases, results = _load_chains(source + i, count - i), _ones()
        for bit in range(bits - 1, -1, -1):
            results = _mul_chains(results, results)
            if exponent[bit >> 3] >> (bit & 7) & 1:
                results = _mul_chains(results, bases)
        _store_chains(target + i, count - i, results)


@unrolled
def _load_chains(source: Elems, count: Index) -> list[Vec]:
    return [simd.load_first(source, LANES * k, count - LANES * k) for k in range(_CHAINS)]


@unrolled
def _store_chains(target: Elems, count: Index, chains: list[Vec]) -> None:
    for k, chain in enumerate(chains):
        simd.store_first(target, LANES * k, count - LANES * k, chain)


@unrolled
def _ones() -> list[Vec]:
    return [simd.constant([1], 128)] * _CHAINS


@unrolled
def _mul_chains(a: list[Vec], b: list[Vec]) -> list[Vec]:
    return list(map(simd.mul, a, b))
