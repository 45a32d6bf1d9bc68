"""Signed words against NumPy's."""

import operator
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import binius_py as bn
from tests.frontend.harness import assert_same, circuit_of, evaluate, run, word_type
from tests.frontend.strategies import NUMBERS, SIGNED, arrays, cast, either_level, like, module
from tests.frontend.test_operators import ARITHMETIC, COMPARISONS, LOGIC, operands

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


@pytest.mark.parametrize("dtype", SIGNED)
def test_operators_equal_numpys(dtype):
    def everything(x, y):
        results = [op(x, y) for op in LOGIC + COMPARISONS + ARITHMETIC]
        results += [~x, -x, abs(x), *divmod(x, y | (y == 0).astype(y.dtype))]
        results += [module(x).minimum(x, y), module(x).maximum(x, y), module(x).where(x < 0, -5, y)]
        return results + [cast(x, other) for other in NUMBERS]

    x, y = (words.view(dtype) for words in operands(8 * dtype.itemsize))
    if dtype.itemsize > 1:
        y = np.where(np.arange(len(y)) % 3, y, -y)  # small negative words too
    found = run(circuit_of(everything, x=word_type(x), y=word_type(y)), x=x, y=y)
    assert_same(found.values(), everything(x, y))


@either_level
@given(st.data(), st.sampled_from(SIGNED))
def test_constants_work_on_either_side(place, data, dtype):
    least = np.iinfo(dtype).min
    k = data.draw(st.sampled_from([1, -1, 4, -4, 7, least]) | st.integers(least, -least - 1))
    op = data.draw(st.sampled_from([*LOGIC, *COMPARISONS, *ARITHMETIC[:3], divmod]))
    x = data.draw(arrays(dtype, 3).map(lambda x: x | (x == 0)))

    def everything(x):
        results = [op(x, k or 1), op(k, x), x >> k % 70]
        return [part for each in results for part in (each if type(each) is tuple else [each])]

    assert_same(evaluate(place(everything), x), everything(x))


@either_level
@pytest.mark.parametrize("k", [1, -1, 4, -4, 7, -128])
def test_division_by_a_constant_rounds_down(place, k, layouts):
    x = np.array([-128, -127, -8, -7, -1, 0, 1, 7, 8, 127], np.int8)
    assert_same(evaluate(place(lambda x: divmod(x, k)), x), divmod(x, k))


@either_level
def test_division_by_zero_is_unsatisfiable(place):
    with pytest.raises(bn.Unsatisfied, match="division by zero"):
        evaluate(place(operator.floordiv), np.int16(-5), np.int16(0))


@either_level
@given(st.data(), st.sampled_from(NUMBERS), st.sampled_from(NUMBERS))
def test_views_equal_numpys(place, data, first, second):
    def everything(x):
        return [x.view(like(x, second)) >> 1, x.byteswap()]

    x = data.draw(arrays(first, (2, 8)))
    assert_same(evaluate(place(everything), x), everything(x))


@either_level
def test_scans_chips_and_hints_keep_the_sign(place):
    @bn.chip
    def halve(x: bn.i16) -> bn.i16:
        half = bn.hint(lambda x: int(x) // 2, x, dtype=bn.i16)
        bn.assert_eq(half, x >> 1)
        return half

    def walk(xs):
        return bn.scan(lambda at, x: (halve(at + x), at < 0), bn.i16(-3), xs)

    found = evaluate(place(walk), np.array([-10, 9, -32000], np.int16))
    assert_same(found, [np.int16(-16000), np.array([True, True, False])])


@given(st.data(), st.sampled_from(SIGNED))
def test_sorting_memory_and_sums_by_group_keep_the_sign(data, dtype):
    @bn.chip
    def negated(x: bn.i64) -> bn.i64:
        return -x

    def everything(x, at):
        memory, wide = bn.Memory(x), x.astype(bn.i64)
        memory.write(at[0], -7)
        guess = bn.hint(negated, wide)
        bn.assert_eq(guess + wide, 0)
        order = bn.argsort(x)
        sums = bn.bincount(at, x, length=9)
        return bn.sort(x), order, bn.take_along_axis(x, at) < 0, memory.read(at) >> 1, sums, guess

    x, at = data.draw(arrays(dtype, 9)), data.draw(arrays(dtype, 9)) % 9
    written, sums = np.where(np.arange(9) == at[0], -7, x), np.zeros(9, np.int64)
    np.add.at(sums, at, x)
    order = np.argsort(x, kind="stable").astype(np.uint32)
    expected = [np.sort(x), order, x[at] < 0, written[at] >> 1, sums, -x.astype(np.int64)]
    assert_same(evaluate(everything, x, at), expected)


def test_a_word_from_memory_is_not_taken_for_a_narrow_one():
    def square(x):
        memory = bn.Memory(x.astype(bn.i32))
        memory.write(0, -40_000)
        return memory.read(0) * memory.read(1)

    assert_same(evaluate(square, np.array([1, -3], np.int8)), np.int32(120_000))


def test_a_hint_must_fit_its_signed_type():
    def guess(x):
        bn.assert_eq(bn.hint(lambda: 128, dtype=bn.i8), x)

    with pytest.raises(bn.CircuitError, match="does not fit i8, which holds -128 to 127"):
        evaluate(guess, np.int8(-128))


@either_level
def test_a_signed_index_is_its_value(place):
    table = np.arange(300, dtype=np.int16) - 100
    assert_same(evaluate(place(lambda t, i: t[i]), table, np.int8(127)), table[127])
    with pytest.raises(bn.Unsatisfied, match="negative index"):
        evaluate(place(lambda t, i: t[i]), table, np.int8(-1))


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x + x.view(bn.u8), "expected i8 words, not u8"),
        (lambda x: x + 128, "does not fit i8"),
        (lambda x: x < -129, "does not fit i8"),
        (lambda x: bn.mul_wide(x, x), r"\.view\(u8\)"),
        (lambda x: bn.add_carry(x, x), r"\.view\(u8\)"),
        (lambda x: bn.sub_borrow(x, x), r"\.view\(u8\)"),
    ],
)
def test_mistakes_say_what_to_write(function, advice):
    with pytest.raises(bn.CircuitError, match=advice):
        evaluate(function, np.int8(1))


def test_numpy_arrays_lend_their_type_to_constants():
    def choose(c):
        small, counting = np.array([7, 9], np.uint8), np.arange(2)
        return bn.where(c, counting, -1), bn.where(c, counting, small)

    found = evaluate(choose, np.array([True, False]))
    assert_same(found, [np.array([0, -1]), np.array([0, 9], np.uint8)])


def test_a_batch_is_checked_with_its_signs():
    @bn.circuit(batch=True)
    def mixed(x: bn.Private[Annotated[bn.i8, None]]):
        return {"y": x[::-1] if x.dtype is bn.i8 else x}

    with pytest.raises(bn.InputError, match="depends on other rows"):
        mixed.check_batch({"x": (6,)}, {})
