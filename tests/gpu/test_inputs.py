"""Inputs on the card: other streams' writes, buffers that are used again, and managed memory."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import binius_py as bn
from binius_py import field
from binius_py.api.job import Job
from binius_py.gpu.runtime import driver, memory
from binius_py.gpu.runtime.memory import cupy
from binius_py.gpu.runtime.modules import Module
from tests.api.circuits import mixed, rows

pytestmark = pytest.mark.gpu

MODULE = Module("""
#include "runtime/field.cuh"
KERNEL write_late(u32* out, u32 word) {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
    *out = word;
}
""")


class Foreign:
    """An array of a library that, like PyTorch, refuses the per-thread stream."""

    def __init__(self, array):
        self._array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, *, stream=None, **options):
        assert stream != 2
        return self._array.__dlpack__(stream=stream, **options)


@pytest.fixture(params=["device", "managed"])
def buffer(request):
    """With all kernels loaded, since loading one may itself wait for the device."""
    driver.stream()
    pointer = cupy.cuda.malloc_managed(4) if request.param == "managed" else None
    array = cupy.ndarray((1,), np.uint32, pointer)
    MODULE["write_late"](1, 1, array, 1)
    bn.prove(rows, {"x": array, "k": 1}, backend="gpu")
    return array


@pytest.fixture
def write(buffer):
    stream = cupy.cuda.Stream(non_blocking=True)

    def queue(word):
        with stream:
            MODULE["write_late"](1, 1, buffer, word)
        return buffer

    return queue


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
def test_inputs_are_read_once_another_stream_has_written_them(write, backend, wrap):
    private = bn.run(rows, {"x": wrap(write(77)), "k": 1}, backend=backend)
    public = bn.run(rows, {"x": 1, "k": wrap(write(78))}, backend=backend)
    assert (private["y"].tolist(), public["y"].tolist()) == ([mixed(77, 1)], [mixed(1, 78)])


def test_many_tasks_can_share_a_buffer_that_another_stream_fills(write):
    tasks = ({"x": write(x), "k": 1} for x in range(100, 106))
    for x, result in zip(range(100, 106), bn.prove_many(rows, tasks), strict=True):
        bn.verify(rows, *result, expect={"y": [mixed(x, 1)]})


def test_a_private_input_stays_where_it_lies(buffer):
    assert Job.of(rows, {"x": Foreign(buffer), "k": 1}).arrays["x"].data.ptr == buffer.data.ptr


def test_a_thread_keeps_its_own_stream_and_can_pass_foreign_arrays(buffer):
    def run():
        before = driver.stream()
        y = bn.run(rows, {"x": Foreign(buffer), "k": 1})["y"].tolist()
        return y, driver.stream() == before

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(run).result() == ([mixed(1, 1)], True)


def test_an_input_on_another_gpu_is_refused():
    driver.stream()
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is one GPU")
    with cupy.cuda.Device(int(cupy.cuda.runtime.getDevice() == 0)):
        elsewhere = cupy.ndarray((1,), np.uint32)
    with pytest.raises(bn.InputError, match="'x' is on GPU"):
        bn.prove(rows, {"x": elsewhere, "k": 1})


def test_field_elements_may_be_foreign_or_meet_numpy(write):
    assert field.to_ints(Foreign(write(9)), "tower32") == [9]
    x = field.array(memory.upload(field.from_ints([1, 2])))
    assert np.asarray(x * memory.upload(np.array([3, 5]))).tolist() == [[3, 0], [10, 0]]
