"""The lane rounds: from claims on all of z to one claim on a random combination of its lanes.

In: claims on weighted sums of z, which are added up. All but one must have random coefficients.
Out: a claim on ⟨w, folded z⟩, where w is the weights, folded by the challenges as the lanes are.
Error, in units of 2^-128: two a round, and the level's folding error for each.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import xor
from typing import TYPE_CHECKING, NamedTuple, Protocol

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Array, Elements, Point
from binius_py.protocol import multilinear
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.masks import Affine, VerifierMasks
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.reductions.sumcheck import summed

if TYPE_CHECKING:
    from binius_py.core.backend import Backend, Rounds
    from binius_py.protocol.sending import ProverMasks


class Claim(Protocol):
    @property
    def value(self) -> Affine: ...

    def weight_at(self, host: Arithmetic, lanes: int, lane_point: Point, position: Point) -> int:
        """The extension of the weights, at a point across the lanes and one within a lane."""


def declare(level: Level) -> Declaration:
    return Declaration(level.log_lanes, fold=bounds.fold_error(level))


class Factored(NamedTuple):
    """Weights that are a product of one within a lane and one across the lanes, and each lane's
    sum under the first. Their rounds need no pass over the lanes.
    """

    within: Array
    across: Elements
    lane_sums: Elements

    @classmethod
    def monomials(
        cls, backend: "Backend", level: Level, point: Point, sums: Elements
    ) -> "Factored":
        low = level.log_lane_length
        within = backend.monomials(point[:low], 1 << low)
        across = backend.host.monomials(point[low:], level.lanes)
        return cls(within, across, sums)

    def total(self, host: Arithmetic) -> int:
        return multilinear.inner_product(host, self.across, self.lane_sums)


def prove(
    masks: "ProverMasks",
    level: Level,
    claim: Affine,
    switched: "Rounds[tuple[Array, Array]]",
    factored: Factored,
) -> tuple[Point, Array, Array]:
    """For the sum of the ring switch's weights and factored ones.

    Returns the challenges, w and the folded lanes.
    """
    backend, count = masks.backend, level.log_lanes
    rounds = summed(
        switched,
        backend.host.product_rounds(factored.across[:, None], factored.lane_sums[:, None], count),
    )
    (exchange,), (((w, folded), (across, _)),) = masks.sumchecks([declare(level)], rounds)
    w = backend.add_scaled(w, field.to_int(across), factored.within)
    masks.channel.send(multilinear.inner_product(backend, w, folded))
    masks.assert_zero(masks.reduce(claim, exchange))
    return exchange.challenges, w, folded


def verify(
    masks: VerifierMasks, level: Level, claims: Sequence[Claim]
) -> tuple[Point, Callable[[Point], int], int]:
    """Returns the challenges, the extension of w, and the claim out, which is sent unmasked."""
    (exchange,) = masks.sumchecks(declare(level))
    total = reduce(xor, [claim.value for claim in claims])
    (e,) = masks.channel.receive(1)
    masks.assert_zero(masks.reduce(total, exchange) ^ masks.constant(e))

    def weight_at(position: Point) -> int:
        where = masks.host, level.lanes, exchange.challenges, position
        return reduce(xor, [claim.weight_at(*where) for claim in claims])

    return exchange.challenges, weight_at, e
