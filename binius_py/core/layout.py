"""Where each committed column sits in the stacked witness.

A chip's rows split into a few tables of power-of-two height. All columns of all tables, tallest
first, stack into one vector of field elements, so each starts at a multiple of its height.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binius_py.core.chip import Chip
from binius_py.core.field import Indices, ceil_log2

MOST_FIRST_TABLES = 2
"""A system may name the heights of so many of a chip's tables. At most six more follow."""


@dataclass(frozen=True)
class Table:
    """Row i is record min(first_row + i, last_row) of the chip: padding repeats the last record.

    Row i of column c is element start + (c << log_height) + i of the stacked vector.
    """

    chip: int
    first_row: int
    last_row: int
    log_height: int
    columns: int
    first_column: int
    start: int

    @property
    def height(self) -> int:
        return 1 << self.log_height

    @property
    def stop(self) -> int:
        return self.start + (self.columns << self.log_height)


@dataclass(frozen=True, eq=False)
class Layout:
    chips: tuple[Chip, ...]
    tables: tuple[Table, ...]

    @classmethod
    def of(
        cls,
        chips: Sequence[Chip],
        rows: Sequence[int],
        first_tables: Mapping[int, Sequence[int]] = {},
    ) -> "Layout":
        pieces = [
            (log_height, chip, first_row)
            for chip, count in enumerate(rows)
            for first_row, log_height in split_rows(count, first_tables.get(chip, ()))
        ]
        tables, column, start = [], 0, 0
        for log_height, chip, first_row in sorted(pieces, key=lambda piece: -piece[0]):
            columns = chips[chip].columns
            table = Table(chip, first_row, rows[chip] - 1, log_height, columns, column, start)
            tables.append(table)
            column, start = column + columns, table.stop
        return cls(tuple(chips), tuple(tables))

    @property
    def size(self) -> int:
        """Elements in the stacked vector."""
        return self.tables[-1].stop

    @property
    def columns(self) -> int:
        return self.tables[-1].first_column + self.tables[-1].columns

    @cached_property
    def column_starts(self) -> Indices:
        return np.concatenate([np.arange(t.start, t.stop, t.height) for t in self.tables])

    @cached_property
    def column_log_heights(self) -> Indices:
        return np.repeat([t.log_height for t in self.tables], [t.columns for t in self.tables])


def split_rows(rows: int, first_tables: Sequence[int] = ()) -> list[tuple[int, int]]:
    """The first row and log height of each table. A table costs about as much as 8 rows do."""
    allowed_padding = max(rows // 32, 8)
    tables, first = [], 0
    for log_height in first_tables:
        tables.append((first, log_height))
        first += 1 << log_height
    while first < rows:
        log_height = ceil_log2(rows - first)
        if first + (1 << log_height) - rows > allowed_padding:
            log_height -= 1
        tables.append((first, log_height))
        first += 1 << log_height
    return tables
