"""The zerocheck: a & b = z in every word of the stacked witness.

In: the commitment to z, and a random point t.
Out: a claim on Σ_i monomials(t)[i]·z[i], for the opening; and claims on the multilinears of the
bits of a and of b at the challenges, for the lincheck.
Error: one unit of 2^-128 for each variable of t, and two a round.

Bit v of a word weighs x^v. Those weights are independent over GF(2), which is all that bits need,
and they make the weighted sum of a word's bits the word itself, as a field element.
"""

from dataclasses import dataclass

from binius_py.core import field
from binius_py.core.backend import Host, Point
from binius_py.protocol import multilinear
from binius_py.protocol.padding import Exchange, Form, Pads

BIT_POINT = tuple(1 << (1 << j) for j in range(field.LOG_BITS))


@dataclass(frozen=True)
class Claims:
    """The multilinears of a's and b's bits at (word_point, bit_point)."""

    word_point: Point
    bit_point: Point
    a: int
    b: int


def conclude(
    pads: Pads, point: Point, z_claim: Form, exchange: Exchange, a: int, b: int
) -> tuple[Claims, Form]:
    """The claims out, and the final check, as a form that must be zero."""
    product = pads.reduce(z_claim, exchange, (*point, *BIT_POINT))
    challenges = exchange.challenges
    claims = Claims(challenges[: len(point)], challenges[len(point) :], a, b)
    return claims, product ^ pads.constant(pads.host.mul(a, b))


def weights_at(host: Host, point: Point, lanes: int, lane_point: Point, position: Point) -> int:
    """The extension of the z claim's weights, which stop at the end of the last lane."""
    within, across = point[: len(position)], point[len(position) :]
    inner = multilinear.monomials_at(host, field.to_array(within)[:, None], position)
    outer = multilinear.evaluate(host, host.monomials(across, lanes), lane_point)
    return host.mul(field.to_int(inner), outer)
