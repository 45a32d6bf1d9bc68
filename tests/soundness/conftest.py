import sys
from pathlib import Path
from zlib import crc32

import pytest

from binius_py.protocol import verifier
from tests.soundness.second_verifier import verify_with_both
from tests.soundness.through_circuit import with_circuit
from tests.web.node import have_node


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.soundness)


@pytest.fixture(autouse=True)
def _every_verifier(request, monkeypatch):
    """The circuit's sample is the honest controls, and two proofs of every sixth other test."""
    mode, name = request.config.getoption("--through-circuit"), request.node.name
    sampled = request.path.stem == "test_honest_prover" or crc32(name.encode()) % 6 == 0
    most = {"none": 0, "sample": 2 * sampled}.get(mode, sys.maxsize)
    verify = verify_with_both if have_node() and mode != "alone" else verifier.verify
    monkeypatch.setattr(verifier, "verify", with_circuit(verify, mode == "alone", most))
