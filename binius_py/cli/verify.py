"""`binius verify` and `binius key`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.cli.loading import load_circuit, load_circuit_or_key
from binius_py.core.errors import InputError, InvalidProof, TooLarge

if TYPE_CHECKING:
    from binius_py.files.statement import Statement


def verify(
    circuit: Annotated[
        str, Argument(metavar="CIRCUIT", help="A built-in, file.py:name, or a key's file.")
    ],
    statement_file: options.StatementFile,
    proof_file: Annotated[Path, Argument(metavar="PROOF")],
    assignments: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUE]...", help="Values that the statement must have."),
    ] = None,
    expect: Annotated[list[Path] | None, Option(help="A JSON object of such values.")] = None,
    context: options.Context = "",
    bundle: Annotated[
        bool,
        Option("--bundle", help="Accept a proof in parts: the circuit's rows are independent."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check a proof, and print the claim that it shows.

    Exits with 0 if it is valid, 1 if it is not, and 2 on bad usage.
    """
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.claims import claim_lines
        from binius_py.cli.inputs import gather, read_values, statement_kinds
        from binius_py.files import bundle as bundles
        from binius_py.protocol.plan import MAX_PROOF_BYTES

        files = Files()
        statement = read_statement(statement_file, files)
        target = load_circuit_or_key(circuit, files)
        entries = gather(assignments or (), expect or (), files)
        expected = read_values(entries, statement_kinds(statement), "in the statement", files)
        try:
            proof = files.read(proof_file, bundles.MAX_BYTES if bundle else MAX_PROOF_BYTES)
        except TooLarge as error:
            raise InvalidProof(f"{error}; if it is a bundle, see --bundle") from None
        if proof.startswith(bundles.MAGIC) and not bundle:
            raise InvalidProof(
                "this is a proof in parts; if the rows are independent, use --bundle"
            )
        with console.progress("verifying"):
            check = bn.verify_bundle if bundle else bn.verify
            check(target, statement, proof, expect=expected, context=os.fsencode(context))
        heading = f"valid: {circuit}, fingerprint {statement.fingerprint[:16]}"
        document = {"valid": True, "statement": statement.to_dict()}
        console.report(as_json, document, [heading, *claim_lines(statement)])


def key(
    circuit: options.CircuitName,
    statement_file: Annotated[
        Path | None,
        Argument(metavar="[STATEMENT]", help="Gives the shapes and constants that are left open."),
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

        files = Files()
        target = load_circuit(circuit, files)
        with console.progress("compiling"):
            if statement_file is None:
                try:
                    made = bn.VerifyingKey.of(target)
                except InputError as error:
                    raise InputError(f"{error}: name a statement to take it from") from None
            else:
                made = bn.VerifyingKey.of(target, read_statement(statement_file, files))
        path, data = output or Path(f"{target.name}.key"), made.to_bytes()
        files.write({path: data})
        document = {"key_file": str(path), "key_bytes": len(data), "fingerprint": made.fingerprint}
        lines = [f"wrote {path} ({len(data):,} bytes)", f"fingerprint {made.fingerprint}"]
        console.report(as_json, document, lines)


def read_statement(path: Path, files: Files) -> "Statement":
    from binius_py.files.statement import MAX_JSON_BYTES, Statement

    return Statement.from_json(files.read(path, MAX_JSON_BYTES))
