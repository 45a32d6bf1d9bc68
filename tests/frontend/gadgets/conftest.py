import pytest

from binius_py.frontend.language import lookup


@pytest.fixture
def free_tables(monkeypatch):
    """Small arrays are then looked up in as large ones are."""
    monkeypatch.setattr(lookup, "TABLE_BITS", -(2**60))
    monkeypatch.setattr(lookup, "ROW_BITS", -(2**20))
