"""From a trace's wires to the prover's copies and the verifier's links.

Every byte that a wire delivers to a proved chip or to the statement is tied down. If it comes from
a chip or from public bytes, it is linked to them. If it comes from a private input or an unproved
step, which the verifier never sees, all its uses in proved chips are linked to one of them.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from binius_py.core.system import CONSTANTS, STATEMENT, LazyBytes
from binius_py.frontend.linking import constants, ties
from binius_py.frontend.linking import grids as grid_sets
from binius_py.frontend.linking.folding import simplest
from binius_py.frontend.linking.grids import Grid, gather, is_list
from binius_py.frontend.linking.pairs import linked_pairs
from binius_py.frontend.linking.transfers import Pairs, Transfer, transfers_of
from binius_py.frontend.tracing.pool import Pool
from binius_py.frontend.tracing.trace import Kind, Store, Wire


class Linker:
    """Links as the newest format has them. Joining transfers adds to its own copy of the pool."""

    version = 2

    def __init__(self, stores: Sequence[Store], wires: Sequence[Wire], pool: Pool) -> None:
        self.stores, self.pool = stores, pool.copy()
        self.copies = self.merge(transfers_of(stores, wires, self.version))

    def links(self) -> tuple[list[Pairs], bytes | LazyBytes]:
        """The target of each is a proved chip. With them come the constants that they read."""
        links = [link.of(simplest(link.grids)) for link in self.transfers()]
        links, data = constants.reduce(links, self.pool.data)
        return [pairs for link in links for pairs in linked_pairs(link)], data

    def transfers(self) -> list[Transfer]:
        links, outputs = [], []
        uses: dict[int, list[Transfer]] = {}
        for copy in self.copies:
            kind = self.stores[copy.source].kind
            if copy.target == STATEMENT:
                assert kind is Kind.PROVED
                outputs.append(self.output(copy))
            elif self.stores[copy.target].kind is Kind.PROVED:
                if kind in (Kind.SECRET, Kind.UNPROVED):
                    uses.setdefault(copy.source, []).append(self._by_byte(copy))
                else:
                    assert kind in (Kind.PROVED, Kind.PUBLIC)
                    links.append(copy)
        repeats = [link for each in uses.values() for link in self.tie(each)]
        return links + self.merge(repeats) + self.merge(outputs)

    def _by_byte(self, copy: Transfer) -> Transfer:
        """With its source taken for plain bytes."""
        stride = self.stores[copy.source].stride
        if stride == 1:
            return copy
        return copy.of([grid.mapped(lambda row, at: (row, at * stride)) for grid in copy.grids])

    def output(self, copy: Transfer) -> Transfer:
        """Turned round, since a link has its chip on the left."""
        left = copy.columns[0]
        grids = [grid.mapped(lambda row, start: (start, row + left)) for grid in copy.grids]
        return Transfer(copy.source, copy.offsets, STATEMENT, copy.columns - left, grids)

    def tie(self, uses: list[Transfer]) -> Iterable[Transfer]:
        return ties.tie(self.stores, uses)

    def merge(self, transfers: list[Transfer]) -> list[Transfer]:
        merged = self._merge_rows(transfers)
        joined = self._merge_columns(merged)
        return joined if len(joined) == len(merged) else self._merge_rows(joined)

    def _merge_rows(self, transfers: list[Transfer]) -> list[Transfer]:
        """Joins transfers between the same bytes of different rows."""
        alike: dict[Hashable, list[Transfer]] = {}
        for t in transfers:
            key = t.target, t.columns.tobytes(), t.source, t.offsets.tobytes()
            alike.setdefault(key, []).append(t)
        return [each[0].of(self.one_after_another(each)) for each in alike.values()]

    def one_after_another(self, parts: list[Transfer]) -> list[Grid]:
        """In a form that is likely to be the same for all transfers with these rows."""
        if len(parts) == 1 and is_list(parts[0].grids):
            return [parts[0].grids[0].sorted()]
        grids = gather(_long_axes(grid) for part in parts for grid in part.grids)
        return sorted((grid.sorted() for grid in grids), key=lambda grid: grid.points[0][0])

    def _merge_columns(self, transfers: list[Transfer]) -> list[Transfer]:
        """Joins transfers between different bytes of the same rows, so that they share a port."""
        candidates: dict[Hashable, list[Transfer]] = {}
        for t in transfers:
            candidates.setdefault((t.target, t.source, self.outline(t)), []).append(t)
        merged = []
        for each in candidates.values():
            alike: dict[Hashable, list[Transfer]] = {}
            for t in each:
                alike.setdefault(len(each) > 1 and self.signature(t), []).append(t)
            merged += [p[0] if len(p) == 1 else self.side_by_side(p) for p in alike.values()]
        return merged

    def outline(self, t: Transfer) -> Hashable:
        """Equal for transfers that can be joined, and quick to find."""
        return tuple((grid.size, int(grid.points[0][0])) for grid in t.grids)

    def signature(self, t: Transfer) -> Hashable:
        """Equal just for the transfers that can be joined."""
        if t.source == CONSTANTS:
            if any(axis.steps[-1] for grid in t.grids for axis in grid.axes):
                return object()
            return tuple((grid.points[0].tobytes(), grid.axes) for grid in t.grids)
        origin = t.grids[0].starts[0] if self.stores[t.source].stride == 1 else 0
        return tuple(
            (g.points[0].tobytes(), (g.starts - origin).tobytes(), g.axes) for g in t.grids
        )

    def side_by_side(self, parts: list[Transfer]) -> Transfer:
        if parts[0].source == CONSTANTS:
            return constants.side_by_side(parts, self.pool)
        return parallel(parts, [int(part.grids[0].starts[0]) for part in parts])


def parallel(parts: list[Transfer], firsts: list[int]) -> Transfer:
    """Joins transfers whose starts differ as `firsts` do in every row."""
    lowest = min(firsts)
    columns = np.concatenate([part.columns for part in parts])
    offsets = np.concatenate(
        [p.offsets + (at - lowest) for p, at in zip(parts, firsts, strict=True)]
    )
    order = np.argsort(columns, kind="stable")
    return parts[firsts.index(lowest)]._replace(columns=columns[order], offsets=offsets[order])


def _long_axes(grid: Grid) -> Grid:
    """Lists the short axes, as cutting may have done for other bytes of the same rows."""
    while grid.axes:
        shortest = min(range(len(grid.axes)), key=lambda axis: grid.axes[axis].length)
        if len(grid.starts) * grid.axes[shortest].length >= grid_sets.FEW:
            return grid.ascending(0)
        grid = grid.unrolled(shortest)
    return grid
