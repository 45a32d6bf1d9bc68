"""Reed-Solomon encoding and its Merkle tree.

After the NTT's upper layers, a thread takes a block of positions. It finishes four lanes of the
block at a time, and hashes them while they are in cache, and then the tree above them.

A tail's multiplier W_l is constant on each coset of 2^l points. The upper layers would only copy
the scaled tail to the start of every block, so it is added there.
"""

from functools import cache

import numpy as np

from binius_py.core import basis
from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.domains import LOG_DOMAIN, get_field
from binius_py.core.errors import TooLarge
from binius_py.core.field import BYTES, Elements, ceil_log2
from binius_py.cpu.commit.blake3 import BATCH, DIGEST_VECTORS
from binius_py.cpu.commit.merkle import (
    LANES_PER_BLOCK,
    Tree,
    absorb_lanes,
    empty_digests,
    hash_parents,
)
from binius_py.cpu.ntt import sweeps
from binius_py.cpu.ntt.butterflies import TWIDDLE_SIZE
from binius_py.cpu.ntt.passes import (
    FORWARD,
    LEAVES,
    LOG_LANES,
    fill_heap,
    inner_layers,
    outer_layers,
    subspace_value,
)
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.runtime.simd import LANES, U32, Elems, Vecs
from binius_py.cpu.runtime.threads import parallel_for

_GRAIN = 1 << 14
_LONGEST = 1 << 32
"""Past this the lowest twiddles are not short."""

_LOG_LONG_BLOCK = 12
"""Blocks grow to this, or up to four times it, before the tiles take more than six layers."""


@cache
def coset_at(start: int) -> sweeps.Coset:
    offsets = basis.subspace_values(np.array([start]), LOG_DOMAIN)
    return sweeps.Coset(get_field("ghash128").subspace_table, offsets)


def commit(lanes: Elements, log_inv_rate: int, tails: Elements | None = None) -> Tree:
    count, size, _ = lanes.shape
    length = size << log_inv_rate
    if length > _LONGEST:
        raise TooLarge(f"a codeword has at most 2^{ceil_log2(_LONGEST)} positions")
    tails = lanes[:, :0] if tails is None else np.ascontiguousarray(tails)
    if size < BATCH:
        zeros = np.zeros((count, BATCH - size - tails.shape[1], 2), np.uint64)
        lanes, tails = np.concatenate([lanes, tails, zeros], axis=1), lanes[:, :0]

    # A code shorter than a batch is a part of the first BATCH points.
    first, points = length & -BATCH, max(length, BATCH)
    coset, log_size = coset_at(first), ceil_log2(lanes.shape[1])
    codeword, nodes = memory.elements(count, points), empty_digests(2 * points)
    least_block = max(ceil_log2(tails.shape[1]), min(log_size - 6, _LOG_LONG_BLOCK))
    log_block = sweeps.block_log_size(log_size, least_block)
    if log_block < log_size:
        sweeps.tile_sweeps(codeword, lanes, coset, log_block, inverse=False)

    def finish(start: int, stop: int) -> None:
        heap = memory.elements(TWIDDLE_SIZE << log_block)
        arrays = codeword, nodes, first, NODE_KEY, lanes, tails, heap, *coset
        _finish_blocks(start, stop, *arrays, count, points, log_size, log_block, tails.shape[1])

    parallel_for(finish, points >> log_block, _GRAIN / (count << log_block))
    return Tree(codeword, nodes, length, length >> log_block)


@kernel
def _finish_blocks(
    start: int,
    stop: int,
    codeword: Elems,
    nodes: Vecs,
    first_leaf: int,
    key: U32,
    lanes: Elems,
    tails: Elems,
    heap: Elems,
    table: Elems,
    offsets: Elems,
    count: int,
    length: int,
    log_size: int,
    log_block: int,
    tail: int,
) -> None:
    size = 1 << log_block
    for point in range(start << log_block, stop << log_block, size):
        batch = (first_leaf + point) // BATCH
        fill_heap(heap, table, offsets, point, 0, log_block, LOG_LANES)
        scale = simd.factor(subspace_value(table, offsets, log_size, point))
        for lane in range(count):
            block = codeword + (lane * length + point)
            if log_block == log_size:
                simd.copy_bytes(block, lanes + lane * size, BYTES * size)
            for i in range(0, tail, LANES):
                scaled = simd.mul_by(simd.load_first(tails, lane * tail + i, tail - i), scale)
                simd.store(block, i, simd.load(block, i) ^ scaled)
            view = block, LANES
            following = block + length if lane + 1 < count else codeword + (point + size)
            outer_layers(
                view, view, following, block, LOG_LANES, log_block - LOG_LANES, heap, FORWARD
            )
            inner_layers(block, block, log_block, heap, LEAVES)
            if (lane + 1) & LANES_PER_BLOCK - 1 == 0 or lane + 1 == count:
                first = lane & -LANES_PER_BLOCK
                leaves = codeword + (first * length + point)
                chains = nodes + DIGEST_VECTORS * batch
                absorb_lanes(chains, leaves, length, size, first, count)
        batches = size // BATCH
        while batches > 1:
            batch, batches = batch // 2, batches // 2
            hash_parents(0, batches, nodes, batch, BATCH, key)
