"""Each reading's value at a point equals its sum in docs/recursion.md, taken term by term."""

from dataclasses import replace
from itertools import count

import pytest

from binius_py.backends import get_host
from binius_py.core.field import ceil_log2
from binius_py.core.ports import end_to_end
from binius_py.core.system import CONSTANTS, COUNTER
from binius_py.protocol.plan import plan_of
from tests.backends.rounds import random_point
from tests.model import chip as chips
from tests.model import spans
from tests.model.field import array, dot, eq, mul, total
from tests.soundness.related import RELATED, SINGLE_ROWS
from tests.soundness.systems import CHAIN, REORDERED_CHAIN, bare

POINT = random_point(0, 60)
SYSTEMS = {
    "links": CHAIN,
    "first tables": REORDERED_CHAIN,
    "relations": RELATED,
    "one row": SINGLE_ROWS,
    "only the counter": replace(RELATED, shuffles=(), products=()),
    "empty": bare([], []),
}
each_system = pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)


def vectors(*sizes):
    coordinates = iter(POINT)
    return [eq([next(coordinates) for _ in range(max(ceil_log2(n), 1))])[:n] for n in sizes]


def rows_in(each):
    return sum(len(span.rows) for span in each)


def linked(system):
    sides = zip(*((link.left, link.right) for link in system.links), strict=True)
    return [end for side in sides for end in end_to_end(side)]


def longest(ports):
    return max((-(-len(port.offsets) // 16) for port in ports.ports), default=0)


@each_system
def test_places(system):
    plan = plan_of(system)
    others = [[span for each in system.shuffles for span in each.left]]
    others += [[span for each in system.shuffles for span in each.right]]
    others += [[each[i] for each in system.products] for i in range(3)]
    places = sum(plan.layout.tables[port.table].height for port in plan.ports.ports)
    numbers = max(map(rows_in, [[link.left for link in system.links], *others]))
    v, u, w = vectors(places, numbers, 6)
    assert plan.readings.places.extension(get_host(), POINT) == total(
        mul(mul(v[place], u[number]), weight)
        for weight, ends in zip(w, [linked(system), *map(end_to_end, others)], strict=True)
        for number, place in spans.places(plan.ports, ends)
    )


@each_system
def test_constants(system):
    plan = plan_of(system)
    u, kappa = vectors(rows_in(link.left for link in system.links), longest(plan.ports))
    ends = [end for end in linked(system) if end[0].buffer in (CONSTANTS, COUNTER)]
    expected = spans.public_sum(ends, u, {CONSTANTS: system.constants}, array(kappa))
    assert plan.readings.constants.extension(get_host(), POINT) == expected


@each_system
def test_chips(system):
    """The sum is affine in the committed bits, so it follows from each bit alone and from none."""
    layout, ports = (plan := plan_of(system)).layout, plan.ports
    asserted = sum(len(layout.chips[table.chip].assertions) for table in layout.tables)
    sizes = 129, layout.columns, 257 + longest(ports), layout.columns + asserted + len(ports.ports)
    bits, columns, factors, entries = vectors(*sizes)
    of_asserted, expected = count(layout.columns), 0
    for number, table in enumerate(layout.tables):
        chip = layout.chips[table.chip]
        on_asserted = [mul(entries[next(of_asserted)], factors[256]) for _ in chip.assertions]

        def terms(committed, number=number, table=table, chip=chip, on_asserted=on_asserted):
            words, _, a, b = chips.run(chip, committed=committed)
            found = dot(on_asserted, [words[word] for word in chip.assertions])
            for c in range(table.columns):
                both = (a >> 128 * c) % 2**128 | (b >> 128 * c) % 2**128 << 128
                on_bits = total(factors[v] for v in range(256) if both >> v & 1)
                found ^= mul(entries[table.first_column + c], on_bits)
            record = chips.record_of(chip, words).to_bytes(chip.record_size, "little")
            for entry, port in zip(entries[layout.columns + asserted :], ports.ports, strict=True):
                if port.table == number:
                    string = bytes(record[offset] for offset in port.offsets)
                    found ^= mul(entry, spans.combine(string, array(factors[257:])))
            return found

        constant = terms(0)
        expected ^= mul(constant, mul(bits[128], columns[0]))
        for p in range(128 * table.columns):
            value = mul(bits[p % 128], columns[table.first_column + p // 128])
            expected ^= mul(value, terms(1 << p) ^ constant)
    assert plan.readings.chips.extension(get_host(), POINT) == expected
