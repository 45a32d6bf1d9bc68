"""The prover's rounds in the folding of claims. A reading's variables are bound axis by axis."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Rounds, with_challenges
from binius_py.core.field import Elements, ceil_log2
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.readings.reading import Axis, Reading
from binius_py.protocol.reductions.sumcheck import summed
from binius_py.recursion.tensor_rounds import over_tensor, table


class Term(NamedTuple):
    """One proof's claim: its coefficient in the sum, and its arrays."""

    scale: int
    arrays: list[Elements]


def of_tensor_sum(host: Host, term: Term, bounds: Sequence[int]) -> Rounds[Any]:
    coefficients, family, values = term.arrays
    entries = table(host, family)
    weights, parts = np.zeros((2, len(entries), 1 << ceil_log2(len(coefficients))), field.ELEMENT)
    for h, (start, stop) in enumerate(pairwise(bounds)):
        weights[:, h] = host.dot(entries, multilinear.scale(host, term.scale, coefficients[h]))
        parts[start:stop, h] = values[start:stop]
    return host.product_rounds(weights, parts, len(family))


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
            parts = [
                over_tensor(host, reading, index, *each) for each in zip(scales, given, strict=True)
            ]
            challenges, scales = yield from with_challenges(summed(*parts))
            bound = tensors.eq(challenges)
        else:
            weights, gradients = np.zeros(
                (2, 1 << axis.variables, 1 << ceil_log2(len(terms))), field.ELEMENT
            )
            for i, gradient in enumerate(reading.gradients(host, index, given)):
                vector = multilinear.scale(host, scales[i], whole[i][index])
                weights[: len(vector), i], gradients[: axis.size, i] = vector, gradient
            rounds = host.product_rounds(weights, gradients, axis.variables)
            challenges, (scaled, _) = yield from with_challenges(rounds)
            scales, bound = field.to_ints(scaled[: len(terms)]), host.eq(challenges, axis.size)
        for vectors in given:
            vectors[index] = bound


def _as_taken(host: Host, axis: Axis, vector: Elements) -> Elements:
    """A tensor's entries go on past the axis's size, and its extension has them all."""
    return table(host, vector) if vector.ndim > 2 and not axis.tensor else vector
