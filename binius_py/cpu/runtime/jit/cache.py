"""Object code on disk, keyed by the content that it was compiled from.

An entry is a checksum and an object file. It appears by an atomic rename, so processes need no
lock. One that cannot be read or fails its checksum is a miss, and one that cannot be written is
dropped.
"""

import contextlib
import os
import re
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
from blake3 import blake3
from platformdirs import user_cache_path

from binius_py.cpu.runtime.jit.forms import current_form

_ROOT = Path(__file__).parents[4]
_IMPORT = re.compile(rb"^ *from (binius_py[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_CHECKSUM_SIZE = 32


def directory() -> Path:
    return Path(os.environ.get("BINIUS_CACHE_DIR") or user_cache_path("binius-py")) / "cpu"


def key_of(module: str, name: str) -> str:
    """Covers the module's source, all that it imports from this package, and the toolchain."""
    return blake3(module_digest(module) + name.encode()).hexdigest(20)


def read(key: str) -> bytes | None:
    try:
        entry = (directory() / key).read_bytes()
    except OSError:
        return None
    checksum, code = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
    return code if checksum == _checksum(key, code) else None


def write(key: str, code: bytes) -> None:
    with contextlib.suppress(OSError):
        directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory()) as folder:
            draft = Path(folder, key)
            draft.write_bytes(_checksum(key, code) + code)
            draft.replace(directory() / key)


def _checksum(key: str, code: bytes) -> bytes:
    return blake3(key.encode() + code).digest()


@cache
def module_digest(module: str) -> bytes:
    """Is remembered from the first call, which should be made while the module is imported. An
    upgrade under a running process could otherwise put old code under a new key.
    """
    files = {Path(str(sys.modules[module].__file__)), Path(__file__).with_name("__init__.py")}
    pending = list(files)
    while pending:
        found = _scan(pending.pop())[1] - files
        files |= found
        pending += found
    return blake3(_toolchain() + b"".join(sorted(_scan(file)[0] for file in files))).digest()


@cache
def _scan(file: Path) -> tuple[bytes, set[Path]]:
    """A file's digest, and the files of this package that it imports from."""
    source = file.read_bytes()
    imported = set()
    for module, names in _IMPORT.findall(source):
        base = _ROOT.joinpath(*module.decode().split("."))
        if base.is_dir():
            for name in re.findall(r"\w+", names.decode()):
                options = base / f"{name}.py", base / name / "__init__.py", base / "__init__.py"
                imported.add(next(option for option in options if option.exists()))
        else:
            imported.add(base.with_suffix(".py"))
    return blake3(source).digest(), imported


@cache
def _toolchain() -> bytes:
    # Importing numba to ask its version would take longer than loading every kernel does.
    spec = find_spec("numba")
    assert spec is not None and spec.origin is not None
    numba_version = Path(spec.origin).with_name("_version.py").read_bytes()
    target = current_form(), llvm.get_process_triple(), sys.implementation.cache_tag
    return repr((target, llvmlite.__version__, numba_version)).encode()
