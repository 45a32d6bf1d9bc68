"""The opening (Ligerito, by Novakovic and Angeris): recursion on a folded lane.

In: a tree whose leaves, folded, should be the encoding of a vector y; and a claim on ⟨w, y⟩.
Out: nothing; it ends in a check, which needs the extension of w at one point.
Error: for each level, its queries' and that of one batch of coefficients; and in units of 2^-128,
two a round, with the folding error of the level whose lanes the round folds.

The prover commits to y, cut into lanes, or sends it if it is short. Only then is the earlier tree
queried. A query is a linear claim on y, so it joins the running claim with a fresh coefficient.
A sumcheck over the lane index folds y's lanes into the next y.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Array, Elements, Point
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Queries, VerifierChannel
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.reductions import sumcheck
from binius_py.protocol.reductions.declaration import Declaration

if TYPE_CHECKING:
    from binius_py.core.backend import Tree
    from binius_py.protocol.sending import ProverChannel

Fold = Callable[[Queries, Elements, Elements], int]
"""From queries, their positions' subspace values and their leaves, the queries' combination of the
encoding of y."""


def declare(level: Level, following: Level | None) -> Declaration:
    """The rounds after a level's queries."""
    if following is None:
        return Declaration(level.log_lane_length)
    return Declaration(following.log_lanes, fold=bounds.fold_error(following))


def prove(
    channel: "ProverChannel", levels: Sequence[Level], tree: "Tree", weights: Array, y: Array
) -> None:
    backend = channel.backend
    for level, following in zip_longest(levels, levels[1:]):
        queried = tree
        if following:
            tree = backend.commit(y.reshape(following.lanes, -1, 2), following.log_inv_rate)
            channel.send_root(following, tree)
        else:
            y = backend.download(y)
            channel.send_final(y)
        weights = backend.add_queries(weights, level.log_inv_rate, *channel.open(level, queried))
        declared = declare(level, following)
        shape = (1 << declared.rounds, -1, 2)
        folding = backend.product_rounds(weights.reshape(shape), y.reshape(shape), declared.rounds)
        (weights, y), _ = channel.sumcheck(declared, folding)


def verify(
    channel: VerifierChannel,
    levels: Sequence[Level],
    root: bytes,
    fold: Fold,
    claim: int,
    weight_at: Callable[[Point], int],
) -> None:
    host, asked = channel.host, []
    point: list[int] = []
    for level, following in zip_longest(levels, levels[1:]):
        queried = root
        if following:
            root = channel.receive_root(following)
        else:
            y = channel.receive_final(1 << level.log_lane_length)
        queries, leaves = channel.open(level, queried)
        bases = host.subspace_values(queries.positions, level.log_length, level.log_lane_length + 1)
        claim ^= fold(queries, bases, leaves)
        asked.append((queries.coefficients, bases[:-1]))
        claim, challenges = sumcheck.verify(channel, declare(level, following), claim)
        point = challenges + point
        fold = fold_by(host, challenges)

    weight = weight_at(point)
    for coefficients, bases in asked:
        basis_at = host.monomials_at(bases, point[: len(bases)])
        weight ^= multilinear.inner_product(host, coefficients, basis_at)
    value = multilinear.inner_product(host, y, host.eq(challenges, len(y)))
    channel.assert_zero(
        claim ^ host.mul(weight, value), "the opening does not match the commitment"
    )


def fold_by(host: Arithmetic, lane_point: Point) -> Fold:
    return lambda queries, _, leaves: folded(
        host, host.eq(lane_point, leaves.shape[1]), queries, leaves
    )


def folded(host: Arithmetic, lane_weights: Elements, queries: Queries, leaves: Elements) -> int:
    return multilinear.inner_product(host, queries.coefficients, host.dot(leaves, lane_weights))
