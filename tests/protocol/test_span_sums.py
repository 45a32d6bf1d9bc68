"""Each closed form equals the sum over the listed span."""

import tracemalloc
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binius_py.backends import get_host
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.field import ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports, end_to_end
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import CONSTANTS, COUNTER, FIRST_CHIP, STATEMENT, Span
from binius_py.cpu.sumcheck import port_rounds
from binius_py.cpu.sumcheck import span_sums as kernels
from binius_py.protocol import tensors
from binius_py.protocol.readings.spans import Constants, Places, statement_sum
from tests.backends.rounds import play
from tests.core.lattices import STRIDES, Streamed, any_rows, lattices
from tests.model import field, spans
from tests.model.field import array, ints, mul, random_elements, total
from tests.model.host import ModelHost

HOST = get_host()
CHIP = Chip((Node(Op.INPUT, 64),) * 6, ())
HEIGHTS = (256 + 128 + 64 + 30, 1)
LAYOUT = Layout.of((CHIP, CHIP), HEIGHTS)
POINT, FACTORS, COEFFICIENTS = (random_elements(n, *s) for n, s in enumerate([[40], [40, 2], [3]]))
BUFFERS = {n: random_elements(3 + n, 40).tobytes() for n in (CONSTANTS, STATEMENT)}

either_way = pytest.mark.parametrize("rows_per_carry", [0, 1 << 30], ids=["walked", "listed"])


@cache
def u_entries(variables):
    return field.tensor(map(ints, FACTORS[:variables]))


@cache
def eq_entries(variables):
    return field.eq(ints(POINT[:variables]))


def located(layout, each):
    ports = Ports.of(layout, (), [end_to_end(each)])
    return ports, ports.others[0], FACTORS[: ceil_log2(ports.others[0].count)]


def weight_at(layout, each):
    ports, ends, u = located(layout, each)
    return Places(ends).at(HOST, tensors.eq(ints(POINT[: ceil_log2(ports.size)])), u, array([1]))


def public_sum(each):
    _, ends, u = located(LAYOUT, each)
    constants = Constants(
        SimpleNamespace(links=ends, longest=len(COEFFICIENTS)), BUFFERS[CONSTANTS]
    )
    stated = statement_sum(HOST, ends, u, COEFFICIENTS, BUFFERS[STATEMENT])
    return stated ^ constants.at(HOST, u, COEFFICIENTS)


def offsets(size, most):
    return st.lists(st.integers(0, size - 1), min_size=1, max_size=most).map(np.array)


chip_spans = st.sampled_from([0, 0, 0, 1]).flatmap(
    lambda chip: st.builds(Span, st.just(FIRST_CHIP + chip), any_rows(HEIGHTS[chip]), offsets(2, 1))
)
stored_spans = st.builds(Span, st.sampled_from(list(BUFFERS)), any_rows(600), offsets(40, 40))
large_counts = lattices(1 << 63, STRIDES | STRIDES.map(lambda stride: stride << 50))
counter_spans = st.builds(Span, st.just(COUNTER), any_rows(5000) | large_counts, offsets(8, 20))


@given(st.lists(chip_spans, min_size=1, max_size=4))
def test_ports_are_in_exactly_the_tables_that_spans_touch(each):
    touched = {
        (spans.table_of(LAYOUT, span.buffer, row), *span.offsets)
        for span in each
        for row in spans.listed(span.rows)
    }
    ports, *_ = located(LAYOUT, each)
    assert [(port.table, *port.offsets) for port in ports.ports] == sorted(touched)


@either_way
@settings(max_examples=150)
@given(st.lists(chip_spans | stored_spans, min_size=1, max_size=3))
def test_the_weight_at_a_point_equals_the_listed_sum(rows_per_carry, each):
    ports, _, u = located(LAYOUT, each)
    of_number, of_place = u_entries(len(u)), eq_entries(ceil_log2(ports.size))
    rows = spans.places(ports, end_to_end(each))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "ROWS_PER_CARRY", rows_per_carry)
        assert weight_at(LAYOUT, each) == total(mul(of_number[n], of_place[p]) for n, p in rows)


