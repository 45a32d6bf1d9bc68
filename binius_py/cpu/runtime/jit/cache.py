"""The keys of object code in the disk cache: digests of all that it was compiled from."""

import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
from blake3 import blake3

from binius_py.cpu.runtime.jit.forms import current_form

_ROOT = Path(__file__).parents[4]
_IMPORT = re.compile(rb"\n *from (binius_py[\w.]*) import (\([^)]*|.*)")


def key_of(module: str, name: str) -> str:
    """Covers the module's source, all that it imports from this package, and the toolchain."""
    return blake3(module_digest(module) + name.encode()).hexdigest(20)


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
    imported = {
        _file_of(module, name)
        for module, names in _IMPORT.findall(b"\n" + source)
        for name in (re.findall(rb"\w+", names) if _is_package(module) else [b""])
    }
    return blake3(source).digest(), imported


def _path_of(module: bytes) -> Path:
    return _ROOT / module.decode().replace(".", "/")


@cache
def _is_package(module: bytes) -> bool:
    return _path_of(module).is_dir()


@cache
def _file_of(module: bytes, name: bytes) -> Path:
    """Where a package has the name from; or with no name, the module's own file."""
    base = _path_of(module)
    if not name:
        return base.with_suffix(".py")
    own = base / name.decode()
    options = own.with_suffix(".py"), own / "__init__.py", base / "__init__.py"
    return next(option for option in options if option.exists())


@cache
def _toolchain() -> bytes:
    # Importing numba to ask its version would take longer than loading every kernel does.
    spec = find_spec("numba")
    assert spec is not None and spec.origin is not None
    numba_version = Path(spec.origin).with_name("_version.py").read_bytes()
    target = current_form(), llvm.get_process_triple(), sys.implementation.cache_tag
    return repr((target, llvmlite.__version__, numba_version)).encode()
