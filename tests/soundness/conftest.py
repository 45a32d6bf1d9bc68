import sys
from pathlib import Path
from zlib import crc32

import pytest

from binius_py.protocol import verifier
from tests.soundness.second_verifier import verify_with_both
from tests.soundness.through_circuit import WithCircuit
from tests.web.node import have_node


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.soundness)


@pytest.fixture(autouse=True)
def _judges(request, monkeypatch):
    """The circuit's sample is the honest controls, and two proofs of every sixth other test."""
    judges, name = request.config.getoption("judges"), request.node.name
    sampled = request.path.stem == "test_honest_prover" or crc32(name.encode()) % 6 == 0
    most = {"python": 0, "sample": 2 * sampled}.get(judges, sys.maxsize)
    verify = verify_with_both if judges in ("sample", "all") and have_node() else verifier.verify
    monkeypatch.setattr(verifier, "verify", WithCircuit(verify, judges == "circuit", most))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """So that no mutant counts as caught through the circuit by a test that did not ask it."""
    try:
        return (yield)
    except (Exception, pytest.fail.Exception):
        if item.config.getoption("judges") == "circuit" and not verifier.verify.shown:
            pytest.skip("it fails without showing the circuit a proof")
        raise