@either_way
@settings(max_examples=150)
@given(st.lists(stored_spans | counter_spans | chip_spans, min_size=1, max_size=3))
def test_the_public_sum_equals_the_listed_sum(rows_per_carry, each):
    u = u_entries(len(located(LAYOUT, each)[2]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "ROWS_PER_CARRY", rows_per_carry)
        assert public_sum(each) == spans.public_sum(end_to_end(each), u, BUFFERS, COEFFICIENTS)


@pytest.mark.parametrize("stride", [1, -1, 3, -3])
def test_a_run_is_cut_exactly_at_the_edges_of_tables(stride):
    for start in range(3):
        rows = Lattice(start if stride > 0 else 477 - start, ((476 // abs(stride), stride),))
        each = [Span(FIRST_CHIP, rows, np.arange(1)), Span(FIRST_CHIP, rows, np.arange(2))]
        ports, ends, _ = located(LAYOUT, each)
        found = [row for runs in ends.places for row in spans.unrolled(runs)]
        assert sorted(found) == list(spans.places(ports, end_to_end(each)))


@given(st.lists(chip_spans, min_size=1, max_size=3), st.sampled_from([8, 1 << 16]))
def test_the_provers_rounds_are_those_of_the_listed_weights(each, grain):
    ports, ends, u = located(LAYOUT, each)
    expected = [0] * ports.size
    for number, place in spans.places(ports, end_to_end(each)):
        expected[place] ^= u_entries(len(u))[number]
    values, rounds = random_elements(9, ports.size, 1), ceil_log2(ports.size)
    messages, (weight, _) = play(HOST.product_rounds(array(expected, -1, 1), values.copy(), rounds))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(port_rounds, "GRAIN", grain)
        assert play(HOST.port_rounds([(ends, u)], values[:, 0])) == (messages, ints(weight)[0])


@pytest.mark.parametrize(
    "axes",
    [
        ((3, 1), (100_001, 3)),
        ((2, 0), (70_000, -6)),
        ((2, 7), (2500, 255)),
        ((2, 7), (2500, -255)),
        ((2, 7), (2500, 257)),
        ((70_000, 9), (8, 1)),
        ((100_000, -1), (3, 200_000)),
    ],
)
def test_long_lattices_sum_as_their_lists_do(axes, monkeypatch):
    monkeypatch.setattr(kernels, "ROWS_PER_CARRY", 1)
    layout, lattice = Layout.of((CHIP,), (700_001,)), Lattice(0, axes)
    lattice = Lattice(5 - lattice.extremes()[0], axes)
    before = Span(FIRST_CHIP, Lattice(0, ((77, 1),)), np.arange(1))
    rows = np.add.outer(*(stride * np.arange(count) for count, stride in axes)) + lattice.start

    def sums(rows):
        in_chip, counted = (Span(buffer, rows, np.arange(4)) for buffer in (FIRST_CHIP, COUNTER))
        return weight_at(layout, [before, in_chip]), public_sum([before, counted])

    regular, partly_listed = sums(lattice), sums(RowList(rows.ravel()))
    monkeypatch.setattr("binius_py.core.runs._WORTH_A_LOOK", rows.size + 1)
    assert regular == partly_listed == sums(RowList(rows.ravel()))


def test_sums_over_billions_of_regular_rows_take_closed_forms():
    """Over all numbers, a sum of products of two tensors is a product of sums."""
    layout, everything = Layout.of((CHIP,), (1 << 34,)), Lattice(0, ((1 << 34, 1),))
    pairs = [ints(factors) for factors in FACTORS[:34]]

    def over_all(other):
        result = 1
        for ours, theirs in zip(pairs, other, strict=True):
            result = mul(result, field.dot(ours, theirs))
        return result

    in_chip = Span(FIRST_CHIP, everything, np.arange(1))
    assert weight_at(layout, [in_chip]) == over_all([(1 ^ r, r) for r in ints(POINT[:34])])

    repeated = Span(CONSTANTS, Lattice(9, ((1 << 34, 0),)), np.arange(20))
    value = spans.combine(BUFFERS[CONSTANTS][9:29], COEFFICIENTS)
    assert public_sum([repeated]) == mul(value, over_all([(1, 1)] * 34))

    bits = (mul(1 << b, over_all([(int(j != b), 1) for j in range(34)])) for b in range(34))
    counted = Span(COUNTER, everything, np.arange(8))
    assert public_sum([counted]) == mul(ints(COEFFICIENTS)[0], total(bits))


def test_other_threads_may_run_during_a_sum_over_one_run(monkeypatch):
    monkeypatch.setattr(kernels._sum_places, "brief", lambda *_: pytest.fail("it keeps the GIL"))
    rows = Lattice(0, ((1 << 16, 1025),))
    weight_at(Layout.of((CHIP,), (1 << 27,)), [Span(FIRST_CHIP, rows, np.arange(1))])


@pytest.mark.parametrize("runs_worth_a_thread", [1, 3])
def test_a_sum_over_places_is_the_same_in_parts(monkeypatch, runs_worth_a_thread):
    each = [Span(FIRST_CHIP, Lattice(3, ((40, 7), (count, 1))), np.arange(1)) for count in (9, 99)]
    whole = weight_at(LAYOUT, each)
    monkeypatch.setattr(kernels, "_RUNS", runs_worth_a_thread)
    assert weight_at(LAYOUT, each) == whole


def test_the_places_of_a_long_list_are_found_once(monkeypatch):
    monkeypatch.setattr("binius_py.core.ports._KEPT_ENTRIES", 100)
    rows = RowList(np.random.default_rng(0).permutation(HEIGHTS[0]))
    _, ends, _ = located(LAYOUT, [Span(FIRST_CHIP, rows, np.arange(1))])
    (first,), (second,) = ends.places, ends.places
    assert first is second


def test_memory_does_not_follow_streamed_rows(monkeypatch):
    layout, rows = Layout.of((CHIP,), (7 << 19,)), Streamed(Lattice(0, ((7, 1), (1 << 19, 7))))
    streamed, regular = ([Span(FIRST_CHIP, each, np.arange(1))] for each in (rows, rows.rows))
    expected = weight_at(layout, regular)
    monkeypatch.setattr("binius_py.core.runs._WORTH_A_LOOK", len(rows))
    tracemalloc.start()
    try:
        assert weight_at(layout, streamed) == expected
        assert tracemalloc.get_traced_memory()[1] < 3 * len(rows)
    finally:
        tracemalloc.stop()


@given(st.lists(chip_spans, min_size=1, max_size=3), st.booleans(), st.data())
def test_the_sums_by_some_bits_equal_the_model(each, of_numbers, data):
    ports, ends, u = located(LAYOUT, each)
    v = FACTORS[20:][: ceil_log2(ports.size)]
    start = data.draw(st.integers(0, variables := len(u if of_numbers else v)))
    given = ends, u, v, of_numbers, start, data.draw(st.integers(start, variables))
    assert ints(HOST.sum_places_by(*given)) == ints(ModelHost().sum_places_by(*given))
