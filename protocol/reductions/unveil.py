"""The step out of zero knowledge (after VEIL, ePrint 2026/683).

In: the claim e on the folded data lanes, under weights w; and all the checks on masked messages.
Out: a claim on ⟨w, y⟩ for y = folded data + β·g, which is uniform, so the rest runs in the clear.
Error, in units of 2^-128: that of one batch of coefficients; and for β, one in each of two
equations and the level's folding error.

The checks become one claim f(masks) = τ. The masks are in the tail of lane g, so R*, the tail of y,
shows the claim without showing them. R* must be sent before the queries are drawn, as they are
what ties it to the commitment.
"""

from typing import TYPE_CHECKING

import numpy as np

from binius_py.core import field
from binius_py.core.field import Array, Elements, Point
from binius_py.protocol import multilinear
from binius_py.protocol.channel import ANOTHER_CLAIM, Channel, Queries
from binius_py.protocol.commitment import bounds, ligerito
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.masks import Masks, VerifierMasks

if TYPE_CHECKING:
    from binius_py.protocol.sending import ProverMasks


def prove(
    masks: "ProverMasks",
    level: Level,
    lane_point: Point,
    weights: Array,
    data: Array,
    g: Array,
    tails: Elements,
) -> Array:
    """Returns y."""
    channel, backend, host = masks.channel, masks.backend, masks.backend.host
    on_masks = _one_check(masks)[:-1]
    folded_tail = host.combine(tails[:-1], host.eq(lane_point, level.lanes))
    channel.send(
        multilinear.inner_product(backend, weights, g),
        multilinear.inner_product(host, on_masks, folded_tail[-masks.count :]),
    )
    beta = _draw_beta(channel, level)
    channel.send_elements(host.add_scaled(folded_tail, beta, tails[-1]))
    return backend.add_scaled(data, beta, g)


def verify(
    masks: VerifierMasks, level: Level, lane_point: Point, e: int
) -> tuple[int, ligerito.Fold]:
    """The claim on ⟨w, y⟩, and how leaves give y's encoding."""
    channel, host = masks.channel, masks.host
    check = _one_check(masks)
    mu, sigma = channel.receive(2)
    beta = _draw_beta(channel, level)
    tail = channel.receive_elements(level.tail)
    on_tail = multilinear.inner_product(host, check[:-1], tail[-masks.count :])
    expected = sigma ^ host.mul(beta, masks.on_received(check))
    channel.assert_zero(on_tail ^ expected, f"{ANOTHER_CLAIM}, or false")

    lane_weights = np.concatenate([host.eq(lane_point, level.lanes), field.to_array([beta])])

    def fold(queries: Queries, bases: Elements, leaves: Elements) -> int:
        """A tail adds X_(2^l)(p)·R(p) to a codeword, for R in the basis X_i."""
        on_tail = host.multiply(queries.coefficients, bases[level.log_lane_length])
        data = ligerito.folded(host, lane_weights, queries, leaves)
        return data ^ host.sum_monomials(on_tail, bases, tail)

    return e ^ host.mul(beta, mu), fold


def _one_check(masks: Masks) -> Elements:
    return masks.weights(masks.checks, masks.channel.batch(len(masks.checks)))


def _draw_beta(channel: Channel, level: Level) -> int:
    return channel.challenge(2, bounds.fold_error(level))
