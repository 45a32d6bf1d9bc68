"""Format 2. Soundness is counted challenge by challenge, and a proof names its own levels.

Nothing that is hashed has a length that depends on a challenge, and every list of coefficients is
a tensor. So a kernel or a circuit can run the transcript.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from blake3 import blake3

from binius_py.core.field import Elements, Indices, ceil_log2, to_ints
from binius_py.core.system import System
from binius_py.protocol.channel import Channel
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment import levels as codec
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats import v2_key
from binius_py.protocol.formats.base import Format, Terms
from binius_py.protocol.plan import Plan
from binius_py.protocol.transcript import DIGEST_BYTES, Keyed, Reader

FIRST_STATE = b"binius-py 2 transcript, at first"


class Transcript(Keyed):
    """A squeeze is one keyed hash, of what came since the last: one compression for a round.

    Messages need no frames, since the preamble fixes all their lengths.
    """

    def __init__(self, *preamble: bytes) -> None:
        self._state, self._pending = FIRST_STATE, b"".join(preamble)

    def absorb(self, data: bytes) -> None:
        self._pending += data

    def squeeze(self, count: int) -> bytes:
        output = blake3(self._pending, key=self._state).digest(DIGEST_BYTES + count)
        self._state, self._pending = output[:DIGEST_BYTES], b""
        return output[DIGEST_BYTES:]


class Version2(Format):
    version = 2
    absorbs_openings = False

    def fingerprint(self, system: System, terms: Terms) -> bytes:
        hasher = blake3(derive_key_context="binius-py 2 key")
        for piece in v2_key.write(system, terms):
            hasher.update(piece)
        return hasher.digest()

    def preamble(
        self, levels: Sequence[Level], fingerprint: bytes, statement: bytes, context: bytes
    ) -> tuple[bytes, ...]:
        return self.framed(
            levels, fingerprint, blake3(statement).digest() + blake3(context).digest()
        )

    def framed(self, levels: Sequence[Level], fingerprint: bytes, digests: Any) -> tuple[Any, ...]:
        """The preamble, from the digests of the statement and the context."""
        return self.header, fingerprint, digests, codec.encode(levels)

    def transcript(self, *preamble: bytes) -> Transcript:
        return Transcript(*preamble)

    def write_levels(self, levels: Sequence[Level]) -> bytes:
        return codec.encode(levels)

    def read_levels(self, reader: Reader, plan: Plan, security: int) -> Sequence[Level]:
        levels = codec.decode(reader.read)
        bounds.check(levels, plan.layout.size, plan.masks, security)
        return levels

    def grinding(self, error: int, security: int) -> int:
        return bounds.grinding_for(error, security)

    def batches(self, channel: Channel, counts: Sequence[int], degree: int) -> list[Elements]:
        """The monomials of one point. The first, which is 1, is left for a claim to join."""
        ends = list(accumulate(counts, initial=1))
        variables = ceil_log2(ends[-1])
        point = to_ints(channel.challenges(variables, variables * degree))
        tensor = channel.host.monomials(point, ends[-1])
        return [tensor[start:stop] for start, stop in pairwise(ends)]

    def query_coefficients(self, channel: Channel, count: int, places: Indices) -> Elements:
        """Each query has its own, and those at one position add up."""
        coefficients = np.zeros((count, 2), np.uint64)
        channel.host.add_at(coefficients, places, channel.batch(len(places)))
        return coefficients


FORMAT = Version2()
