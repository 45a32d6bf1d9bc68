"""A shuffle between rows where they lie. Arrays have shape (rows, bytes)."""

from collections.abc import Sequence

import numpy as np

from binius_py.core.rows import Lattice
from binius_py.core.system import Span
from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets.relations import Nodes, hold, shuffle, typed
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.linking.maps import BUFFER_SHIFT, Strided, Whole
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.trace import Kind


def balance(
    scope: CircuitScope, word: WordType, given: Sequence[Addresses], taken: Sequence[Addresses]
) -> None:
    def spans(rows: Addresses) -> list[Span]:
        span = _in_place(scope, rows)
        return [span] if span else hold(scope, _bus_row, row=typed(rows, word)).spans("row")

    shuffle(scope, *([span for rows in side for span in spans(rows)] for side in (given, taken)))


def _in_place(scope: CircuitScope, rows: Addresses) -> Span | None:
    """If the rows are the same bytes of one proved chip's records, in order."""
    first = addresses.listed(addresses.index(rows, (0,)))
    buffer, count = int(first[0] >> BUFFER_SHIFT), rows.shape[0]
    store = scope.trace.stores[buffer]
    records, offsets = np.divmod(first - (buffer << BUFFER_SHIFT), store.stride)
    if isinstance(rows, Strided):
        in_order = isinstance(rows.base, Whole) and (count == 1 or rows.strides[0] == store.stride)
    else:
        in_order = bool((np.diff(rows, axis=0) == store.stride).all())
    if store.kind is not Kind.PROVED or not in_order or (records != records[0]).any():
        return None
    return Span(buffer, Lattice(int(records[0]), ((count, 1),)), offsets)


def _bus_row(g: Graph, **_: Nodes) -> dict[str, Nodes]:
    return {}
