"""Compiled code on disk, for the CPU and the GPU, under keys that cover what it was made from.

An entry is a checksum and the code. It appears by an atomic rename, so processes need no lock.
Entries are run, so one that another user could have written is a miss, as a damaged one is.
"""

import contextlib
import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from blake3 import blake3
from platformdirs import user_cache_path

_CHECKSUM_BYTES = 32


def directory(kind: str) -> Path:
    root = os.environ.get("BINIUS_CACHE_DIR") or user_cache_path("binius-py", appauthor=False)
    return Path(root, kind)


def cached(kind: str, key: str, build: Callable[[], bytes]) -> bytes:
    """The stored code, or else `build()`. A cache that cannot be read or written costs time."""
    path = directory(kind) / key
    with contextlib.suppress(OSError), path.open("rb") as file:
        if _is_private(os.fstat(file.fileno())):
            checksum, code = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == _checksum(key, code):
                return code
    code = build()
    with contextlib.suppress(OSError):
        _write(path, _checksum(key, code) + code)
    return code


def _write(path: Path, entry: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.chmod(0o700)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_bytes(entry)
        draft.replace(path)


def _is_private(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):  # on Windows, the folder's access list does this
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _checksum(key: str, code: bytes) -> bytes:
    return blake3(key.encode() + code).digest()
