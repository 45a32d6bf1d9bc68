"""Matrix products, products of widened words, extremes and running sums, against NumPy's."""

from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import binius_py as bn
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import fingerprint
from tests.frontend.harness import (
    assert_same,
    circuit_of,
    committed_bits,
    evaluate,
    in_chip,
    run,
    word_type,
)
from tests.frontend.strategies import NUMBERS, arrays, cast, either_level, module

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

narrow_types, wide_types = st.sampled_from(NUMBERS[:6]), st.sampled_from(NUMBERS)


def noise(dtype, *shape):
    info = np.iinfo(dtype)
    return np.random.default_rng(shape).integers(info.min, info.max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("first", ["i1", "u1"])
@pytest.mark.parametrize("second", ["i1", "u1"])
def test_every_product_of_widened_bytes_is_right(first, second):
    def everything(x, y):
        return [cast(x, wide)[:, None] * cast(y, wide) for wide in ("i2", "u4", "i8")]

    x, y = (np.arange(256).astype(dtype) for dtype in (first, second))
    found = run(circuit_of(everything, x=word_type(x), y=word_type(y)), x=x, y=y)
    assert_same(found.values(), everything(x, y))


@either_level
@given(st.data(), *[st.lists(wide_types, min_size=1, max_size=3)] * 2, wide_types)
def test_products_after_any_casts_equal_numpys(place, data, first, second, wide):
    def widened(x, steps):
        for dtype in (*steps[1:], wide):
            x = cast(x, dtype)
        return x

    def everything(x, y):
        a, b = widened(x, first), widened(y, second)
        joined = module(x).concatenate([a[:1], b[1:]])
        return [a * b, a * b * a, a @ b, joined * b, a * k, (a + b) * a, cast(x > 0, wide) * b]

    x, y = data.draw(arrays(first[0], 2)), data.draw(arrays(second[0], 2))
    k = data.draw(arrays(data.draw(narrow_types), st.sampled_from([(), 2]))).astype(wide)
    assert_same(evaluate(place(everything), x, y), everything(x, y))


@either_level
def test_unsigned_words_that_are_extended_with_their_top_bit_multiply(place):
    def everything(x, y):
        a, flag = x.astype(bn.u32, signed=True), x.bit(7).astype(bn.u32, signed=True)
        return a * y.astype(bn.u32), a.astype(bn.u64) * y.astype(bn.u64), flag * a

    x, y = np.array([[128, 255, 3], [255, 2, 200]], np.uint8)
    a = x.view(np.int8).astype(np.uint32)
    expected = [a * y, a.astype(np.uint64) * y, np.where(x >> 7, -a, 0)]
    assert_same(evaluate(place(everything), x, y), expected)


@either_level
@given(
    st.data(),
    hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=1, max_side=3),
    st.sampled_from(NUMBERS[:4]),
    st.sampled_from(NUMBERS[:2]),
    st.sampled_from(NUMBERS[:6]),
)
def test_matrix_products_equal_numpys(place, data, shapes, first, second, wide):
    def everything(x, y):
        return [cast(x, wide) @ cast(y, wide), constant @ cast(y, wide)]

    x, y = map(data.draw, map(arrays, (first, second), shapes.input_shapes))
    constant = x.astype(wide)
    assert_same(evaluate(place(everything), x, y), everything(x, y))


@pytest.mark.parametrize("length", [15, 16, 17, 48, 300])
@pytest.mark.parametrize(("first", "second"), [("i1", "i1"), ("u1", "i1"), ("u1", "u1")])
def test_long_rows_sum_without_overflow(length, first, second, layouts):
    def product(x, y):
        return cast(x, "i4") @ cast(y, "i4").T

    def rows(dtype):
        ends = [np.full(length, end, dtype) for end in (np.iinfo(dtype).min, np.iinfo(dtype).max)]
        return np.array([*ends, noise(dtype, length)])

    assert_same(evaluate(product, rows(first), rows(second)), product(rows(first), rows(second)))


@pytest.mark.parametrize("dtype", [bn.i8, bn.u8])
@pytest.mark.parametrize("wide", [bn.i32, bn.u32, bn.i64])
def test_a_product_of_bytes_costs_an_8_bit_multiplier(dtype, wide):
    def matrix(a, x):
        return a.astype(wide) @ x.astype(wide)

    def each(a, x):
        return a.astype(wide) * x.astype(wide)

    inputs = {"a": (dtype, (256, 256)), "x": (dtype, (256,))}
    assert committed_bits(matrix, **inputs) <= 160 * 256**2
    assert committed_bits(each, **inputs) <= 128 * 256**2
    assert committed_bits(in_chip(each), a=(dtype, (64,)), x=(dtype, (64,))) <= 104 * 64


