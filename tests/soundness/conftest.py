from pathlib import Path

import pytest

from binius_py.protocol import verifier
from tests.soundness.second_verifier import verify_with_both
from tests.web.node import have_node


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.soundness)


@pytest.fixture(autouse=True)
def _both_verifiers(monkeypatch):
    if have_node():
        monkeypatch.setattr(verifier, "verify", verify_with_both)
