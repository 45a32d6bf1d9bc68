"""The lincheck's sum: all that the chips make of the committed bits, under two pairs of vectors.

Committed bit v of column c has the value bits[v]·columns[c], and the constant 1 has the value
bits[128]·columns[0]. What the chips make of those is weighed by an entry times a factor:

    what                                    entry                   factor
    bit v of a column of a, and of b        the column's            v, and 128 + v
    an asserted word                        after all the columns   256
    element i of a port's string            after all the words     257 + i
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import BITS, BYTES, Elements, Indices
from binius_py.core.ports import Ports
from binius_py.protocol import multilinear
from binius_py.protocol.readings.reading import Axis, Reading, Vectors

if TYPE_CHECKING:
    from binius_py.core.backend import Host

_BYTE_PLACES = field.to_array(1 << 8 * i for i in range(BYTES))
_ON_ASSERTED = 2 * BITS


class _Terms(NamedTuple):
    """The records' bytes and the asserted words of all tables lie end to end. A term adds an entry
    times a factor times a scale to the weight at its place among those.
    """

    place: Indices
    entry: Indices
    factor: Indices
    scale: Elements


class Chips(Reading):
    def __init__(self, ports: Ports) -> None:
        self.layout = layout = ports.layout
        chips = [layout.chips[table.chip] for table in layout.tables]
        self.assertions = [len(chip.assertions) for chip in chips]
        sizes = (size for chip in chips for size in (chip.record_size, len(chip.assertions)))
        *starts, self._places = ends = list(accumulate(sizes, initial=0))
        parts = [slice(start, stop) for start, stop in pairwise(ends)]
        columns = [slice(t.first_column, t.first_column + t.columns) for t in layout.tables]
        self._tables = list(zip(chips, columns, parts[::2], parts[1::2], strict=True))

        asserted = np.concatenate([np.arange(part.start, part.stop) for part in parts[1::2]])
        lengths = np.array([1] * len(asserted) + [len(p.offsets) for p in ports.ports], np.int64)
        ranks = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
        self._terms = _Terms(
            np.concatenate([asserted, *(starts[2 * p.table] + p.offsets for p in ports.ports)]),
            layout.columns + np.arange(len(lengths)).repeat(lengths),
            _ON_ASSERTED + (np.arange(len(ranks)) >= len(asserted)) + ranks // BYTES,
            _BYTE_PLACES[ranks % BYTES],
        )
        factors, entries = _ON_ASSERTED + 1 + ports.longest, layout.columns + len(lengths)
        self.axes = Axis(BITS + 1), Axis(layout.columns), Axis(factors), Axis(entries)

    def at(self, host: Arithmetic, *vectors: Elements) -> int:
        bits, columns, factors, entries = vectors
        on_columns = _on_columns(host, *self.pull_back(host, factors, entries), bits)
        return multilinear.inner_product(host, on_columns, columns)

    def pull_back(
        self, host: Arithmetic, factors: Elements, entries: Elements
    ) -> tuple[Elements, int]:
        """The weights on the committed bits, shaped (columns, 128), and that on the constant."""
        terms, seen = self._terms, np.zeros(self._places, field.ELEMENT)
        products = host.multiply(entries.take(terms.entry, 0), factors.take(terms.factor, 0))
        host.add_at(seen, terms.place, host.multiply(products, terms.scale))
        operands = factors[:BITS], factors[BITS:_ON_ASSERTED]
        weights, known = host.empty(self.layout.columns, BITS), 0
        for chip, own, record, asserted in self._tables:
            given = entries[own], *operands, seen[record], seen[asserted]
            known ^= host.pull_back(chip, *given, weights[own])
        return weights, known

    def gradients(self, host: "Host", axis: int, given: Sequence[Vectors]) -> Iterator[Elements]:
        if axis < 2:
            for bits, columns, factors, entries in given:
                weights, known = self.pull_back(host, factors, entries)
                if axis == 0:
                    on_constant = multilinear.scale(host, known, columns[:1])
                    yield np.concatenate([host.combine(weights, columns), on_constant])
                else:
                    yield _on_columns(host, weights, known, bits)
            return
        operands, values = self._push_forward(host, *given[0][:2])
        terms = self._terms
        for _, _, factors, entries in given:
            gradient = np.zeros(self.axes[axis].size, field.ELEMENT)
            if axis == 2:
                gradient[:_ON_ASSERTED] = host.combine(operands, entries[: len(operands)])
                host.add_at(gradient, terms.factor, host.multiply(values, entries[terms.entry]))
            else:
                gradient[: len(operands)] = host.dot(operands, factors[:_ON_ASSERTED])
                host.add_at(gradient, terms.entry, host.multiply(values, factors[terms.factor]))
            yield gradient

    def _push_forward(
        self, host: "Host", bits: Elements, columns: Elements
    ) -> tuple[Elements, Elements]:
        """The bits of a and then of b, shaped (columns, 256), and each term's scaled value."""
        committed = host.outer(columns, bits[:BITS])
        one = host.mul(field.to_int(bits[BITS]), field.to_int(columns[0]))
        operands, seen = [], np.zeros(self._places, field.ELEMENT)
        for chip, own, record, asserted in self._tables:
            found, seen[record], seen[asserted] = host.push_forward(chip, committed[own], one)
            operands.append(found)
        return np.concatenate(operands), host.multiply(seen[self._terms.place], self._terms.scale)


def _on_columns(host: Arithmetic, weights: Elements, known: int, bits: Elements) -> Elements:
    found = host.dot(weights, bits[:BITS])
    found[:1] ^= multilinear.scale(host, known, bits[BITS:])
    return found
