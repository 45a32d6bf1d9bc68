"""Format 1, which release 0.1.0 wrote. Nothing here may change."""

from collections.abc import Sequence

from blake3 import blake3

from binius_py.core.field import Elements, Indices
from binius_py.core.system import System
from binius_py.protocol.channel import Channel
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.formats.base import Format, Terms
from binius_py.protocol.plan import Plan
from binius_py.protocol.transcript import Reader, require


class Transcript:
    """One hash of all that has happened, each part framed by its length."""

    def __init__(self, *preamble: bytes) -> None:
        self._hasher = blake3(derive_key_context="binius-py 1 transcript")
        for part in preamble:
            self.absorb(part)

    def absorb(self, data: bytes) -> None:
        self._hasher.update(b"M" + len(data).to_bytes(8, "little")).update(data)

    def squeeze(self, count: int) -> bytes:
        self._hasher.update(b"C" + count.to_bytes(8, "little"))
        return self._hasher.digest(count)


def levels_of(plan: Plan) -> tuple[Level, ...]:
    return plan.parameters.levels


class Version1(Format):
    version = 1
    absorbs_openings = True

    def fingerprint(self, system: System, terms: Terms) -> bytes:
        return system.digest

    def preamble(
        self, levels: Sequence[Level], fingerprint: bytes, statement: bytes, context: bytes
    ) -> tuple[bytes, ...]:
        return self.header, context, v1_levels.encode(levels), fingerprint, statement

    def transcript(self, *preamble: bytes) -> Transcript:
        return Transcript(*preamble)

    def write_levels(self, levels: Sequence[Level]) -> bytes:
        return b""

    def read_levels(self, reader: Reader, plan: Plan, security: int) -> Sequence[Level]:
        bits = v1_levels.SECURITY_BITS
        require(security <= bits, f"a version 1 proof has {bits} bits of security, not {security}")
        # Its fingerprint does not cover them, and its levels do not count their errors.
        require(not plan.relations, "a version 1 proof cannot show a shuffle or a product")
        return levels_of(plan)

    def grinding(self, error: int, security: int) -> int:
        return 0

    def batches(self, channel: Channel, counts: Sequence[int], degree: int) -> list[Elements]:
        return [channel.challenges(count, degree) for count in counts]

    def query_coefficients(self, channel: Channel, count: int, places: Indices) -> Elements:
        return channel.batch(count)


FORMAT = Version1()
