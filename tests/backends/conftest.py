import pytest


@pytest.fixture(autouse=True)
def _keep_small_work_on_the_device(monkeypatch):
    """The model can only check small cases, which the GPU backend would hand to the host."""
    monkeypatch.setattr("binius_py.gpu.runtime.sums.HOST_ELEMENTS", 0)
