"""The uses of a secret buffer, turned round into *layers*: maps from a position in that buffer to
the address of a byte that it is copied to, or else to NOWHERE. Only irregular uses need a table.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, CACHED, Block
from binius_py.frontend.linking.cutting import between, in_chunks
from binius_py.frontend.linking.folding import simplest
from binius_py.frontend.linking.grids import Axis, Grid, groups, partition, size_of
from binius_py.frontend.linking.maps import AddressMap
from binius_py.frontend.linking.transfers import Transfer
from binius_py.frontend.tracing.trace import Store, address

NOWHERE = 0

_ABOVE_ALL = 1 << 62
_BYTE = np.zeros(1, np.int64)


class _Uses(NamedTuple):
    """For each point, the bytes at its start + offsets are used at its address + columns."""

    grid: Grid
    columns: Indices = _BYTE
    offsets: Indices = _BYTE

    def by_byte(self) -> Grid:
        places, starts = (each[:, None] for each in self.grid.points)
        points = (places + self.columns).ravel(), (starts + self.offsets).ravel()
        return Grid(points, self.grid.axes)


class ListedLayer(AddressMap):
    """The highest address at which the listed points use each position, or the lowest. Only the
    pages that have one take memory.
    """

    def __init__(self, uses: list[_Uses], highest: bool) -> None:
        self.size = max(int(grid.starts.max() + offsets.max()) for grid, _, offsets in uses) + 1
        count = sum(len(grid.starts) * len(offsets) for grid, _, offsets in uses)
        # Pages of this size make the pages and their index about equally large.
        self.bits = (self.size // count).bit_length() // 2 + 3
        self.pages = np.zeros((self.size >> self.bits) + 2, np.int64)
        held = list(_bytes_of(uses)) if count <= CACHED else None
        for grid in held or _bytes_of(uses):
            self.pages[grid.starts >> self.bits] = 1
        self.pages *= self.pages.cumsum() << self.bits
        self.entries = np.zeros(self.pages.max() + (1 << self.bits), np.int64)
        for (addresses, positions), _ in held or _bytes_of(uses):
            ranks = addresses if highest else _ABOVE_ALL - addresses
            np.maximum.at(self.entries, self._places(positions), ranks)
        if not highest:
            np.subtract(_ABOVE_ALL, self.entries, out=self.entries, where=self.entries != NOWHERE)
        self.repeats = bool(np.count_nonzero(self.entries) < count)

    def _places(self, positions: Indices) -> Indices:
        pages = self.pages.take(positions >> self.bits, mode="clip")
        return pages + (positions & (1 << self.bits) - 1)

    def at(self, indexes: Indices) -> Indices:
        return self.entries[self._places(indexes)]

    def buffers(self) -> set[int]:
        return set(np.unique(self.entries >> BUFFER_SHIFT).tolist())


def _bytes_of(uses: list[_Uses]) -> Iterator[Grid]:
    parts = (
        _Uses(rows, columns, offsets).by_byte()
        for grid, columns, offsets in uses
        for rows in in_chunks([grid], max(CACHED // len(offsets), 1))
    )
    return in_chunks(parts, CACHED)


class Tiles(AddressMap):
    """A layer at every `stride` positions from `start`, each with addresses `step` further."""

    def __init__(self, inner: AddressMap, start: int, count: int, stride: int, step: int) -> None:
        self.inner, self.start, self.count, self.stride, self.step = (
            inner,
            start,
            count,
            stride,
            step,
        )
        self.size = start + (count - 1) * stride + inner.size

    def at(self, indexes: Indices) -> Indices:
        indexes = indexes - self.start
        if self.count == 1:
            # A table has nothing past its end, where a negative index also lands when unsigned.
            return self.inner.at(np.minimum(indexes.view(np.uint64), self.stride).view(np.int64))
        tiles = indexes // self.stride
        indexes -= tiles * self.stride
        found = self.inner.at(indexes)
        there = (found != NOWHERE) & (tiles.view(np.uint64) < self.count)
        tiles *= self.step
        found += tiles
        found *= there
        return found

    def buffers(self) -> set[int]:
        return self.inner.buffers()

    def blocks(self, block: Block) -> Iterator[Block]:
        near, far = between(block.grids, self.start - int(block.offsets.max()), self.size)
        yield from _nowhere(block.of(far))
        for part in block.of(near).shifted(-self.start).within(self.stride) if near else ():
            inside, outside = between(part.grids, 0, self.count * self.stride)
            yield from _nowhere(part.of(outside))
            if inside:
                tiled = part.of(inside).transformed(
                    lambda *p: (*p[:-1], *divmod(p[-1], self.stride))
                )
                for found in self.inner.blocks(tiled):
                    yield found.of(self._moved(found.grids))

    def _moved(self, grids: list[Grid]) -> list[Grid]:
        return [
            grid.mapped(lambda *p: (*p[:-2], (p[-1] + p[-2] * self.step) * (p[-1] != NOWHERE)))
            for alike in partition(grids, np.sign)
            for grid in alike
        ]


def _nowhere(block: Block) -> Iterator[Block]:
    if block.grids:
        yield block.transformed(lambda *p: (*p[:-1], p[-1] * NOWHERE))


class Layer(NamedTuple):
    """`repeats` says whether any of its positions, which are from `start` up, has several uses."""

    anchors: AddressMap
    start: int
    repeats: bool


def layers_of(stores: Sequence[Store], uses: list[Transfer], highest: bool = True) -> list[Layer]:
    """A layer for each lattice of uses, and last one for all that are listed."""
    listed: list[_Uses] = []
    alike: dict[tuple[Axis, ...], list[Grid]] = {}
    for use in uses:
        stride, first = stores[use.target].stride, address(use.target, 0)
        for grid in simplest(use.grids) if any(grid.axes for grid in use.grids) else use.grids:
            grid = grid.mapped(lambda row, start: (first + row * stride, start))  # noqa: B023
            if grid.axes:
                grid = _Uses(_nested(grid.ascending(-1)), use.columns, use.offsets).by_byte()
                alike.setdefault(grid.axes, []).append(grid)
            else:
                listed.append(_Uses(grid, use.columns, use.offsets))
    tiled = []
    for axes, each in alike.items():
        grid, width = grid_sets.joined(each), _innermost(axes)
        tiled += [grid.take(part) for part in groups((grid.starts - grid.starts.min()) // width)]
    # Each use may have to pass through every layer, which can cost more than listing them.
    if size_of(tiled) < grid_sets.FEW * (grid_sets.FEW // 4 + 4 * len(tiled) ** 2):
        listed, tiled = listed + [_Uses(grid.listed()) for grid in tiled], []
    last = [listed] if listed else []
    return [_layer(each, highest, bool(tiled)) for each in [[_Uses(g)] for g in tiled] + last]


def _innermost(axes: Sequence[Axis]) -> int:
    return min((axis.steps[-1] for axis in axes if axis.steps[-1]), default=1 << 62)


def _nested(grid: Grid) -> Grid:
    """Lists axes until each passes all those inside it in one step, or else does not move."""
    for outer in reversed(range(len(grid.axes) - 1)):
        (length, steps), inner = grid.axes[outer], grid.axes[outer + 1]
        if steps[-1] < inner.length * inner.steps[-1]:
            return _nested(grid.unrolled(outer if length < inner.length else outer + 1))
    return grid


def _layer(uses: list[_Uses], highest: bool, tiled: bool) -> Layer:
    start = min(int(grid.starts.min() + offsets.min()) for grid, _, offsets in uses) if tiled else 0
    table = ListedLayer([use._replace(offsets=use.offsets - start) for use in uses], highest)
    axes = uses[0].grid.axes
    moving = [(length, stride, step) for length, (step, stride) in axes[::-1] if stride]
    # A tile of its own keeps lattices that are outside the table from being listed.
    tiles = [(1, table.size, 0), *moving] if tiled else []
    anchors: AddressMap = table
    for number, tile in enumerate(tiles, 1):
        anchors = Tiles(anchors, start if number == len(tiles) else 0, *tile)
    return Layer(anchors, start, table.repeats or len(moving) < len(axes))


def contested(layers: list[Layer]) -> list[AddressMap]:
    """The layers that may hold the anchor of a use other than itself."""
    return [
        anchors
        for index, (anchors, start, repeats) in enumerate(layers)
        if repeats
        or any(start < b.anchors.size and b.start < anchors.size for b in layers[index + 1 :])
    ]
