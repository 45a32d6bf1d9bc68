"""Finds and reads the files that go into an aggregate. A folder gives one order to both sides."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from binius_py.api.aggregates import AnyKey
from binius_py.cli.files import Files, statement_path, statements_path
from binius_py.core import limits
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.files.aggregate import AggregateKey
from binius_py.files.statement import MAX_JSON_BYTES, Statement, most_json_bytes
from binius_py.files.statements import statements_from_json
from binius_py.files.tree import MAX_STATEMENTS

_SUFFIXES = (".proof", ".statement.json", ".statements.json")


def proofs_in(folder: Path) -> list[Path]:
    """In order of name. A proof is listed even if only its statement is there."""
    stems = {
        path.name.removesuffix(suffix)
        for path in folder.iterdir()
        for suffix in _SUFFIXES
        if path.name.endswith(suffix) and not path.name.startswith(".")
    }
    if not stems:
        raise InputError(f"{folder} holds no proofs or statements")
    limits.check(len(stems), MAX_STATEMENTS, f"proofs in {folder}")
    return [folder / f"{stem}.proof" for stem in sorted(stems)]


def read_statements(path: Path, files: Files, key: AnyKey, count: int) -> list[Statement]:
    """Those in a file or a folder. A key refuses a file that is too long for `count` of them."""
    limit = MAX_JSON_BYTES
    if not isinstance(key, Definition):
        inner = key.inner if isinstance(key, AggregateKey) else [key]
        limit = min(limit, count * max(most_json_bytes(k.system.interface, 1) for k in inner))
    statements = []
    for file in map(statements_beside, proofs_in(path)) if path.is_dir() else [path]:
        data = files.read(file, limit)
        with naming(file):
            statements += statements_from_json(data)
    return statements


def statements_beside(proof: Path) -> Path:
    one, many = statement_path(proof), statements_path(proof)
    if one.exists() and many.exists():
        raise InputError(f"{one} and {many} cannot both be those of {proof.name}: remove one")
    return many if many.exists() else one


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, InvalidProof) as error:
        raise type(error)(f"{path}: {error}") from None
