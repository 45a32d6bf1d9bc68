"""Finds the circuit that the command line names. Only the command line can name code to run."""

import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from binius_py.cli.files import Files
from binius_py.core.errors import InputError

if TYPE_CHECKING:
    from binius_py.files.aggregate import AggregateKey
    from binius_py.files.key import VerifyingKey
    from binius_py.frontend import Circuit

ELF_MAGIC = b"\x7fELF"
"""Known here, so that reading a key imports nothing of the machine."""

LOADED_FILES: set[Path] = set()
"""Errors that pass through these files are the user's."""


def load_circuit(name: str, files: Files) -> "Circuit":
    from binius_py.circuits.builtins import BUILTINS

    if name in BUILTINS:
        return BUILTINS[name]
    if _names_data(Path(name)):
        from binius_py.vm import elf

        return _load_program(Path(name), files.read(Path(name), elf.MAX_BYTES))
    path, colon, attribute = name.rpartition(":")
    if not colon or not path.endswith(".py"):
        raise InputError(
            f"{name!r} is neither a built-in circuit (see `binius circuits`), nor file.py:name, "
            "nor an ELF file"
        )
    return _load_from_file(Path(path), attribute, files)


def load_circuit_or_key(name: str, files: Files) -> "Circuit | VerifyingKey | AggregateKey":
    from binius_py.files import aggregate, key

    if not _names_data(path := Path(name)) or _is_built_in(name):
        return load_circuit(name, files)
    data = files.read(path, key.MAX_BYTES)
    if data.startswith(ELF_MAGIC) or path.suffix in (".elf", ".c"):
        return _load_program(path, data)
    if data.startswith(aggregate.KEY_MAGIC):
        found = aggregate.AggregateKey.from_bytes(data)
        return aggregate.ChainKey.around(found) if found.is_one_chain else found
    return key.VerifyingKey.from_bytes(data)


def _load_program(path: Path, data: bytes) -> "Circuit":
    from binius_py.files import aggregate, key
    from binius_py.vm import Program

    if data.startswith((key.MAGIC, aggregate.KEY_MAGIC)):
        raise InputError(f"{path} is a key, which can only verify")
    try:
        return Program(data, path.stem)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _is_built_in(name: str) -> bool:
    """A name such as x.key is settled without loading the library, and the frontend with it."""
    if not name.isidentifier():
        return False
    from binius_py.circuits.builtins import BUILTINS

    return name in BUILTINS


def _names_data(path: Path) -> bool:
    """Whether it is meant as a key's or a program's file, which may be a pipe, or be missing."""
    is_code = path.suffix == ".py" or ".py:" in path.name
    return not is_code and (bool(path.suffix) or path.exists())


def _load_from_file(path: Path, attribute: str, files: Files) -> "Circuit":
    from binius_py.frontend import Circuit

    files.protect(path)
    path = path.resolve()
    LOADED_FILES.add(path)
    # As for a script, its neighbours can be imported; but they come last, and shadow nothing.
    sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location("_binius_circuit", path)
    assert spec is not None and spec.loader is not None  # a .py path always has both
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    finally:
        # What cannot be imported is pickled by value, so a cluster's workers need no copy.
        del sys.modules[spec.name]
    found = {name: value for name, value in vars(module).items() if isinstance(value, Circuit)}
    if attribute not in found:
        names = ", ".join(found) or "none"
        raise InputError(f"{path.name} has no circuit {attribute!r}; its circuits are: {names}")
    return found[attribute]
