"""The opening (Ligerito, by Novakovic and Angeris): recursion on a folded lane.

In: a tree whose leaves, folded, should be the encoding of a vector y; and a claim on ⟨w, y⟩.
Out: nothing; it ends in a check, which needs the extension of w at one point.
Error: each level's folding and query errors; and in units of 2^-128, one a level and two a round.

The prover commits to y, cut into lanes, or sends it if it is short. Only then is the earlier tree
queried. A query is a linear claim on y, so it joins the running claim with a fresh coefficient.
A sumcheck over the lane index folds y's lanes into the next y.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from binius_py.core.backend import Array, Backend, Host, Point, Tree
from binius_py.core.basis import subspace_values
from binius_py.core.field import Elements, Indices
from binius_py.protocol import multilinear
from binius_py.protocol.commitment import queries
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.reductions import sumcheck
from binius_py.protocol.transcript import DIGEST_BYTES, ProverChannel, VerifierChannel, require

Fold = Callable[[Indices, Elements], Elements]
"""From opened positions and their leaves, the encoding of y there."""


def prove(
    channel: ProverChannel,
    backend: Backend,
    levels: Sequence[Level],
    tree: Tree,
    weights: Array,
    y: Array,
) -> None:
    for level, following in zip_longest(levels, levels[1:]):
        queried = tree
        if following:
            tree = backend.commit(y.reshape(following.lanes, -1, 2), following.log_inv_rate)
            channel.send_bytes(tree.root)
        else:
            y = backend.download(y)
            channel.send_elements(y)
        positions = queries.prove(channel, backend, level, queried)
        coefficients = channel.challenges(len(positions))
        weights = backend.add_queries(weights, level.log_inv_rate, positions, coefficients)
        rounds = following.log_lanes if following else level.log_lane_length
        shape = (1 << rounds, -1, 2)
        folding = backend.product_rounds(weights.reshape(shape), y.reshape(shape), rounds)
        (weights, y), _ = sumcheck.prove(channel, folding)


def verify(
    channel: VerifierChannel,
    host: Host,
    levels: Sequence[Level],
    root: bytes,
    fold: Fold,
    claim: int,
    weights_at: Callable[[Point], int],
) -> None:
    point: list[int] = []
    query_claims = []
    for level, following in zip_longest(levels, levels[1:]):
        queried = root
        if following:
            root = channel.receive_bytes(DIGEST_BYTES)
        else:
            y = channel.receive_elements(1 << level.log_lane_length)
        positions, leaves = queries.verify(channel, host, level, queried)
        coefficients = channel.challenges(len(positions))
        claim ^= multilinear.inner_product(host, coefficients, fold(positions, leaves))
        query_claims.append((level, positions, coefficients))
        rounds = following.log_lanes if following else level.log_lane_length
        claim, challenges = sumcheck.verify(channel, host, claim, rounds)
        point = challenges + point
        fold = fold_by(host, challenges)

    weight = weights_at(point)
    for level, positions, coefficients in query_claims:
        variables = level.log_lane_length
        bases = subspace_values(positions + (1 << level.log_length), variables)
        basis_at = multilinear.monomials_at(host, bases, point[:variables])
        weight ^= multilinear.inner_product(host, coefficients, basis_at)
    value = multilinear.evaluate(host, y, challenges)
    require(claim == host.mul(weight, value), "the opening does not match the commitment")


def fold_by(host: Host, lane_point: Point) -> Fold:
    return lambda _, leaves: host.dot(leaves, host.eq(lane_point, leaves.shape[1]))
