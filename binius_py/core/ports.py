"""Where the ends of links sit in the stacked vector of port values.

A port is the bytes that a link names in a record. It has a value in every row of each table in
which some link uses it. Those columns of values stack, tallest first, as the witness does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binius_py.core.field import Indices
from binius_py.core.layout import Layout
from binius_py.core.system import FIRST_CHIP, Link, Span

PUBLIC = -1


@dataclass(frozen=True, eq=False)
class Port:
    """Row i of `layout.tables[table]` has its value at element start + i."""

    table: int
    offsets: Indices
    start: int


@dataclass(frozen=True, eq=False)
class Ports:
    """Number the pairs of rows that links join, link after link. Pair i says that the values at
    left[i] and right[i] are equal, or that the first equals public bytes if right[i] is PUBLIC.
    """

    layout: Layout
    ports: tuple[Port, ...]
    size: int
    left: Indices
    right: Indices

    @classmethod
    def of(cls, layout: Layout, links: Sequence[Link]) -> "Ports":
        tables_of: dict[int, list[int]] = {}
        for index, table in enumerate(layout.tables):
            tables_of.setdefault(FIRST_CHIP + table.chip, []).append(index)

        def pieces(span: Span) -> list[tuple[int, np.ndarray]]:
            """Each table that the span touches, and which of the span's rows are in it."""
            found = []
            for index in tables_of.get(span.buffer, ()):
                table = layout.tables[index]
                inside = (span.rows.listed() - table.first_row) >> table.log_height == 0
                if inside.any():
                    found.append((index, inside))
            return found

        spans = [span for link in links for span in (link.left, link.right)]
        split = [pieces(span) for span in spans]
        used = {
            (index, tuple(span.offsets.tolist()))
            for span, parts in zip(spans, split, strict=True)
            for index, _ in parts
        }
        ports, size = {}, 0
        for index, offsets in sorted(used):
            ports[index, offsets] = Port(index, np.array(offsets, np.int64), size)
            size += layout.tables[index].height

        ends = []
        for span, parts in zip(spans, split, strict=True):
            places = np.full(len(span.rows), PUBLIC, np.int64)
            for index, inside in parts:
                port = ports[index, tuple(span.offsets.tolist())]
                shift = port.start - layout.tables[index].first_row
                np.add(span.rows.listed(), shift, out=places, where=inside)
            ends.append(places)
        none = np.empty(0, np.int64)
        left, right = (np.concatenate([none, *ends[side::2]]) for side in (0, 1))
        return cls(layout, tuple(ports.values()), size, left, right)
