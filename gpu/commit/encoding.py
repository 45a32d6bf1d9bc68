"""The commitment: Reed-Solomon encoding, and the Merkle tree over the codeword."""

import struct
from functools import cache, lru_cache

import numpy as np

from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.backend import Array
from binius_py.core.domains import get_field
from binius_py.core.field import Bytes, Elements, Indices
from binius_py.gpu.ntt import passes
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import zeroed_scratch

_LEAVES, _TILES = Module.from_file("commit/leaves.cu"), Module.from_file("commit/tiles.cu")
MODULES = [*(passes.module(128, False, tiling) for tiling in passes.tilings(128)), _LEAVES, _TILES]

_FIELD = get_field("ghash128")
_DIGEST_BYTES = 32
_LOG_TILE = 6
_SUBTREE = 512
_THREADS = 256
_LEAVES_PER_COUNTER = 1 << 10  # 16 blocks share one, and the levels above have fewer
_TREE = struct.Struct("<32s3Q")  # the `Tree` of merkle.cuh


@cache
def subspaces() -> Array:
    """The `Subspaces` of basis.cuh."""
    return memory.resident(_FIELD.subspace_table)


def commit(lanes: Array, log_inv_rate: int, tails: Elements | None = None) -> "MerkleTree":
    count, lane_length = lanes.shape[:2]
    length = lane_length << log_inv_rate
    ntt, undone = _split_encoding(lane_length, 2 * length)
    rows = memory.elements(count, length)
    ntt.forward(memory.upload(lanes), rows, length, tails, undone)
    return MerkleTree(rows, _TILES if undone else _LEAVES, _SUBTREE if undone else _THREADS)


@lru_cache(maxsize=256)
def _split_encoding(lane_length: int, end: int) -> tuple[passes.Ntt, int]:
    """The NTT, and the layers that it leaves to hashing if that saves it a pass."""
    whole = passes.ntt_for(_FIELD, lane_length, end)
    if (count := whole.passes(lane_length)) > 1:
        upper = passes.ntt_for(_FIELD, lane_length, end, _LOG_TILE)
        if upper.passes(lane_length, _LOG_TILE) < count:
            return upper, _LOG_TILE
    return whole, 0


class MerkleTree:
    """The tree over `rows`, by the kernels of leaves.cu or of tiles.cu."""

    def __init__(self, rows: Array, kernels: Module, block_leaves: int) -> None:
        self._lanes, length = rows.shape[:2]
        self._kernels, self._codeword = kernels, (rows, self._lanes, length, subspaces())
        self._nodes, root = memory.elements(2 * length, 2), memory.Mailbox(_DIGEST_BYTES, np.uint8)
        arrivals = zeroed_scratch(blocks_for(length, 4 * _LEAVES_PER_COUNTER))
        tree = _TREE.pack(NODE_KEY, self._nodes.data.ptr, root.ptr, arrivals.data.ptr)
        kernels["hash_leaves"](blocks_for(length, block_leaves), _THREADS, *self._codeword, tree)
        self.root: bytes = root.read().tobytes()

    def open(self, positions: Indices, nodes: Indices) -> tuple[Elements, Bytes]:
        leaves = len(positions) * self._lanes
        wanted = memory.stage(np.concatenate([positions, nodes])), len(positions), len(nodes)
        mailbox = memory.Mailbox((leaves + 2 * len(nodes), 2))
        kernel, blocks = self._kernels["open_leaves"], max(len(positions), 1)
        kernel(blocks, _THREADS, *self._codeword, self._nodes, *wanted, mailbox)
        answer = mailbox.read()
        digests = answer[leaves:].view(np.uint8).reshape(-1, _DIGEST_BYTES)
        return answer[:leaves].reshape(-1, self._lanes, 2), digests
