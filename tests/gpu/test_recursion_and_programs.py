"""A node's circuit and the machine's, wherever they are evaluated, against the CPU."""

import pytest

import binius_py as bn
from binius_py.api.verifying import statement_bytes
from binius_py.files.tree import Kind
from binius_py.gpu.chips import evaluate
from binius_py.recursion.children import Child
from binius_py.recursion.node import node_for
from tests.recursion.test_aggregating import KEY, pair
from tests.vm.test_segments import EXPECT, INPUTS, squares

pytestmark = pytest.mark.gpu


def node():
    statement, proof = pair(0)
    child = Child.of(Kind(KEY), statement_bytes(statement, KEY.system), proof)
    return node_for((child.group._replace(proofs=3),)), {"children": child.row * 3}


def program():
    return squares(), {"input": b"\x0c", "cycles": 1 << 17}


@pytest.mark.parametrize("on_device", [False, True], ids=["on the host", "on the device"])
@pytest.mark.parametrize("case", [node, program])
def test_seeded_proofs_equal_the_cpus(case, on_device, monkeypatch):
    monkeypatch.setattr(evaluate, "_suits_device", lambda _: on_device)
    if on_device:  # or the host would take over from a device that wrongly fails an assertion
        monkeypatch.setattr(evaluate, "_on_host", None)
    circuit, inputs = case()
    ours, expected = (bn.prove(circuit, inputs, backend=b, seed=bytes(32)) for b in ("gpu", "cpu"))
    assert ours == expected


def test_a_long_run_is_proved_and_joined():
    bn.verify(squares(), *bn.prove(squares(), INPUTS, backend="gpu"), expect=EXPECT)
