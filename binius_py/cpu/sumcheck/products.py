"""The rounds of a sumcheck of a product, each of which is one pass.

A pass over one column writes in place unless threads share it. But the first to bind writes new
arrays, since the given ones may lack room for a whole last item.
"""

from typing import Any

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point, Rounds
from binius_py.core.field import Elements
from binius_py.core.tails import ROUND_BYTES, Tail
from binius_py.cpu.commit import blake3
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import LANES, U32, Elems, Vec, as_u32
from binius_py.cpu.runtime.threads import BRIEF, parallel_for, parallel_halving
from binius_py.cpu.sumcheck.passes import (
    PAIRS,
    SEGMENT,
    bind_last,
    narrow_round,
    total,
    wide_round,
)
from binius_py.cpu.sumcheck.tensors import monomials
from binius_py.cpu.sumcheck.vectors import GRAIN

_ONE = field.to_array([1])


def product_rounds(
    a: Elements, b: Elements, rounds: int, point: Point | None = None
) -> Rounds[tuple[Elements, Elements]]:
    inner = a.shape[1]
    if 1 < inner < LANES:
        return _widened_rounds(a, b, rounds)
    weights = None if point is None else monomials(point[1:], (len(a) + 1) // 2)
    a, b = (rows if rows.flags.carray else rows.copy() for rows in (a, b))
    return weighted_rounds(a, b, rounds, weights)


def _widened_rounds(a: Elements, b: Elements, rounds: int) -> Rounds[tuple[Elements, Elements]]:
    inner = a.shape[1]
    a, b = (np.concatenate([rows, np.zeros_like(rows)], axis=1) for rows in (a, b))
    a, b = yield from product_rounds(a, b, rounds)
    return a[:inner], b[:inner]


def weighted_rounds(
    a: Elements,
    b: Elements,
    rounds: int,
    weights: Elements | None,
    message: tuple[int, int] | None = None,
    in_place: bool = False,
) -> Rounds[tuple[Elements, Elements]]:
    """`weights` has one for each pair of rows. `message` is the first, if it is known already.

    With `in_place`, one column that has room for a whole last item takes no more memory, and
    threads share its passes less well.
    """
    if not rounds:
        return a[0], b[0]
    rows, inner = a.shape[:2]
    body = narrow_round if inner == 1 else wide_round
    size = PAIRS if inner == 1 else min(inner, SEGMENT)
    grain, challenge = GRAIN // 4 // size, 0
    pitch, spread = inner, parallel_halving if in_place else parallel_for
    table, stride = (_ONE, 0) if weights is None else (weights, 1)
    for j in range(rounds):
        binds = 1 if j else 0
        items = -(-((rows - 1 >> 1 + binds) + 1) * inner // size)
        x, y = a, b
        if inner == 1 and not in_place and (j == 1 or (j and items >= 2 * grain)):
            x, y = memory.elements(2 * items * size), memory.elements(2 * items * size)
        if j or message is None:
            places = (x, y) if inner == 1 else (inner, pitch)
            arguments = a, b, rows, *places, binds, challenge, table, stride << j
            if items <= grain // BRIEF:
                message = body.brief(0, items, *arguments)
            else:
                message = total(spread(body, items, grain, *arguments))
            del arguments, places
        a, b, rows, pitch = x, y, rows + binds >> binds, pitch << binds
        if items >= 2 * grain or j == rounds - 1 or not (j or inner > 1):
            challenge = yield message
            continue
        tail = _Tail(message)
        tail.later, tail.brief = rounds - 1 - j, items <= grain // BRIEF
        tail.arguments = a, b, rows, inner, pitch, size, table, stride << j
        challenge = yield tail
        if tail.taken:
            for _ in range(tail.later):
                challenge, rows, pitch = (yield message), rows + 1 >> 1, 2 * pitch
            break
    out = memory.elements(2, inner)
    pitch = 1 if inner == 1 else pitch
    parallel_for(bind_last, inner, GRAIN // 2, out, inner, a, b, rows, pitch, challenge)
    return out[0], out[1]


class _Tail(Tail):
    """Binds its arrays in place."""

    brief: bool
    arguments: tuple[Any, ...]
    taken = False

    def run(self, challenge: int, sent: bytearray, state: bytearray) -> list[int]:
        self.taken, challenges = True, np.empty(self.later, field.ELEMENT)
        last_rounds = _last_rounds.brief if self.brief else _last_rounds.entry
        last_rounds(*self.arguments, self.later, challenge, sent, state, challenges)
        return field.to_ints(challenges)


_narrow, _wide = helper(narrow_round.function), helper(wide_round.function)


@kernel
def _last_rounds(
    a: Elems,
    b: Elems,
    rows: int,
    inner: int,
    pitch: int,
    size: int,
    weights: Elems,
    stride: int,
    rounds: int,
    challenge: Vec,
    sent: Elems,
    state: U32,
    challenges: Elems,
) -> None:
    for j in range(rounds):
        items, stride = -(-((rows - 1 >> 2) + 1) * inner // size), 2 * stride
        if inner == 1:
            message = _narrow(0, items, a, b, rows, a, b, 1, challenge, weights, stride)
        else:
            message = _wide(0, items, a, b, rows, inner, pitch << j, 1, challenge, weights, stride)
        sent[2 * j] ^= message[0]
        sent[2 * j + 1] ^= message[1]
        blake3.ratchet(state, as_u32(sent + 2 * j), ROUND_BYTES, as_u32(challenges + j))
        challenge, rows = challenges[j], rows + 1 >> 1
