"""Slices whose start only the prover knows."""

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.core.word_types import BIT, WordType
from binius_py.frontend.language.arrays import CLASSES, A, Array, apply
from binius_py.frontend.language.views import view
from binius_py.frontend.tracing import gates, signs
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.host import decode
from binius_py.frontend.tracing.scopes import CONSTANT, ChipScope, current
from binius_py.frontend.tracing.versions import traced_version


def as_index(index: Array) -> Array:
    """As unsigned words. A negative index is unsatisfiable."""
    if not index.signed:
        return index
    apply(check_sign, (index,), ())
    return view(index, CLASSES[WordType(index.width)])


def check_sign(g: Graph, index: int) -> tuple[()]:
    g.assert_zero(signs.sign(g, index), "a negative index is out of range")
    return ()


def barrel_shift(words: A, start: Array, size: int) -> A:
    """Shifts by each bit of the start, highest first, keeping only what lower bits can reach."""
    if start.width == 1:
        raise CircuitError("a slice cannot start at a condition; write where(condition, x, y)")
    if not words.ndim or not 0 <= size <= words.shape[0]:
        raise CircuitError(f"words of shape {words.shape} have no slice of {size} rows")
    last, entry, axis = min(len(words) - size, start.word.most), words.shape[1:], start.ndim
    start = as_index(start)
    apply(check_start, (start,), (), last, f"a slice of {size} from {len(words)} rows")
    rows = words._broadcast(start.shape + words.shape).swapaxes(0, axis)
    stages = last.bit_length() if size else 0
    if stages:
        bits = view(start[..., None], CLASSES[BIT])
        bits = bits.reshape(*start.shape, 1, *[1] * len(entry), start.width).swapaxes(0, axis)
    for stage in reversed(range(stages)):
        step = 1 << stage
        kept, moved = rows[: size + step - 1], rows[step : size + 2 * step - 1]
        (rows,) = apply(gates.select, (bits[..., stage], moved, kept[: len(moved)]), (type(words),))
        if len(moved) < len(kept):
            rows = rows._join([rows, kept[len(moved) :]], 0)
    return rows[:size].swapaxes(0, axis)


def check_start(g: Graph, start: int, last: int, what: str) -> tuple[()]:
    fits = gates.at_least(g, g.const(g.width[start], last), start)
    return gates.assert_set(g, fits, f"an index is out of range for {what}")


def counts_up(words: Array, offset: Array) -> bool:
    """Whether adding the offset gives consecutive words along the last axis."""
    if not words.ndim or offset.shape[-1:] not in ((), (1,)) or traced_version() == 1:
        return False
    if words._scope is not CONSTANT:
        return words._counts_up
    return words.shape[-1] > 1 and bool((np.diff(decode(words._data, words.width)) == 1).all())


def is_slice(table: Array, index: Array) -> bool:
    """Whether table[index] is best done as a slice.

    Outside a chip, look-ups share what they pay for the table, and a barrel shifter pays it each
    time.
    """
    if not index._counts_up or not table.ndim:
        return False
    size, length = index.shape[-1], min(table.shape[0], index.word.most + 1)
    inside = isinstance(current(), ChipScope) and table._scope is not CONSTANT
    return size <= length and (inside or 2 * size >= length)


def slice_at(table: A, index: Array) -> A:
    """table[index], for an index that counts up."""
    rows, size = table[: index.word.most + 1], index.shape[-1]
    if len(rows) >> index.width:  # every word has a row, so the index may wrap round to 0
        rows = rows._join([rows, rows[: size - 1]], 0)
    return barrel_shift(rows, index[..., 0], size)
