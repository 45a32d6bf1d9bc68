"""`binius verify` and `binius key`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.cli.loading import load_circuit, load_circuit_or_key
from binius_py.core.errors import InputError, InvalidProof, TooLarge

if TYPE_CHECKING:
    from binius_py.core.definition import Definition
    from binius_py.files.key import VerifyingKey
    from binius_py.files.statement import Statement


def verify(
    circuit: options.CircuitOrKey,
    statement_file: options.StatementFile,
    proof_file: Annotated[Path, Argument(metavar="PROOF")],
    assignments: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUE]...", help="Values that each statement must have."),
    ] = None,
    expect: Annotated[list[Path] | None, Option(help="A JSON object of such values.")] = None,
    shapes: options.ShapeOptions = None,
    context: options.Context = "",
    security: Annotated[int, Option(help="The fewest bits of soundness to accept.")] = 100,
    bundle: Annotated[
        bool,
        Option("--bundle", help="Check a batch that was proved in parts."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check a proof or an aggregate, and print the claim that it shows.

    Exits with 0 if it is valid, 1 if it is not, and 2 on bad usage.
    """
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.claims import one_claim
        from binius_py.cli.expected import read_expected, read_shapes
        from binius_py.cli.inputs import gather
        from binius_py.cli.verify_aggregate import check_aggregate
        from binius_py.files import aggregate
        from binius_py.files import bundle as bundles

        files = Files()
        target = load_circuit_or_key(circuit, files)
        entries = gather(assignments or (), expect or (), files)
        pinned = read_shapes(shapes or ())
        settings: dict[str, Any] = {"context": os.fsencode(context), "security": security}
        try:
            proof = files.read(proof_file, bundles.MAX_BYTES if bundle else aggregate.MAX_BYTES)
        except TooLarge as error:
            raise InvalidProof(f"{error}; if it is a bundle, see --bundle") from None
        if proof.startswith(bundles.MAGIC) and not bundle:
            raise InvalidProof("this is a proof in parts: use --bundle")
        inner = target.inner[0] if isinstance(target, bn.AggregateKey) else target
        many = proof.startswith(aggregate.MAGIC) or inner is not target or statement_file.is_dir()
        with console.progress("verifying"):
            if many and not bundle:
                document, lines = check_aggregate(
                    target, statement_file, proof, entries, pinned, settings, files
                )
            else:
                statement = read_statement(statement_file, files, inner)
                expected = read_expected(inner, statement, entries, pinned, bundle, files)
                check: Any = bn.verify_bundle if bundle else bn.verify
                check(target, statement, proof, expect=expected, shapes=pinned, **settings)
                document, lines = one_claim(statement)
        if isinstance(target, bn.VerifyingKey | bn.AggregateKey):
            lines.insert(2, f"identity    {target.identity}")
            document["identity"] = target.identity
        console.report(as_json, {"valid": True, **document}, [f"valid: {circuit}", *lines])


def key(
    circuit: options.CircuitName,
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[STATEMENT] [NAME=VALUE]...",
            help="The constants, and a statement that gives what they and --shape leave open.",
        ),
    ] = None,
    shapes: options.ShapeOptions = None,
    security: Annotated[
        int | None, Option(help="Bits of soundness. [default: the statement's, or else 100]")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The key's file. [default: named after the circuit]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Export a circuit as plain data, which `verify` takes in its place."""
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.claims import key_lines
        from binius_py.cli.expected import read_shapes
        from binius_py.cli.inputs import read_constants

        files, assignments, statement = Files(), list(arguments or ()), None
        target = load_circuit(circuit, files)
        if assignments and ("=" not in assignments[0] or Path(assignments[0]).exists()):
            statement = read_statement(Path(assignments.pop(0)), files, target)
        constants = read_constants(target.parameters, target.name, assignments, files)
        pinned = read_shapes(shapes or ())
        with console.progress("compiling"):
            try:
                made = bn.VerifyingKey.of(
                    target, statement, constants, shapes=pinned, security=security
                )
            except InputError as error:
                if statement is not None or not str(error).endswith("is missing"):
                    raise
                advice = "give it (--shape name=20,32, name=value), or name a statement"
                raise InputError(f"{error}: {advice}") from None
            data = made.to_bytes()
        path = output or Path(f"{target.name}.key")
        files.write({path: data})
        document = {"key_file": str(path), "key_bytes": len(data), "fingerprint": made.fingerprint}
        lines = [f"wrote {path} ({len(data):,} bytes)", f"fingerprint {made.fingerprint}"]
        console.report(as_json, document | {"identity": made.identity}, [*lines, *key_lines(made)])


def read_statement(path: Path, files: Files, target: "Definition | VerifyingKey") -> "Statement":
    from binius_py.files.key import VerifyingKey
    from binius_py.files.statement import MAX_JSON_BYTES, Statement

    if not isinstance(target, VerifyingKey):
        return Statement.from_json(files.read(path, MAX_JSON_BYTES))
    try:
        return target.read_statement(files.read(path, target.most_statement_bytes))
    except TooLarge as error:
        raise TooLarge(f"{error}, so it is no statement for this key") from None
