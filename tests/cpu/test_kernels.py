"""How kernels take arguments, and the vector operations against NumPy."""

import sys

import numpy as np
import pytest

from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import U8, Elems, Vec, Vecs


@helper
def byte_sum(data, count):
    total = 0
    for i in range(count):
        total += data[i]
    return total


@kernel
def echo(data: U8, count: int, scalar: Vec):
    return byte_sum(data, count), scalar, -count


def test_one_signature_takes_any_contiguous_buffer():
    for data in (b"\1\2\3\0", bytearray(b"\1\2\3\0"), np.array([[0x030201]], np.uint32)):
        assert echo(data, np.int32(4), 2**127 + 5) == (6, 2**127 + 5, -4)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((np.zeros(8, np.uint8)[::2], 1, 0), ValueError),
        (([1], 1, 0), TypeError),
        ((b"1", 1.0, 0), TypeError),
        ((b"1", 2**63, 0), OverflowError),
        ((b"1", 1, None), TypeError),
        ((b"1", 1), TypeError),
    ],
)
def test_a_wrong_argument_raises(arguments, error):
    with pytest.raises(error):
        echo(*arguments)


def test_calls_leak_nothing():
    data, scalar = np.zeros(1, np.uint8), 2**127 + 5
    echo(data, 1, scalar)
    references, blocks = sys.getrefcount(data), sys.getallocatedblocks()
    for _ in range(10_000):
        echo(data, 1, scalar)
    assert sys.getrefcount(data) == references
    assert sys.getallocatedblocks() < blocks + 1000


def test_code_that_needs_numbas_runtime_is_refused():
    @kernel
    def shout(count: int):
        print(count)

    with pytest.raises(TypeError, match="cannot call"):
        shout(1)


@kernel
def copy_first(target: Elems, source: Elems, count: int):
    simd.store(target, 0, simd.load_first(source, 0, count))
    simd.store_first(target, 4, count, simd.load(source, 0))


@pytest.mark.parametrize("count", [-3, 0, 1, 3, 4, 9])
def test_partial_loads_and_stores_touch_only_their_lanes(count):
    source, target = np.arange(1, 9, dtype=np.uint64), np.full(16, 99, np.uint64)
    copy_first(target, source, count)
    kept = np.arange(8) // 2 < count
    assert target.tolist() == [*np.where(kept, source, 0), *np.where(kept, source, 99)]


@kernel
def transpose_pairs(target: Vecs, source: Vecs):
    simd.store_vectors(target, simd.transpose((source[0], source[1], source[2], source[3]), 128))


def test_transpose_swaps_lanes_and_vectors():
    source = np.arange(32, dtype=np.uint64).reshape(4, 4, 2)
    target = np.empty_like(source)
    transpose_pairs(target, source)
    np.testing.assert_array_equal(target, source.swapaxes(0, 1))
