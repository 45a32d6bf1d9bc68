"""The ring switch (after Diamond and Posen, ePrint 2024/504): from bits to packed elements.

In: the 128 claims s_v = Σ_i E[i]·bit_v(z[i]), where E[i] = eq(u)[column]·eq(r)[row].
Out: Σ_v x^v·φ(s_v) = Σ_i φ(E[i])·z[i], for a random GF(2)-linear map φ(y) = Σ_k c_k·y^(2^k).
Error: that of one batch of coefficients.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.caching import weak_cache
from binius_py.core.field import Array, Elements, Indices, Point
from binius_py.core.layout import Layout
from binius_py.protocol.masks import Affine, Masks
from binius_py.protocol.reductions.lincheck import BitClaims
from binius_py.protocol.reductions.zerocheck import BIT_POINT

if TYPE_CHECKING:
    from binius_py.core.backend import Host, LaneRounds, Rounds


@weak_cache
def _bases(host: Arithmetic) -> Elements:
    """At [j, k], x^(2^(j + k)). The monomials of column k are the powers of x^(2^k)."""
    return host.conjugates(field.to_array(BIT_POINT))


@weak_cache
def _heights(layout: Layout) -> tuple[Indices, list[int]]:
    """The tables' distinct log heights, and the bounds of each one's columns."""
    firsts = {table.log_height: table.first_column for table in reversed(layout.tables)}
    return np.array(list(firsts)[::-1]), [*reversed(firsts.values()), layout.columns]


@dataclass(frozen=True)
class RingSwitch:
    """The claim out."""

    masks: Masks
    layout: Layout
    bits: BitClaims
    coefficients: Elements

    @classmethod
    def draw(cls, masks: Masks, layout: Layout, bits: BitClaims) -> "RingSwitch":
        return cls(masks, layout, bits, masks.channel.batch(field.BITS))

    @property
    def value(self) -> Affine:
        """Bit w of s_v adds x^v·φ(x^w), so the sum can go by w instead."""
        host = self.masks.host
        by_bit = host.transposed(self.bits.values)
        return self.masks.constant(host.sum_monomials(self.coefficients, _bases(host), by_bit))

    def rounds(self, host: "Host", lane_rounds: "LaneRounds") -> "Rounds[tuple[Array, Array]]":
        columns = host.eq(self.bits.column_point, self.layout.columns)
        return lane_rounds(columns, host.images(self.coefficients))

    def weight_at(self, host: Arithmetic, lanes: int, lane_point: Point, position: Point) -> int:
        """Squaring is a field automorphism, so eq(r)^(2^k) is eq with r squared k times. A column's
        rows thus only scale each c_k, by a factor that follows from the column's height.
        """
        layout, tallest = self.layout, self.layout.tables[0].log_height
        point = [*position, *lane_point]
        row_conjugates = host.conjugates(field.to_array(self.bits.row_point[:tallest]))
        flipped = (field.to_array(point[:tallest]) ^ field.ONE)[:, None]
        rows = host.running_products(row_conjugates ^ flipped)
        log_heights, bounds = _heights(layout)
        maps = host.multiply(rows[log_heights], self.coefficients)
        places = host.eq_at(point, layout.column_starts, layout.column_log_heights)
        return host.sum_mapped(maps, bounds, self.bits.column_point, places)
