"""Merkle trees, hashed a batch of nodes at a time.

Digests are stored as batches, shaped (batches, 8, BATCH). Batch g of a tree has nodes BATCH·g and
up, so its children are batches 2g and 2g + 1.

Leaves are stored lane by lane, and each 16 positions as a transposed 4×4 matrix. That is how the
NTT's last layers leave them, and shuffles inside 128 bits then bring them into a batch's order.
"""

from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.field import BYTES, Bytes, Elements, Indices
from binius_py.cpu.commit import blake3
from binius_py.cpu.commit.blake3 import (
    BATCH,
    BLOCK_BYTES,
    BLOCK_VECTORS,
    DIGEST_VECTORS,
    WAYS,
    Vectors,
)
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel, unrolled
from binius_py.cpu.runtime.simd import I64, U32, Elems, Index, Vecs
from binius_py.cpu.runtime.threads import parallel_for

Digests: TypeAlias = npt.NDArray[np.uint32]

LANES_PER_BLOCK = BLOCK_BYTES // BYTES
NODE_FLAGS = blake3.ONLY_BLOCK | blake3.KEYED_HASH
_GRAIN = 256


def empty_digests(count: int) -> Digests:
    return memory.empty((-(-count // BATCH), 8, BATCH), np.uint32)


@unrolled
def stored_at(position: Index) -> Index:
    return position & ~15 | position << 2 & 12 | position >> 2 & 3


class Tree:
    """Completes a tree whose `nodes` have the level of so many `batches`, and those below it.

    The codeword is shaped (lanes, positions). If it has fewer than BATCH leaves, position i is at
    `length` + i, the number of its node.
    """

    def __init__(self, codeword: Elements, nodes: Digests, length: int, batches: int) -> None:
        self._codeword, self._nodes, self._first = codeword, nodes, length % BATCH
        inner = min(length, BATCH)
        while batches > _GRAIN:
            batches //= 2
            parallel_for(_hash_parents, batches, _GRAIN, nodes, batches, inner, NODE_KEY)
        # Batch 0 holds several levels, and each pass completes one more.
        _hash_parents(2 - inner.bit_length(), max(batches, 1), nodes, 0, inner, NODE_KEY)
        self.root = nodes[0, :, 1].tobytes()

    def open(self, positions: Indices, nodes: Indices) -> tuple[Elements, Bytes]:
        lanes, length = self._codeword.shape[:2]
        leaves = np.empty((len(positions), lanes, 2), np.uint64)
        digests = np.empty((len(nodes), 32), np.uint8)
        places, nodes = np.add(positions, self._first, dtype=np.int64), np.array(nodes, np.int64)
        _read_leaves.entry(leaves, self._codeword, lanes, length, places, len(places))
        _read_digests.entry(digests, self._nodes, nodes, len(nodes))
        return leaves, digests


@brief_kernel
def _read_leaves(
    out: Elems, codeword: Elems, lanes: int, length: int, positions: I64, count: int
) -> None:
    for i in range(count):
        for lane in range(lanes):
            out[i * lanes + lane] = codeword[lane * length + stored_at(positions[i])]


@brief_kernel
def _read_digests(out: U32, digests: U32, nodes: I64, count: int) -> None:
    for i in range(count):
        digest = digests + (8 * (nodes[i] & -BATCH) + (nodes[i] & BATCH - 1))
        for word in range(8):
            out[8 * i + word] = digest[word * BATCH]


@helper
def absorb_lanes(
    digests: Vecs, leaves: Elems, pitch: int, count: int, first: int, lanes: int
) -> None:
    """Hashes one more block of `count` leaves: lane `first`, which `leaves` points to, and up to
    three after it, `pitch` elements apart. Until the last block, `digests` has chaining values.
    """
    block = simd.scratch(BLOCK_VECTORS)
    simd.zero_bytes(block, BATCH * BLOCK_BYTES)
    width = simd.least(lanes - first, LANES_PER_BLOCK)
    flags = (first == 0) * blake3.CHUNK_START
    flags |= (first + width == lanes) * (blake3.CHUNK_END | blake3.ROOT)
    for at in range(0, count, BATCH):
        for lane in range(width):
            blake3.store_words(block + 4 * WAYS * lane, _lane_words(leaves + (lane * pitch + at)))
        for i in range(DIGEST_VECTORS if first == 0 else 0):
            simd.prefetch(digests, 2 * DIGEST_VECTORS + i)
        chain = blake3.load_words(digests) if first else blake3.plain_key()
        blake3.store_words(digests, blake3.compress(chain, block, BYTES * width, flags))
        digests += DIGEST_VECTORS


@unrolled
def _lane_words(lane: Elems) -> Vectors:
    ways = []
    for way in range(WAYS):
        rows = [simd.load(lane, 16 * way + 4 * row) for row in range(4)]
        for _ in range(2):
            rows = [simd.interleave(rows[i], rows[i + 2], h, 32) for i in (0, 1) for h in (0, 1)]
        ways.append(rows)
    return [rows[word] for word in range(4) for rows in ways]


@kernel
def _hash_parents(start: int, stop: int, nodes: Vecs, first: int, inner: int, key: U32) -> None:
    """Batches first + start and up, from the last down. One below 0 stands for batch 0 again, of
    which only `inner` nodes have children.
    """
    block = simd.scratch(BLOCK_VECTORS)
    for back in range(stop - start):
        batch = simd.greatest(first + stop - 1 - back, 0)
        for i in range(DIGEST_VECTORS):
            simd.prefetch(nodes, DIGEST_VECTORS * (batch - 2) + i)
        _pair_up(block, nodes + 2 * DIGEST_VECTORS * batch)
        digests = blake3.compress(blake3.broadcast_words(key), block, BLOCK_BYTES, NODE_FLAGS)
        blake3.store_words(nodes + DIGEST_VECTORS * batch if batch else block, digests)
        if batch == 0:
            for word in range(8):
                simd.copy_bytes(nodes + WAYS * word, block + WAYS * word, 4 * inner)


hash_parents = helper(_hash_parents.function)


@unrolled
def _pair_up(block: Vecs, children: Vecs) -> None:
    for word in range(8):
        row = [children[(8 * batch + word) * WAYS + way] for batch in (0, 1) for way in range(WAYS)]
        for side in (0, 1):
            for way in range(WAYS):
                dealt = simd.shuffle(row[2 * way], row[2 * way + 1], range(side, 32, 2), 32)
                block[(8 * side + word) * WAYS + way] = dealt
