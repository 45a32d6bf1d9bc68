import pytest

from binius_py.frontend.language import arrays
from binius_py.frontend.linking import addresses
from binius_py.frontend.tracing import calls


@pytest.fixture(params=["listed", "lazy"])
def layouts(request, monkeypatch):
    """Runs a test again with small arrays treated as large ones are."""
    if request.param == "lazy":
        monkeypatch.setattr(addresses, "SMALL", 0)
        monkeypatch.setattr(arrays, "OWN_CHIP", 3)
        monkeypatch.setattr(calls, "WIDE", 2)
