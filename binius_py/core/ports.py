"""Where the rows of spans sit in the stacked vector of port values.

A port is the bytes that a span names in a record. It has a value in every row of each table in
which some span uses it. Those columns of values stack, tallest first, as the witness does. An index
into that stack is a *place*.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from binius_py.core import limits
from binius_py.core.field import BYTES, Indices
from binius_py.core.layout import Layout
from binius_py.core.rows import RowList
from binius_py.core.runs import Runs, batched, intervals_of, runs_of
from binius_py.core.system import FIRST_CHIP, Link, Span

_KEPT_ENTRIES = 1 << 19


@dataclass(frozen=True, eq=False)
class Port:
    """Row i of `layout.tables[table]` has its value at place start + i."""

    table: int
    offsets: Indices
    start: int


class End(NamedTuple):
    """A span whose rows are numbered from `first`."""

    span: Span
    first: int


def end_to_end(spans: Sequence[Span]) -> list[End]:
    return list(map(End, spans, accumulate((len(span.rows) for span in spans), initial=0)))


class PublicRuns(NamedTuple):
    """Runs of rows of a public buffer, and the bytes of each row that count."""

    buffer: int
    offsets: Indices
    runs: Runs

    @property
    def entries(self) -> int:
        return self.runs.entries


Batch = TypeVar("Batch", Runs, PublicRuns)


class _Stream(Generic[Batch]):
    """Batches that are kept if they have at most `room` entries, or else made for each pass."""

    def __init__(self, make: Callable[[], Iterator[Batch]], room: int) -> None:
        self.make: Callable[[], Iterator[Batch]] = make
        self.room = room
        self.kept: list[Batch] | None = None

    def __iter__(self) -> Iterator[Batch]:
        return self._first_pass() if self.kept is None else iter(self.kept)

    def _first_pass(self) -> Iterator[Batch]:
        kept, entries = [], 0
        for batch in self.make():
            entries += batch.entries
            if entries <= self.room:
                kept.append(batch)
            yield batch
        if entries <= self.room:
            self.kept = kept


@dataclass(frozen=True, eq=False)
class Ends:
    """Ends whose numbers are under `count`. Those in chips are given as runs of places, which are
    under `size`. Several ends may have the same numbers, or the same places.
    """

    count: int
    size: int
    places: Iterable[Runs]
    public: Iterable[PublicRuns]


@dataclass(frozen=True, eq=False)
class Ports:
    """`links` has both ends of each link. The pairs of rows that links join are numbered link after
    link, and both rows of a pair have its number. `others` has the further lists of ends.
    """

    layout: Layout
    ports: tuple[Port, ...]
    size: int
    links: Ends
    others: tuple[Ends, ...]

    @classmethod
    def of(
        cls, layout: Layout, links: Sequence[Link], others: Sequence[Sequence[End]] = ()
    ) -> "Ports":
        lefts = end_to_end([link.left for link in links])
        rights = [End(link.right, left.first) for link, left in zip(links, lefts, strict=True)]
        groups = [lefts + rights, *others]
        tables_of = _tables_of(layout, (end.span for ends in groups for end in ends))
        offsets_of = {span: tuple(span.offsets.tolist()) for span in tables_of}

        used = {(table, offsets_of[span]) for span, found in tables_of.items() for table in found}
        ports, size = {}, 0
        for table, offsets in sorted(used):
            ports[table, offsets] = Port(table, np.array(offsets, np.int64), size)
            size += layout.tables[table].height
        limits.check(size, limits.LINKED_ROWS, "values of ports")

        moves = {}
        for span, tables in tables_of.items():
            firsts = [layout.tables[table].first_row for table in tables]
            starts = [ports[table, offsets_of[span]].start for table in tables]
            moves[span] = firsts[1:], [a - b for a, b in zip(starts, firsts, strict=True)]
        linked, *rest = (_locate(ends, size, moves) for ends in groups)
        return cls(layout, tuple(ports.values()), size, linked, tuple(rest))

    @cached_property
    def longest(self) -> int:
        """The most elements that one port's bytes fill."""
        return max((-(-len(port.offsets) // BYTES) for port in self.ports), default=0)

    @cached_property
    def starts(self) -> Indices:
        return np.array([port.start for port in self.ports], np.int64)

    @cached_property
    def log_heights(self) -> Indices:
        return np.array([self.layout.tables[p.table].log_height for p in self.ports], np.int64)


def _tables_of(layout: Layout, spans: Iterable[Span]) -> dict[Span, list[int]]:
    """For each span in a chip, the tables that have some of its rows, from the lowest rows up."""
    of_buffer: dict[int, list[int]] = {}
    for index, table in sorted(enumerate(layout.tables), key=lambda each: each[1].first_row):
        of_buffer.setdefault(FIRST_CHIP + table.chip, []).append(index)
    found = {}
    for span in spans:
        if tables := of_buffer.get(span.buffer):
            bounds = [layout.tables[table].first_row for table in tables[1:]]
            found[span] = [tables[interval] for interval in intervals_of(span.rows, bounds)]
    return found


def _locate(ends: Sequence[End], size: int, moves: dict[Span, tuple[list[int], list[int]]]) -> Ends:
    """`moves` has the bounds and the shifts that take a span's rows to their places."""
    count = max((first + len(span.rows) for span, first in ends), default=0)
    limits.check(count, limits.LINKED_ROWS, "linked rows")

    def places() -> Iterator[Runs]:
        inside = (runs_of(span.rows, first, *moves[span]) for span, first in ends if span in moves)
        return batched(runs for each in inside for runs in each)

    def public() -> Iterator[PublicRuns]:
        alike: dict[tuple[int, bytes], list[End]] = {}
        for end in ends:
            if end.span not in moves:
                alike.setdefault((end.span.buffer, end.span.offsets.tobytes()), []).append(end)
        for (buffer, _), group in alike.items():
            offsets = np.ascontiguousarray(group[0].span.offsets, np.int64)
            for batch in batched(runs for s, first in group for runs in runs_of(s.rows, first)):
                yield PublicRuns(buffer, offsets, batch)

    # Lists are in memory already, so keeping them moved adds only a multiple of that.
    room = _KEPT_ENTRIES + sum(len(span.rows) for span, _ in ends if isinstance(span.rows, RowList))
    return Ends(count, size, _Stream(places, room), _Stream(public, room))
