"""Short serial loops of the protocol, which in Python would be much of a small proof's time."""

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements, Indices, Point
from binius_py.cpu.runtime.jit import brief_kernel, helper
from binius_py.cpu.runtime.simd import I64, U32, Elems, Vec, copy_bytes, mul

_ONE = field.to_bytes([1])


def round_weights(challenges: Point, point: Point | None = None) -> Elements:
    rounds = len(challenges)
    out = np.empty(1 + 2 * rounds, field.ELEMENT)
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


def distinct(draws: bytes, mask: int) -> tuple[Indices, Indices]:
    count = len(draws) // 4
    positions, places = np.empty(count, np.int64), np.empty(count, np.int64)
    return positions[: _distinct.entry(positions, places, draws, count, mask)], places


@helper
def _place(positions: I64, count: int, position: int) -> int:
    """How many of the increasing positions are below this one."""
    below = 0
    while count:
        half = count >> 1
        below += (positions[below + half] < position) * (count - half)
        count = half
    return below


@brief_kernel
def _distinct(positions: I64, places: I64, draws: U32, count: int, mask: int) -> int:
    found = 0
    for i in range(count):
        at = _place(positions, found, draws[i] & mask)
        if at == found or positions[at] != draws[i] & mask:
            copy_bytes(positions + (at + 1), positions + at, 8 * (found - at))
            positions[at] = draws[i] & mask
            found += 1
    for i in range(count):
        places[i] = _place(positions, found, draws[i] & mask)
    return found


def sibling_nodes(positions: Indices, depth: int) -> Indices:
    out, level = np.empty(len(positions) * depth, np.int64), positions.astype(np.int64)
    return out[: _sibling_nodes.entry(out, level, len(level), depth)]


@brief_kernel
def _sibling_nodes(out: I64, level: I64, count: int, depth: int) -> int:
    """Overwrites each level with its parents, and returns how many siblings there are."""
    for i in range(count):
        level[i] += 1 << depth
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
