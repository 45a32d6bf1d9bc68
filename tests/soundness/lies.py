"""Lies that each make one check pass, and so push a false claim on to the next."""

import numpy as np

from tests.model.field import array, dot, eq, ints, inverse, monomials, mul, subspace
from tests.soundness.cheating import BY_MASKS, BY_MERKLE_ROOT, BY_OPENING


def add(data, index, value):
    """The message with `value` added to one of its elements."""
    elements = np.frombuffer(data, np.uint64).reshape(-1, 2).copy()
    elements[index] ^= array([value])[0]
    return elements.tobytes()


def z_claim(cheater, data):
    """Claims the sum of a & b, and not that of z."""
    weights = monomials(ints(cheater.drawn["root 0"][0]))
    return add(data, 0, dot(ints(cheater.backend.and_errors), weights))


def solve(check, *direction):
    """Moves the message along a line to where a check, which is affine on it, passes."""

    def moved(data, distance):
        for index, step in enumerate(direction):
            data = add(data, index, mul(distance, step))
        return data

    def lie(cheater, data):
        error = cheater.probe(data).checks[check]
        if not error:
            return data
        slope = error ^ cheater.probe(moved(data, 1)).checks[check]
        return moved(data, mul(error, inverse(slope)))

    return lie


def e(cheater, data):
    """Sends the claim that the lane rounds end with."""
    cheater.e_error = cheater.probe(data).checks["lanes"]
    return add(data, 0, cheater.e_error)


def y(cheater, weights, values):
    """Moves y to where its inner product with the weights fits the false e."""
    change = mul(cheater.e_error, inverse(ints(weights[0])[0]))
    values[0] ^= array([change])[0]
    cheater.changed = 0, change


def sigma(cheater, data):
    """Sends the true σ. A lie in a layer's factors or in an ε changes the weights that σ is for."""
    level = cheater.levels[0]
    on_lanes = eq([cheater.drawn[f"lane round {j}"][0] for j in range(level.log_lanes)])
    tails, on_masks = cheater.blinding.tails(level)[:-1], cheater.probe(data).on_masks
    value = dot([dot(ints(each[-level.masks :]), on_masks) for each in tails], on_lanes)
    return data[:16] + value.to_bytes(16, "little")


def tail(cheater, data):
    """Moves R* to where the claim on the masks passes."""
    level, probe = cheater.levels[0], cheater.probe(data)
    (beta,) = cheater.drawn["mu and sigma"]
    change = mul(mul(beta, probe.combined), inverse(probe.on_masks[0]))
    cheater.changed = (1 << level.log_lane_length) + level.tail - level.masks, change
    return add(data, level.tail - level.masks, change)


def leaves(cheater, data):
    """Moves lane g, where it is opened, to fit the changed coefficient of y or R*."""
    level, (index, change) = cheater.levels[0], cheater.changed
    (beta,), positions = cheater.drawn["mu and sigma"], cheater.queried[0]
    change = mul(change, inverse(beta))
    points = (positions + (1 << level.log_length)).tolist()
    opened = np.frombuffer(data, np.uint64).reshape(-1, level.width, 2).copy()
    opened[:, -1] ^= array(mul(change, basis_value(index, p)) for p in points)
    return opened.tobytes()


def basis_value(index, point):
    value = 1
    for j in range(index.bit_length()):
        if index >> j & 1:
            value = mul(value, subspace(j, point))
    return value


_THROUGH_LINCHECK = {"operands": solve("zerocheck", 1), "bit claims": solve("lincheck", 1)}

STRATEGIES = {
    "no lie": ({}, BY_MASKS),
    "z claim": ({"z claim": z_claim}, BY_MASKS),
    "a": ({"operands": solve("zerocheck", 1)}, BY_MASKS),
    "b": ({"operands": solve("zerocheck", 0, 1)}, BY_MASKS),
    "a, s": (_THROUGH_LINCHECK, BY_MASKS),
    # Adding x to s_0 and 1 to s_1 leaves Σ x^v·s_v as it was.
    "a, s with its packing kept": (
        {**_THROUGH_LINCHECK, "bit claims": solve("lincheck", 2, 1)},
        BY_MASKS,
    ),
    "a, s, e": ({**_THROUGH_LINCHECK, "e": e}, BY_OPENING),
    "a, s, e, y": ({**_THROUGH_LINCHECK, "e": e, "y": y}, BY_OPENING),
    "a, s, e, y, leaves": (
        {**_THROUGH_LINCHECK, "e": e, "y": y, "leaves 0": leaves},
        BY_MERKLE_ROOT,
    ),
    "tail": ({"tail": tail}, BY_OPENING),
    "tail, leaves": ({"tail": tail, "leaves 0": leaves}, BY_MERKLE_ROOT),
}
"""The lies that a prover with a false witness tells, and the check that then catches it."""
