"""The ring switch (after Diamond and Posen, ePrint 2024/504): from bits to packed elements.

In: the 128 claims s_v = Σ_i E[i]·bit_v(z[i]), where E[i] = eq(u)[column]·eq(r)[row].
Out: Σ_v x^v·φ(s_v) = Σ_i φ(E[i])·z[i], for a random GF(2)-linear map φ(y) = Σ_k c_k·y^(2^k).
Error: that of one batch of coefficients.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.caching import weak_cache
from binius_py.core.field import Array, Elements, Point
from binius_py.core.layout import Layout
from binius_py.protocol import multilinear
from binius_py.protocol.masks import Affine, Masks
from binius_py.protocol.reductions.lincheck import BitClaims

if TYPE_CHECKING:
    from binius_py.core.backend import LaneRounds, Rounds


@weak_cache
def _conjugates_of_x(host: Arithmetic) -> Elements:
    return host.conjugates(field.POWERS_OF_X)


@weak_cache
def _columns_by_height(layout: Layout) -> dict[int, slice]:
    firsts = {table.log_height: table.first_column for table in reversed(layout.tables)}
    stops = {table.log_height: table.first_column + table.columns for table in layout.tables}
    return {log_height: slice(firsts[log_height], stop) for log_height, stop in stops.items()}


def _images(host: Arithmetic, coefficients: Elements) -> Elements:
    """Those of the powers of x, under the map with these c_k."""
    return host.dot(_conjugates_of_x(host), coefficients)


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
        host = self.masks.host
        images = host.map_bits(_images(host, self.coefficients), self.bits.values)
        return self.masks.constant(multilinear.inner_product(host, images, field.POWERS_OF_X))

    def rounds(self, lane_rounds: "LaneRounds") -> "Rounds[tuple[Array, Array]]":
        host = self.masks.host
        columns = host.eq(self.bits.column_point, self.layout.columns)
        return lane_rounds(columns, _images(host, self.coefficients))

    def weight_at(self, host: Arithmetic, lanes: int, lane_point: Point, position: Point) -> int:
        """Squaring is a field automorphism, so eq(r)^(2^k) is eq with r squared k times. A column's
        rows thus only scale each c_k, by a factor that follows from the column's height.
        """
        layout, tallest = self.layout, self.layout.tables[0].log_height
        point = [*position, *lane_point]
        row_conjugates = host.conjugates(field.to_array(self.bits.row_point[:tallest]))
        flipped = field.to_array([1 ^ p for p in point[:tallest]])[:, None].repeat(field.BITS, 1)
        rows = host.running_products(row_conjugates ^ flipped)
        columns = host.eq(self.bits.column_point, layout.columns)
        for log_height, own in _columns_by_height(layout).items():
            images = _images(host, host.multiply(self.coefficients, rows[log_height]))
            columns[own] = host.map_bits(images, columns[own])
        places = host.eq_at(point, layout.column_starts, layout.column_log_heights)
        return multilinear.inner_product(host, columns, places)
