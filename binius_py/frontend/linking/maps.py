"""Lazy sequences of byte addresses, which let a huge array be traced without listing its bytes.

An address is a buffer's number, shifted left by BUFFER_SHIFT, plus a position in that buffer. A
map takes flat indexes to addresses. `at` defines it, and `blocks` applies it to a whole
block, in a time that follows only what is irregular in it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from binius_py.core import limits
from binius_py.core.field import Indices
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, Block, factor
from binius_py.frontend.linking.grids import groups, remainder

POSITION_MASK = (1 << BUFFER_SHIFT) - 1

Shape = tuple[int, ...]


class AddressMap(ABC):
    size: int
    depth = 0

    @abstractmethod
    def at(self, indexes: Indices) -> Indices: ...

    @abstractmethod
    def buffers(self) -> set[int]:
        """Every buffer that holds one of the bytes, and perhaps others."""

    def blocks(self, block: Block) -> Iterator[Block]:
        """Blocks of addresses that cover a block of indexes. Each row stays in one buffer."""
        return factor(block, self.at)

    def listed(self) -> Indices:
        limits.check(self.size, limits.SCATTERED_BYTES, "bytes in an irregular array")
        return self.at(np.arange(self.size))


class Whole(AddressMap):
    """A buffer's own bytes."""

    def __init__(self, buffer: int) -> None:
        self.buffer, self.size = buffer, 1 << BUFFER_SHIFT

    def at(self, indexes: Indices) -> Indices:
        return indexes + (self.buffer << BUFFER_SHIFT)

    def buffers(self) -> set[int]:
        return {self.buffer}

    def blocks(self, block: Block) -> Iterator[Block]:
        yield block.shifted(self.buffer << BUFFER_SHIFT)


class Listed(AddressMap):
    def __init__(self, addresses: Indices) -> None:
        self.addresses, self.size = addresses.ravel(), addresses.size

    def at(self, indexes: Indices) -> Indices:
        return self.addresses[indexes]

    def buffers(self) -> set[int]:
        return set(np.unique(self.addresses >> BUFFER_SHIFT).tolist())


class Strided(AddressMap):
    """A view of another map, as NumPy's arrays are views of memory."""

    depth = 1

    def __init__(self, base: AddressMap, start: int, shape: Shape, strides: Shape) -> None:
        self.base, self.start, self.shape, self.strides = base, start, shape, strides
        self.size, self.depth = math.prod(shape), base.depth + self.depth
        limits.check(self.size, limits.ARRAY_BYTES, "bytes in an array")

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """The length and stride of each axis, last first, with neighbours merged if they can be."""
        runs: list[tuple[int, int]] = []
        for length, stride in zip(self.shape[::-1], self.strides[::-1], strict=True):
            if runs and stride == runs[-1][0] * runs[-1][1]:
                runs[-1] = (runs[-1][0] * length, runs[-1][1])
            elif length != 1:
                runs.append((length, stride))
        return runs or [(1, 0)]

    def _in_base(self, indexes: Indices) -> Indices:
        total: Indices | int = self.start
        for length, stride in self.runs[:-1]:
            outer = indexes // length
            total, indexes = total + (indexes - outer * length) * stride, outer
        return total + indexes * self.runs[-1][1]

    def at(self, indexes: Indices) -> Indices:
        return self.base.at(self._in_base(indexes))

    def buffers(self) -> set[int]:
        return self.base.buffers()

    def blocks(self, block: Block) -> Iterator[Block]:
        # Rows move alike if the same columns carry from each axis into the next.
        parts, period = [block], 1
        for length, _ in self.runs[:-1]:
            period *= length
            parts = [piece for part in parts for piece in part.split_carries(period)]
        for part in parts:
            yield from self.base.blocks(part.mapped(self._in_base))


class Joined(AddressMap):
    """Maps of `lines` lines each, side by side."""

    def __init__(self, parts: Sequence[AddressMap], lines: int) -> None:
        self.parts, self.lines = parts, lines
        self.widths = np.array([part.size // lines for part in parts])
        self.lefts = np.cumsum(self.widths) - self.widths
        self.width = int(self.widths.sum())
        self.size, self.depth = lines * self.width, max(part.depth for part in parts) + 1

    def _part_of(self, indexes: Indices) -> Indices:
        return self.lefts.searchsorted(remainder(indexes, self.width), "right") - 1

    def _in_part(self, indexes: Indices) -> Indices:
        part = self._part_of(indexes)
        return indexes - indexes // self.width * (self.width - self.widths[part]) - self.lefts[part]

    def at(self, indexes: Indices) -> Indices:
        flat = indexes.ravel()
        parts, inner, addresses = self._part_of(flat), self._in_part(flat), np.empty_like(flat)
        for chosen in groups(parts):
            addresses[chosen] = self.parts[parts[chosen][0]].at(inner[chosen])
        return addresses.reshape(indexes.shape)

    def buffers(self) -> set[int]:
        return set().union(*(part.buffers() for part in self.parts))

    def blocks(self, block: Block) -> Iterator[Block]:
        # Rows move alike if no column passes the edge of a part between them.
        edges = np.unique((self.lefts[:, None] - block.offsets) % self.width)
        for rows in block.split(edges, self.width):
            parts = self._part_of(rows.start + rows.offsets)
            for chosen in groups(parts):
                yield from self.parts[parts[chosen][0]].blocks(rows.mapped(self._in_part, chosen))
