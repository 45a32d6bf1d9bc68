"""The zerocheck: a & b = z in every word of the stacked witness.

In: the commitment to z.
Out: a claim on Σ_i monomials(t)[i]·z[i] at a random point t, for the lane rounds; and claims on the
multilinears of the bits of a and of b at the challenges, for the lincheck.
Error, in units of 2^-128: one for each variable of t, and three a round. The third is for the
asserted words, which the lincheck takes at these challenges.

Bit v of a word weighs x^v. Those weights are independent over GF(2), which is all that bits need,
and they make the weighted sum of a word's bits the word itself, as a field element.
"""

from dataclasses import dataclass
from typing import NamedTuple

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Point, ceil_log2
from binius_py.core.layout import Layout
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel
from binius_py.protocol.masks import Affine, Exchange, Masks
from binius_py.protocol.reductions.declaration import Declaration

BIT_POINT = tuple(1 << (1 << j) for j in range(field.LOG_BITS))


def declare(layout: Layout) -> Declaration:
    return Declaration(ceil_log2(layout.size) + field.LOG_BITS, other_masks=1, degree=3)


def draw_point(channel: Channel, layout: Layout) -> Point:
    return channel.point(ceil_log2(layout.size))


@dataclass(frozen=True)
class WitnessClaim:
    """value = Σ_i monomials(point)[i]·z[i]."""

    value: Affine
    point: Point

    def weight_at(self, host: Arithmetic, lanes: int, lane_point: Point, position: Point) -> int:
        """The weights stop at the end of the last lane."""
        within, across = self.point[: len(position)], self.point[len(position) :]
        inner = host.monomials_at(field.to_array(within)[:, None], position)
        outer = multilinear.inner_product(
            host, host.monomials(across, lanes), host.eq(lane_point, lanes)
        )
        return host.mul(field.to_int(inner), outer)


class Operands(NamedTuple):
    """The multilinears of a's and b's bits at (word_point, bit_point)."""

    word_point: Point
    bit_point: Point
    a: int
    b: int


def conclude(masks: Masks, claim: WitnessClaim, exchange: Exchange, a: int, b: int) -> Operands:
    product = masks.reduce(claim.value, exchange, (*claim.point, *BIT_POINT))
    masks.assert_zero(product ^ masks.constant(masks.host.mul(a, b)))
    variables = len(claim.point)
    return Operands(exchange.challenges[:variables], exchange.challenges[variables:], a, b)
