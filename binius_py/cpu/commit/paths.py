"""From opened leaves and their siblings up to the root. Digests lie as in `merkle`."""

import numpy as np

from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.field import Bytes, Elements, Indices
from binius_py.cpu.commit import blake3
from binius_py.cpu.commit.blake3 import (
    BATCH,
    BLOCK_BYTES,
    BLOCK_VECTORS,
)
from binius_py.cpu.commit.merkle import (
    LANES_PER_BLOCK,
    NODE_FLAGS,
    absorb_lanes,
    empty_digests,
    stored_at,
)
from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import kernel, unrolled
from binius_py.cpu.runtime.simd import I64, U32, Elems, Vecs

_NO_PATHS = np.empty(0, np.uint8)


def merkle_root(leaves: Elements, positions: Indices, siblings: Bytes, depth: int) -> bytes:
    return _root(leaves, positions, siblings, depth, _NO_PATHS)


def merkle_paths(leaves: Elements, positions: Indices, siblings: Bytes, depth: int) -> Bytes:
    pairs = np.empty((depth, len(positions), 2, 32), np.uint8)
    _root(leaves, positions, siblings, depth, pairs)
    heights = np.arange(depth)[:, None]
    nodes = positions >> heights
    parents = (np.diff(nodes >> 1, prepend=-1) > 0).cumsum(1) - 1
    return pairs[heights, parents, ~nodes & 1]


def _root(leaves: Elements, positions: Indices, siblings: Bytes, depth: int, pairs: Bytes) -> bytes:
    """`pairs` may have room for the children of each parent on the paths, height by height."""
    count, lanes = len(positions), leaves.shape[1]
    digests = empty_digests(count)
    stored = np.zeros((lanes, len(digests) * BATCH, 2), np.uint64)
    _hash_leaves(digests, np.ascontiguousarray(leaves), count, lanes, stored, stored.shape[1])
    siblings, path = np.ascontiguousarray(siblings), positions.astype(np.int64)
    needed = _climb(
        digests,
        path,
        count,
        siblings,
        len(siblings),
        depth,
        NODE_KEY,
        pairs,
        count * bool(pairs.size),
    )
    if needed != len(siblings):
        raise ValueError(f"the paths need {needed} siblings, not {len(siblings)}")
    return digests[0, :, 0].tobytes()


@kernel
def _hash_leaves(
    digests: Vecs, leaves: Elems, count: int, lanes: int, stored: Elems, pitch: int
) -> None:
    for i in range(count):
        for lane in range(lanes):
            stored[lane * pitch + stored_at(i)] = leaves[i * lanes + lane]
    for lane in range(0, lanes, LANES_PER_BLOCK):
        absorb_lanes(digests, stored + lane * pitch, pitch, pitch, lane, lanes)


@kernel
def _climb(
    digests: U32,
    positions: I64,
    count: int,
    siblings: U32,
    given: int,
    depth: int,
    key: U32,
    pairs: U32,
    room: int,
) -> int:
    """Overwrites each level with its parents, and returns how many siblings that needs."""
    block = simd.scratch(BLOCK_VECTORS)
    needed = 0
    for height in range(depth):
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
                if room:
                    for word in range(8):
                        pairs[8 * (2 * (height * room + parents) + side) + word] = target[
                            word * BATCH
                        ]
            positions[parents] = parent
            parents += 1
            if parents & BATCH - 1 == 0 or child == count:
                batch = blake3.compress(blake3.broadcast_words(key), block, BLOCK_BYTES, NODE_FLAGS)
                blake3.store_words(simd.as_vecs(digests + 8 * (parents - 1 & -BATCH)), batch)
        count = parents
    return needed


@unrolled
def _copy_digest(target: U32, source: U32, stride: int) -> None:
    for word in range(8):
        target[word * BATCH] = source[word * stride]
