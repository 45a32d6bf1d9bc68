"""Maps that are linear over GF(2), on 64 elements at a time.

They work on *planes*: plane p is a vector of byte p of each element. A map is 16 × 16 matrices of
8 × 8 bits, each from one plane to another. GFNI applies one in an instruction. The other forms look
each nibble up in a register, so that no address depends on a secret.
"""

import itertools
from collections.abc import Sequence

from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.values import LANES, Elems, Index, Vec, Vecs, builder, call
from binius_py.cpu.runtime.simd.access import (
    as_i64,
    as_vecs,
    load,
    load_lanes,
    prefetch,
    scratch,
    store_lanes,
    store_vectors,
)
from binius_py.cpu.runtime.simd.field import join, split
from binius_py.cpu.runtime.simd.octets import affine
from binius_py.cpu.runtime.simd.registers import REGISTER_LANES, in_parts
from binius_py.cpu.runtime.simd.words import (
    constant,
    interleave,
    shl,
    shr,
    shuffle,
    splat,
    transpose,
    zero,
)

PLANES = 16
_GFNI = current_form().has("gfni")
MAP_BYTES = PLANES * PLANES * (8 if _GFNI else 32)
DIGITS = PLANES if _GFNI else 2 * PLANES
"""The vectors that a map reads for a group of 64 elements: their planes, or else their nibbles."""

BIT_ORDER = [
    64 * half + (PLANES * lane + m if _GFNI else LANES * m + lane)
    for half, m, lane in itertools.product(range(2), range(PLANES), range(LANES))
]
"""The bit position that each element is for, after `slice_words`, a map and `transpose_bytes`."""

_SUMS = 16 if _GFNI else 4
"""The output planes that fit in registers."""
_STEPS = 1 if _GFNI else 4
"""For a pair of input planes."""


@unrolled
def transpose_bytes(target: Vecs, source: Vecs) -> None:
    """From 16 vectors of elements to their planes, and back.

    Lane l of vector m has the element that is at byte 16·l + m of the planes.
    """
    with in_parts(REGISTER_LANES, target, source) as (out, rows):
        store_vectors(out, _transposed([rows[i] for i in range(PLANES)]))


def _transposed(rows: Sequence[Vec]) -> list[Vec]:
    rows = list(rows)
    for _ in range(4):
        pairs = zip(rows[:8], rows[8:], strict=True)
        rows = [interleave(a, b, half, 8) for a, b in pairs for half in (0, 1)]
    return rows


@unrolled
def slice_words(digits: Vecs, words: Elems, pair: Index) -> None:
    """Takes the bits at one position of 128 words as an element, and writes the digits of two
    groups of those, in `BIT_ORDER`. Sixteen words give the digits of a pair of planes.
    """
    own = words + 16 * pair
    if _GFNI:
        for k, half in itertools.product(range(2), range(2)):
            digits[DIGITS * half + 2 * pair + k] = _slice_bits(own + 8 * k)[half]
        return
    rows = [load_lanes(own, bit, 4) for bit in range(4)]
    for distance, mask in (1, 0x55), (2, 0x33):
        for i in (0, 3 - distance):
            moved = (shr(rows[i], distance, 64) ^ rows[i + distance]) & splat(mask, 8)
            rows[i] ^= shl(moved, distance, 64)
            rows[i + distance] ^= moved
    for k, row in enumerate(transpose(rows, 128)):
        low, high = _nibbles(row)
        for half in range(2):
            digits[DIGITS * half + 4 * pair + k] = interleave(low, high, half, 8)


def _slice_bits(words: Elems) -> list[Vec]:
    """From eight words, 128 bytes: bit j of byte v is bit v of word j. It needs GFNI."""
    first, second = load(words, 0), load(words, 4)
    orders = ([16 * j + p for p in range(at, at + 8) for j in range(7, -1, -1)] for at in (0, 8))
    units = constant([1 << i for i in range(8)], 8)
    return [affine(units, shuffle(first, second, order, 8)) for order in orders]


