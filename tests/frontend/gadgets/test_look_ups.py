import numpy as np
import pytest

import binius_py as bn
from tests.frontend.gadgets.checking import (
    at,
    bits_of,
    of_arrays,
    random,
    refusal,
    results,
    system_of,
)
from tests.frontend.harness import assert_same


@pytest.mark.parametrize(
    ("shape", "dtype", "index_type"),
    [
        ((9,), np.uint32, np.uint32),
        ((300,), np.uint8, np.uint8),
        ((7, 3), bool, np.uint64),
        ((1,), np.int16, np.int8),
        ((20, 2, 5), np.uint64, np.uint16),
        ((5, 3), np.uint8, np.uint32),
    ],
)
def test_a_table_gives_the_rows_that_numpy_does(shape, dtype, index_type, layouts, free_tables):
    table, index = random(shape, dtype), random((7, 3), index_type, below=min(shape[0], 256))

    def reads(words, places):
        return words[places], words[places[0, 1]], type(words)(table)[places]

    assert_same(results(reads, table, index), [table[index], table[index[0, 1]], table[index]])
    assert len(system_of(reads, table, index).shuffles) == 2


def test_indexes_of_several_widths_share_a_table(layouts, free_tables):
    table = random(200)
    indexes = [random(5, dtype, below=200) for dtype in (np.uint8, np.uint64, np.uint16)]

    def reads(words, *places):
        return [words[each] for each in places]

    assert_same(results(reads, table, *indexes), [table[each] for each in indexes])
    assert len(system_of(reads, table, *indexes).shuffles) == 1


def test_scans_read_tables_from_outside_and_their_own(layouts, free_tables):
    outer, own, starts = random(6, below=6), random((4, 6), below=6), random(4, below=6)

    def chase(table, tables, firsts):
        def walk(total, x):
            last, seen = bn.scan(lambda i, _: (x[0][table[i]], i), x[1], length=3)
            return total ^ table[last], seen

        return bn.scan(walk, bn.u32(0), (tables, firsts))

    total, seen = 0, np.zeros((4, 3), np.uint32)
    for row, place in enumerate(starts):
        for step in range(3):
            seen[row, step], place = place, own[row][outer[place]]
        total ^= outer[place]
    assert_same(results(chase, outer, own, starts), [np.uint32(total), seen])


def test_a_read_in_a_scan_of_no_steps_is_not_proved(free_tables):
    def never(table):
        return bn.scan(lambda i, _: (table[i] ^ bn.sort(table)[0], None), table[0], length=0)[0]

    assert not system_of(never, random(5)).shuffles


@pytest.mark.parametrize("index", [np.uint8(200), np.uint32(2**32 - 1), np.uint64(2**63 + 1)])
def test_an_index_out_of_range_is_named_by_line_and_row(index, free_tables):
    def read(table, places):
        return table[places]

    places = np.array([1, 2, index, 3], index.dtype)
    expected = f"an index is out of range for a length of 200 at {at(read, 1)}"
    text = refusal(read, random(200), places)
    assert text.startswith(expected) and text.endswith(", row 2")
    with pytest.raises(bn.Unsatisfied, match=f"index = {index:#x}$"):
        bn.run(*of_arrays(read, random(200), places), show_values=True)


@pytest.mark.parametrize("length", [256, 4096, 4097, 1 << 16])
@pytest.mark.parametrize("constant", [False, True])
def test_many_reads_cost_a_column_each_at_any_length(length, constant):
    table, index = random(length), np.zeros(1 << 18, np.uint32)

    def read(words, places):
        return (bn.u32(table) if constant else words)[places][0]

    assert bits_of(read, table, index) <= 128 * (len(index) + length + 1)


def test_a_loop_of_single_reads_soon_pays_for_a_table():
    def reads(table, index):
        return bn.stack([table[:, 1][i] for i in index])[0]

    table = random((1024, 2))
    assert not system_of(reads, table, np.zeros(1, np.uint32)).shuffles
    assert bits_of(reads, table, np.zeros(1000, np.uint32)) < 600_000


def test_a_short_table_is_selected_from():
    assert not system_of(lambda t, i: t[i][0], random(2), np.zeros(1 << 16, np.uint8)).shuffles


@pytest.mark.parametrize(
    ("shape", "index_shape", "axis"),
    [
        ((3, 5), (3, 4), 1),
        ((3, 5), (2, 5), 0),
        ((1, 5, 2), (3, 4, 2), -2),
        ((2, 5, 3), (1, 2, 3), 1),
        ((2, 5, 3), (2, 4, 1), 1),
        ((3, 300), (2, 1), 0),
        ((3, 5), (4,), None),
        ((3, 1), (3, 2), 1),
        ((3, 5), (3, 0), 1),
    ],
)
@pytest.mark.parametrize("by_tables", [False, True])
def test_take_along_axis_is_numpys(shape, index_shape, axis, by_tables, layouts, request):
    if by_tables:
        request.getfixturevalue("free_tables")
    x = random(shape, np.uint16)
    index = random(index_shape, np.uint8, below=x.size if axis is None else shape[axis])
    found = results(lambda a, i: (bn.take_along_axis(a, i, axis), a), x, index)
    assert_same(found, [np.take_along_axis(x, index, axis), x])


@pytest.mark.parametrize("by_tables", [False, True])
def test_take_along_axis_cannot_reach_the_next_row(by_tables, request):
    if by_tables:
        request.getfixturevalue("free_tables")
    index = np.array([[0], [5], [0]], np.uint8)
    assert "out of range" in refusal(
        lambda a, i: bn.take_along_axis(a, i, 1), random((3, 5)), index
    )


def test_a_version_1_system_has_no_shuffle():
    arrays = random(5000), random(100, below=5000)
    circuit, inputs = of_arrays(lambda table, index: table[index], *arrays)
    shapes = {name: array.shape for name, array in inputs.items()}
    assert circuit.system(shapes, {}).shuffles and not circuit.system(shapes, {}, 1).shuffles
    with pytest.raises(bn.CircuitError, match="format version 2"):
        of_arrays(lambda table, _: bn.sort(table), *arrays)[0].system(shapes, {}, 1)


def carrying_its_table(table, start, length):
    def step(carry, _):
        words, place = carry
        half = bn.hint(lambda x: x >> 1, place, dtype=bn.u32)
        bn.assert_eq(half, place >> 1)
        return (words, words[place]), half

    return bn.scan(step, (table, start), length=length)


def test_a_table_that_a_scan_only_carries_is_paid_for_once(layouts):
    table = np.roll(np.arange(100, dtype=np.uint32), -1)
    found = results(lambda t, i: carrying_its_table(t, i, 50)[1], table, np.uint32(0))
    assert_same(found, np.arange(50, dtype=np.uint32) >> 1)
    bits = bits_of(
        lambda t, i: carrying_its_table(t, i, 1 << 14)[0][1], random(1 << 12), np.uint32(0)
    )
    assert bits < 500 << 14


def test_a_few_long_rows_are_selected_from():
    rows, index = random((4, 1 << 14)), np.zeros(8, np.uint8)
    assert not system_of(lambda t, i: t[i][0, 0], rows, index).shuffles
