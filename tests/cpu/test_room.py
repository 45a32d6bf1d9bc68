import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

import binius_py as bn
from binius_py.cpu.runtime import room

MIB = 1 << 20


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    """1,000 MiB are free, and the caller's own arrays hold 5,000."""
    held = SimpleNamespace(rss=5000 * MIB, vms=0)
    monkeypatch.setattr(room, "free_memory", lambda: 1000 * MIB)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: held)
    monkeypatch.setattr(room, "_ledger", room.Ledger())


def test_only_what_earlier_jobs_took_counts_as_reusable():
    with pytest.raises(bn.OutOfMemory, match="1,000 MiB are available"):
        room.require_room(1500 * MIB)
    with room.reserved(600 * MIB):
        pass
    room.require_room(1500 * MIB)


def test_jobs_that_fit_only_alone_take_turns(monkeypatch):
    monkeypatch.setattr(room, "_room", lambda: 1000 * MIB)

    def job(need, started):
        with room.reserved(need):
            started.set()

    small, large = threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as pool, room.reserved(600 * MIB):
        pool.submit(job, 600 * MIB, large)
        pool.submit(job, 300 * MIB, small)
        assert small.wait(30) and not large.wait(0.1)
    assert large.is_set()


def test_a_job_within_a_job_does_not_wait_for_itself(monkeypatch):
    monkeypatch.setattr(room, "_room", lambda: 1000 * MIB)
    done = threading.Event()

    def nested():
        with room.reserved(600 * MIB), room.reserved(600 * MIB):
            done.set()

    threading.Thread(target=nested, daemon=True).start()
    assert done.wait(30)
