"""From a trace's wires to transfers between the records of real buffers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.core.rows import Rows
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, Block
from binius_py.frontend.linking.cutting import cut
from binius_py.frontend.linking.grids import Axis, Grid, gather, groups, partition, remainder
from binius_py.frontend.linking.maps import POSITION_MASK, AddressMap, Listed, Strided
from binius_py.frontend.linking.repetition import Repeated
from binius_py.frontend.tracing.trace import Store, Wire


class Transfer(NamedTuple):
    """For each point (row, start), the `columns` of that row of the target get the `offsets` of
    that row of the source. Rows are as in core.system.Span.
    """

    target: int
    columns: Indices
    source: int
    offsets: Indices
    grids: list[Grid]

    def of(self, grids: list[Grid]) -> "Transfer":
        return Transfer(self.target, self.columns, self.source, self.offsets, grids)

    def block(self, version: int) -> Block:
        """Of positions in a source of plain bytes."""
        return Block(self.grids, self.columns, self.offsets, version).narrowed(slice(None))


Pairs = tuple[Transfer, Rows, Rows]
"""A transfer's buffers and bytes, and some of its rows in the target and in the source."""


def transfers_of(stores: Sequence[Store], wires: Iterable[Wire], version: int) -> list[Transfer]:
    transfers: list[Transfer] = []
    for wire in wires:
        stride, lowest = stores[wire.buffer].stride, int(wire.picks.min())
        grid = _numbered(wire.targets).mapped(
            lambda at, i: ((at & POSITION_MASK) // stride, i * wire.size + lowest)  # noqa: B023
        )
        block = Block(gather([grid]), wire.columns, wire.picks - lowest, version)
        transfers += resolve(stores, wire.buffer, wire.source.blocks(block))
    return transfers


def _numbered(targets: AddressMap) -> Grid:
    """The address of each of a wire's rows, and its index among them."""
    if isinstance(targets, Listed):
        return Grid((targets.addresses, np.arange(targets.size)))
    if isinstance(targets, Repeated):
        grid = _numbered(targets.first)
        runs = [(targets.length, int(targets.growth.step(grid.points[0])[0]))]
    else:
        assert isinstance(targets, Strided)
        zero = np.zeros(1, np.int64)
        grid, runs = Grid((targets.at(zero), zero)), targets.runs
    for length, stride in runs:
        if length > 1:
            grid = Grid(grid.points, (Axis(length, (stride, grid.size)), *grid.axes))
    return grid


def resolve(stores: Sequence[Store], target: int, blocks: Iterable[Block]) -> Iterator[Transfer]:
    """Follows blocks of addresses through aliases, down to the records of real buffers."""
    waiting = [blocks]
    while waiting:
        for found in waiting.pop():
            for grids in partition(found.grids, lambda starts: starts >> BUFFER_SHIFT):
                buffer = int(grids[0].starts[0]) >> BUFFER_SHIFT
                store, part = stores[buffer], found.of(grids).shifted(-buffer << BUFFER_SHIFT)
                if store.alias is not None:
                    waiting.append(store.alias.blocks(part))
                elif store.stride == 1:
                    yield Transfer(target, part.columns, buffer, part.offsets, part.grids)
                else:
                    yield from _by_record(target, buffer, store.stride, part)


def _by_record(target: int, source: int, stride: int, block: Block) -> Iterator[Transfer]:
    grids = cut(block.grids, range(stride), stride)
    for part in partition(grids, lambda starts: remainder(starts, stride)):
        further, offsets = np.divmod(int(part[0].starts[0]) % stride + block.offsets, stride)
        records = [grid.mapped(lambda *p: (*p[:-1], p[-1] // stride)) for grid in part]
        for chosen in groups(further):
            skip = int(further[chosen][0])
            moved = [grid.starting(grid.starts + skip) for grid in records] if skip else records
            yield Transfer(target, block.columns[chosen], source, offsets[chosen], moved)
