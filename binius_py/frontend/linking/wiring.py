"""From a trace's wires to the prover's copies and the verifier's links.

Every byte that a wire delivers to a proved chip or to the statement is tied down. If it comes from
a chip or from public bytes, it is linked to them. If it comes from a private input or a hint, which
the verifier never sees, all its uses in proved chips are linked to one of them.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.core.system import CONSTANTS, STATEMENT
from binius_py.frontend.linking.blocks import Block, groups, remainder
from binius_py.frontend.linking.maps import BUFFER_SHIFT, POSITION_MASK, AddressMap, Listed
from binius_py.frontend.tracing.trace import Kind, Trace, Wire, address


class Transfer(NamedTuple):
    """Two spans of one shape, as in core.system.Span. The first gets the second's bytes."""

    target: int
    rows: Indices
    columns: Indices
    source: int
    starts: Indices
    offsets: Indices

    def take(self, chosen: np.ndarray) -> "Transfer":
        return self._replace(rows=self.rows[chosen], starts=self.starts[chosen])


def copies_of(trace: Trace, wires: Iterable[Wire]) -> list[Transfer]:
    transfers: list[Transfer] = []
    for wire in wires:
        count = np.arange(wire.targets.size)
        rows = (wire.targets.at(count) & POSITION_MASK) // trace.stores[wire.buffer].stride
        lowest = wire.picks.min()
        block = Block(rows, wire.columns, count * wire.size + lowest, wire.picks - lowest)
        transfers += _resolve(trace, wire.buffer, wire.source, block)
    return _merge(trace, transfers)


def links_of(trace: Trace, copies: list[Transfer]) -> list[Transfer]:
    """The target of each is a proved chip."""
    links, outputs = [], []
    uses: dict[int, list[Transfer]] = {}
    for copy in copies:
        kind = trace.stores[copy.source].kind
        if copy.target == STATEMENT:
            assert kind is Kind.PROVED
            left = copy.columns[0]
            outputs.append(Transfer(*copy[3:], STATEMENT, copy.rows + left, copy.columns - left))
        elif trace.stores[copy.target].kind is Kind.PROVED:
            if kind is Kind.SECRET:
                uses.setdefault(copy.source, []).append(copy)
            else:
                assert kind in (Kind.PROVED, Kind.PUBLIC)
                links.append(copy)
    repeats = [link for each in uses.values() for link in _tie_uses(trace, each)]
    return links + _merge(trace, repeats) + _merge(trace, outputs)


def _resolve(trace: Trace, target: int, source: AddressMap, block: Block) -> Iterator[Transfer]:
    """Follows a block of indexes into a map down to the records of real buffers."""
    waiting = [(source, block)]
    while waiting:
        places, block = waiting.pop()
        for found in places.blocks(block):
            for part in found.split(found.starts >> BUFFER_SHIFT):
                buffer = int(part.starts[0] >> BUFFER_SHIFT)
                store, part = (
                    trace.stores[buffer],
                    part._replace(starts=part.starts & POSITION_MASK),
                )
                if store.alias is not None:
                    waiting.append((store.alias, part))
                elif store.stride == 1:
                    yield Transfer(
                        target, part.rows, part.columns, buffer, part.starts, part.offsets
                    )
                else:
                    yield from _by_record(target, buffer, store.stride, part)


def _by_record(target: int, source: int, stride: int, block: Block) -> Iterator[Transfer]:
    for part in block.split(remainder(block.starts, stride)):
        records = part.starts // stride
        further, offsets = np.divmod(part.starts[0] % stride + part.offsets, stride)
        for chosen in groups(further):
            starts = records + further[chosen][0]
            yield Transfer(target, part.rows, part.columns[chosen], source, starts, offsets[chosen])


def _merge(trace: Trace, transfers: list[Transfer]) -> list[Transfer]:
    return _merge_rows(_merge_columns(trace, _merge_rows(transfers)))


def _merge_rows(transfers: list[Transfer]) -> list[Transfer]:
    """Joins transfers between the same bytes of different rows, and sorts the rows."""
    alike: dict[tuple, list[Transfer]] = {}
    for t in transfers:
        alike.setdefault((t.target, t.columns.tobytes(), t.source, t.offsets.tobytes()), []).append(
            t
        )
    merged = []
    for whole, *rest in alike.values():
        if rest:
            rows = np.concatenate([t.rows for t in (whole, *rest)])
            whole = whole._replace(
                rows=rows, starts=np.concatenate([t.starts for t in (whole, *rest)])
            )
        if (whole.rows[1:] < whole.rows[:-1]).any():
            whole = whole.take(np.argsort(whole.rows, kind="stable"))
        merged.append(whole)
    return merged


