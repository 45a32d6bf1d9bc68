"""Inputs on a GPU, against a model of CuPy in which a write lands only when it is waited for.

tests/gpu/test_inputs.py has the same cases on a card.
"""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import binius_py as bn
from binius_py.api import job
from binius_py.gpu.runtime import hardware
from binius_py.scale import many
from tests.api.circuits import mixed, rows

CUDA, MANAGED = 2, 13


class Device:
    def __init__(self, number):
        self.number, self.queued = number, []

    def synchronize(self):
        while self.queued:
            self.queued.pop(0)()


class DeviceArray:
    def __init__(self, words, device, kind=CUDA):
        self.words, self.device, self.kind = words, device, kind
        self.shape, self.dtype, self.size = words.shape, words.dtype, words.size
        self.flags, self.data = words.flags, SimpleNamespace(device_id=device.number)

    def __dlpack_device__(self):
        return self.kind, self.device.number

    def __array__(self, dtype=None, copy=None):
        assert self.kind == MANAGED
        return self.words

    def get(self):
        return self.words.copy()

    def write(self, values):
        self.device.queued.append(lambda: np.copyto(self.words, values))
        return self


class Foreign:
    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__


class Stream:
    current = None

    def use(self):
        Stream.current = self


@pytest.fixture
def card(monkeypatch):
    device, null = Device(0), Stream()

    def from_dlpack(foreign):
        assert Stream.current is null, "PyTorch refuses a per-thread stream"
        return foreign.array

    cuda = SimpleNamespace(
        Stream=SimpleNamespace(null=null), get_current_stream=lambda: Stream.current
    )
    cupy = SimpleNamespace(ndarray=DeviceArray, from_dlpack=from_dlpack, cuda=cuda)
    memory = SimpleNamespace(
        empty=lambda shape, dtype: DeviceArray(np.zeros(shape, dtype), device),
        copy=lambda target, source: target.write(source.words),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(hardware, "memory", memory)
    monkeypatch.setattr(hardware, "driver", device)
    monkeypatch.setattr(hardware, "require_device", lambda: device)
    for module in (job, many):
        monkeypatch.setattr(module, "get_card", hardware.GpuHardware)
    Stream().use()
    return device


def late(values, device, kind=CUDA, dtype=np.uint32):
    return DeviceArray(np.zeros(len(values), dtype), device, kind).write(np.array(values, dtype))


@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
@pytest.mark.parametrize("kind", [CUDA, MANAGED])
@pytest.mark.parametrize("dtype", [np.uint32, np.int64])
@pytest.mark.parametrize("name", ["x", "k"])
def test_an_input_is_read_once_it_has_been_written(card, wrap, kind, dtype, name):
    inputs, stream = {"x": [5], "k": [5], name: wrap(late([5], card, kind, dtype))}, Stream.current
    assert bn.run(rows, inputs, backend="cpu")["y"].tolist() == [mixed(5, 5)]
    assert Stream.current is stream


def test_so_are_rows_in_a_list_and_expected_values(card):
    statement, proof = bn.prove(rows, {"x": [late([5], card)], "k": 6}, backend="cpu")
    bn.verify(rows, statement, proof, expect={"y": [late([mixed(5, 6)], card, MANAGED)]})


@pytest.mark.parametrize("kind", [CUDA, MANAGED])
def test_a_private_input_stays_where_it_lies(card, kind):
    x = late([5], card, kind)
    assert job.Job.of(rows, {"x": x, "k": 1}).arrays["x"] is x


@pytest.mark.parametrize("name", ["x", "k"])
def test_an_input_on_another_gpu_is_refused(card, name):
    inputs = {"x": [5], "k": [5], name: late([5], Device(1))}
    with pytest.raises(bn.InputError, match=f"'{name}' is on GPU 1, but .* GPU 0"):
        bn.prove(rows, inputs, backend="cpu")


def test_a_buffer_can_be_filled_again_for_the_next_task(card, monkeypatch):
    def read_ahead(_):
        return 10

    monkeypatch.setattr(many.LocalWorkers, "window", read_ahead)
    buffer = late([0], card)
    tasks = ({"x": buffer.write(np.uint32(x)), "k": 1} for x in range(100, 104))
    results = bn.prove_many(rows, tasks, backend="cpu", workers=1)
    outputs = [statement.outputs["y"].tolist() for statement, _ in results]
    assert outputs == [[mixed(x, 1)] for x in range(100, 104)]
