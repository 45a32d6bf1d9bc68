"""A shuffle's tree of products. A vector holds both sides of two neighbouring entries."""

import numpy as np

from binius_py.core.field import Elements, Indices
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel, unrolled
from binius_py.cpu.runtime.simd import (
    I64,
    LANES,
    Elems,
    Index,
    Vec,
    least,
    load,
    mul,
    prefetch,
    shuffle,
    store,
)
from binius_py.cpu.runtime.threads import parallel_for
from binius_py.cpu.sumcheck.vectors import AHEAD, GRAIN


def _layer(entries: int) -> Elements:
    layer = memory.elements(2, entries + entries % 2)
    layer[1, -2:] = 1, 0
    return layer


@helper
def _put(layer: Elems, half: int, i: int, left: Vec, right: Vec) -> None:
    entry = layer + ((i & 1) * half + (i & -2))
    entry[0], entry[1] = left, right


def leaves(left: Elements, right: Elements, bounds: Indices, shifts: Elements) -> Elements:
    layer = _layer(len(left))
    arguments = layer, layer.shape[1], left, right, bounds, np.ascontiguousarray(shifts)
    parallel_for(_leaves, len(left), GRAIN, *arguments)
    return layer


@unrolled
def _put_sides(layer: Elems, half: Index, i: Index, left: Vec, right: Vec) -> None:
    store(layer, i, shuffle(left, right, [0, 4, 2, 6], 128))
    store(layer, half + i, shuffle(left, right, [1, 5, 3, 7], 128))


@kernel
def _leaves(
    i: int,
    stop: int,
    layer: Elems,
    half: int,
    left: Elems,
    right: Elems,
    bounds: I64,
    shifts: Elems,
) -> None:
    shuffle_number = 0
    while i < stop:
        while bounds[shuffle_number + 1] <= i:
            shuffle_number += 1
        end, shift = least(bounds[shuffle_number + 1], stop), shifts[shuffle_number]
        while i < end:
            if i & 1 == 0 and i + LANES <= end:
                prefetch(left, i + AHEAD)
                prefetch(right, i + AHEAD)
                _put_sides(layer, half, i, load(left, i) ^ shift, load(right, i) ^ shift)
                i += LANES
            else:
                _put(layer, half, i, left[i] ^ shift, right[i] ^ shift)
                i += 1


def next_layer(below: Elements) -> Elements:
    entries = below.shape[1] // 2
    layer = _layer(entries)
    parallel_for(_multiply, entries, GRAIN // 2, layer, layer.shape[1], below[0], below[1])
    return layer


@unrolled
def _put_entries(layer: Elems, half: Index, i: Index, low: Vec, high: Vec) -> None:
    store(layer, i, shuffle(low, high, [0, 1, 4, 5], 128))
    store(layer, half + i, shuffle(low, high, [2, 3, 6, 7], 128))


@kernel
def _multiply(start: int, stop: int, layer: Elems, half: int, even: Elems, odd: Elems) -> None:
    whole = stop - (stop - start) % LANES
    for i in range(start, whole, LANES):
        x, y = even + 2 * i, odd + 2 * i
        for at in range(0, 2 * LANES, LANES):
            prefetch(x, at + AHEAD)
            prefetch(y, at + AHEAD)
        _put_entries(
            layer, half, i, mul(load(x, 0), load(y, 0)), mul(load(x, LANES), load(y, LANES))
        )
    for i in range(whole, stop):
        _put(layer, half, i, mul(even[2 * i], odd[2 * i]), mul(even[2 * i + 1], odd[2 * i + 1]))