def _merge_columns(trace: Trace, transfers: list[Transfer]) -> list[Transfer]:
    """Joins transfers between different bytes of the same rows, so that they share a port."""
    candidates: dict[tuple, list[list[Transfer]]] = {}
    for t in transfers:
        sets = candidates.setdefault((t.target, t.source, len(t.rows), t.rows[0], t.rows[-1]), [])
        match = next((each for each in sets if _joinable(trace, each[0], t)), None)
        if match is None:
            sets.append([t])
        else:
            match.append(t)
    return [_side_by_side(trace, each) for sets in candidates.values() for each in sets]


def _joinable(trace: Trace, a: Transfer, b: Transfer) -> bool:
    if trace.stores[a.source].stride > 1:
        in_step = a.starts[0] == b.starts[0] and np.array_equal(a.starts, b.starts)
    else:
        in_step = a.source == CONSTANTS or _parallel(a, b)
    return in_step and np.array_equal(a.rows, b.rows)


def _parallel(a: Transfer, b: Transfer) -> bool:
    return np.array_equal(a.starts - a.starts[0], b.starts - b.starts[0])


def _side_by_side(trace: Trace, parts: list[Transfer]) -> Transfer:
    if len(parts) == 1:
        return parts[0]
    columns = np.concatenate([part.columns for part in parts])
    order = np.argsort(columns, kind="stable")
    if all(_parallel(parts[0], part) for part in parts[1:]):
        starts = min((part.starts for part in parts), key=lambda starts: starts[0])
        offsets = np.concatenate([part.offsets + part.starts[0] - starts[0] for part in parts])[
            order
        ]
    else:  # constants, which can be laid out afresh
        lines = [
            np.frombuffer(trace.constants, np.uint8, offset=offset)[part.starts]
            for part in parts
            for offset in part.offsets.tolist()
        ]
        first = trace.pool(np.stack([lines[i] for i in order], axis=1).tobytes())
        starts, offsets = first + np.arange(len(parts[0].rows)) * len(order), np.arange(len(order))
    return parts[0]._replace(columns=columns[order], starts=starts, offsets=offsets)


def _tie_uses(trace: Trace, uses: list[Transfer]) -> Iterator[Transfer]:
    """Links that make all uses of each byte of one secret buffer equal."""
    distinct = []
    for use in uses:
        # Rows that read the very same bytes, as a broadcast does, are tied whole.
        if (use.starts[1:] <= use.starts[:-1]).any():
            _, firsts, copies = np.unique(use.starts, return_index=True, return_inverse=True)
            anchors = use.rows[firsts[copies]]
            repeats = Transfer(*use[:3], use.target, anchors, use.columns).take(anchors != use.rows)
            if len(repeats.rows):
                yield repeats
            use = use.take(firsts)
        distinct.append(use)
    shared = _overlapping(distinct)
    if not shared:
        return
    # The anchor of a byte is its use at the highest address. Untouched pages take no memory.
    anchors = np.zeros(trace.stores[uses[0].source].size, np.int64)
    for use in shared:
        places = address(use.target, 0) + use.rows * trace.stores[use.target].stride
        for column, offset in zip(use.columns, use.offsets, strict=True):
            at = use.starts + offset
            anchors[at] = np.maximum(anchors[at], places + column)
    for use in shared:
        lowest = use.offsets.min()
        block = Block(use.rows, use.columns, use.starts + lowest, use.offsets - lowest)
        for link in _resolve(trace, use.target, Listed(anchors), block):
            yield from _without_anchors(link)


def _overlapping(uses: list[Transfer]) -> list[Transfer]:
    """The rows of the uses that read a byte which is read more than once."""
    firsts, stops = [], []
    for use in uses:
        offsets = np.sort(use.offsets)
        cuts = np.flatnonzero(np.diff(offsets) != 1)
        firsts.append(offsets[[0, *cuts + 1], None] + use.starts)
        stops.append(offsets[[*cuts, -1], None] + 1 + use.starts)
    first = np.concatenate(firsts, axis=None)
    order = np.argsort(first, kind="stable")
    first, stop = first[order], np.concatenate(stops, axis=None)[order]
    clash = np.zeros(len(order), bool)
    clash[1:] = first[1:] < np.maximum.accumulate(stop)[:-1]
    clash[:-1] |= first[1:] < stop[:-1]
    if not clash.any():
        return []
    clash[order] = clash.copy()
    found = np.split(clash, np.cumsum([runs.size for runs in firsts])[:-1])
    rows = [each.reshape(len(runs), -1).max(0) for each, runs in zip(found, firsts, strict=True)]
    return [use.take(chosen) for use, chosen in zip(uses, rows, strict=True) if chosen.any()]


def _without_anchors(link: Transfer) -> Iterator[Transfer]:
    """Drops the parts of a link that tie a byte to itself."""
    own = (link.rows == link.starts) & (link.target == link.source)
    moved = link.columns != link.offsets
    if not own.all():
        yield link.take(~own)
    if own.any() and moved.any():
        yield link.take(own)._replace(columns=link.columns[moved], offsets=link.offsets[moved])
