"""The rows of a span: a sequence of numbers that is listed only if it has no regular form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core.field import Indices

CHUNK = 1 << 16
"""How many rows are listed at once, by whatever must not take memory for all of them."""


class Rows(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def chunks(self) -> Iterator[Indices]:
        """The rows in order. Every chunk but the last has CHUNK of them."""

    def listed(self) -> Indices:
        return np.concatenate([np.empty(0, np.int64), *self.chunks()])

    def extremes(self) -> tuple[int, int]:
        """The least row and the greatest. There must be one."""
        found = [(int(chunk.min()), int(chunk.max())) for chunk in self.chunks()]
        return min(low for low, _ in found), max(high for _, high in found)


@dataclass(frozen=True)
class Lattice(Rows):
    """start + Σ index·stride, over an index below each axis's count. The last axis runs fastest.

    An axis is (count, stride). A stride may be zero or negative.
    """

    start: int
    axes: tuple[tuple[int, int], ...] = ()

    def __len__(self) -> int:
        return math.prod(count for count, _ in self.axes)

    def chunks(self) -> Iterator[Indices]:
        for first in range(0, len(self), CHUNK):
            yield self._between(first, min(first + CHUNK, len(self)))

    def _between(self, first: int, stop: int) -> Indices:
        if not self.axes:
            return np.array([self.start])
        outer, (count, stride) = Lattice(self.start, self.axes[:-1]), self.axes[-1]
        starts = outer._between(first // count, -(-stop // count))
        indexes = np.arange(first % count, first % count + stop - first)
        if len(starts) == 1:
            return starts + indexes * stride
        which = indexes // count
        return starts[which] + (indexes - which * count) * stride

    def extremes(self) -> tuple[int, int]:
        reaches = [(count - 1) * stride for count, stride in self.axes]
        below, above = sum(min(r, 0) for r in reaches), sum(max(r, 0) for r in reaches)
        return self.start + below, self.start + above


@dataclass(frozen=True, eq=False)
class RowList(Rows):
    """The numbers may have any integer type, so that they can stay where a file has them."""

    numbers: npt.NDArray[np.integer[Any]]

    def __len__(self) -> int:
        return len(self.numbers)

    def chunks(self) -> Iterator[Indices]:
        for first in range(0, len(self), CHUNK):
            yield self.numbers[first : first + CHUNK].astype(np.int64, copy=False)

    def listed(self) -> Indices:
        return self.numbers.astype(np.int64, copy=False)

    def extremes(self) -> tuple[int, int]:
        return int(self.numbers.min()), int(self.numbers.max())


def as_lattice(rows: Rows) -> Lattice | None:
    """The lattice with the fewest axes that has these rows, if any does. There must be a row."""
    if isinstance(rows, Lattice):
        axes: list[tuple[int, int]] = []
        for count, stride in rows.axes:
            if axes and axes[-1][1] == count * stride:
                axes[-1] = axes[-1][0] * count, stride
            elif count > 1:
                axes.append((count, stride))
        return Lattice(rows.start, tuple(axes))

    # Rows that are as far from either end of a lattice have one sum. Few other lists' do.
    if isinstance(rows, RowList) and len(rows) > 2:
        a, b, c, d = rows.numbers[[0, 1, -2, -1]].tolist()
        if a + d != b + c:
            return None

    # The first row that the axes so far do not give must start the second turn of a new axis.
    start, inner, period, stride = int(next(rows.chunks())[0]), Lattice(0), 1, 0
    for number, chunk in enumerate(rows.chunks()):
        first = number * CHUNK
        while True:
            guess = Lattice(start, ((len(rows) // period, stride), *inner.axes))
            wrong = np.flatnonzero(chunk != guess._between(first, first + len(chunk)))
            if not len(wrong):
                break
            index = first + int(wrong[0])
            if index % period or len(rows) % index:
                return None
            inner = Lattice(0, ((index // period, stride), *inner.axes))
            period, stride = index, int(chunk[wrong[0]]) - start
    return as_lattice(guess)
