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
    Words,
)
from binius_py.cpu.runtime import memory, simd
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import I64, U32, Elems, Vecs
from binius_py.cpu.runtime.threads import parallel_for

Digests: TypeAlias = npt.NDArray[np.uint32]

LANES_PER_BLOCK = BLOCK_BYTES // BYTES
_NODE_FLAGS = blake3.ONLY_BLOCK | blake3.KEYED_HASH


def empty_digests(count: int) -> Digests:
    return memory.empty((-(-count // BATCH), 8, BATCH), np.uint32)


def _stored_at(positions: Indices) -> Indices:
    return positions & ~15 | positions << 2 & 12 | positions >> 2 & 3


class Tree:
    """Completes a tree whose leaves' digests are in `nodes`.

    The codeword is shaped (lanes, positions). If it has fewer than BATCH leaves, position i is at
    `length` + i, the number of its node.
    """

    def __init__(self, codeword: Elements, nodes: Digests, length: int) -> None:
        self._codeword, self._nodes, self._first = codeword, nodes, length % BATCH
        level = length // BATCH
        while level := level // 2:
            parallel_for(_hash_parents, level, 256, nodes[level:], nodes[2 * level :], NODE_KEY)
        # Batch 0 holds several levels, and each pass completes one more.
        top, inner = empty_digests(BATCH), min(length, BATCH)
        for _ in range(inner.bit_length() - 1):
            _hash_parents(0, 1, top, nodes, NODE_KEY)
            nodes[0, :, :inner] = top[0, :, :inner]
        self.root = nodes[0, :, 1].tobytes()

    def open(self, positions: Indices, nodes: Indices) -> tuple[Elements, Bytes]:
        leaves = self._codeword.take(_stored_at(self._first + positions), axis=1).swapaxes(0, 1)
        digests = self._nodes[nodes // BATCH, :, nodes % BATCH]
        return np.ascontiguousarray(leaves), np.ascontiguousarray(digests).view(np.uint8)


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
        chain = blake3.load_words(digests) if first else blake3.plain_key()
        blake3.store_words(digests, blake3.compress(chain, block, BYTES * width, flags))
        digests += DIGEST_VECTORS


@unrolled
def _lane_words(lane: Elems) -> Words:
    ways = []
    for way in range(WAYS):
        rows = [simd.load(lane, 16 * way + 4 * row) for row in range(4)]
        for _ in range(2):
            rows = [simd.interleave(rows[i], rows[i + 2], h, 32) for i in (0, 1) for h in (0, 1)]
        ways.append(rows)
    return [rows[word] for word in range(4) for rows in ways]


@kernel
def _hash_parents(start: int, stop: int, parents: Vecs, children: Vecs, key: U32) -> None:
    block = simd.scratch(BLOCK_VECTORS)
    for batch in range(start, stop):
        _pair_up(block, children + 2 * DIGEST_VECTORS * batch)
        digests = blake3.compress(blake3.broadcast_words(key), block, BLOCK_BYTES, _NODE_FLAGS)
        blake3.store_words(parents + DIGEST_VECTORS * batch, digests)


@unrolled
def _pair_up(block: Vecs, children: Vecs) -> None:
    for word in range(8):
        row = [children[(8 * batch + word) * WAYS + way] for batch in (0, 1) for way in range(WAYS)]
        for side in (0, 1):
            for way in range(WAYS):
                dealt = simd.shuffle(row[2 * way], row[2 * way + 1], range(side, 32, 2), 32)
                block[(8 * side + word) * WAYS + way] = dealt


def merkle_root(leaves: Elements, positions: Indices, siblings: Bytes, depth: int) -> bytes:
    count, lanes = len(positions), leaves.shape[1]
    digests = empty_digests(count)
    stored = np.zeros((lanes, len(digests) * BATCH, 2), np.uint64)
    stored[:, _stored_at(np.arange(count))] = leaves.swapaxes(0, 1)
    _hash_leaves(digests, stored, stored.shape[1], lanes)
    siblings, path = np.ascontiguousarray(siblings), positions.astype(np.int64)
    needed = _climb(digests, path, count, siblings, len(siblings), depth, NODE_KEY)
    if needed != len(siblings):
        raise ValueError(f"the paths need {needed} siblings, not {len(siblings)}")
    return digests[0, :, 0].tobytes()


@kernel
def _hash_leaves(digests: Vecs, leaves: Elems, count: int, lanes: int) -> None:
    for lane in range(0, lanes, LANES_PER_BLOCK):
        absorb_lanes(digests, leaves + lane * count, count, count, lane, lanes)


@kernel
def _climb(
    digests: U32, positions: I64, count: int, siblings: U32, given: int, depth: int, key: U32
) -> int:
    """Overwrites each level with its parents, and returns how many siblings that needs."""
    block = simd.scratch(BLOCK_VECTORS)
    needed = 0
    for _ in range(depth):
        child = parents = 0
        while child < count:
            parent = positions[child] >> 1
            for side in range(2):
                target = simd.as_u32(block) + (8 * BATCH * side + (parents & BATCH - 1))
                if child < count and positions[child] == 2 * parent + side:
                    _copy_digest(
                        target, digests + (8 * (child & -BATCH) + (child & BATCH - 1)), BATCH
                    )
                    child += 1
                else:
                    if needed < given:
                        _copy_digest(target, siblings + 8 * needed, 1)
                    needed += 1
            positions[parents] = parent
            parents += 1
            if parents & BATCH - 1 == 0 or child == count:
                batch = blake3.compress(
                    blake3.broadcast_words(key), block, BLOCK_BYTES, _NODE_FLAGS
                )
                blake3.store_words(simd.as_vecs(digests + 8 * (parents - 1 & -BATCH)), batch)
        count = parents
    return needed


@unrolled
def _copy_digest(target: U32, source: U32, stride: int) -> None:
    for word in range(8):
        target[word * BATCH] = source[word * stride]