def _nibbles(octets: Vec) -> list[Vec]:
    return [part & splat(15, 8) for part in (octets, shr(octets, 4, 16))]


def _look_up(table: Vec, nibbles: Vec) -> Vec:
    """Every lane of `table` has the same 16 bytes."""
    form = current_form()
    if form.has("avx2") or form.has("neon"):
        x86 = form.has("avx2")
        name, bits = ("x86.avx2.pshuf.b", 256) if x86 else ("aarch64.neon.tbl1.v16i8", 128)
        entries = split(table.words(8), bits)[0]
        pieces = split(nibbles.words(8), bits)
        return join([call(f"llvm.{name}", piece.type, entries, piece) for piece in pieces])
    return _software_look_up(table, nibbles)


def _software_look_up(table: Vec, nibbles: Vec) -> Vec:
    """The table is linear, so its entries 1, 2, 4 and 8 are enough."""
    total, octets = zero(), nibbles.words(8)
    for bit in (1, 2, 4, 8):
        chosen = builder().icmp_unsigned(
            "!=", (nibbles & splat(bit, 8)).words(8), octets.type(None)
        )
        total ^= Vec.of(builder().sext(chosen, octets.type)) & shuffle(table, table, [bit] * 64, 8)
    return total


@unrolled
def prepare_planes(tables: Elems, images: Elems, pair: Index) -> None:
    """Writes the matrices from planes 2·pair and 2·pair + 1, of the map with these 128 images."""
    own = images + 16 * pair
    if _GFNI:
        sliced = [*_slice_bits(own), *_slice_bits(own + 8)]
        for i, rows in enumerate(sliced):
            as_vecs(tables)[4 * pair + i] = shuffle(rows, rows, [at ^ 7 for at in range(64)], 8)
        return
    sums = [zero()]
    for bit in range(4):
        image = load_lanes(own, bit, 4)
        sums += [total ^ image for total in sums]
    for plane, entries in enumerate(_transposed(sums)):
        store_lanes(tables, 4 * PLANES * pair + plane, PLANES, entries)


@unrolled
def _no_sums() -> list[Vec]:
    return [zero()] * _SUMS


@unrolled
def digits_of(planes: Vecs) -> Vecs:
    if _GFNI:
        return planes
    digits = scratch(DIGITS)
    for p in range(PLANES):
        store_vectors(digits + 2 * p, _nibbles(planes[p]))
    return digits


@unrolled
def _add_images(
    sums: Sequence[Vec], tables: Elems, digits: Vecs, step: Index, first: Index
) -> Sequence[Vec]:
    """Adds what two planes give, or one nibble, to the output planes from `first` on."""
    if not _GFNI:
        own = tables + (PLANES * step + first)
        return [total ^ _look_up(own[q], digits[step]) for q, total in enumerate(sums)]
    for p in (2 * step, 2 * step + 1):
        matrices = as_i64(tables) + (PLANES * p + first)
        sums = [total ^ affine(digits[p], splat(matrices[q], 64)) for q, total in enumerate(sums)]
    return sums


@helper
def map_digits(
    target: Vecs, tables: Elems, digits: Vecs, maps: int, pairs: int, ahead: Elems
) -> None:
    """Writes the planes of the images, summed over consecutive maps. Map k takes group 2·k, of
    which it reads the first `pairs` pairs of planes.

    Of every 16 elements from `ahead`, it prefetches the first eight: as many as it maps, and at an
    even pace, which a loop that only loads could not keep.
    """
    for first in range(0, PLANES, _SUMS):
        sums = _no_sums()
        for k in range(maps):
            own, group = tables + k * (MAP_BYTES // 16), digits + 2 * DIGITS * k
            for pair in range(pairs):
                prefetch(ahead, 16 * (k * pairs + pair))
                prefetch(ahead, 16 * (k * pairs + pair) + LANES)
                for step in range(_STEPS * pair, _STEPS * (pair + 1)):
                    sums = _add_images(sums, own, group, step, first)
        store_vectors(target + first, sums)
