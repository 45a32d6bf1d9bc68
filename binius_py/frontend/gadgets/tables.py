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

from binius_py.core import limits
from binius_py.core.operations import Mode
from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets.relations import (
    Field,
    Held,
    Nodes,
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


class Table:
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

        def words(name: str) -> Field:
            return typed(noted(name), self.word)

        chains = _Chains(scope, noted("index"), self.cells.length)
        if self.written:
            (uses, rows), size = chains.shape, STAMP_BYTES
            now = addresses.reshape(counting(scope, 1, uses * rows, size), (uses, rows, size))
            then = chains.stamps.access(scope, Mode.SWAP, chains.index, now)
            held = chains.accesses(
                _memory_access, old=words("old"), new=words("new"), stamp=then, now=now
            )
            entries = chains.entries(_table_entry, first=words("first"), last=words("last"))
            chains.close(held, entries, ("old", "new", "first", "last"), next_stamp="now")
        else:
            held = chains.accesses(_table_read, value=words("old"), stamp=chains.counts())
            chains.close(held, chains.entries(_table_entry, value=words("first")), ("value",) * 4)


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
    chains, weight = _Chains(scope, index, totals.shape[1]), typed(weights, word)
    held = chains.accesses(_group_term, old=old, weight=weight, stamp=chains.counts())
    chains.close(held, chains.entries(_group_total, last=totals), ("old", "new", "first", "last"))


class _Chains:
    """The part that all have in common: addresses, and the stamps of `length` cells in each use."""

    def __init__(self, scope: CircuitScope, index: Addresses, length: int) -> None:
        self.scope, self.length, self.shape = scope, length, index.shape[:2]
        limits.check(self.shape[0] * self.shape[1], limits.ACCESSES, "accesses to one table")
        self.index = scope.widened(index, bytes_for(length))
        self.stamps = Cells.of(scope, full(scope, (self.shape[0], length), 0, STAMP_BYTES))

    def counts(self) -> Addresses:
        return self.stamps.access(
            self.scope, Mode.ADD, self.index, full(self.scope, self.shape, 1, 1)
        )

    def accesses(self, rule: Rule, **fields: Field) -> Held:
        return hold(self.scope, rule, index=self.index, use=tags(self.scope, *self.shape), **fields)

    def entries(self, rule: Rule, **fields: Field) -> Held:
        uses, size = self.shape[0], self.index.shape[-1]
        index = addresses.broadcast(
            counting(self.scope, 0, self.length, size), (uses, self.length, size)
        )
        use, stamp = tags(self.scope, uses, self.length), self.stamps.contents
        return hold(self.scope, rule, index=index, use=use, **fields, stamp=stamp)

    def close(
        self, accesses: Held, entries: Held, values: tuple[str, ...], next_stamp: str = "next"
    ) -> None:
        """`values` names what an access takes and gives, and what an entry gives and takes."""
        old, new, first, last = (("use", "index", value) for value in values)
        taken = accesses.spans(*old, "stamp") + entries.spans(*last, "stamp")
        given = accesses.spans(*new, next_stamp) + entries.spans(*first, "zero")
        shuffle(self.scope, taken, given)


def _table_entry(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {"zero": [g.const(8 * STAMP_BYTES, 0)]}


def _table_read(g: Graph, stamp: Nodes, **_: Nodes) -> dict[str, Nodes]:
    return {"next": [gates.add(g, stamp[0], g.const(8 * STAMP_BYTES, 1))]}


def _memory_access(g: Graph, stamp: Nodes, now: Nodes, **_: Nodes) -> dict[str, Nodes]:
    gates.assert_set(g, gates.less(g, stamp[0], now[0]), "an access takes a later one's value")
    return {}


def _group_term(g: Graph, old: Nodes, weight: Nodes, stamp: Nodes, **_: Nodes) -> dict[str, Nodes]:
    new = gates.add(g, old[0], g.cast(weight[0], 8 * SUM_BYTES))
    return {"new": [new], **_table_read(g, stamp)}


def _group_total(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {"first": [g.const(8 * SUM_BYTES, 0)], **_table_entry(g)}
