"""Format 1, which release 0.1.0 wrote. Nothing here may change."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from blake3 import blake3

from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements, Indices, ceil_log2
from binius_py.core.system import Interface, LazyBytes, System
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


@weak_cache
def levels_of(plan: Plan) -> tuple[Level, ...]:
    layout = plan.layout
    degrees = {
        "zerocheck point": ceil_log2(layout.size),
        "link batching": 1 + ceil_log2(plan.ports.links.count),
        "assertion point": layout.tables[0].log_height,
        "lincheck batching": 1,
        "ring switch": 1,
        "unveiling": 3,
        "rounds": 2 * sum(declared.rounds for declared in plan.reductions),
    }
    return v1_levels.choose(layout.size, degrees, plan.masks).levels


def interface_document(interface: Interface) -> list[Any]:
    """As JSON, it is part of a fingerprint and of a key."""
    sections = interface.private, interface.public, interface.outputs
    slots = [[[slot.name, slot.width, slot.shape] for slot in section] for section in sections]
    return [*slots, interface.constants]


class Version1(Format):
    version = 1
    absorbs_openings = True

    def fingerprint(self, system: System, terms: Terms) -> bytes:
        hasher = blake3(derive_key_context="binius-py 1 system")

        def absorb(data: bytes) -> None:
            hasher.update(len(data).to_bytes(8, "little"))
            hasher.update(data)

        absorb(json.dumps(interface_document(system.interface), separators=(",", ":")).encode())
        absorb(b"".join(chip.digest for chip in system.chips))
        absorb(np.array(system.rows, np.int64).tobytes())
        constants = system.constants
        hasher.update(len(constants).to_bytes(8, "little"))
        for data in constants.chunks() if isinstance(constants, LazyBytes) else [constants]:
            hasher.update(data)
        for link in system.links:
            for span in (link.left, link.right):
                absorb(span.buffer.to_bytes(8, "little"))
                hasher.update((8 * len(span.rows)).to_bytes(8, "little"))
                for chunk in span.rows.chunks():
                    hasher.update(chunk.tobytes())
                absorb(span.offsets.tobytes())
        return hasher.digest()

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
