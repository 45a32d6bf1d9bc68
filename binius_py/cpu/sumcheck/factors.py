"""The rounds of a sumcheck of any number of factors, highest variable first.

One pass binds a variable and sums the next round. It takes a block of pairs at a time, and in the
block one factor after another, so that the partial products stay in the L1 cache at any degree.

A *line* is a factor's values at 0, 1, 2, ... of the round's variable, and then its slope. Lines and
partial products have a row of `_BLOCK` vectors for each of those.
"""

from collections.abc import Sequence

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements
from binius_py.core.transforms import FactorRounds
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import I64, LANES, Elems, Factor, Index, Vec, Vecs
from binius_py.cpu.runtime.threads import parallel_for

_BLOCK = 4
_PAIRS = _BLOCK * LANES
_AHEAD = 4 * _PAIRS
_GRAIN = 1 << 15
"""Products that are worth a hop to another thread."""


def factor_rounds(factors: Sequence[Elements]) -> FactorRounds:
    degree, half = len(factors), len(factors[0]) // 2
    bound = memory.elements(degree, half)
    sources, targets = _addresses(factors), _addresses(list(bound))
    challenge = yield _sums(sources, targets, half, None)
    while half := half // 2:
        challenge = yield _sums(sources, targets, half, challenge)[1:]
        factors, sources = list(bound[:, :2]), targets
    return factors


def _addresses(arrays: Sequence[Elements]) -> field.Indices:
    return np.array([array.ctypes.data for array in arrays], np.int64)


def _sums(
    sources: field.Indices, targets: field.Indices, half: int, challenge: int | None
) -> list[int]:
    degree = len(sources)
    points = max(degree, 2)

    def run(start: int, stop: int) -> Elements:
        line, products = memory.elements(2, points + 1, _PAIRS)
        sums = np.zeros((points + 1, 3, LANES, 2), np.uint64)
        binding = challenge is not None, challenge or 0
        _round(start, stop, sources, targets, degree, points, half, *binding, line, products, sums)
        return sums[:, 0, 0]

    grain = max(_GRAIN // (degree * points) & -_PAIRS, _PAIRS)
    return field.to_ints(np.bitwise_xor.reduce(parallel_for(run, half, grain)))


@kernel
def _round(
    start: int,
    stop: int,
    sources: I64,
    targets: I64,
    degree: int,
    points: int,
    half: int,
    binds: int,
    challenge: Vec,
    line: Vecs,
    products: Vecs,
    sums: Vecs,
) -> None:
    """A round that binds leaves out the point 0. Row x of `sums` ends with its sum in front."""
    prepared, slopes = simd.factor(challenge), line + _BLOCK * points
    for i in range(_BLOCK * (points + 1)):
        products[i] = _one()
    for first in range(start, stop, _PAIRS):
        for k in range(degree):
            source, target = simd.as_elems(sources[k]) + first, simd.as_elems(targets[k]) + first
            for i in range(_BLOCK):
                at, left = LANES * i, half - first - LANES * i
                low, high = _read(source, at, left), _read(source, at + half, left)
                if binds:
                    low = _bind(low, _read(source, at + 2 * half, left), prepared)
                    high = _bind(high, _read(source, at + 3 * half, left), prepared)
                    _write(target, at, left, low)
                    _write(target, at + half, left, high)
                line[i], line[_BLOCK + i], slopes[i] = low, high, low ^ high
            _extend(line, slopes, points)
            if k == degree - 1:
                for x in range(binds, points + 1):
                    _add_row(sums + 3 * x, products + _BLOCK * x, line + _BLOCK * x)
            else:
                for i in range(_BLOCK * binds, _BLOCK * (points + 1)):
                    products[i] = simd.mul(products[i], line[i]) if k else line[i]
    for x in range(points + 1):
        sums[3 * x] = simd.sum_lanes(simd.reduce(simd.load_three(sums, x)))


@helper
def _read(source: Elems, at: int, left: int) -> Vec:
    simd.prefetch(source, at + _AHEAD)
    return simd.load(source, at) if left >= LANES else simd.load_first(source, at, left)


@helper
def _write(target: Elems, at: int, left: int, value: Vec) -> None:
    if left >= LANES:
        simd.store(target, at, value)
    else:
        simd.store_first(target, at, left, value)


@helper
def _extend(line: Vecs, slopes: Vecs, points: int) -> None:
    """From the values at 0 and 1. Setting bit b of a point adds x^b times the slope."""
    for point in range(2, points):
        bit = simd.trailing_zeros(point)
        for i in range(_BLOCK):
            if point == 1 << bit:
                step = _times_x_power(slopes[i], bit)
            else:
                step = line[i] ^ line[(_BLOCK << bit) + i]
            line[_BLOCK * point + i] = line[_BLOCK * (point - (1 << bit)) + i] ^ step


@unrolled
def _one() -> Vec:
    return simd.constant([1], 128)


@unrolled
def _times_x_power(a: Vec, exponent: Index) -> Vec:
    return simd.times_x_power(a, simd.splat(exponent, 64))


@unrolled
def _bind(low: Vec, high: Vec, challenge: Factor) -> Vec:
    return low ^ simd.mul_by(low ^ high, challenge)


@unrolled
def _add_row(total: Vecs, a: Vecs, b: Vecs) -> None:
    wide = simd.load_three(total, 0)
    for i in range(_BLOCK):
        wide = simd.mul_add(wide, a[i], b[i])
    simd.store_vectors(total, wide)
