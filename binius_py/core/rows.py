"""The rows of a span: a sequence of numbers that is listed only if it has no regular form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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
            indexes = np.arange(first, min(first + CHUNK, len(self)))
            rows = np.full_like(indexes, self.start)
            for count, stride in self.axes[::-1]:
                outer = indexes // count
                rows += (indexes - outer * count) * stride
                indexes = outer
            yield rows

    def extremes(self) -> tuple[int, int]:
        reaches = [(count - 1) * stride for count, stride in self.axes]
        below, above = sum(min(r, 0) for r in reaches), sum(max(r, 0) for r in reaches)
        return self.start + below, self.start + above


@dataclass(frozen=True, eq=False)
class RowList(Rows):
    numbers: Indices

    def __len__(self) -> int:
        return len(self.numbers)

    def chunks(self) -> Iterator[Indices]:
        return (self.numbers[first : first + CHUNK] for first in range(0, len(self), CHUNK))

    def listed(self) -> Indices:
        return self.numbers
