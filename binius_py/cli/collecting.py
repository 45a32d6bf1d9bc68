"""The work of `binius aggregate`: from files of proofs to the aggregate's three files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import binius_py as bn
from binius_py.cli.claims import count_of, summary_lines
from binius_py.cli.files import Files, beside, statement_path, statements_path
from binius_py.cli.gathering import naming, proofs_in, read_statements, statements_beside
from binius_py.cli.verify import read_statement
from binius_py.core.definition import Definition
from binius_py.core.errors import InputError, InvalidProof
from binius_py.files import aggregate, bundle
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.files.statement import Statement
from binius_py.recursion.aggregating import InvalidInput, Pair
from binius_py.recursion.keys import require_agreed
from binius_py.recursion.tree import kept_nodes

Inner = Definition | VerifyingKey


def collect(
    target: Inner,
    paths: Sequence[Path],
    output: Path,
    constants: Mapping[str, int],
    shapes: Shapes,
    settings: dict[str, Any],
    files: Files,
) -> tuple[dict[str, Any], list[str]]:
    """Gives the report. All that can be refused is refused before any proving."""
    if any(path.is_dir() and output.parent.resolve() == path.resolve() for path in paths):
        raise InputError(f"{output} would count among its own folder's proofs: give another -o")
    paths = [proof for path in paths for proof in (proofs_in(path) if path.is_dir() else [path])]
    limit = bundle.MAX_BYTES if len(paths) == 1 else aggregate.MAX_BYTES
    pairs = [_read_pair(target, path, limit, files) for path in paths]
    bundled = any(proof.startswith(bundle.MAGIC) for _, proof in pairs)
    if bundled and len(pairs) > 1:
        raise InputError("a bundle is aggregated alone: give no other proof with it")

    statements: list[Statement] = []
    agreed: set[str] = set()
    for path, (stated, proof) in zip(paths, pairs, strict=True):
        for statement in [stated] if isinstance(stated, Statement) else stated:
            statements.append(statement)
            if statement.fingerprint not in agreed:
                with naming(path):
                    require_agreed(target, statement, constants, shapes, proof if bundled else None)
                agreed.add(statement.fingerprint)
    text = statements[0].to_json() if bundled else bn.statements_to_json(statements)

    files.check_outputs([output])
    statements_file = statement_path(output) if bundled else statements_path(output)
    key_file, nodes = beside(output, ".aggregate.key"), beside(output, ".nodes")
    files.check_outputs([output, statements_file, key_file])
    try:
        if bundled:
            combined = bn.aggregate_bundle(target, *pairs[0], resume=nodes, **settings)  # type: ignore[arg-type]
        else:
            combined = bn.aggregate(target, pairs, resume=nodes, **settings)
    except InvalidInput as error:
        raise InvalidProof(f"{paths[error.index]}: {error.reason}") from None
    stated = statements[0] if bundled else statements
    key = bn.aggregate_key(target, stated, combined, constants, shapes=shapes)
    files.write({output: combined, statements_file: text.encode(), key_file: key.to_bytes()})
    for node in kept_nodes(nodes):
        node.unlink()
    with suppress(OSError):  # it may hold someone else's files
        nodes.rmdir()

    document = {
        "proof_file": str(output),
        "proof_bytes": len(combined),
        "statements_file": str(statements_file),
        "key_file": str(key_file),
        "identity": key.identity,
        "security": key.security,
        "inputs": list(map(str, paths)),
        "statements": [statement.to_dict() for statement in statements],
    }
    return document, [
        f"aggregated  {count_of(statements)}",
        f"security    {key.security} bits",
        f"identity    {key.identity}",
        *summary_lines(statements),
        f"wrote {output} ({len(combined):,} bytes), {statements_file} and {key_file}",
    ]


def _read_pair(target: Inner, path: Path, limit: int, files: Files) -> Pair:
    if path.suffix == ".json":
        raise InputError(f"{path} is no proof: name only the proofs, beside which statements lie")
    proof = files.read(path, limit)
    if proof.startswith(aggregate.MAGIC):
        with naming(path):
            found = aggregate.Aggregate.from_bytes(proof)
        file = statements_beside(path) if found.is_one_chain else statements_path(path)
        return read_statements(file, files, target, found.statements), proof
    with naming(statement_path(path)):
        return read_statement(statement_path(path), files, target), proof
