"""`binius prove` and `binius run`."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from binius_py.cli import console, options
from binius_py.cli.files import Files, statement_path
from binius_py.cli.loading import load_circuit
from binius_py.cli.programs import describe_run, is_program
from binius_py.core.errors import InputError, InvalidProof


def prove(
    circuit: options.CircuitName,
    assignments: options.Assignments = None,
    inputs: options.InputFiles = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The proof's file; x.proof gets x.statement.json beside it. With --each, a "
            "directory. [default: named after the circuit]",
        ),
    ] = None,
    backend: options.BackendName = "auto",
    context: options.Context = "",
    security: options.Security = 100,
    small: options.Small = False,
    each: Annotated[
        Path | None, Option(help="Prove each line of this file, a JSON object of inputs.")
    ] = None,
    parts: Annotated[
        int | None, Option(help="Prove independent rows in this many parts, as one bundle.")
    ] = None,
    workers: Annotated[
        int | None, Option(help="The most local workers for many proofs. [default: to suit]")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(help="A Dask scheduler for jobs, parts or segments: loopback, or tls://."),
    ] = None,
    tls_ca_file: options.TlsAuthority = None,
    tls_cert: options.TlsCertificate = None,
    tls_key: options.TlsKey = None,
    show_values: options.ShowValues = False,
    as_json: options.Json = False,
) -> None:
    """Prove that private inputs make a circuit give its outputs.

    Exits with 1 if the inputs fail an assertion, and with 2 on bad usage.
    """
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.claims import claim_lines
        from binius_py.cli.inputs import gather, read_inputs

        if each is not None and parts is not None:
            raise InputError("--each and --parts cannot be used together")
        if show_values and (each is not None or parts is not None):
            raise InputError("--show-values is for one job, so not with --each or --parts")
        files = Files()
        target = load_circuit(circuit, files)
        for name, value in (("--scheduler", scheduler), ("--workers", workers)):
            if value is not None and each is None and parts is None and not is_program(target):
                raise InputError(f"{name} needs --each or --parts, or a program")
        entries = gather(assignments or (), inputs or (), files)
        settings: dict[str, Any] = {"backend": backend, "context": os.fsencode(context)}
        settings |= {"security": security, "small": small}
        if workers is not None:
            settings["workers"] = workers
        if scheduler is not None:
            tls = tls_settings(tls_ca_file, tls_cert, tls_key, files)
            settings |= {"scheduler": scheduler, "tls": tls}
        if each is not None:
            from binius_py.cli.each import prove_each

            directory = output or Path(f"{target.name}-proofs")
            return prove_each(target, each, entries, directory, settings, files, as_json)

        values = read_inputs(target, entries, files)
        proof_file = output or Path(f"{target.name}.proof")
        files.check_outputs([proof_file])
        statement_file = statement_path(proof_file)
        files.check_outputs([proof_file, statement_file])
        with console.progress("proving") as step:
            if parts is None:
                settings |= {"show_values": show_values, "on_phase": step}
                statement, proof = bn.prove(target, values, **settings)
                step("checking")
                _check(target, statement, proof, settings["context"])
            else:
                statement, proof = bn.prove_bundle(target, values, parts, **settings)
        files.write({proof_file: proof, statement_file: statement.to_json().encode()})
        document = {
            "proof_file": str(proof_file),
            "proof_bytes": len(proof),
            "statement_file": str(statement_file),
            "statement": statement.to_dict(),
        }
        wrote = f"wrote {proof_file} ({len(proof):,} bytes) and {statement_file}"
        console.report(
            as_json, document, [f"proved: {target.name}", *claim_lines(statement), wrote]
        )


def _check(*claim: Any) -> None:
    """It takes milliseconds, and leaves the verifier's kernels compiled for the next command."""
    from binius_py.api.verifying import verify_unexamined

    try:
        verify_unexamined(*claim)
    except InvalidProof as error:
        raise RuntimeError("the new proof is not valid, so it was not saved") from error


def tls_settings(
    authority: Path | None, certificate: Path | None, key: Path | None, files: Files
) -> Any:
    """Dask's own configuration supplies what is not given."""
    paths = {"tls_ca_file": authority, "tls_client_cert": certificate, "tls_client_key": key}
    given = {name: path for name, path in paths.items() if path is not None}
    if not given:
        return None
    for path in given.values():
        files.protect(path)
    from binius_py.scale.many import import_cluster

    return import_cluster().tls_security(given)


def run(
    circuit: options.CircuitName,
    assignments: options.Assignments = None,
    inputs: options.InputFiles = None,
    backend: options.BackendName = "auto",
    show_values: options.ShowValues = False,
    as_json: options.Json = False,
) -> None:
    """Run a circuit and print its outputs, with no proof."""
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.claims import word_lines
        from binius_py.cli.inputs import gather, read_inputs
        from binius_py.files.statement import write_words

        files = Files()
        target = load_circuit(circuit, files)
        values = read_inputs(target, gather(assignments or (), inputs or (), files), files)
        with console.progress("running"):
            outputs = bn.run(target, values, backend=backend, show_values=show_values)
            needs, lines = describe_run(target, values)
        document = {"outputs": {name: write_words(words) for name, words in outputs.items()}}
        lines = [*word_lines("", outputs), *lines]
        console.report(as_json, document | needs, lines or ["satisfied"])
