"""All that the commands print: results, errors and progress."""

import hashlib
import json
import logging
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

import typer

from binius_py.core import errors
from binius_py.core.text import escaped

EXIT_FALSE = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141

_FALSE = (errors.InvalidProof, errors.Unsatisfied)
_EXPECTED = (*_FALSE, errors.InputError, errors.CircuitError, errors.BackendUnavailable)
_LONGEST_LINE = 2000

_json_output: TextIO


def printable(text: str) -> str:
    """Names and messages may come from a stranger's file, and must not steer the terminal."""
    shown = escaped(text[:_LONGEST_LINE])
    if len(text) <= _LONGEST_LINE:
        return shown
    digest = hashlib.sha256(text.encode(errors="surrogatepass"))
    return f"{shown}... (SHA-256 of the whole line: {digest.hexdigest()})"


def report(as_json: bool, document: Any, lines: Iterable[str]) -> None:
    if as_json:
        print(json.dumps(document), file=_json_output, flush=True)
    else:
        for line in lines:
            print(printable(line), flush=True)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """The first column is set left, and the others right."""
    cells = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    ]


def explain(error: BaseException) -> str | None:
    """One line for an error that the user can act on, and None for a fault of ours."""
    from binius_py.cli.loading import LOADED_FILES

    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}: " for f in frames if Path(f.filename) in LOADED_FILES]
    place = places[-1] if places else ""
    if isinstance(error, _EXPECTED):
        return f"{place}{error}"
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    if isinstance(error, OSError):
        return str(error) if error.filename is None else f"{error.filename}: {error.strerror}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {error.msg}"
    return f"{place}{type(error).__name__}: {error}" if place else None


@contextmanager
def command(as_json: bool) -> Iterator[None]:
    """Turns errors into one line and an exit status, and says when kernels are being compiled.

    Statuses 0 and 1 are verdicts, so neither a fault nor a circuit's `sys.exit` may give them.
    """
    global _json_output
    logger, notice = logging.getLogger("binius_py"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notice)
    _json_output = sys.stdout
    try:
        # What a circuit's own code prints must not spoil the document.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            yield
    except typer.Exit:
        raise
    except KeyboardInterrupt:
        raise typer.Exit(EXIT_INTERRUPTED) from None
    except BrokenPipeError:
        raise typer.Exit(EXIT_CLOSED_PIPE) from None
    except (Exception, SystemExit) as error:
        if (message := explain(error)) is None:
            traceback.print_exc()
            message = f"unexpected {type(error).__name__}; this may be a fault of binius-py"
        _report_error(as_json, message, isinstance(error, errors.InvalidProof))
        raise typer.Exit(EXIT_FALSE if isinstance(error, _FALSE) else EXIT_USAGE) from None
    finally:
        logger.removeHandler(notice)


def _report_error(as_json: bool, message: str, invalid: bool) -> None:
    with suppress(OSError):  # the error may be that nothing can be written
        if as_json:
            report(True, {"valid": False, "error": message} if invalid else {"error": message}, ())
        else:
            print(f"{'invalid' if invalid else 'error'}: {printable(message)}", file=sys.stderr)


class _Notices(logging.Handler):
    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            print(printable(record.getMessage()), file=sys.stderr)
        elif not self.said and "compiling" in record.getMessage().lower():
            self.said = True
            print("compiling kernels for this machine; later runs reuse them", file=sys.stderr)


@contextmanager
def progress(title: str, amid_json: bool = False) -> Iterator[Callable[[str], None]]:
    """Gives a function that shows the current step, on a terminal that no JSON streams to."""
    if not sys.stderr.isatty() or (amid_json and _json_output.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:
        task = display.add_task(title)
        yield lambda step: display.update(task, description=f"{title}: {step}")
