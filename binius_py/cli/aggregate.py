"""`binius aggregate`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.cli.loading import load_circuit_or_key
from binius_py.cli.prove import tls_settings


def aggregate(
    circuit: options.CircuitOrKey,
    arguments: Annotated[
        list[str],
        Argument(
            metavar="PROOFS... [NAME=VALUE]...",
            help="Folders of proofs, single proofs and earlier aggregates, each beside its "
            "statements; or one bundle. Then any constants that `binius key` would need.",
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="The aggregate's file; x.proof gets x.statements.json and x.aggregate.key "
            "beside it.",
        ),
    ] = Path("aggregate.proof"),
    shapes: options.ShapeOptions = None,
    backend: options.BackendName = "auto",
    context: options.Context = "",
    small: Annotated[
        bool, Option("--small", help="Take one more step, for a much shorter proof.")
    ] = False,
    workers: Annotated[
        int | None, Option(help="The most local workers. [default: to suit]")
    ] = None,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler: loopback, or tls://.")] = None,
    tls_ca_file: options.TlsAuthority = None,
    tls_cert: options.TlsCertificate = None,
    tls_key: options.TlsKey = None,
    as_json: options.Json = False,
) -> None:
    """Turn many proofs into one, with no private input.

    If it is interrupted, run it again: it does only the rest. Exits with 1 if a proof is invalid,
    and with 2 on bad usage.
    """
    with console.command(as_json):
        from binius_py.cli.collecting import collect
        from binius_py.cli.expected import read_shapes
        from binius_py.cli.inputs import read_constants
        from binius_py.recursion.keys import require_inner

        files = Files()
        target = require_inner(load_circuit_or_key(circuit, files))
        assignments = [text for text in arguments if "=" in text and not os.path.exists(text)]
        paths = [Path(text) for text in arguments if text not in assignments]
        choices = read_constants(target.parameters, circuit, assignments, files)
        settings = {"backend": backend, "context": os.fsencode(context), "small": small}
        settings |= {"workers": workers, "scheduler": scheduler}
        if scheduler is not None:
            settings["tls"] = tls_settings(tls_ca_file, tls_cert, tls_key, files)
        with console.progress("aggregating"):
            made = collect(
                target, paths, output, choices, read_shapes(shapes or ()), settings, files
            )
        console.report(as_json, *made)