def test_version_1_keeps_its_chips():
    """The fingerprint is release 0.1.0's."""

    @bn.chip
    def pick(x: Annotated[bn.u8, 8], at: bn.u8):
        return x[at + np.arange(2)].astype(bn.u32, signed=True) * at.astype(bn.u32)

    @bn.circuit
    def old(x: bn.Private[Annotated[bn.u8, 8]], at: bn.Private[Annotated[bn.u8, ()]]):
        y = x[at + np.arange(6)].astype(bn.u32) * at.astype(bn.u32)
        return {"y": y, "z": pick(x, at)}

    newest = old.system({}, {})
    found = fingerprint(old.system({}, {}, 1), Terms(1)).hex()
    assert found == "2b4290fcd1def528c971deba0a9202614940c98ed01e8765fd147f9240bd0495"
    assert old.system({}, {}) is newest


@either_level
@given(st.data(), wide_types, hnp.array_shapes(min_dims=0, max_side=4))
def test_reductions_and_running_sums_equal_numpys(place, data, dtype, shape):
    def everything(x):
        sums = [x.cumsum(axis), x.cumsum(axis, cast(x, other).dtype), (x > 0).cumsum(axis, x.dtype)]
        return [x.max(axes), x.min(axes), (x > 0).max(axes), x.sum(axes), *sums]

    x, other = data.draw(arrays(dtype, shape)), data.draw(wide_types)
    axis = data.draw(st.sampled_from([None, *range(-len(shape), len(shape))]))
    axes = data.draw(st.just(axis) | hnp.valid_tuple_axes(len(shape)))
    assert_same(evaluate(place(everything), x), everything(x))


@pytest.mark.parametrize("length", [16, 17, 32, 33, 272, 273, 700])
def test_long_running_sums_equal_numpys(length, layouts):
    x = noise(np.int16, length, 2)
    assert_same(evaluate(lambda x: [x.cumsum(0), x.cumsum()], x), [x.cumsum(0), x.cumsum()])


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x @ x, r"shapes \(2, 3\) and \(2, 3\)"),
        (lambda x: x @ 2, "cannot multiply matrices"),
        (lambda x: (x > 0) @ (x.T > 0), "conditions have no arithmetic"),
        (lambda x: x.cumsum(dtype=bn.u1), "conditions have no arithmetic"),
        (lambda x: x.cumsum(2), "no axis 2"),
        (lambda x: x[:, :0] @ x.T[:0], "a matrix product has no words"),
        (lambda x: x[:0].max(), "a reduction has no words"),
        (lambda x: bn.zeros(0, bn.i8).min(), "no least or greatest"),
        (lambda x: np.max(x), r"own \.max"),
        (lambda x: np.dot(x, x.T), "write x @ y"),
    ],
)
def test_mistakes_say_what_is_wrong(function, advice):
    with pytest.raises(bn.CircuitError, match=advice):
        evaluate(function, noise(np.int8, 2, 3))


def test_empty_arrays_have_numpys_shapes():
    def everything(x):
        return [x[:0] @ x.T, x[:0].cumsum(1), x[:0].max(1), x]

    x = noise(np.int8, 2, 3)
    assert_same(evaluate(everything, x), everything(x))


def as_batch(function):
    @bn.circuit(batch=True)
    def rows(x: bn.Private[Annotated[bn.i8, None, 40]], at: bn.Private[Annotated[bn.i8, None]]):
        return {"y": function(x.astype(bn.i32), at)}

    return rows


@pytest.mark.parametrize("rows", [1, 7, 5000])
@pytest.mark.parametrize(
    "function",
    [
        lambda x, at: x @ noise(np.int8, 40, 3),
        lambda x, at: x[:, None] @ x[:, :, None],
        lambda x, at: x * at.astype(bn.i32)[:, None] * 3,
        lambda x, at: bn.stack([x.max(1), x.min(1), abs(x).sum(1, bn.i32) // 3], 1),
        lambda x, at: x.cumsum(1),
        lambda x, at: bn.dynamic_slice(noise(np.int8, 9), at, 4),
    ],
)
def test_work_within_rows_is_a_batch(function, rows):
    assert as_batch(function).check_batch({"x": (rows, 40), "at": (rows,)}, {}) is None


@pytest.mark.parametrize("rows", [2, 5000])
@pytest.mark.parametrize(
    "function",
    [
        lambda x, at: (x @ x.T)[:, 0],
        lambda x, at: x + at.astype(bn.i32) @ x,
        lambda x, at: x * len(x),
        lambda x, at: x - x.max(0),
        lambda x, at: x.cumsum(0),
        lambda x, at: x.cumsum().reshape(x.shape),
        lambda x, at: bn.dynamic_slice(x, at, 1),
    ],
)
def test_work_across_rows_is_no_batch(function, rows):
    with pytest.raises(bn.InputError, match="cannot be cut into parts"):
        as_batch(function).check_batch({"x": (rows, 40), "at": (rows,)}, {})
