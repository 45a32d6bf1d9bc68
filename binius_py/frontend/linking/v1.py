"""Links as format 1 has them, which a version 1 fingerprint fixes to the last row.

It joins any transfers whose rows agree, however irregular they are, and lists the rows of a link in
order. That takes time for every row, but they are streamed, and what is kept is folded.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, reduce
from itertools import chain

import numpy as np
from blake3 import blake3

from binius_py.core.field import Indices
from binius_py.core.system import CONSTANTS, LazyBytes
from binius_py.frontend.linking import ties
from binius_py.frontend.linking.blocks import CACHED, Block, chunk_rows, factor, refolded
from binius_py.frontend.linking.cutting import between, in_chunks, in_order
from binius_py.frontend.linking.grids import Grid, gather, is_list, size_of
from binius_py.frontend.linking.layers import NOWHERE, Layer, contested, layers_of
from binius_py.frontend.linking.linker import Linker, parallel
from binius_py.frontend.linking.pairs import ordered_pairs
from binius_py.frontend.linking.transfers import Pairs, Transfer
from binius_py.frontend.linking.v1_constants import LaidOut, in_step
from binius_py.frontend.tracing.trace import address


class FirstLinker(Linker):
    version = 1

    @cached_property
    def laid_out(self) -> LaidOut:
        return LaidOut(self.pool)

    def links(self) -> tuple[list[Pairs], bytes | LazyBytes]:
        return [ordered_pairs(link) for link in self.transfers()], self.laid_out.finished()

    def output(self, copy: Transfer) -> Transfer:
        """A row of a chip may go to several places, so a middle coordinate keeps their order."""
        link = super().output(copy)
        return link.of([grid.mapped(lambda row, at: (row, at, at)) for grid in link.grids])

    def one_after_another(self, parts: list[Transfer]) -> list[Grid]:
        grids = list(parts[0].grids)
        for part in parts[1:]:
            if len(grids[0].points) == 2:
                grids += part.grids
            else:
                gap = max(grid.extremes(1)[1] for grid in grids) + 1
                grids += [grid.mapped(lambda a, b, c: (a, b + gap, c)) for grid in part.grids]  # noqa: B023
        return [grid.sorted() for grid in gather(grids)]

    def outline(self, t: Transfer) -> Hashable:
        if is_list(t.grids):
            rows = t.grids[0].points[0]
            return len(rows), int(rows[0]), int(rows[-1])
        lows, highs = zip(*(grid.extremes(0) for grid in t.grids), strict=True)
        return size_of(t.grids), min(lows), max(highs)

    def signature(self, t: Transfer) -> Hashable:
        rows, starts = blake3(), blake3()
        origin = _first_start(t) if self.stores[t.source].stride == 1 else 0
        for part in in_order(t.grids):
            rows.update(part.points[0].tobytes())
            if t.source != CONSTANTS:
                starts.update((part.starts - origin).tobytes())
        return rows.digest(), starts.digest()

    def side_by_side(self, parts: list[Transfer]) -> Transfer:
        firsts = [_first_start(part) for part in parts]
        if parts[0].source != CONSTANTS or all(
            (grid.starts - first == each[0].starts - firsts[0]).all()
            for each in in_step(parts)
            for grid, first in zip(each, firsts, strict=True)
        ):
            return parallel(parts, firsts)
        return self.laid_out.side_by_side(parts)

    def tie(self, uses: list[Transfer]) -> Iterator[Transfer]:
        """The anchor of a byte is its use at the highest address, among the rows that do not repeat
        an earlier row of their transfer.
        """
        if not contested(layers_of(self.stores, uses)):
            return
        distinct = []
        for use in uses:
            firsts, repeats = _first_rows(use)
            distinct.append(use.of(firsts))
            if repeats:
                yield Transfer(use.target, use.columns, use.target, use.columns, repeats)
        if any(ties.tie(self.stores, distinct)):
            highest = layers_of(self.stores, distinct)
            lowest = layers_of(self.stores, distinct, highest=False)
            for use in distinct:
                anchors = _anchors(use, self.stores[use.target].stride, highest, lowest)
                yield from ties.links_to(self.stores, use.target, anchors)


def _first_start(t: Transfer) -> int:
    if is_list(t.grids):
        return int(t.grids[0].starts[0])
    row = min(grid.extremes(0)[0] for grid in t.grids)
    return int(next(in_order(between(t.grids, row, row + 1, 0)[0])).starts[0])


def _by_start(grids: list[Grid]) -> Iterator[Grid]:
    swapped = [grid.mapped(lambda row, start: (start, row, row)) for grid in grids]
    return (Grid((part.starts, part.points[0])) for part in in_order(swapped))


def _first_rows(use: Transfer) -> tuple[list[Grid], list[Grid]]:
    """The first row with each start; and the other rows, each paired with that first row."""
    firsts, repeats, start, anchor = [], [], -1, -1
    for part in _by_start(use.grids):
        rows, starts = part.points
        new = starts != np.append(start, starts[:-1])
        anchors = np.append(anchor, rows[new])[new.cumsum()]
        if new.any():
            firsts += refolded(part.take(new))
        if not new.all():
            repeats += refolded(Grid((rows, anchors)).take(~new))
        start, anchor = starts[-1], anchors[-1]
    return gather(firsts), gather(repeats)


def _anchors(
    use: Transfer, stride: int, highest: list[Layer], lowest: list[Layer]
) -> Iterator[Block]:
    """For the rows that have a byte with several uses, unless each byte is its own anchor."""
    block = use.block(1)

    def found(layers: list[Layer], positions: Indices) -> Iterable[Indices]:
        low, high = positions.min(), positions.max()
        return (a.at(positions) for a, start, _ in layers if start <= high and low < a.size)

    def anchors(positions: Indices) -> Indices:
        return reduce(np.maximum, found(highest, positions))

    def rows() -> Iterator[tuple[Grid, Indices, Indices]]:
        """With the positions of their bytes, and those bytes' own addresses."""
        for part in in_chunks(_by_start(block.grids), max(CACHED // len(block.offsets), 1)):
            own = part.points[0][:, None] * stride + (address(use.target, 0) + block.columns)
            yield part, part.starts[:, None] + block.offsets, own

    def shared() -> Iterator[Grid]:
        for part, positions, own in rows():
            chosen = np.zeros(len(own), bool)
            for others in chain(found(highest, positions), found(lowest, positions)):
                chosen |= ((others != NOWHERE) & (others != own)).any(axis=1)
                if chosen.all():
                    break
            yield part.take(chosen)

    if any((anchors(positions) != own).any() for _, positions, own in rows()):
        for chunk in in_chunks(shared(), chunk_rows(block)):
            yield from factor(block.of([chunk]), anchors)
