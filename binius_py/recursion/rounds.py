"""The prover's rounds in the folding of claims. A reading's variables are bound axis by axis."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Rounds, with_challenges
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements, ceil_log2
from binius_py.core.runs import LISTED, Runs, rows_visited
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.readings.reading import Axis, Reading
from binius_py.protocol.readings.spans import Places
from binius_py.protocol.reductions.sumcheck import summed

_LONG = 16
"""A long run has so many times the rows that its closed form costs."""
_BLOCK = 13
"""The most variables whose table stays in the cache."""


class Term(NamedTuple):
    """One proof's claim: its coefficient in the sum, and its arrays."""

    scale: int
    arrays: list[Elements]


def of_tensor_sum(host: Host, term: Term, bounds: Sequence[int]) -> Rounds[Any]:
    coefficients, family, values = term.arrays
    entries = _table(host, family)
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
                _over_tensor(host, reading, index, *each)
                for each in zip(scales, given, strict=True)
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
    return _table(host, vector) if vector.ndim > 2 and not axis.tensor else vector


def _over_tensor(
    host: Host, reading: Reading, axis: int, scale: int, vectors: Sequence[Elements]
) -> Rounds[int]:
    """For an axis that is too long to list. Gives the scale times the tensor's extension."""
    if not isinstance(reading, Places):
        return (yield from _by_values(host, reading, axis, scale, vectors))
    long, short = _split(reading)
    parts = [
        by(host, part, axis, scale, vectors)
        for by, part in ((_by_values, long), (_by_rows, short))
        if any(ends.places for ends, w in zip(part.lists, vectors[2], strict=True) if w.any())
    ]
    parts = parts or [_by_values(host, long, axis, scale, vectors)]
    return (yield from summed(*parts))[0]


@weak_cache
def _split(reading: Places) -> tuple[Places, Places]:
    """The runs that are quicker by their closed form, once in every round; and all the others."""
    long, short = [], []
    for ends in reading.lists:
        parts: tuple[list[Runs], list[Runs]] = [], []
        for table, listed in map(Runs.merged, ends.places):
            is_long = np.array(
                [
                    stride != LISTED and count > _LONG * rows_visited(count, stride)
                    for _, count, _, stride in table.tolist()
                ],
                bool,
            )
            for part, own in zip(parts, (is_long, ~is_long), strict=True):
                part += [Runs(table[own], listed)] if own.any() else []
        long.append(replace(ends, places=parts[0]))
        short.append(replace(ends, places=parts[1]))
    return Places(*long), Places(*short)


def _by_rows(
    host: Host, reading: Places, axis: int, scale: int, vectors: Sequence[Elements]
) -> Rounds[int]:
    """One pass over the rows serves the rounds of a block of variables."""
    v, u, w = (vector.copy() for vector in vectors)
    tensor, blocks = (v, u)[axis], -(-len(vectors[axis]) // _BLOCK)
    for start, stop in pairwise(len(tensor) * i // blocks for i in range(blocks + 1)):
        weights = multilinear.scale(host, scale, _table(host, tensor[start:stop]))
        tensor[start:stop], gradient = field.ONE, np.zeros_like(weights)
        for ends, weight in zip(reading.lists, field.to_ints(w), strict=True):
            if weight and ends.places:
                sums = host.sum_places_by(ends, u, v, bool(axis), start, stop)
                gradient = host.add_scaled(gradient, weight, sums)
        rounds = host.product_rounds(weights[:, None], gradient[:, None], stop - start)
        challenges, (scaled, _) = yield from with_challenges(rounds)
        tensor[start:stop], scale = tensors.eq(challenges), field.to_int(scaled)
    return scale


def _by_values(
    host: Host, reading: Reading, axis: int, scale: int, vectors: Sequence[Elements]
) -> Rounds[int]:
    """The reading is linear in each variable's two factors. A round takes its value at (0, 1), and
    that at the tensor's own factors is known from the round before.
    """
    tensor = vectors[axis].copy()
    given = [*vectors[:axis], tensor, *vectors[axis + 1 :]]

    def value(j: int, *factors: int) -> int:
        tensor[j] = field.to_array(factors)
        return reading.at(host, *given)

    known, mul = reading.at(host, *given), host.mul
    for j, (low, high) in enumerate(map(field.to_ints, vectors[axis])):
        at_one = value(j, 0, 1)
        # The second result is the reciprocal of 1 + the coordinate.
        at_zero = (
            mul(known ^ mul(high, at_one), host.as_monomials([1 ^ low])[1])
            if low
            else value(j, 1, 0)
        )
        r = yield mul(scale, mul(high, at_one)), mul(scale, mul(low ^ high, at_zero ^ at_one))
        tensor[j] = field.to_array([1 ^ r, r])
        scale, known = mul(scale, low ^ mul(r, low ^ high)), at_zero ^ mul(r, at_zero ^ at_one)
    return scale


def _table(host: Host, tensor: Elements) -> Elements:
    """All the entries. After its first two axes it may have one of several tensors."""
    entries = tensor[0]
    for factors in tensor[1:]:
        entries = np.concatenate([host.multiply(entries, factor) for factor in factors])
    return entries
