import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job inherits an ignored SIGINT, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--judges",
        choices=["sample", "all", "python", "circuit"],
        default="sample",
        help="who verifies the proofs of tests/soundness: Python, JavaScript, and a node's circuit "
        "for a sample or for all of them; or else only Python, or only that circuit",
    )


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend_name(request):
    return request.param


@pytest.fixture
def backend(backend_name):
    from binius_py.backends import get_backend

    return get_backend(backend_name)


@pytest.fixture
def no_workers(monkeypatch):
    """The test starts with no worker process, and may have two."""
    from binius_py.scale import pool, processes

    monkeypatch.setattr(processes, "thread_count", lambda: 2)
    pool.get_pool().stop()
    yield
    pool.get_pool().stop()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from binius_py.backends import gpu_available

        if not gpu_available():
            pytest.skip("no CUDA device")
