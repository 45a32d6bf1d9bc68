"""The folding's rounds over an axis that is too long to list, so that its vector is a tensor."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Rounds, with_challenges
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements
from binius_py.core.runs import LISTED, Runs, rows_visited
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.readings.spans import Places
from binius_py.protocol.reductions.sumcheck import summed

_LONG = 16
"""A long run has so many times the rows that its closed form costs."""
_BLOCK = 13
"""The most variables whose table stays in the cache."""


def over_tensor(
    host: Host, reading: Reading, axis: int, scale: int, vectors: Sequence[Elements]
) -> Rounds[int]:
    """Gives the scale times the tensor's extension."""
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
        for runs, listed in map(Runs.merged, ends.places):
            is_long = np.array([_is_long(*run) for run in runs[:, 1::2].tolist()], bool)
            for part, own in zip(parts, (is_long, ~is_long), strict=True):
                part += [Runs(runs[own], listed)] if own.any() else []
        long.append(replace(ends, places=parts[0]))
        short.append(replace(ends, places=parts[1]))
    return Places(*long), Places(*short)


def _is_long(count: int, stride: int) -> bool:
    return stride != LISTED and count > _LONG * rows_visited(count, stride)


def _by_rows(
    host: Host, reading: Places, axis: int, scale: int, vectors: Sequence[Elements]
) -> Rounds[int]:
    """One pass over the rows serves the rounds of a block of variables."""
    v, u, w = (vector.copy() for vector in vectors)
    tensor, blocks = (v, u)[axis], -(-len(vectors[axis]) // _BLOCK)
    for start, stop in pairwise(len(tensor) * i // blocks for i in range(blocks + 1)):
        weights = multilinear.scale(host, scale, table(host, tensor[start:stop]))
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
        _, reciprocal = host.as_monomials([1 ^ low])
        at_zero = mul(known ^ mul(high, at_one), reciprocal) if low else value(j, 1, 0)
        r = yield mul(scale, mul(high, at_one)), mul(scale, mul(low ^ high, at_zero ^ at_one))
        tensor[j] = field.to_array([1 ^ r, r])
        scale, known = mul(scale, low ^ mul(r, low ^ high)), at_zero ^ mul(r, at_zero ^ at_one)
    return scale


def table(host: Host, tensor: Elements) -> Elements:
    """All the entries. After its first two axes it may have one of several tensors."""
    entries = tensor[0]
    for factors in tensor[1:]:
        entries = np.concatenate([host.multiply(entries, factor) for factor in factors])
    return entries
