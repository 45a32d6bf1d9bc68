"""Slices that start at a word."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import assert_same, committed_bits, evaluate
from tests.frontend.strategies import NUMBERS, arrays, either_level


def sliced(x, at, size):
    return bn.dynamic_slice(x, at, size)


def indexed(x, at, size):
    return x[at[..., None] + np.arange(size)]


either_way = pytest.mark.parametrize("take", [sliced, indexed])


@either_level
@either_way
@given(st.data(), st.integers(1, 20), st.sampled_from([(), (2,)]), st.sampled_from(NUMBERS))
def test_slices_equal_numpys(place, take, data, length, entry, dtype):
    x, size = data.draw(arrays("i2", (length, *entry))), data.draw(st.integers(1, length))
    shape = data.draw(st.sampled_from([(), (3,), (2, 3)]))
    at = (data.draw(arrays("u1", shape)) % (length - size + 1)).astype(dtype)
    assert_same(
        evaluate(place(lambda x, at: take(x, at, size)), x, at), indexed(x, at.astype(int), size)
    )


@pytest.mark.parametrize("size", [0, 1, 5, 36, 37])
def test_every_start_gives_its_slice(size, layouts):
    x, at = np.arange(37, dtype=np.uint8), np.arange(38 - size, dtype=np.uint16)
    found = evaluate(lambda x, at: [sliced(x, at, size), at], x, at)
    assert_same(found, [indexed(x, at, size), at])


@either_level
@either_way
@pytest.mark.parametrize(
    ("length", "at"),
    [
        (6, np.uint8(1)),
        (9, np.uint8(4)),
        (11, np.uint8(6)),
        (9, np.uint32(2**31)),
        (9, np.int8(-1)),
    ],
)
def test_a_slice_past_either_end_is_unsatisfiable(place, take, length, at):
    with pytest.raises(bn.Unsatisfied, match="out of range"):
        evaluate(place(lambda x, at: take(x, at, 6)), np.zeros(length, np.uint8), at)


@either_way
def test_no_starts_give_no_slices(take):
    x = np.arange(4, dtype=np.uint8)
    assert_same(evaluate(lambda x: [take(x, x[:0], 3), x], x), [np.empty((0, 3), np.uint8), x])


@either_level
def test_an_index_wraps_as_its_words_do(place):
    x = np.arange(300, dtype=np.uint16)
    window = place(lambda x, at: indexed(x, at, 128))
    assert_same(evaluate(window, x, np.uint8(250)), x[(250 + np.arange(128)) % 256])
    with pytest.raises(bn.Unsatisfied, match="out of range"):
        evaluate(window, x, np.int8(1))
    with pytest.raises(bn.Unsatisfied, match="out of range"):
        evaluate(window, x[:255], np.uint8(250))


@either_level
def test_only_consecutive_indexes_are_slices(place):
    def everything(x, at):
        run, steps = at + np.arange(4), np.array([0, 1, 3, 2], np.uint8)
        others = [run[::-1], at + steps, run + steps, 7 - run, run - np.arange(4), run + run]
        return [x[index] for index in (run + 2, 1 + run, run - 1, np.arange(2, 6) + at, *others)]

    x = np.arange(9, dtype=np.uint8) * 3
    assert_same(evaluate(place(everything), x, np.uint8(1)), everything(x, np.uint8(1)))


@either_level
@pytest.mark.parametrize(("length", "size"), [(1024, 2), (1024, 64), (1024, 511), (1024, 1000)])
def test_indexing_costs_little_more_than_slicing(place, length, size):
    def bits(take):
        function = place(lambda x, at: take(x, at, size))
        return committed_bits(function, x=(bn.u8, (length,)), at=(bn.u32, ()))

    assert bits(sliced) <= 32 * (length + 10 * size) + 2**17
    assert bits(indexed) <= 10 * bits(sliced)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: bn.dynamic_slice(x, x[0], 5), "no slice of 5 rows"),
        (lambda x: bn.dynamic_slice(x, x[0], -1), "no slice of -1 rows"),
        (lambda x: bn.dynamic_slice(x, x[0] > 0, 1), "cannot start at a condition"),
        (lambda x: bn.dynamic_slice(x, 0, x[0]), "words have no value"),
        (lambda x: x[x[0] : x[0] + 2], "dynamic_slice"),
    ],
)
def test_mistakes_say_what_is_wrong(function, advice):
    with pytest.raises(bn.CircuitError, match=advice):
        evaluate(function, np.zeros(4, np.uint8))
