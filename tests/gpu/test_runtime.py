"""Launches, transfers and running out of memory."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from binius_py.backends import get_backend, get_host
from binius_py.core.errors import OutOfMemory
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module
from tests.model.field import ints, mul, random_elements

pytestmark = pytest.mark.gpu

MODULE = Module("""
#include "runtime/field.cuh"
struct Three { u32 at[3]; };
KERNEL echo(u8 small, F* out, F x, u32 word, Three three, const F* y) {
    out[0] = {small, word};
    out[1] = {three.at[1], three.at[2]};
    out[2] = x * *y;
}
""")


def test_arguments_are_packed_to_their_parameters():
    out, x, y = memory.Mailbox((3, 2)), 2**128 - 3, random_elements(1, 1)
    MODULE["echo"](1, 1, 7, out, x, 2**32 - 1, np.array([4, 5], np.uint32), y)
    assert ints(out.read()) == [7 | 2**32 - 1 << 64, 5, mul(x, *ints(y))]


@pytest.mark.parametrize("size", [0, 1, 2**20 + 1, 20 * 2**20 + 3])
def test_bytes_survive_the_trip_and_the_source_may_change_at_once(size):
    data = np.random.default_rng(1).integers(256, size=size, dtype=np.uint8)
    source = data.copy()
    on_device = memory.upload(source)
    source[:] = 0
    assert np.array_equal(memory.download(on_device), data)


def test_running_out_of_memory_gives_the_size_and_leaves_the_device_usable():
    with pytest.raises(OutOfMemory, match=r"at least 16,7\d\d,\d\d\d MiB"):
        memory.elements(2**40)
    assert not memory.download(memory.zeros(100)).any()


def test_threads_do_not_disturb_each_other():
    def right(seed):
        matrix, vector = random_elements(seed, 3, 5000), random_elements(seed + 1, 5000)
        on_device = get_backend("gpu").dot(memory.upload(matrix), vector)
        return np.array_equal(on_device, get_host().dot(matrix, vector))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(right, range(40)))
