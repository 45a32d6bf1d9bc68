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
from tests.model.field import array, ints, mul


@pytest.mark.parametrize(
    "dtype", [bool, np.uint8, np.uint32, np.uint64, np.int8, np.int32, np.int64]
)
@pytest.mark.parametrize(
    ("shape", "axis"), [((37,), -1), ((5, 3, 2), 0), ((4, 1), 1), ((2, 3), None)]
)
def test_sort_and_argsort_are_numpys_stable_ones(dtype, shape, axis, layouts):
    x = random(9, dtype)[random(shape, below=9)]
    expected = np.sort(x, axis), np.argsort(x, axis, kind="stable").astype(np.uint32)
    assert_same(results(lambda a: (bn.sort(a, axis), bn.argsort(a, axis)), x), expected)


@pytest.mark.parametrize("shape", [(5000,), (3, 4100), (700, 20)])
def test_long_and_many_lines_are_sorted(shape):
    x = random(shape, np.uint64) >> random(shape, np.uint64, below=64)
    assert_same(results(bn.argsort, x), np.argsort(x, kind="stable").astype(np.uint32))


def test_small_sorts_in_loops_share_one_shuffle(layouts):
    def sorts(x):
        return bn.stack([bn.sort(row) for row in x]), bn.scan(
            lambda c, row: (c, bn.sort(row)), None, x
        )[1]

    x = random((6, 5))
    assert_same(results(sorts, x), [np.sort(x)] * 2)
    assert len(system_of(sorts, x).shuffles) == 1


def test_a_sort_costs_a_column_a_word():
    assert bits_of(lambda x: bn.sort(x)[0], np.zeros(1 << 20, np.uint32)) <= 128 * (2**20 + 1)


@pytest.mark.parametrize(("entry", "dtype"), [((), np.uint32), ((3,), bool), ((2, 5), np.uint8)])
def test_rows_in_another_order_are_a_permutation(entry, dtype, layouts):
    xs = random((4, *entry), dtype)[random(21, below=4)]
    ys = xs[np.argsort(random(21))]
    assert_same(results(lambda x, y: (bn.assert_permutation(x, y), x[0]), xs, ys), xs[0])


@pytest.mark.parametrize(
    ("ys", "side", "row"),
    [
        ([7003, 7002, 7009, 7002], "first", 1),
        ([7003, 7002, 7000, 7002], "second", 2),
        ([7003, 7003, 7001, 7002], "first", 3),
    ],
)
def test_a_failed_permutation_names_a_row_with_no_partner(ys, side, row):
    def same(x, y):
        bn.assert_permutation(x, y, "the deck is complete")

    xs = np.array([7002, 7001, 7003, 7002], np.uint32)
    text = refusal(same, xs, np.array(ys, np.uint32))
    assert text.startswith(
        f"the deck is complete: a row of the {side} array has no partner at {at(same, 1)}"
    )
    assert text.endswith(f", row {row}") and "700" not in text


def test_words_cannot_move_between_rows_or_steps():
    xs = np.array([[1, 2], [3, 4]], np.uint8)
    ys = np.array([[1, 4], [3, 2]], np.uint8)
    assert "no partner" in refusal(bn.assert_permutation, xs, ys)

    def each_step(x, y):
        bn.scan(lambda c, pair: (bn.assert_permutation(*pair), None), None, (x, y))

    assert refusal(each_step, xs, ys).endswith("row 1, step 0 of the scan")


def test_field_products_match_the_model_in_arrays_and_in_scans(layouts):
    x, y = random((7, 2), np.uint64), random(2, np.uint64)

    def products(a, b):
        return bn.field_mul(a, b), bn.scan(lambda c, each: (bn.field_mul(c, each), None), b, a)[0]

    (total,) = (factor,) = ints(y[None])
    for each in ints(x):
        total = mul(total, each)
    expected = array([mul(each, factor) for each in ints(x)], 7), array([total], 1)[0]
    assert_same(results(products, x, y), expected)


def test_a_field_product_costs_its_three_elements():
    x = np.zeros((1 << 16, 2), np.uint64)
    assert bits_of(lambda a, b: bn.field_mul(a, b)[0, 0], x, x) == 384 * len(x) + 128


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: bn.assert_permutation(x, x[1:]), "two arrays of one shape"),
        (lambda x: bn.assert_permutation(x[:0], x[:0]), "no words"),
        (lambda x: bn.assert_permutation(x, x, x), "message must be a str"),
        (lambda x: bn.field_mul(x, x), "last axis of two u64"),
        (lambda x: bn.sort(x[0]), "no axis"),
        (lambda x: np.sort(x), "write bn.sort"),
    ],
)
def test_misuse_says_what_to_write(function, message):
    with pytest.raises(bn.CircuitError, match=message):
        results(function, np.arange(4, dtype=np.uint64))


def test_stats_count_shuffled_rows_and_products():
    def both(x):
        return bn.sort(x, None), bn.field_mul(x, x)

    found = bn.stats(*of_arrays(both, random((300, 2), np.uint64)))
    assert (found.shuffled_rows, found.field_products) == (600, 300)
