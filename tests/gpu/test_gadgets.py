"""Gadgets that run on the device, against the CPU."""

import numpy as np
import pytest

import binius_py as bn
from binius_py.backends import get_host
from binius_py.gpu.chips import evaluate, operations
from binius_py.gpu.runtime import compiler
from tests.frontend.gadgets.checking import of_arrays, random
from tests.frontend.gadgets.test_memory import steps_with_own_memories
from tests.frontend.test_chip_hints import checked_in_a_chip
from tests.gpu.test_prover_kernels import target_of

ROWS = 70_001


def scatter(words, address, values):
    memory = bn.Memory(words)
    memory.write(address, values)
    seen = memory.read(address[::-1])
    memory.write(address[:9], seen[:9])
    return memory.array()


def sorts(x):
    return bn.sort(x)[..., -1], bn.argsort(x)[..., 0]


def permuted(x):
    bn.assert_permutation(x, x[::-1])


def products(x):
    return bn.field_mul(x, x[::-1])[0], bn.scan(
        lambda c, _: (bn.field_mul(c, c), None), x[:9], length=3
    )[0]


CASES = {
    "reads": (lambda t, i: t[i][-3:], random(1000), random(ROWS, below=1000)),
    "reads of rows": (
        lambda t, i: t[i][0],
        random((200, 3), np.uint8),
        random(ROWS, np.uint64, 200),
    ),
    "many tables": (
        lambda t, i: bn.take_along_axis(t, i)[:, 0],
        random((5, 200)),
        random((5, 999), np.uint8, 200),
    ),
    "writes": (
        scatter,
        random((50, 2), np.uint64),
        random(ROWS, np.uint16, 50),
        random((ROWS, 2), np.uint64),
    ),
    "memories in scans": (steps_with_own_memories, random((3, 5)), random((3, 7), below=5)),
    "sums": (
        lambda i, w: bn.bincount(i, w, length=9),
        random(ROWS, below=9),
        random(ROWS, np.uint64),
    ),
    "counts": (lambda i: bn.bincount(i, length=999), random(ROWS, np.uint16, below=999)),
    "a sort": (sorts, random(ROWS)),
    "sorts with ties": (sorts, random(9, np.uint64)[random((7, 3001), below=9)]),
    "a signed sort": (sorts, random(ROWS, np.int16)),
    "a permutation": (permuted, random((5000, 7), np.uint8, below=3)),
    "field products": (products, random((ROWS, 2), np.uint64)),
    "a chip as a hint": (checked_in_a_chip, random(999, np.uint16), random(999, np.uint16) | 1),
}


@pytest.mark.parametrize("arch", [75, 120])
def test_the_operations_compile(arch):
    code, log = compiler.compile_source(operations.MODULE.source, target_of(arch))
    assert b"write_sorted" in code and "warning" not in log


@pytest.mark.gpu
@pytest.mark.parametrize("name", CASES)
def test_the_device_alone_gives_the_cpus_proof(name, monkeypatch):
    circuit, inputs = of_arrays(*CASES[name])
    statement, expected = bn.prove(circuit, inputs, backend="cpu", seed=bytes(32))
    monkeypatch.setattr(evaluate, "HOST_BYTE", 1e9)
    monkeypatch.setattr(get_host(), "evaluate", None)
    assert bn.prove(circuit, inputs, backend="gpu", seed=bytes(32))[1] == expected
    bn.verify(circuit, statement, expected, shapes=statement.private_shapes)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "function",
    [
        lambda t, i: t[i][0],
        lambda t, i: bn.Memory(t).write(i, i),
        lambda t, i: bn.bincount(i, length=1000),
    ],
)
def test_an_address_out_of_range_is_found(function, monkeypatch):
    monkeypatch.setattr(evaluate, "HOST_BYTE", 1e9)
    index = random(ROWS, below=1000)
    index[60_000] = 1000
    with pytest.raises(bn.Unsatisfied, match=r"out of range .* row 60000"):
        bn.run(*of_arrays(function, random(1000), index), backend="gpu")
