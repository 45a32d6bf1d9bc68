"""Several layers of the NTT on a tile that fits in cache, two or three layers to a pass.

Layer j pairs the points that differ in bit j, and its twiddle is W_j of the lower one. The forward
transform goes from the top layer down. A vector holds four neighbouring points, so above layer 1
they share their twiddle.

A tile is runs of 2^log_run elements. A `View` of it says where they are.
"""

from collections.abc import Sequence
from typing import TypeAlias

from binius_py.core.domains import LOG_DOMAIN
from binius_py.cpu.ntt.butterflies import (
    TWIDDLE_SIZE,
    across_vectors,
    expand_twiddles,
    inside_vectors,
    node_at,
)
from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.simd import LANES, REGISTER_LANES, Elems, Int, Vec

View: TypeAlias = tuple[Elems, int]
"""The first run, and how many elements after each run the next one starts."""

LOG_LANES = 2

FORWARD, INVERSE, STREAMING, LEAVES = range(4)
"""The last two are forward as well. STREAMING is for outer layers, and stores past the caches.
LEAVES is for inner layers: it has short twiddles, and leaves each 16 elements transposed.
"""


@helper
def subspace_value(table: Elems, offsets: Elems, j: int, point: int) -> Vec:
    """W_j at a point of a coset, counted from the coset's first."""
    value = offsets[j]
    while point:
        value ^= table[LOG_DOMAIN * j + simd.trailing_zeros(point)]
        point &= point - 1
    return value


@helper
def fill_heap(
    heap: Elems, table: Elems, offsets: Elems, point: int, low: int, depth: int, short: int
) -> None:
    """The twiddles of `depth` layers from `low` up, for the block that starts at `point`. Those of
    the lowest `short` layers are left as they are.
    """
    for level in range(depth):
        j, first = low + depth - 1 - level, 1 << level
        node_at(heap, first)[0] = subspace_value(table, offsets, j, point)
        for bit in range(level):
            # Layer 0 has the even nodes of each eight first.
            source_bit = (bit + 1) % 3 if j == 0 and bit < 3 else bit
            step, known = table[LOG_DOMAIN * j + j + 1 + source_bit], 1 << bit
            if known < LANES:
                for node in range(first, first + known):
                    node_at(heap, node + known)[0] = node_at(heap, node)[0] ^ step
            else:
                for node in range(first, first + known, LANES):
                    values = simd.load(heap, TWIDDLE_SIZE * node) ^ step
                    simd.store(heap, TWIDDLE_SIZE * (node + known), values)
    for node in range(0, 1 << depth - short, LANES):
        expand_twiddles(heap + TWIDDLE_SIZE * node)


@helper
def outer_layers(
    target: View,
    source: View,
    following: Elems,
    work: Elems,
    log_run: int,
    depth: int,
    heap: Elems,
    mode: int,
) -> None:
    """The layers between 2^depth runs, for a depth of 2 or more. Between passes the tile is at
    `work`, with no gaps. STREAMING needs a depth that 3 divides, an aligned target and a fence.

    Each pass prefetches half of the next tile's source, which starts at `following`.
    """
    done = half = 0
    ahead = following, source[1]
    while done < depth:
        left = depth - done
        layers = 2 if left == 2 or left == 4 else 3
        level = left - layers if mode == INVERSE else done
        output = target if layers == left else (work, 1 << log_run)
        views, shape = (output, source, ahead), (log_run, level, depth - level - layers, half)
        if mode == INVERSE:
            if layers == 2:
                _pass(views, shape, heap, 2, INVERSE)
            else:
                _pass(views, shape, heap, 3, INVERSE)
        elif layers == 2:
            _pass(views, shape, heap, 2, FORWARD)
        elif mode == STREAMING and layers == left:
            _pass(views, shape, heap, 3, STREAMING)
        else:
            _pass(views, shape, heap, 3, FORWARD)
        source, done, half = output, done + layers, half ^ 1


@unrolled
def _pass(views: Sequence[View], shape: Sequence[Int], heap: Elems, layers: int, mode: int) -> None:
    """`level` layers of the tile are above these, and `below` are below them."""
    (target, source, ahead), (log_run, level, below, half) = views, shape
    steps, radix = 1 << level + below + log_run, 1 << layers

    def place(view: View, index: Int) -> Elems:
        data, pitch = view
        return data + ((index >> log_run) * pitch + (index & (1 << log_run) - 1))

    with repeat(steps, REGISTER_LANES) as step, simd.narrowed(REGISTER_LANES):
        upcoming = place(ahead, (half * steps + step) * (radix // 2))
        for line in range(radix // 2):
            simd.prefetch(upcoming, LANES * line)
        block = step >> below + log_run
        first = step + (block << below + log_run) * (radix - 1)
        rows = [simd.load(place(source, first), k * (source[1] << below)) for k in range(radix)]
        rows = across_vectors(rows, heap, (1 << level) + block, inverse=mode == INVERSE)
        store = simd.stream if mode == STREAMING and simd.MANY_STREAMS else simd.store
        for k, row in enumerate(rows):
            store(place(target, first), k * (target[1] << below), row)


@unrolled
def inner_layers(target: Elems, source: Elems, log_size: Int, heap: Elems, mode: int) -> None:
    """Layers 1 and 0 of a block, 16 elements at a time."""
    with repeat(1 << log_size, LANES * LANES) as at:
        rows = simd.transpose([simd.load(source + at, LANES * k) for k in range(LANES)], 128)
        node = (1 << log_size) + at >> LOG_LANES
        rows = inside_vectors(rows, heap, node, inverse=mode == INVERSE, short=mode == LEAVES)
        for k, row in enumerate(rows if mode == LEAVES else simd.transpose(rows, 128)):
            simd.store(target + at, LANES * k, row)
