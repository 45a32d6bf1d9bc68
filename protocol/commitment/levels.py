"""A level of the commitment: its shapes, and its size in a proof."""

from collections.abc import Sequence
from dataclasses import dataclass

from binius_py.core import field
from binius_py.core.field import ceil_log2
from binius_py.protocol.transcript import DIGEST_BYTES


@dataclass(frozen=True)
class Level:
    """One Merkle tree over Reed-Solomon codewords, and the queries into it.

    A hiding level has `keys`, one more lane than `lanes`, and a random tail on each.
    """

    lanes: int
    log_lane_length: int
    log_inv_rate: int
    grinding: int
    keys: int = 0
    queries: int = 0

    @property
    def log_lanes(self) -> int:
        return ceil_log2(self.lanes)

    @property
    def width(self) -> int:
        """Elements in a leaf."""
        return self.lanes + bool(self.keys)

    @property
    def tail(self) -> int:
        return self.queries + 1 + self.keys if self.keys else 0

    @property
    def dimension(self) -> int:
        """Coefficients in a lane, with its tail."""
        return (1 << self.log_lane_length) + self.tail

    @property
    def log_length(self) -> int:
        return self.log_lane_length + self.log_inv_rate

    @property
    def proof_bytes(self) -> int:
        """About what the level adds. Paths share the top log2(queries) + 3/4 layers."""
        quarter_layers = max(4 * self.log_length - (self.queries**4).bit_length() - 3, 0)
        elements = min(self.queries, 1 << self.log_length) * self.width + self.tail + self.keys
        return field.BYTES * elements + DIGEST_BYTES * self.queries * quarter_layers // 4


def proof_bytes(levels: Sequence[Level]) -> int:
    """An estimate: the true size depends on how the queries' paths overlap."""
    opened = sum(level.proof_bytes for level in levels)
    return opened + (field.BYTES << levels[-1].log_lane_length) + 3000
