import os
import stat

import pytest

from binius_py.core import disk_cache

pytestmark = pytest.mark.skipif(not hasattr(os, "geteuid"), reason="POSIX permissions")


@pytest.fixture
def entry(tmp_path, monkeypatch):
    """Written under a umask of zero, in a folder that was open to all."""
    monkeypatch.setenv("BINIUS_CACHE_DIR", str(tmp_path))
    before = os.umask(0)
    try:
        (tmp_path / "gpu").mkdir()
        assert fetch(b"old") == b"old"
    finally:
        os.umask(before)
    return tmp_path / "gpu/key"


def fetch(fresh):
    return disk_cache.cached("gpu", "key", lambda: fresh)


def test_entries_are_kept_and_are_private_to_their_owner(entry):
    assert fetch(b"new") == b"old"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [0o700, 0o600]


@pytest.mark.parametrize("mode", [0o620, 0o602])
def test_an_entry_that_others_may_write_is_replaced(entry, mode):
    entry.chmod(mode)
    assert (fetch(b"new"), fetch(b"newer")) == (b"new", b"new")


def test_another_users_entry_is_not_run(entry, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert fetch(b"new") == b"new"
