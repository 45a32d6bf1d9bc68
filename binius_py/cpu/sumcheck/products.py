"""The rounds of a sumcheck of a product, each of which is one pass.

A pass over one column writes in place unless threads share it.
"""

from functools import partial
from typing import Any

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Point, Rounds
from binius_py.core.field import Elements
from binius_py.core.tails import ROUND_BYTES, LaterRounds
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
    return weighted_rounds(_writable(a), _writable(b), rounds, weights)


def _writable(rows: Elements) -> Elements:
    """A pass over one column writes a whole item, however few the rows are."""
    if rows.shape[1] > 1 or len(rows) >= 2 * PAIRS:
        return rows if rows.flags.carray else rows.copy()
    roomy = memory.elements(2 * PAIRS, 1)[: len(rows)]
    roomy[:] = rows
    return roomy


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

    One column must have room for an item. With `in_place` it takes no more memory, and threads
    share its passes less well.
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
        if inner == 1 and not in_place and j and items >= 2 * grain:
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
        if items >= 2 * grain or j == rounds - 1:
            challenge = yield message
            continue
        last_rounds = _last_rounds.brief if items <= grain // BRIEF else _last_rounds.entry
        given = a, b, rows, inner, pitch, size, table, stride << j, rounds - j, *message
        challenge = yield (
            tail := LaterRounds(message, rounds - j, partial(_run, last_rounds, given))
        )
        if tail.taken:
            for _ in range(tail.rounds - 1):
                challenge, rows, pitch = (yield message), rows + 1 >> 1, 2 * pitch
            break
    out = memory.elements(2, inner)
    pitch = 1 if inner == 1 else pitch
    parallel_for(bind_last, inner, GRAIN // 2, out, inner, a, b, rows, pitch, challenge)
    return out[0], out[1]


def _run(
    last_rounds: Any, given: tuple[Any, ...], sent: bytearray, state: bytearray, _: int
) -> list[int]:
    challenges = np.empty(len(sent) // ROUND_BYTES, field.ELEMENT)
    last_rounds(*given, sent, state, challenges)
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
    at_one: Vec,
    leading: Vec,
    sent: Elems,
    state: U32,
    challenges: Elems,
) -> None:
    """From the first round's message on. Binds the arrays in place."""
    sent[0] ^= at_one
    sent[1] ^= leading
    for j in range(rounds):
        blake3.ratchet(state, as_u32(sent + 2 * j), ROUND_BYTES, as_u32(challenges + j))
        if j == rounds - 1:
            break
        challenge = challenges[j]
        items, stride = -(-((rows - 1 >> 2) + 1) * inner // size), 2 * stride
        if inner == 1:
            message = _narrow(0, items, a, b, rows, a, b, 1, challenge, weights, stride)
        else:
            message = _wide(0, items, a, b, rows, inner, pitch << j, 1, challenge, weights, stride)
        sent[2 * j + 2] ^= message[0]
        sent[2 * j + 3] ^= message[1]
        rows = rows + 1 >> 1
