import pytest

from binius_py.cpu.runtime import threads


@pytest.fixture
def use_threads(monkeypatch):
    """Sets BINIUS_THREADS as if for a new process."""

    def forget():
        threads.thread_count.cache_clear()
        threads._pool.cache_clear()

    def use(setting):
        monkeypatch.setenv("BINIUS_THREADS", str(setting))
        forget()

    yield use
    forget()
