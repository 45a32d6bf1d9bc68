"""Queries into one committed level: grinding, positions, leaves and shared Merkle paths.

In: a Merkle root. Out: the leaves under it at random positions.
Error: `Level.query_error`, and the collision resistance of BLAKE3.
"""

import numpy as np
from blake3 import blake3

from binius_py.core.backend import Backend, Host, Tree
from binius_py.core.field import Elements, Indices
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.transcript import DIGEST_BYTES, ProverChannel, VerifierChannel, require

NONCE_BYTES = 8


def prove(channel: ProverChannel, backend: Backend, level: Level, tree: Tree) -> Indices:
    nonce = backend.grind(channel.transcript.squeeze(DIGEST_BYTES), level.grinding)
    channel.send_bytes(nonce.to_bytes(NONCE_BYTES, "little"))
    positions = channel.positions(level.queries, level.log_length)
    leaves, siblings = tree.open(positions, backend.host.sibling_nodes(positions, level.log_length))
    channel.send_elements(leaves)
    channel.send_bytes(siblings.tobytes())
    return positions


def verify(
    channel: VerifierChannel, host: Host, level: Level, root: bytes
) -> tuple[Indices, Elements]:
    """The positions, and the leaves, shaped (positions, width)."""
    seed = channel.transcript.squeeze(DIGEST_BYTES)
    work = blake3(seed + channel.receive_bytes(NONCE_BYTES)).digest()
    ground = int.from_bytes(work, "little") % (1 << level.grinding) == 0
    require(ground, "a grinding nonce is wrong")
    positions = channel.positions(level.queries, level.log_length)
    leaves = channel.receive_elements(len(positions) * level.width).reshape(-1, level.width, 2)
    nodes = host.sibling_nodes(positions, level.log_length)
    digests = channel.receive_bytes(DIGEST_BYTES * len(nodes))
    siblings = np.frombuffer(digests, np.uint8).reshape(-1, DIGEST_BYTES)
    reached = host.merkle_root(leaves, positions, siblings, level.log_length)
    require(reached == root, "the opened leaves do not lead to their Merkle root")
    return positions, leaves
