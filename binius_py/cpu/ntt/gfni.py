"""The NTT over a tower field by GFNI, which multiplies 64 pairs of bytes in GF(2^8) at once.

A limb of K bytes is a vector over tower8, so multiplying by a twiddle is a K × K matrix of bytes.
The product is a sum over the matrix's K diagonals, each times the limb with its bytes rotated.
GFNI's GF(2^8) is tower8's polynomial basis: the first sweep maps bytes to it, and the last back.

A *pair* is two adjacent vectors, and lengths and places count pairs. A sweep over memory gathers a
tile and writes it back. In between come passes over the tile: one for every two layers between
pairs, and one for each layer inside a pair. A pass visits its blocks in Gray code order, in which
each twiddle is one addition away from the one before.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from itertools import pairwise
from operator import xor
from typing import Any, NamedTuple

import numpy as np

from binius_py.core.backend import Array
from binius_py.core.domains import LOG_DOMAIN, Field, apply_map, get_field, limb_field
from binius_py.core.field import BYTES, Bytes, ceil_log2
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.simd import VECTOR_BYTES, Elems, Index, Int, Vec, Vecs, octets
from binius_py.cpu.runtime.threads import parallel_for

PAIR_BYTES = 2 * VECTOR_BYTES

_LOG_TILE = 11
_LOG_SHORTEST_RUN = 2
_COLUMNS = LOG_DOMAIN + 2
"""Row j of the table has W_j(2^b) for each b, then zeros, and last W_j of the first point."""


def applies(field: Field, length: int) -> bool:
    tower = field.to_polynomial is not None
    return tower and length * field.bits // 8 >= PAIR_BYTES and current_form().has("gfni")


def transform(field: Field, source: Array, target: Array, start: int, inverse: bool) -> None:
    limb, size = limb_field(field, start + target.shape[1]), field.bits // 8
    twiddles, sweep = _twiddles(limb, size, start), _sweep(size, limb.bits // 8, inverse)
    log_size, log_length = (ceil_log2(a[0].nbytes // PAIR_BYTES) for a in (source, target))
    lowest = min(log_size, _LOG_TILE)
    count = -((lowest - log_size) // (_LOG_TILE - _LOG_SHORTEST_RUN))
    bounds = [
        0,
        *(log_size - (log_size - lowest) * i // (count or 1) for i in range(count, -1, -1)),
    ]
    ranges = list(pairwise(bounds))[:: 1 if inverse else -1]

    def run(first: int, stop: int, log_tile: int, *arguments: Any) -> None:
        sweep(first, stop, log_tile, memory.empty(PAIR_BYTES << log_tile), *twiddles, *arguments)

    for number, (low, high) in enumerate(ranges):
        log_tile = _LOG_TILE if low else high
        maps = _byte_map(into=number == 0), _byte_map(back=number == len(ranges) - 1)
        shape = log_length, log_size, low, high - low
        tiles, grain = len(target) << log_length - log_tile, 1 << _LOG_TILE - log_tile
        parallel_for(run, tiles, grain, log_tile, target, source, *shape, *maps)
        source, log_size = target, log_length


@cache
def _byte_map(into: bool = False, back: bool = False) -> int:
    """Into GFNI's field, back from it, or neither: as a matrix in both halves of a lane."""
    tower8 = get_field("tower8")
    images = tower8.to_polynomial if into else tower8.from_polynomial if back else None
    return octets.matrix(lambda byte: apply_map(images, byte) if images else byte) * (1 + 2**64)


class _Twiddles(NamedTuple):
    table: Bytes
    """At [j, b, r], diagonal r of W_j(2^b), repeated to 16 bytes. See `_COLUMNS`."""

    lanes: Bytes
    """At [j, r], that diagonal of each lane's share in layer j, which lies inside a pair."""


