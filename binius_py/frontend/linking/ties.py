"""Links that make all uses of each byte of a secret buffer equal.

Each use is linked to one use of the same byte, its *anchor*. To find anchors without a table of all
bytes, the uses are turned round into *layers*: maps from a position in the secret buffer to the
address of a use, or else to NOWHERE. The first layer that has a position gives its anchor.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.blocks import BUFFER_SHIFT, Block
from binius_py.frontend.linking.cutting import between
from binius_py.frontend.linking.folding import simplest
from binius_py.frontend.linking.grids import Axis, Grid, groups, partition, size_of
from binius_py.frontend.linking.maps import AddressMap
from binius_py.frontend.linking.transfers import Transfer, resolve
from binius_py.frontend.tracing.trace import Store, address

NOWHERE = 0


class Table(AddressMap):
    """The highest of the addresses listed for each position, or the lowest. Only the pages that
    have one take memory.
    """

    def __init__(self, positions: Indices, addresses: Indices, highest: bool) -> None:
        self.size = int(positions.max()) + 1
        # Pages of this size make the pages and their index about equally large.
        self.bits = (self.size // len(positions)).bit_length() // 2 + 3
        self.pages = np.zeros((self.size >> self.bits) + 2, np.int64)
        self.pages[positions >> self.bits] = 1
        self.pages *= self.pages.cumsum() << self.bits
        self.entries = np.zeros(self.pages.max() + (1 << self.bits), np.int64)
        places = self._places(positions)
        self.entries[places] = addresses
        self.repeats = bool((self.entries[places] != addresses).any())
        if self.repeats:
            (np.maximum if highest else np.minimum).at(self.entries, places, addresses)

    def _places(self, positions: Indices) -> Indices:
        pages = self.pages.take(positions >> self.bits, mode="clip")
        return pages + (positions & (1 << self.bits) - 1)

    def at(self, indexes: Indices) -> Indices:
        return self.entries[self._places(indexes)]

    def buffers(self) -> set[int]:
        return set(np.unique(self.entries >> BUFFER_SHIFT).tolist())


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
        tiles = indexes // self.stride
        found = self.inner.at(indexes - tiles * self.stride)
        return (found + tiles * self.step) * (
            (found != NOWHERE) & (tiles >= 0) & (tiles < self.count)
        )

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
    alike: dict[tuple[Axis, ...], list[Grid]] = {}
    for use in uses:
        stride, first = stores[use.target].stride, address(use.target, 0)
        for grid in simplest(use.grids) if any(grid.axes for grid in use.grids) else use.grids:
            grid = grid.mapped(lambda row, start: (first + row * stride, start))  # noqa: B023
            grid = _nested(grid.ascending(-1))
            places, starts = (each[:, None] for each in grid.points)
            points = (places + use.columns).ravel(), (starts + use.offsets).ravel()
            alike.setdefault(grid.axes, []).append(Grid(points, grid.axes))
    listed, tiled = alike.pop((), []), []
    for axes, each in alike.items():
        grid, width = grid_sets.joined(each), _innermost(axes)
        tiled += [grid.take(part) for part in groups((grid.starts - grid.starts.min()) // width)]
    # Each use may have to pass through every layer, which can cost more than listing them.
    if size_of(tiled) < grid_sets.FEW * (grid_sets.FEW // 4 + 4 * len(tiled) ** 2):
        listed, tiled = listed + [grid.listed() for grid in tiled], []
    last = [grid_sets.joined(listed)] if listed else []
    return [_layer(grid, highest, bool(tiled)) for grid in tiled + last]


def _innermost(axes: Sequence[Axis]) -> int:
    return min((axis.steps[-1] for axis in axes if axis.steps[-1]), default=1 << 62)


def _nested(grid: Grid) -> Grid:
    """Lists axes until each passes all those inside it in one step, or else does not move."""
    for outer in reversed(range(len(grid.axes) - 1)):
        (length, steps), inner = grid.axes[outer], grid.axes[outer + 1]
        if steps[-1] < inner.length * inner.steps[-1]:
            return _nested(grid.unrolled(outer if length < inner.length else outer + 1))
    return grid


def _layer(grid: Grid, highest: bool, tiled: bool) -> Layer:
    start = int(grid.starts.min())
    table = Table(grid.starts - start * tiled, grid.points[0], highest)
    moving = [(length, stride, step) for length, (step, stride) in grid.axes[::-1] if stride]
    # A tile of its own keeps lattices that are outside the table from being listed.
    tiles = [(1, table.size, 0), *moving] if tiled else []
    anchors: AddressMap = table
    for number, tile in enumerate(tiles, 1):
        anchors = Tiles(anchors, start if number == len(tiles) else 0, *tile)
    return Layer(anchors, start, table.repeats or len(moving) < len(grid.axes))


def contested(layers: list[Layer]) -> list[AddressMap]:
    """The layers that may hold the anchor of a use other than itself."""
    return [
        anchors
        for index, (anchors, start, repeats) in enumerate(layers)
        if repeats
        or any(start < b.anchors.size and b.start < anchors.size for b in layers[index + 1 :])
    ]


def tie(stores: Sequence[Store], uses: list[Transfer]) -> Iterator[Transfer]:
    layers = contested(layers_of(stores, uses))
    for use in uses if layers else ():
        yield from links_to(stores, use.target, _anchors(use.block(2), layers))


def _anchors(block: Block, layers: list[AddressMap]) -> Iterator[Block]:
    waiting = [block]
    for layer in layers:
        blocks, waiting = waiting, []
        for block in blocks:
            # Each row carries its position along, for the next layer.
            numbered = block._replace(columns=np.arange(len(block.columns)))
            for found in layer.blocks(numbered.transformed(lambda row, at: (row, at, at))):
                missed, hit = between(found.grids, NOWHERE, NOWHERE + 1)
                if hit:
                    part = found.of(hit).transformed(lambda row, _, anchor: (row, anchor))
                    yield part._replace(columns=block.columns[found.columns])
                if missed and layer is not layers[-1]:
                    rest = block.of(missed).transformed(lambda row, at, _: (row, at))
                    waiting.append(rest.narrowed(found.columns))


def links_to(stores: Sequence[Store], target: int, anchors: Iterable[Block]) -> Iterator[Transfer]:
    """Without the parts that would tie a byte to itself."""
    for link in resolve(stores, target, anchors):
        if link.target != link.source:
            yield link
            continue
        apart = [grid.mapped(lambda row, start: (row, start, row - start)) for grid in link.grids]
        own, others = ([g.mapped(lambda *p: p[:2]) for g in each] for each in between(apart, 0, 1))
        moved = link.columns != link.offsets
        if others:
            yield link.of(others)
        if own and moved.any():
            yield link._replace(columns=link.columns[moved], offsets=link.offsets[moved], grids=own)
