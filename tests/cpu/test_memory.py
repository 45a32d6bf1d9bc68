"""The pool of arrays."""

import multiprocessing
import random

import numpy as np
import pytest

from binius_py.core.errors import OutOfMemory
from binius_py.cpu.runtime import memory

MIB = 1 << 20


@pytest.fixture(autouse=True)
def fresh_pools(monkeypatch):
    monkeypatch.setattr(memory, "_pools", (memory._Pool(), memory._Pool()))


def mapped():
    return sum(region.size for pool in memory._pools for region in pool.regions)


@pytest.mark.parametrize("size", [1 << 14, 50_001, MIB + 1, 5 * MIB])
def test_arrays_are_aligned(size):
    arrays = [memory.empty(size) for _ in range(5)]
    assert [array.ctypes.data % 64 for array in arrays] == [0] * 5


def test_memory_is_reused_only_when_the_last_view_is_gone():
    array = memory.elements(MIB)
    address, view = array.ctypes.data, array[5:].view(np.uint8).ravel()
    del array
    other = memory.elements(MIB)
    assert not np.shares_memory(view, other)
    del view
    assert memory.elements(MIB // 2).ctypes.data == address


def test_live_arrays_never_overlap_and_the_pool_stays_bounded():
    rng, live, peak = random.Random(1), [], 0
    for _ in range(3000):
        live.append(memory.empty(int(2 ** rng.uniform(17, 26))))
        assert not any(np.may_share_memory(live[-1], other) for other in live[:-1])
        peak = max(peak, sum(array.nbytes for array in live))
        while len(live) > rng.randrange(12):
            del live[rng.randrange(len(live))]
    assert mapped() < 2 * peak


def test_growing_jobs_give_back_what_smaller_ones_used():
    for size in range(10 * MIB, 200 * MIB, 10 * MIB):
        memory.empty(size)
    assert mapped() < 300 * MIB


@pytest.mark.parametrize("part", [slice(None), slice(10_000), slice(1, None)])
def test_padding_adds_zeros_and_harms_no_neighbour(part):
    array, neighbour = memory.elements(20_001), memory.elements(20_001)
    array[:], neighbour[:] = 1, 2
    longer, count = memory.padded(array[part]), len(array[part])
    assert len(longer) == count + -count % 256
    assert (longer[:count] == 1).all() and not longer[count:].any()
    assert (array == 1).all() and (neighbour == 2).all()
    assert np.shares_memory(longer, array) == (count == len(array))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_writes_to_its_own_copy():
    array = memory.empty(MIB)
    array[:] = 1
    child = multiprocessing.get_context("fork").Process(target=array.fill, args=(2,))
    child.start()
    child.join()
    assert child.exitcode == 0 and (array == 1).all()


def test_an_impossible_size_is_a_clear_error():
    with pytest.raises(OutOfMemory, match="MiB"):
        memory.empty(1 << 60)
