"""The folding's rounds over an axis that is too long to list, so that its vector is a tensor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Rounds, with_challenges
from binius_py.core.caching import weak_cache
from binius_py.core.field import Elements
from binius_py.core.runs import LISTED, Runs, rows_visited
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.readings.reading import Reading, Vectors
from binius_py.protocol.readings.spans import Places
from binius_py.protocol.reductions.sumcheck import summed
from binius_py.recursion.tables import of_pairs, table

_LONG = 16
"""A long run has so many times the rows that its closed form costs."""
_BLOCK = 13
"""The most variables whose table stays in the cache."""


_Term = tuple[int, Vectors]


def over_tensor(
    host: Host, reading: Reading, axis: int, scales: Sequence[int], given: Sequence[Vectors]
) -> Rounds[Any]:
    """For terms that each have a scale and vectors."""
    terms = list(zip(scales, given, strict=True))
    if not isinstance(reading, Places):
        return _by_values(host, partial(_read, host, reading), axis, terms)
    long, short = _split(reading)
    parts = [_by_rows(host, short, axis, _reaching(short, terms))]
    if walked := _reaching(long, terms):
        parts.append(_by_values(host, partial(_walk, host, long), axis, walked))
    return summed(*parts)


def _reaching(reading: Places, terms: Sequence[_Term]) -> list[_Term]:
    """Those that weigh a list with some rows."""
    filled = [bool(ends.places) for ends in reading.lists]
    return [(scale, vectors) for scale, vectors in terms if vectors[2][filled].any()]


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


def _by_rows(host: Host, reading: Places, axis: int, terms: Sequence[_Term]) -> Rounds[None]:
    """One pass over the rows serves the rounds of a block of variables. In the last block of the
    numbers, all the terms of one list share it.
    """
    scales = [scale for scale, _ in terms]
    given = [[vector.copy() for vector in vectors] for _, vectors in terms]
    variables = reading.axes[axis].variables
    blocks = -(-variables // _BLOCK)
    for start, stop in pairwise(variables * i // blocks for i in range(blocks + 1)):
        weights, gradients, passes = [], [], {}
        for scale, (v, u, w) in zip(scales, given, strict=True):
            block = (v, u)[axis][start:stop]
            weights.append(multilinear.scale(host, scale, table(host, block)))
            block[:] = field.ONE
            if (others := v.tobytes() + u.tobytes() + w.tobytes()) not in passes:
                passes[others] = gradient = host.zeros(1 << stop - start)
                for ends, weight in zip(reading.lists, field.to_ints(w), strict=True):
                    if weight:
                        sums = host.sum_places_by(ends, u, v, bool(axis), start, stop)
                        gradient ^= multilinear.scale(host, weight, sums)
            gradients.append(passes[others])
        rounds = of_pairs(host, weights, gradients, stop - start)
        challenges, scales = yield from with_challenges(rounds)
        for vectors in given:
            vectors[axis][start:stop] = tensors.eq(challenges)


def _by_values(
    host: Host, read: Callable[..., Elements], axis: int, terms: Sequence[_Term]
) -> Rounds[None]:
    """The reading is linear in each variable's two factors. A round takes its value at (0, 1), and
    that at the tensor's own factors is known from the round before.

    `read` takes each axis's vectors of all the terms, and gives each term's value.
    """
    scales = field.to_array(scale for scale, _ in terms)
    given = [np.stack(each) for each in zip(*(vectors for _, vectors in terms), strict=True)]
    known, mul = read(*given), host.multiply

    def values(j: int, *factors: int) -> Elements:
        given[axis][:, j] = field.to_array(factors)
        return read(*given)

    for j, (low, high) in enumerate(np.moveaxis(given[axis].copy(), 0, 2)):
        at_one = values(j, 0, 1)
        # Its quotients are (1 + low)/low, unless some low is zero.
        quotients, invertible = host.as_monomials(field.to_ints(low ^ field.ONE))
        if invertible:
            at_zero = mul(known ^ mul(high, at_one), field.to_array(quotients) ^ field.ONE)
        else:
            at_zero = values(j, 1, 0)
        products = np.stack([mul(high, at_one), mul(low ^ high, at_zero ^ at_one)])
        first, leading = field.to_ints(host.dot(products, scales))
        r = yield first, leading
        given[axis][:, j] = field.to_array([1 ^ r, r])
        scales = mul(scales, low ^ multilinear.scale(host, r, low ^ high))
        known = at_zero ^ multilinear.scale(host, r, at_zero ^ at_one)


def _read(host: Host, reading: Reading, *given: Elements) -> Elements:
    return field.to_array(reading.at(host, *vectors) for vectors in zip(*given, strict=True))


def _walk(host: Host, long: Places, v: Elements, u: Elements, w: Elements) -> Elements:
    """As `_read`, in one call for each list."""
    found = host.zeros(len(w))
    for ends, weights in zip(long.lists, w.swapaxes(0, 1), strict=True):
        if ends.places and len(own := np.flatnonzero(weights.any(1))):
            found[own] ^= host.multiply(weights[own], host.walk_places(ends, u[own], v[own]))
    return found
