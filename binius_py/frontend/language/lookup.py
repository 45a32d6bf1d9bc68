"""Look-up by an index that only the prover knows.

Selecting costs each read a share of the whole table. A `LookupTable` costs each entry once, and
each read a few words. So an array's reads select, until they would have paid for a `LookupTable`.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from blake3 import blake3

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.frontend.gadgets.tables import LookupTable
from binius_py.frontend.language.arrays import Array, apply
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.linking.maps import Shape, Strided, Whole
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.scopes import CONSTANT, current
from binius_py.frontend.tracing.symbols import Tally
from binius_py.frontend.tracing.versions import traced_version

A = TypeVar("A", bound=Array)
Bit = Callable[[Any, int], Array]
"""`bit(index, position)` gives one bit of each word."""

_BUILT_IN_WORDS = 1 << 12  # a constant table of up to this many words can become part of a gate

# In committed bits, or what takes as long to prove. These decide fingerprints.
ROW_BITS = 160
"""What an entry of a `LookupTable` costs beside its value, and so does a read."""
TABLE_BITS = 1 << 17
"""What it costs to have one at all."""
_COLUMN_BITS = 256  # for each bit of an entry, which widens two chips


def look_up(table: A, index: Array, bit: Bit) -> A:
    """table[index]"""
    require_index(index)
    if not table.ndim or not len(table):
        raise CircuitError(f"there is nothing to look up in words of shape {table.shape}")
    if (found := from_tables(table, index, 0)) is not None:
        return found
    table, entry = reachable(table, index), table.shape[1:]
    if _is_built_in(table):
        values = np.ascontiguousarray(table._data).view(f"<u{table._data.shape[-1]}")
        columns = tuple(map(tuple, values.reshape(len(table), -1).T.tolist()))
        words = apply(
            constant_look_up, (index,), [type(table)] * len(columns), columns, table.width
        )
        joined = table._join([word[..., None] for word in words], index.ndim)
        return joined.reshape(*index.shape, *entry)
    rows = table.reshape(len(table), *[1] * index.ndim, *entry)
    return select(rows, index.reshape(*index.shape, *[1] * len(entry)), bit)


def require_index(index: Array) -> None:
    if index.width == 1:
        raise CircuitError("conditions cannot index an array; write where(condition, x, y)")


def reachable(table: A, index: Array) -> A:
    """The entries that such words can name. It asserts that each names one."""
    if not len(table) >> index.width:
        apply(check_index, (index,), (), len(table))
    return table[: 1 << index.width]


def select(rows: A, index: Array, bit: Bit) -> A:
    """A tree of selections, with a level for each bit. The index broadcasts against a row."""
    if len(rows) == 1:
        return apply(gates.select, (bit(index, 0), rows[0], rows[0]), (type(rows),))[0]
    for position in range((len(rows) - 1).bit_length()):
        operands = (bit(index, position), rows[1::2], rows[:-1:2])
        (pairs,) = apply(gates.select, operands, (type(rows),))
        if len(rows) % 2:
            pairs = rows._join([pairs, rows[-1:]._broadcast((1, *pairs.shape[1:]))], 0)
        rows = pairs
    return rows[0]


def _is_built_in(table: Array) -> bool:
    return table._scope is CONSTANT and 0 < table.size <= _BUILT_IN_WORDS


@dataclass
class _Reads:
    """Of one array: the bits that a `LookupTable` would have saved so far, and then that table."""

    saved: int = 0
    table: LookupTable | None = None


def from_tables(words: A, index: Array, lead: int) -> A | None:
    """The rows that the index names, unless selecting them is cheaper.

    `lead` is 0 for one table, or 1 if the first axis of both arrays goes over several.
    """
    scope, entry = current(), words.shape[lead + 1 :]
    if not isinstance(scope, CircuitScope) or traced_version() == 1 or not words.size * index.size:
        return None
    if isinstance(scope, Tally):
        summary = summarised(scope, words, lead)
        data = summarised_read(scope, summary, index, words._data.shape[lead + 1 :])
    elif table := _table_if_it_pays(scope, words, index, lead):
        count_as_checked(scope, index, words.shape[lead])
        data = table.read(scope, index._in(scope))
    else:
        return None
    return rows_of(words, data, index, entry)


def _table_if_it_pays(
    scope: CircuitScope, words: Array, index: Array, lead: int
) -> LookupTable | None:
    if words.shape[lead] > 1 << index.width:
        words = words[(slice(None),) * lead + (slice(1 << index.width),)]
    length, bits = words.shape[lead], math.prod(words.shape[lead + 1 :]) * words.width
    if not lead and _is_built_in(words):
        selecting = min(_constant_costs(length, bits)) + 2 * index.width
    else:
        selecting = 3 * bits * (length - 1)  # each selection commits two entries and its own
    if (
        selecting <= bits + ROW_BITS
        or math.prod(words._data.shape[lead + 1 :]) > limits.ENTRY_BYTES
    ):
        return None
    if lead:
        reads, owner, tables = _Reads(), scope, len(words)
    else:
        home = words._scope if isinstance(words._scope, CircuitScope) else scope.root
        reads, owner, tables = _reads_of(scope, words), home, 1
    owner.has_tables = True
    reads.saved += (selecting - bits - ROW_BITS) * index.size * scope.repeats
    price = TABLE_BITS + owner.repeats * tables * length * (bits + ROW_BITS)
    price += _COLUMN_BITS * bits
    if reads.table is None and reads.saved > price:
        data = words._in(owner)
        entries = addresses.reshape(data, (tables, length, data.size // (tables * length)))
        reads.table = LookupTable(owner, entries, words.word)
    return reads.table


def count_as_checked(scope: CircuitScope, index: Array, length: int) -> None:
    """That the index is in range is an assertion on it, unless every word is."""
    if not length >> index.width:
        scope.trace.marks.checked |= index._marks


def summarised(scope: Tally, words: Array, lead: int = 0) -> Addresses:
    """A symbol for each table."""
    name = "table", words.shape[lead:]
    return scope.gadget(name, words.shape[:lead], [words._in(scope)], (1,), False)


def summarised_read(scope: Tally, summary: Addresses, index: Array, entry: Shape) -> Addresses:
    *lead, _ = summary.shape
    padded = addresses.reshape(summary, (*lead, *[1] * (index.ndim - len(lead)), 1))
    arguments = [scope.broadcast(padded, (*index.shape, 1)), index._in(scope)]
    return scope.gadget("read", index.shape, arguments, entry, True)


def rows_of(table: A, data: Addresses, index: Array, entry: Shape) -> A:
    data = addresses.reshape(data, (*index.shape, *entry, table._data.shape[-1]))
    return table._wrap(data, current(), table._marks | index._marks | NOT_CONSTANT)


def _reads_of(scope: CircuitScope, words: Array) -> _Reads:
    """Arrays with the same bytes, in the same scope, share theirs."""
    data, known = words._data, scope.trace.tables
    if words._scope is not CONSTANT:
        words._in(scope)
    if id(data) not in known:
        if isinstance(data, Strided):
            base = data.base.buffer if isinstance(data.base, Whole) else data.base
            content: Hashable = base, data.start, data.strides
        else:
            content = blake3(np.ascontiguousarray(data).tobytes()).digest()
        reads = known.setdefault((words._scope, words.width, data.shape, content), _Reads())
        known[id(data)] = reads, data  # held, so that no other array gets its id
    return known[id(data)][0]


def _constant_costs(length: int, entry: int) -> list[int]:
    """The bits of `constant_look_up`, by the number of low bits whose products it takes."""
    bits = (length - 1).bit_length()
    return [(1 << low) + (entry << bits - low) for low in range(bits + 1)]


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
    costs = _constant_costs(len(columns[0]), width * len(columns))
    bits, low = len(costs) - 1, costs.index(min(costs))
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
