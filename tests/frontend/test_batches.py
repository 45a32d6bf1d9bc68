"""A circuit may be cut into parts only if its rows are independent."""

import tracemalloc
from functools import partial
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py import circuits
from tests.frontend.harness import annotated


def check(function, **inputs):
    """Each input is its type and then its shape."""

    def body(**arrays):
        result = function(*arrays.values())
        return None if result is None else {"y": result}

    types = {name: bn.Private[dtype] for name, (dtype, *_) in inputs.items()}
    circuit = bn.circuit(batch=True)(annotated(body, types))
    circuit.check_batch({name: tuple(shape) for name, (_, *shape) in inputs.items()}, {})


def test_a_batch_must_be_declared():
    @bn.circuit
    def plain(x: bn.Private[bn.u8]):
        return {"y": ~x}

    with pytest.raises(bn.InputError, match="batch=True"):
        plain.check_batch({"x": (4,)}, {})


def checked_guess(x, expected=lambda x: x):
    guess = bn.hint(lambda x: x, x, dtype=x.dtype, shape=x.shape)
    bn.assert_eq(expected(guess), x)
    return guess


def long_scan(step, x):
    return bn.scan(lambda c, _: (step(c), None), x, length=100_000)[0]


@pytest.mark.parametrize("rows", [1, 4, 2**20])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: bn.scan(lambda total, row: (total + row,) * 2, bn.zeros(2, bn.u32), x)[1],
        lambda x: bn.roll(x, 1, 0),
        lambda x: bn.roll(x, 12, 0),
        lambda x: bn.roll(x, 1),
        lambda x: x[::-1],
        lambda x: x.T.reshape(x.shape),
        lambda x: x + x.sum(0, bn.u32),
        lambda x: x ^ x[0],
        lambda x: x.xor(0),
        lambda x: x[x[:, 0]],
        lambda x: bn.assert_true(x != x[::-1]),
        lambda x: bn.assert_true(x[:-1] < x[1:]),
        lambda x: bn.assert_true((x == 0).any()),
        lambda x: bn.assert_eq(x[0], 0),
        lambda x: bn.assert_eq(x[:100], 0),
        lambda x: x + np.arange(len(x))[:, None],
        lambda x: x + len(x),
        lambda x: x.rotl(len(x)),
        lambda x: (x // bn.roll(x, 1, 0), x)[1],
        lambda x: checked_guess(x, lambda guess: guess[::-1]),
        lambda x: checked_guess(x)[::-1],
        lambda x: long_scan(lambda c: c + bn.roll(c, 1, 0), x),
    ],
)
def test_rows_that_meet_are_no_batch(function, rows):
    with pytest.raises(bn.InputError, match="cannot be cut into parts"):
        check(function, x=(bn.u32, rows, 2))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + len(x) // 5000,
        lambda x: x + np.arange(len(x)) // 5000,
        lambda x: x + 1 if len(x) < 5000 else x - 1,
        lambda x: bn.assert_eq(x[:5000], 0),
    ],
)
def test_a_difference_that_only_the_full_size_shows_is_found(function):
    check(function, x=(bn.u32, 4999))
    with pytest.raises(bn.InputError, match="computes for 50,000 rows"):
        check(function, x=(bn.u32, 50_000))


@pytest.mark.parametrize(
    ("function", "inputs", "reason"),
    [
        (circuits.sha256, {"x": (bn.u8, 1024)}, "one row for each row"),
        (circuits.sha256, {"x": (bn.u8, 32)}, "one row for each row"),
        (circuits.hmac, {"key": (bn.u8, 32), "x": (bn.u8, 32, 10)}, "depends on other rows"),
        (circuits.hmac, {"key": (bn.u8, 16), "x": (bn.u8, 32, 10)}, "do not share a first axis"),
        (circuits.sha256, {"x": (bn.u8, 0, 8)}, "empty batch"),
        (lambda x: ~x, {"x": (bn.u8,)}, "do not share a first axis"),
    ],
)
def test_the_reason_is_given(function, inputs, reason):
    with pytest.raises(bn.InputError, match=reason):
        check(function, **inputs)


def test_a_first_axis_that_the_annotation_fixes_cannot_be_cut():
    with pytest.raises(bn.InputError, match="annotation fixes its length"):
        check(lambda x: ~x, x=(Annotated[bn.u8, 4], 4))


@pytest.mark.parametrize("rows", [1, 4, 300, 2**20])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x + 7).rotl(3) * x[:, ::-1],
        lambda x: x.sum(1),
        lambda x: (x.ravel() ^ 5).reshape(x.shape),
        lambda x: (x.T + 1).T,
        lambda x: x + (bn.u32(2) + 3),
        lambda x: bn.u32([5, 6, 7])[x],
        lambda x: bn.assert_true(x[:, 0] < x[:, 1]),
        lambda x: bn.scan(lambda _, row: (None, checked_guess(row) + 1), None, x)[1],
        lambda x: bn.scan(lambda c, _: (c // c[::-1], None), x, length=0)[0],
        lambda x: bn.zeros(x.shape, bn.u8),
        checked_guess,
        partial(long_scan, lambda c: c + c[:, ::-1]),
    ],
)
def test_independent_rows_are_a_batch(function, rows):
    check(function, x=(bn.u32, rows, 2))


def test_a_python_loop_over_the_rows_is_a_batch():
    check(lambda x: bn.stack([row[0] + row[1] for row in x]), x=(bn.u32, 20, 2))


@pytest.mark.parametrize(
    "name", ["sha256", "sha512", "sha3_256", "keccak256", "blake3", "blake2s", "ripemd160"]
)
def test_hashes_of_rows_are_a_batch(name):
    for shape in [(40, 0), (2**20, 70), (3, 2, 2100)]:
        check(getattr(circuits, name), x=(bn.u8, *shape))
    check(getattr(circuits, name), x=(bn.u8, 1000, 200), length=(bn.u32, 1000))


def test_long_messages_keys_for_each_row_and_big_numbers_are_a_batch():
    check(circuits.sha256, x=(bn.u8, 8, 20_000), length=(bn.u32, 8))
    check(circuits.hmac, key=(bn.u8, 32, 32), x=(bn.u8, 32, 10))
    check(lambda x, y: circuits.bigint.divide(x, y)[1], x=(bn.u32, 9, 3), y=(bn.u32, 9, 3))


def test_a_batch_too_large_for_one_proof_is_checked_in_little_memory():
    tracemalloc.start()
    try:
        check(lambda x: x + 1, x=(bn.u8, 2**28, 64))
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()
