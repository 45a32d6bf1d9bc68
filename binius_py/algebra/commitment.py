"""A commitment to one multilinear, opened at a point. It binds, and hides nothing.

In: a Merkle root, and a claim on the committed multilinear's value at a point. Out: nothing.
Error: that of `v1_levels.choose`, under 2^-100.

The weights eq(point) are a product of one factor within a lane and one across lanes. So the lane
rounds need only each lane's value at the point's lower part, and Ligerito does the rest.
"""

from dataclasses import dataclass
from functools import cache, reduce

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Point, Tree
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.reductions import sumcheck
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel


@cache
def levels_for(variables: int) -> tuple[Level, ...]:
    return v1_levels.choose(1 << variables, {}).levels


@dataclass(frozen=True, eq=False, repr=False)
class Commitment:
    """The prover's side. The verifier needs only `root`."""

    root: bytes
    variables: int
    backend: Backend
    lanes: Array
    tree: Tree


def commit(backend: Backend, values: Array) -> Commitment:
    """It keeps the values, a flat array of power-of-two length."""
    variables = field.ceil_log2(len(values))
    level = levels_for(variables)[0]
    lanes = values.reshape(level.lanes, -1, 2)
    tree = backend.commit(lanes, level.log_inv_rate)
    return Commitment(tree.root, variables, backend, lanes, tree)


def prove(channel: ProverChannel, commitment: Commitment, point: Point) -> int:
    """Returns the value. The commitment can be opened again."""
    backend, lanes, levels = commitment.backend, commitment.lanes, levels_for(len(point))
    host, low = backend.host, levels[0].log_lane_length
    within, across = host.eq(point[:low], 1 << low), host.eq(point[low:], len(lanes))
    lane_values = backend.dot(lanes, within)
    value = multilinear.inner_product(host, across, lane_values)
    _absorb_claim(channel, commitment.root, point, value)

    rounds = host.product_rounds(across[:, None], lane_values[:, None], levels[0].log_lanes)
    (folded_across, _), lane_point = channel.sumcheck(Declaration(levels[0].log_lanes), rounds)
    first, *others = field.to_ints(host.eq(lane_point, len(lanes)))
    y = backend.add_scaled(lanes[0].copy(), first ^ 1, lanes[0])
    for index, weight in enumerate(others, 1):
        y = backend.add_scaled(y, weight, lanes[index])
    weights = host.multiply(within, folded_across)
    channel.backend = backend
    ligerito.prove(channel, levels, commitment.tree, weights, y)
    return value


def verify(channel: VerifierChannel, root: bytes, point: Point, value: int) -> None:
    host, levels = channel.host, levels_for(len(point))
    _absorb_claim(channel, root, point, value)
    claim, lane_point = sumcheck.verify(channel, Declaration(levels[0].log_lanes), value)

    def weights_at(position: Point) -> int:
        pairs = zip(point, (*position, *lane_point), strict=True)
        return reduce(host.mul, (1 ^ p ^ r for p, r in pairs), 1)

    fold = ligerito.fold_by(host, lane_point)
    ligerito.verify(channel, levels, root, fold, claim, weights_at)


def _absorb_claim(channel: Channel, root: bytes, point: Point, value: int) -> None:
    channel.transcript.absorb(b"evaluation" + root + field.to_array([value, *point]).tobytes())
