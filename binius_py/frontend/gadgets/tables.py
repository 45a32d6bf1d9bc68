"""Tables that are read, written or summed into at private addresses.

Each cell passes a *state* from hand to hand. The table gives the first, each access takes one and
gives the next, and the table takes the last. One shuffle says that what is taken is what is given.
It remains to rule out accesses that only pass states round among themselves:

- A *count* goes up by one at each access, so a cycle would need 2^32 of them. Every access is then
  on its cell's one chain, in some order. That is enough for reads and for sums.
- A *time* is the access's number, and must be later than the time that it takes. Then the chain is
  in the program's order, as writes need (Blum, Evans, Gemmell, Kannan and Naor, 1991).

An address past the end has no chain to be on.
"""

import math

from binius_py.core import limits
from binius_py.core.operations import Mode
from binius_py.core.word_types import BIT, WordType
from binius_py.frontend.gadgets.relations import (
    Held,
    Nodes,
    Part,
    Rule,
    bytes_for,
    defer,
    hold,
    shuffle,
    tags,
    typed,
)
from binius_py.frontend.gadgets.running import Cells, counting, full
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph

STAMP_BYTES = 4
"""Of a count or a time."""

SUM_BYTES = 8


class LookupTable:
    """Rows of words of one type, for a scope and for the scans inside it."""

    def __init__(self, scope: CircuitScope, entries: Addresses, word: WordType) -> None:
        """The entries have shape (tables, length, bytes). Several take only one call, to read."""
        self.cells, self.word, self.written = Cells.of(scope, entries), word, False
        scope.recording.note((self, "first"), entries)
        scope.recording.note((self, "last"), self.cells.contents)
        scope.trace.conclusions[self] = self._prove

    def read(self, scope: CircuitScope, index: Addresses) -> Addresses:
        old = self.cells.access(scope, Mode.LOAD, index)
        self._note(scope, index=index, old=old, new=old)
        return old

    def write(self, scope: CircuitScope, index: Addresses, new: Addresses) -> None:
        self.written = True
        self._note(scope, index=index, old=self.cells.access(scope, Mode.SWAP, index, new), new=new)

    def _note(self, scope: CircuitScope, **columns: Addresses) -> None:
        for name, x in columns.items():
            rows = addresses.reshape(x, (x.size // x.shape[-1], x.shape[-1]))
            scope.recording.note((self, name), rows)

    def _prove(self, scope: CircuitScope) -> None:
        if (self, "index") not in scope.recording.notes:
            return

        def noted(name: str) -> Addresses:
            x, uses = scope.noted((self, name)), self.cells.memories
            return addresses.reshape(x, (uses, x.size // x.shape[-1] // uses, x.shape[-1]))

        def words(name: str) -> Part:
            return typed(noted(name), self.word)

        chains = _Chains(scope, noted("index"), self.cells.length)
        if self.written:
            now = counting(scope, 1, math.prod(chains.shape), STAMP_BYTES)
            now = addresses.reshape(now, (*chains.shape, STAMP_BYTES))
            then, last_time = chains.stamps(Mode.SWAP, now)
            held = chains.accesses(
                _memory_access, old=words("old"), new=words("new"), stamp=then, next=now
            )
            entries = chains.entries(
                _table_entry, first=words("first"), last=words("last"), stamp=last_time
            )
            chains.close(held, entries, "old", "new", "first", "last")
        else:
            count, last_count = chains.counts()
            held = chains.accesses(_table_read, value=words("old"), stamp=count)
            entries = chains.entries(_table_entry, value=words("first"), stamp=last_count)
            chains.close(held, entries, "value", "value", "value", "value")


def counts_by_group(scope: CircuitScope, index: Addresses, length: int) -> Addresses:
    """For each address, how many rows have it: the last counts of a table with no values."""
    cells = Cells.of(scope, full(scope, (1, length), 0, STAMP_BYTES))
    count = cells.access(scope, Mode.ADD, index, full(scope, index.shape[:1], 1, 1))
    rows = (addresses.index(x, (None,)) for x in (index, count))
    defer(scope, _prove_counts, BIT, *rows, cells.contents)
    return scope.widened(addresses.index(cells.contents, (0,)), SUM_BYTES)


def _prove_counts(
    scope: CircuitScope, _: WordType, index: Addresses, count: Addresses, last_count: Addresses
) -> None:
    chains = _Chains(scope, index, last_count.shape[1])
    held = chains.accesses(_table_read, stamp=count)
    chains.close(held, chains.entries(_table_entry, stamp=last_count))


def sums_by_group(
    scope: CircuitScope, index: Addresses, weights: Addresses, word: WordType, length: int
) -> Addresses:
    """For each address, the sum of the weights of its rows."""
    cells = Cells.of(scope, full(scope, (1, length), 0, SUM_BYTES))
    old = cells.access(scope, Mode.ADD, index, weights)
    rows = (addresses.index(x, (None,)) for x in (index, weights, old))
    defer(scope, _prove_sums, word, *rows, cells.contents)
    return addresses.index(cells.contents, (0,))


def _prove_sums(
    scope: CircuitScope,
    word: WordType,
    index: Addresses,
    weights: Addresses,
    old: Addresses,
    totals: Addresses,
) -> None:
    chains = _Chains(scope, index, totals.shape[1])
    count, last_count = chains.counts()
    held = chains.accesses(_group_term, old=old, weight=typed(weights, word), stamp=count)
    entries = chains.entries(_group_total, last=totals, stamp=last_count)
    chains.close(held, entries, "old", "new", "first", "last")


class _Chains:
    """What all have in common: accesses, shaped (uses, rows), to `length` cells in each use."""

    def __init__(self, scope: CircuitScope, index: Addresses, length: int) -> None:
        self.scope, self.length, self.shape = scope, length, index.shape[:2]
        limits.check(math.prod(self.shape), limits.ACCESSES, "accesses to one table")
        self.index = scope.widened(index, bytes_for(length))

    def stamps(self, mode: Mode, operand: Addresses) -> tuple[Addresses, Addresses]:
        """The stamp that each access takes, and each cell's last."""
        cells = Cells.of(self.scope, full(self.scope, (self.shape[0], self.length), 0, STAMP_BYTES))
        return cells.access(self.scope, mode, self.index, operand), cells.contents

    def counts(self) -> tuple[Addresses, Addresses]:
        return self.stamps(Mode.ADD, full(self.scope, self.shape, 1, 1))

    def accesses(self, rule: Rule, **fields: Part) -> Held:
        return hold(self.scope, rule, index=self.index, use=tags(self.scope, *self.shape), **fields)

    def entries(self, rule: Rule, **fields: Part) -> Held:
        shape, size = (self.shape[0], self.length), self.index.shape[-1]
        index = addresses.broadcast(counting(self.scope, 0, self.length, size), (*shape, size))
        return hold(self.scope, rule, index=index, use=tags(self.scope, *shape), **fields)

    def close(self, accesses: Held, entries: Held, *values: str) -> None:
        """Any `values` name what an access takes and gives, and what an entry gives and takes."""
        old, new, first, last = (("use", "index", *values[i : i + 1]) for i in range(4))
        taken = accesses.spans(*old, "stamp") + entries.spans(*last, "stamp")
        given = accesses.spans(*new, "next") + entries.spans(*first, "zero")
        shuffle(self.scope, taken, given)


def _table_entry(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {"zero": [g.const(8 * STAMP_BYTES, 0)]}


def _table_read(g: Graph, stamp: Nodes, **_: Nodes) -> dict[str, Nodes]:
    return {"next": [gates.add(g, stamp[0], g.const(8 * STAMP_BYTES, 1))]}


def _memory_access(g: Graph, stamp: Nodes, next: Nodes, **_: Nodes) -> dict[str, Nodes]:
    gates.assert_set(g, gates.less(g, stamp[0], next[0]), "an access takes a later one's value")
    return {}


def _group_term(g: Graph, old: Nodes, weight: Nodes, stamp: Nodes, **_: Nodes) -> dict[str, Nodes]:
    new = gates.add(g, old[0], g.cast(weight[0], 8 * SUM_BYTES))
    return {"new": [new], **_table_read(g, stamp)}


def _group_total(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {"first": [g.const(8 * SUM_BYTES, 0)], **_table_entry(g)}
