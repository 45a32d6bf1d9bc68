"""Short serial loops of the protocol, which in Python would be much of a small proof's time."""

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements, Indices, Point
from binius_py.cpu.runtime.jit import brief_kernel
from binius_py.cpu.runtime.simd import I64, Elems, Vec, mul

_ONE = field.to_bytes([1])


def round_weights(challenges: Point, point: Point | None = None) -> Elements:
    rounds = len(challenges)
    out = np.empty((1 + 2 * rounds, 2), np.uint64)
    bases = _ONE * rounds if point is None else field.to_bytes(point)
    _round_weights.entry(out, field.to_bytes(challenges), bases, rounds, 1)
    return out


@brief_kernel
def _round_weights(out: Elems, challenges: Elems, bases: Elems, rounds: int, one: Vec) -> None:
    """Going backwards scales each message just once."""
    later = one
    for back in range(rounds):
        j = rounds - 1 - back
        on_one = mul(later, challenges[j])
        later ^= on_one
        out[2 * j + 1] = on_one ^ mul(later, bases[j])
        out[2 * j + 2] = mul(later, challenges[j])
    out[0] = later


def add_at(target: Elements, places: Indices, values: Elements) -> None:
    places, values = np.ascontiguousarray(places, np.int64), np.ascontiguousarray(values)
    _add_at.entry(target, places, values, len(places))


@brief_kernel
def _add_at(target: Elems, places: I64, values: Elems, count: int) -> None:
    for i in range(count):
        target[places[i]] ^= values[i]


def sibling_nodes(positions: Indices, depth: int) -> Indices:
    out = np.empty(len(positions) * depth, np.int64)
    level = positions.astype(np.int64) + (1 << depth)
    return out[: _sibling_nodes(out, level, len(level), depth)]


@brief_kernel
def _sibling_nodes(out: I64, level: I64, count: int, depth: int) -> int:
    """Overwrites each level with its parents, and returns how many siblings there are."""
    found = 0
    for _ in range(depth):
        child = parents = 0
        while child < count:
            node = level[child]
            child += 1
            if child < count and level[child] == node ^ 1:
                child += 1
            else:
                out[found] = node ^ 1
                found += 1
            level[parents] = node >> 1
            parents += 1
        count = parents
    return found
