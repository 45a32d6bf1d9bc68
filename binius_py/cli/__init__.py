"""The `binius` command. Commands import the library when they run, so that --help is quick."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from binius_py import __version__
from binius_py.cli import (
    aggregate,
    bench,
    build,
    catalog,
    console,
    describe,
    loading,
    prove,
    verify,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Its tracebacks can show local variables, which hold private inputs.
    pretty_exceptions_enable=False,
)
for command in (
    prove.prove,
    verify.verify,
    aggregate.aggregate,
    prove.run,
    build.build,
    describe.stats,
    verify.key,
    describe.inspect,
    catalog.circuits,
    catalog.info,
    bench.bench,
):
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("binius-py", __version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the release and exit.", callback=_print_version)
    ] = False,
) -> None:
    """Zero-knowledge proofs of circuits written in Python."""


def main() -> None:
    # Imports and tracing make many objects and little garbage.
    gc.set_threshold(20_000)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # On Windows, typer would expand ~, $VAR and globs, and so change a context or a value.
        app(prog_name="binius", windows_expand_args=False)
    except SystemExit as stop:
        # Python would wait for the proofs that other threads are making, and would put a status of
        # its own in place of ours if a stream cannot be flushed.
        if isinstance(stop.code, int) and (stop.code > console.EXIT_USAGE or not _flushed()):
            os._exit(stop.code)
        # This spares the collections at exit, a tenth of a short command. But a circuit's own file
        # may need them, to close what it has opened.
        if not loading.LOADED_FILES:
            gc.freeze()
        raise


def _flushed() -> bool:
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        return False
    return True
