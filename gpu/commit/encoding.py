"""The commitment: Reed-Solomon encoding, and the Merkle tree over the codeword."""

import numpy as np

from binius_py.core.arithmetic import NODE_KEY
from binius_py.core.backend import Array
from binius_py.core.domains import get_field
from binius_py.core.field import Bytes, Elements, Indices
from binius_py.gpu.ntt import passes
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for

_MERKLE = Module.from_file("commit/merkle.cu")
MODULES = [passes.module(128, False, passes.tiling_of(128)), _MERKLE]

_DIGEST_BYTES = 32
_LEAF_THREADS = 256
_NODE_THREADS = 512

# A block with under four warps at work leaves some of its multiprocessor's schedulers idle. Over a
# wide level that costs more than another launch.
_BUSY_WIDTH = 128
_WIDE_LEVEL = 1 << 18


def commit(lanes: Array, log_inv_rate: int, tails: Elements | None = None) -> "MerkleTree":
    count, length = len(lanes), lanes.shape[1] << log_inv_rate
    codeword = memory.elements(count, length)
    passes.ntt_of(get_field("ghash128")).forward(memory.upload(lanes), codeword, length, tails)
    return MerkleTree(codeword)


class MerkleTree:
    def __init__(self, codeword: Array) -> None:
        lanes, width = codeword.shape[:2]
        self._codeword = codeword
        self._nodes = memory.elements(2 * width, 2)
        root = memory.Mailbox(_DIGEST_BYTES, np.uint8)

        def launch(name: str, width: int, threads: int, *args: Array) -> int:
            """Makes the level of `width` nodes and some above it. Returns the width of the last."""
            threads = min(threads, width)
            blocks, shared = width // threads, 2 * threads * _DIGEST_BYTES
            last = _BUSY_WIDTH if width > _WIDE_LEVEL else 1
            _MERKLE[name](blocks, threads, *args, NODE_KEY, last, self._nodes, root, shared=shared)
            return blocks * last

        width = launch("hash_leaves", width, _LEAF_THREADS, codeword, lanes)
        while width > 1:
            width = launch("hash_nodes", width // 2, _NODE_THREADS)
        self.root: bytes = root.read().tobytes()

    def open(self, positions: Indices, nodes: Indices) -> tuple[Elements, Bytes]:
        lanes, length = self._codeword.shape[:2]
        leaves = len(positions) * lanes
        count = leaves + 2 * len(nodes)
        wanted = memory.stage(np.concatenate([positions, nodes]))
        mailbox = memory.Mailbox((count, 2))
        tree = self._codeword, length, lanes, self._nodes
        _MERKLE["gather"](
            blocks_for(count, 256), 256, *tree, wanted, len(positions), count, mailbox
        )
        answer = mailbox.read()
        digests = answer[leaves:].view(np.uint8).reshape(-1, _DIGEST_BYTES)
        return answer[:leaves].reshape(-1, lanes, 2), digests
