"""A level of the commitment: its shapes, its size in a proof, and how a proof names it."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from binius_py.core import field
from binius_py.core.field import ceil_log2
from binius_py.protocol.transcript import DIGEST_BYTES

_ENCODING = struct.Struct("<4B2HB")


@dataclass(frozen=True)
class Level:
    """One Merkle tree over Reed-Solomon codewords, and the queries into it.

    A hiding level has `masks`, one more lane than `lanes`, and a random tail on each.
    """

    lanes: int
    log_lane_length: int
    log_inv_rate: int
    grinding: int
    masks: int = 0
    queries: int = 0
    multiplicity: int = 0
    """0 for unique decoding. Otherwise the radius is √ρ/(2·multiplicity) short of Johnson's."""

    @property
    def log_lanes(self) -> int:
        return ceil_log2(self.lanes)

    @property
    def width(self) -> int:
        """Elements in a leaf."""
        return self.lanes + bool(self.masks)

    @property
    def tail(self) -> int:
        return self.queries + 1 + self.masks if self.masks else 0

    @property
    def dimension(self) -> int:
        """Coefficients in a lane, with its tail."""
        return (1 << self.log_lane_length) + self.tail

    @property
    def log_length(self) -> int:
        return self.log_lane_length + self.log_inv_rate

    @property
    def opened_bytes(self) -> int:
        """About what its leaves and paths take. Paths share the top log2(queries) + 7/8 layers."""
        eighth_layers = max(8 * self.log_length - (self.queries**8).bit_length() - 6, 0)
        leaves = self.queries * (2 << self.log_length) // ((2 << self.log_length) + self.queries)
        return field.BYTES * leaves * self.width + DIGEST_BYTES * self.queries * eighth_layers // 8

    @property
    def most_opened_bytes(self) -> int:
        """With no position repeated and no path shared."""
        return self.queries * (field.BYTES * self.width + DIGEST_BYTES * self.log_length)


def proof_bytes(levels: Sequence[Level]) -> int:
    """An estimate: the true size depends on how the queries' paths overlap."""
    first, last = levels[0], levels[-1]
    # Beside the masked messages: a claim for each bit of an element, and ten or so others.
    reductions = first.masks + field.BITS + 10
    opening = first.tail + 2 * first.log_lane_length + (1 << last.log_lane_length)
    opened = sum(DIGEST_BYTES + level.opened_bytes for level in levels)
    return field.BYTES * (reductions + opening) + opened


def encode(levels: Sequence[Level]) -> bytes:
    """A byte for their number, and nine for each."""
    return bytes([len(levels)]) + b"".join(
        _ENCODING.pack(
            level.lanes,
            level.log_lane_length,
            level.log_inv_rate,
            level.grinding,
            level.masks,
            level.queries,
            level.multiplicity,
        )
        for level in levels
    )


def decode(read: Callable[[int], bytes]) -> tuple[Level, ...]:
    """`read(n)` gives the next n bytes. Any bytes decode: trust none before `bounds.check`."""
    (count,) = read(1)
    return tuple(Level(*numbers) for numbers in _ENCODING.iter_unpack(read(count * _ENCODING.size)))