@lru_cache(maxsize=16)
def _twiddles(limb: Field, size: int, start: int) -> _Twiddles:
    table, inside = _subspaces(limb).copy(), ceil_log2(PAIR_BYTES // size)
    table[:, -1] = _diagonals(limb, limb.subspace_values(start))
    lanes = []
    for j in range(inside):
        # `_layer_inside` has moved the index's bits above j to the bottom of a lane's number.
        shares = np.zeros_like(table[0, :1, :, :size])
        for b in range(j + 1, inside):
            shares = np.concatenate([shares, shares ^ table[j, b, :, :size]])
        lanes.append(np.tile(shares, (1 << j, 1, 1)).transpose(1, 0, 2))
    return _Twiddles(table, np.ascontiguousarray(lanes))


@cache
def _subspaces(limb: Field) -> Bytes:
    table = np.zeros((limb.log_domain, _COLUMNS, limb.bits // 8, BYTES), np.uint8)
    table[:, : limb.log_domain] = [_diagonals(limb, row) for row in limb.subspace_table]
    return table


def _diagonals(limb: Field, twiddles: Array) -> Bytes:
    """Of a flat array of twiddles in the polynomial basis, in which they are linear."""
    bits = np.unpackbits(twiddles.view(np.uint8), bitorder="little").reshape(len(twiddles), -1)
    return np.array([np.bitwise_xor.reduce(_basis_diagonals(limb)[row == 1]) for row in bits])


@cache
def _basis_diagonals(limb: Field) -> Bytes:
    count, into, back = limb.bits // 8, limb.to_polynomial, limb.from_polynomial
    assert into and back
    products = [limb.mul(1 << bit, unit) for bit in range(limb.bits) for unit in into[::8]]
    columns = limb.to_array(apply_map(back, product) for product in products).view(np.uint8)
    to_gfni = np.array([apply_map(get_field("tower8").domain, v) for v in range(256)], np.uint8)
    row, r = np.arange(BYTES) % count, np.arange(count)[:, None]
    return to_gfni[columns.reshape(limb.bits, count, count)[:, (row + r) % count, row]]


@cache
def _sweep(size: int, limb: int, inverse: bool) -> Callable[..., Any]:
    """For elements of `size` bytes, in limbs of `limb` bytes."""
    inside, undo, two_twiddles = ceil_log2(PAIR_BYTES // size), int(inverse), 2 * limb

    @kernel
    def sweep(
        start: int,
        stop: int,
        log_tile: int,
        work: Vecs,
        table: Elems,
        lanes: Vecs,
        target: Vecs,
        source: Vecs,
        log_length: int,
        log_size: int,
        low: int,
        depth: int,
        map_in: Vec,
        map_out: Vec,
    ) -> None:
        log_run = log_tile - depth
        inner, twiddles = 0 if low else inside, simd.scratch(two_twiddles)
        passes = (depth + 1) // 2 + inner
        for tile in range(start, stop):
            across = tile & (1 << low - log_run) - 1
            corner = (tile - across << log_tile) + (across << log_run)
            point = (corner & (1 << log_length) - 1) << inside
            given = source + 2 * (corner >> log_length << log_size | corner & (1 << log_size) - 1)
            _copy_runs(work, log_run, given, low, log_run, depth, map_in)
            for number in range(passes):
                rank = number if undo else passes - 1 - number
                level = 2 * (rank - inner)
                j = rank if rank < inner else inside + low + level
                row = table + limb * _COLUMNS * j
                _find_twiddle(twiddles, row, point, limb)
                if rank < inner:
                    steps, own = row + limb * inside, lanes + limb * j
                    _layer_inside(work, log_tile, twiddles, own, steps, size, limb, undo)
                elif level + 1 == depth:
                    _layers(work, log_tile, log_run + level, twiddles, row, j, 1, limb, undo)
                else:
                    _find_twiddle(twiddles + limb, row + limb * _COLUMNS, point, limb)
                    _layers(work, log_tile, log_run + level, twiddles, row, j, 2, limb, undo)
            _copy_runs(target + 2 * corner, low, work, log_run, log_run, depth, map_out)

    return sweep


@helper
def _copy_runs(
    target: Vecs, log_out: int, source: Vecs, log_in: int, log_run: int, depth: int, matrix: Vec
) -> None:
    """2^depth runs, which start 2^log_out pairs apart in the target and 2^log_in in the source."""
    for i in range(2 << log_run + depth):
        run, at = i >> log_run + 1, i & (2 << log_run) - 1
        ahead = run + 1 + (32 >> log_run)
        simd.prefetch(source, (ahead << log_in + 1) + at)
        simd.prefetch(target, (ahead << log_out + 1) + at)
        target[(run << log_out + 1) + at] = octets.affine(source[(run << log_in + 1) + at], matrix)


@helper
def _find_twiddle(twiddle: Vecs, row: Elems, point: int, limb: int) -> None:
    for r in range(limb):
        value, rest = row[limb * (_COLUMNS - 1) + r], point
        while rest:
            value ^= row[limb * simd.trailing_zeros(rest) + r]
            rest &= rest - 1
        twiddle[r] = value


def _butterfly(u: Vec, v: Vec, twiddle: Sequence[Vec], undo: int) -> tuple[Vec, Vec]:
    v = u ^ v if undo else v
    products = [octets.mul(octets.rotate(v, r, len(twiddle)), t) for r, t in enumerate(twiddle)]
    u = reduce(xor, products, u)
    return u, v if undo else u ^ v


def _in_registers(values: Sequence[Vec]) -> Vecs:
    """LLVM keeps a scratch array in registers if all its indexes are constants."""
    simd.store_vectors(space := simd.scratch(len(values)), values)
    return space


@unrolled
def _layers(
    work: Vecs,
    log_tile: Int,
    level: Int,
    first: Vecs,
    row: Elems,
    j: Int,
    layers: int,
    limb: int,
    undo: int,
) -> None:
    """The layers from j up, the lowest of which pairs places 2^level apart. `first` has their
    twiddles in the tile's first block, and `row` is the table's for layer j.
    """
    state, stride = _in_registers([first[i] for i in range(layers * limb)]), 2 << level
    with repeat(1 << log_tile - level - layers) as count:
        twiddles = [[state[limb * d + r] for r in range(limb)] for d in range(layers)]
        plan = [(0, 1, twiddles[0])]
        if layers == 2:
            odd = [t ^ row[limb * (j + 1) + r] for r, t in enumerate(twiddles[0])]
            plan = [(0, 2, twiddles[1]), (1, 3, twiddles[1]), *plan, (2, 3, odd)]
        block = work + ((count ^ count >> 1) * stride << layers)
        with repeat(stride) as i:
            v = [block[i + k * stride] for k in range(1 << layers)]
            for a, b, twiddle in plan[:: -1 if undo else 1]:
                v[a], v[b] = _butterfly(v[a], v[b], twiddle, undo)
            for k, value in enumerate(v):
                block[i + k * stride] = value
        steps = row + limb * (j + layers + simd.trailing_zeros(count + 1))
        for d, r in np.ndindex(layers, limb):
            state[limb * d + r] = twiddles[d][r] ^ steps[limb * _COLUMNS * d + r]


@unrolled
def _layer_inside(
    work: Vecs,
    log_tile: Index,
    first: Vecs,
    lanes: Vecs,
    steps: Elems,
    size: int,
    limb: int,
    undo: int,
) -> None:
    """The butterflies between a pair's two vectors, whose elements are then interleaved.

    That rotates the bits of an index, so that the next layer is between the vectors too. After the
    last, the elements are in order again.
    """
    state, elements = _in_registers([first[r] ^ lanes[r] for r in range(limb)]), PAIR_BYTES // size
    order = np.arange(elements).reshape((-1, 2) if undo else (2, -1)).T.reshape(2, -1).tolist()

    def reorder(pair: Sequence[Vec]) -> list[Vec]:
        return [simd.shuffle(pair[0], pair[1], half, 8 * size) for half in order]

    with repeat(1 << log_tile) as count:
        twiddle, pair = [state[r] for r in range(limb)], work + 2 * (count ^ count >> 1)
        u, v = reorder([pair[0], pair[1]]) if undo else (pair[0], pair[1])
        results = _butterfly(u, v, twiddle, undo)
        simd.store_vectors(pair, results if undo else reorder(results))
        step = steps + limb * simd.trailing_zeros(count + 1)
        simd.store_vectors(state, [t ^ step[r] for r, t in enumerate(twiddle)])
