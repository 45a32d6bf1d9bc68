"""Sums over spans, with every row listed."""

import itertools

from binius_py.core.rows import Lattice
from binius_py.core.runs import LISTED
from binius_py.core.system import COUNTER, FIRST_CHIP
from tests.model.field import dot, ints, mul, total


def listed(rows):
    if not isinstance(rows, Lattice):
        return rows.listed().tolist()
    steps = [[i * stride for i in range(count)] for count, stride in rows.axes]
    return [rows.start + sum(each) for each in itertools.product(*steps)]


def unrolled(runs):
    """Each row's number, and the row."""
    for first, count, start, stride in runs.table.tolist():
        for i in range(count):
            yield first + i, int(runs.listed[start + i]) if stride == LISTED else start + stride * i


def entry(tensor, index):
    assert index >> len(tensor) == 0
    product = 1
    for j, factors in enumerate(tensor):
        product = mul(product, ints(factors)[index >> j & 1])
    return product


def combine(data, coefficients):
    elements = [int.from_bytes(data[i : i + 16], "little") for i in range(0, len(data), 16)]
    return dot(elements, ints(coefficients))


def public_value(buffers, buffer, row, offsets, coefficients):
    data = row.to_bytes(8, "little") if buffer == COUNTER else buffers[buffer][row:]
    return combine(bytes(data[offset] for offset in offsets), coefficients)


def table_of(layout, buffer, row):
    (index,) = (
        index
        for index, table in enumerate(layout.tables)
        if FIRST_CHIP + table.chip == buffer and 0 <= row - table.first_row < table.height
    )
    return index


def places(ports, ends):
    """The number and the place of each row of the ends in chips."""
    starts = {(port.table, *port.offsets): port.start for port in ports.ports}
    for span, first in ends:
        if span.buffer >= FIRST_CHIP:
            for number, row in enumerate(listed(span.rows), first):
                table = table_of(ports.layout, span.buffer, row)
                offset = row - ports.layout.tables[table].first_row
                yield number, starts[table, *span.offsets] + offset


def public_sum(ends, u, buffers, coefficients):
    """`u` lists the tensor's entries."""
    return total(
        mul(u[number], public_value(buffers, span.buffer, row, span.offsets, coefficients))
        for span, first in ends
        if span.buffer < FIRST_CHIP
        for number, row in enumerate(listed(span.rows), first)
    )
