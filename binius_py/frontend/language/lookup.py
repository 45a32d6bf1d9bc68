"""Look-up by an index that only the prover knows."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import Array, apply
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.scopes import CONSTANT

A = TypeVar("A", bound=Array)

_BUILT_IN_WORDS = 1 << 12  # a constant table of up to this many words becomes part of a gate


def look_up(table: A, index: Array, bit: Callable[[Any, int], Array]) -> A:
    """table[index], for a word in each entry: a tree of selections, one level for each bit.

    `bit(index, position)` gives one of those bits.
    """
    if index.width == 1:
        raise CircuitError("conditions cannot index an array; write where(condition, x, y)")
    if not table.ndim or not len(table):
        raise CircuitError(f"there is nothing to look up in words of shape {table.shape}")
    if not len(table) >> index.width:
        apply(check_index, (index,), (), len(table))
    table, entry = table[: 1 << index.width], table.shape[1:]
    if table._scope is CONSTANT and 0 < table.size <= _BUILT_IN_WORDS:
        values = np.ascontiguousarray(table._data).view(f"<u{table._data.shape[-1]}")
        columns = tuple(map(tuple, values.reshape(len(table), -1).T.tolist()))
        words = apply(
            constant_look_up, (index,), [type(table)] * len(columns), columns, table.width
        )
        joined = table._join([word[..., None] for word in words], index.ndim)
        return joined.reshape(*index.shape, *entry)
    rows = table.reshape(len(table), *[1] * index.ndim, *entry)
    index = index.reshape(*index.shape, *[1] * len(entry))
    if len(rows) == 1:
        return apply(gates.select, (bit(index, 0), rows[0], rows[0]), (type(table),))[0]
    for position in range((len(table) - 1).bit_length()):
        operands = (bit(index, position), rows[1::2], rows[:-1:2])
        (pairs,) = apply(gates.select, operands, (type(table),))
        if len(rows) % 2:
            pairs = table._join([pairs, rows[-1:]._broadcast((1, *pairs.shape[1:]))], 0)
        rows = pairs
    return rows[0]


def check_index(g: Graph, index: int, length: int) -> tuple[()]:
    message = f"an index is out of range for a length of {length}"
    if length.bit_count() == 1:
        g.assert_zero(g.shr(index, length.bit_length() - 1), message)
        return ()
    return gates.assert_set(g, gates.less(g, index, g.const(g.width[index], length)), message)


def constant_look_up(
    g: Graph, index: int, columns: tuple[tuple[int, ...], ...], width: int
) -> tuple[int, ...]:
    """Each column's entry at the index.

    A run of 2^k constants is linear in the products of the index's k low bits, which cost one bit
    each and serve every run. A tree of selections then picks the run.
    """
    bits = (len(columns[0]) - 1).bit_length()
    entry = width * len(columns)
    low = min(range(bits + 1), key=lambda k: (1 << k) + (entry << bits - k))
    monomials = [g.const(1, 1)]
    for position in range(low):
        monomials += [g.and_(m, gates.bit(g, index, position)) for m in monomials]
    masks = [g.spread(monomial, width) for monomial in monomials]
    results = []
    for column in columns:
        runs = [
            _run(g, column[i : i + len(masks)], masks) for i in range(0, len(column), len(masks))
        ]
        for position in range(low, bits):
            chosen = gates.bit(g, index, position)
            pairs = zip(runs[1::2], runs[::2], strict=False)
            runs = [gates.select(g, chosen, *pair) for pair in pairs] + runs[len(runs) & ~1 :]
        results.append(runs[0])
    return tuple(results)


def _run(g: Graph, values: tuple[int, ...], masks: list[int]) -> int:
    """The values' algebraic normal form, evaluated at the monomials."""
    coefficients = list(values)
    for position in range((len(values) - 1).bit_length()):
        for i in range(len(values)):
            if i >> position & 1:
                coefficients[i] ^= coefficients[i ^ 1 << position]
    word = g.const(g.width[masks[0]], 0)
    for mask, coefficient in zip(masks, coefficients, strict=False):
        word = g.xor(word, g.mask(mask, coefficient))
    return word
