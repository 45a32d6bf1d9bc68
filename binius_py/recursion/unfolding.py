"""Rewrites a proof for a circuit, which needs every byte in a place that no challenge moves."""

from collections.abc import Sequence

import numpy as np

from binius_py.backends import get_host
from binius_py.core import field
from binius_py.files.key import VerifyingKey
from binius_py.protocol import verifier
from binius_py.protocol.channel import NONCE_BYTES, Opening, VerifierChannel
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.transcript import DIGEST_BYTES


def unfolded_bytes(levels: Sequence[Level]) -> int:
    """Enough for any proof with these levels."""
    first, last = levels[0], levels[-1]
    # Beside the masked messages: one for each bit, the opening's rounds, and a few others.
    elements = first.masks + field.BITS + 2 * first.log_lane_length + 16
    drawn = elements + 3 * len(levels)
    elements += first.tail + (1 << last.log_lane_length)
    opened = sum(DIGEST_BYTES + level.most_opened_bytes for level in levels)
    return field.BYTES * elements + NONCE_BYTES * drawn + opened


def unfold(key: VerifyingKey, statement: bytes, proof: bytes, context: bytes) -> bytes:
    """Verifies the proof. Gives its messages, and in place of each opening every query's leaf and
    then, height by height, every query's sibling.
    """
    parts: list[bytes] = []

    class Unfolding(VerifierChannel):
        def receive_bytes(self, count: int) -> bytes:
            parts.append(super().receive_bytes(count))
            return parts[-1]

        def _check_paths(self, level: Level, root: bytes, opening: Opening) -> None:
            super()._check_paths(level, root, opening)
            positions, places, leaves, siblings = opening
            paths = get_host().merkle_paths(leaves, positions, siblings, level.log_length)
            parts.extend([leaves[places].tobytes(), np.take(paths, places, 1).tobytes()])

    verifier.verify(key.system, statement, proof, get_host(), context, key.terms, Unfolding)
    return b"".join(parts)
