"""The prover's rounds in the folding of claims. A reading's variables are bound axis by axis."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from binius_py.core.backend import Host, Rounds, with_challenges
from binius_py.core.field import Elements
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.readings.reading import Axis, Reading
from binius_py.recursion.tables import bound_scales, of_pairs, table
from binius_py.recursion.tensor_rounds import over_tensor


class Term(NamedTuple):
    """One proof's claim: its coefficient in the sum, and its arrays."""

    scale: int
    arrays: list[Elements]


def of_tensor_sum(host: Host, terms: Sequence[Term], bounds: Sequence[int]) -> Rounds[Any]:
    """An entry of a tensor is one of its upper table times one of its lower, so the weights are
    the inner products of the two tables' rows.
    """
    families = np.stack([term.arrays[1] for term in terms], 2)
    half = len(families) // 2
    lower, upper = table(host, families[:half]), table(host, families[half:])
    weights, parts = [], []
    for i, (scale, (coefficients, _, values)) in enumerate(terms):
        for own, (start, stop) in zip(coefficients, pairwise(bounds), strict=True):
            scaled = host.multiply(upper[:, i], multilinear.scale(host, scale, own))
            weights.append(host.dots(scaled, lower[:, i]).reshape(-1, 2))
            parts.append(np.concatenate([host.zeros(start), values[start:stop]]))
    return of_pairs(host, weights, parts, len(families))


def of_reading(host: Host, reading: Reading, terms: Sequence[Term]) -> Rounds[None]:
    """Once an axis is bound, all terms have one vector there, and their own goes into the scale."""
    scales = [term.scale for term in terms]
    whole = [
        [_as_taken(host, *each) for each in zip(reading.axes, term.arrays, strict=True)]
        for term in terms
    ]
    given = [
        [x if axis.tensor else x[: axis.size] for axis, x in zip(reading.axes, own, strict=True)]
        for own in whole
    ]
    for index, axis in enumerate(reading.axes):
        if axis.tensor:
            rounds = over_tensor(host, reading, index, scales, given)
            challenges, _ = yield from with_challenges(rounds)
            scales = bound_scales(host, scales, [own[index] for own in given], challenges)
            bound = tensors.eq(challenges)
        else:
            weights = [
                multilinear.scale(host, scale, own[index])
                for scale, own in zip(scales, whole, strict=True)
            ]
            gradients = reading.gradients(host, index, given)
            challenges, scales = yield from with_challenges(
                of_pairs(host, weights, gradients, axis.variables)
            )
            bound = host.eq(challenges, axis.size)
        for vectors in given:
            vectors[index] = bound


def _as_taken(host: Host, axis: Axis, vector: Elements) -> Elements:
    """A tensor's entries go on past the axis's size, and its extension has them all."""
    return table(host, vector) if vector.ndim > 2 and not axis.tensor else vector
