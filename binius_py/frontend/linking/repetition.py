"""The addresses of all the steps of a scan, from those of its first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, Block, factor
from binius_py.frontend.linking.cutting import cut
from binius_py.frontend.linking.grids import Points, partition, remainder
from binius_py.frontend.linking.maps import AddressMap


class Growth(NamedTuple):
    """How far an address moves from one step to the next: steps[i], if i edges are up to it."""

    edges: Indices
    steps: Indices

    @classmethod
    def of(cls, spans: dict[int, tuple[int, int]]) -> "Growth":
        """From the bytes that the first step appends to each buffer. Earlier ones stay put."""
        edges: list[int] = []
        steps = [0]
        for buffer, (first, stop) in sorted(spans.items()):
            edges += (buffer << BUFFER_SHIFT) + first, buffer + 1 << BUFFER_SHIFT
            steps += stop - first, 0
        return cls(np.array(edges, np.int64), np.array(steps))

    def step(self, addresses: Indices) -> Indices:
        return self.steps[self.edges.searchsorted(addresses, "right")]


class Repeated(AddressMap):
    """A map from the first step of a scan, and then its counterpart in each later step."""

    def __init__(self, first: AddressMap, length: int, growth: Growth) -> None:
        self.first, self.length, self.growth = first, length, growth
        self.size, self.depth = length * first.size, first.depth + 1

    def at(self, indexes: Indices) -> Indices:
        steps = indexes // self.first.size
        addresses = self.first.at(indexes - steps * self.first.size)
        return addresses + steps * self.growth.step(addresses)

    def buffers(self) -> set[int]:
        return self.first.buffers()

    def blocks(self, block: Block) -> Iterator[Block]:
        size = self.first.size
        room = size - int(block.offsets.max())
        grids = cut(block.grids, [room], size) if room > 0 else []
        if grids and all(remainder(grid.starts, size).max() < room for grid in grids):
            yield from self._inside_steps(block.of(grids))
        elif block.version == 1:
            yield from factor(block, self.at)
        else:
            for part in block.within(size):
                yield from self._inside_steps(part)

    def _inside_steps(self, block: Block) -> Iterator[Block]:
        """Each row carries its index and its step through the first step's map."""
        size, (edges, _) = self.first.size, self.growth

        def moved(*points: Indices) -> Points:
            *rest, _, steps, starts = points
            return *rest, starts + steps * self.growth.step(starts)

        numbered = block._replace(columns=np.arange(len(block.columns)))
        for part in self.first.blocks(numbered.transformed(lambda *p: (*p, *divmod(p[-1], size)))):
            width = int(part.offsets.max())
            grids = cut(part.grids, np.append(edges, edges - width))
            ends = ((self.growth.step(g.starts), self.growth.step(g.starts + width)) for g in grids)
            if all((low == high).all() for low, high in ends):
                if any(grid.axes for grid in grids):
                    grids = [g for alike in partition(grids, self.growth.step) for g in alike]
                grids = [grid.mapped(moved) for grid in grids]
                yield Block(grids, block.columns[part.columns], part.offsets, block.version)
                continue
            # A row holds bytes from before the scan and from its body.
            mixed = block.of(part.transformed(lambda *p: p[:-2]).grids).narrowed(part.columns)
            if block.version == 1:
                yield from factor(mixed, self.at)
            else:
                for column in range(len(mixed.columns)):
                    yield from self.blocks(mixed.narrowed(slice(column, column + 1)))
