"""`binius prove --each`: a proof for each line of a file, written as soon as it is made."""

import io
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

import binius_py as bn
from binius_py.api.job import Inputs, Job, Settings
from binius_py.api.verifying import verify_unexamined
from binius_py.backends import get_host
from binius_py.cli import console
from binius_py.cli.files import Files, statement_path
from binius_py.cli.inputs import (
    MAX_JSON_BYTES,
    NamedValue,
    json_entries,
    kinds_of,
    read_values,
)
from binius_py.cli.proof_folder import ProofFolder
from binius_py.core.errors import CircuitError, InputError, InvalidProof, Unsatisfied
from binius_py.files.documents import load_json
from binius_py.files.statement import Statement
from binius_py.frontend import Circuit


def prove_each(
    circuit: Circuit,
    jobs: Path,
    common: Sequence[NamedValue],
    directory: Path,
    settings: dict[str, Any],
    files: Files,
    as_json: bool,
) -> None:
    """Line n gives n.proof and n.statement.json. `common` entries are inputs of every line."""
    folder = ProofFolder(directory, files)
    lines = _lines(jobs, files)
    if not lines and folder.lines():  # as when the program that writes the jobs has failed
        raise InputError(
            f"{jobs} has no jobs, so every proof in {directory} would be deleted; if you mean "
            "that, delete them yourself"
        )
    kinds, what = kinds_of(circuit.arguments), f"an input of {circuit.name}"
    shared = read_values(common, kinds, what, files)
    counts: Counter[str] = Counter()
    started: deque[int] = deque()

    def finish(line: int, status: str, error: Exception | None = None) -> None:
        counts[status] += 1
        step(f"{counts.total():,} of {len(lines):,}")
        if error is None:
            key, detail = "proof_file", str(folder.proof_path(line))
        else:
            folder.remove(line)
            key, detail = "error", console.explain(error) or f"{type(error).__name__}: {error}"
        document = {"line": line, "status": status, key: detail}
        console.report(as_json, document, [f"line {line}: {status}: {detail}"])

    def unfinished() -> Iterator[Inputs]:
        for line, text in lines:
            try:
                entries = json_entries(load_json(text, "the job"), "the job", jobs.parent)
                own = read_values(entries, kinds, what, files)
                if repeated := own.keys() & shared.keys():
                    raise InputError(f"{min(repeated)!r} is given twice")
                done = _is_done(circuit, shared | own, folder.proof_path(line), settings)
            except (InputError, OSError) as error:
                finish(line, "failed", error)
                continue
            if done:
                finish(line, "skipped")
            else:
                started.append(line)
                yield shared | own

    with console.progress("proving", amid_json=as_json) as step:
        for result in bn.prove_many(circuit, unfinished(), **settings):
            line = started.popleft()
            if result.error is None:
                statement, proof = result
                folder.write(line, statement.to_json().encode(), proof)
            finish(line, "failed" if result.error else "proved", result.error)
    folder.remove_all_but([line for line, _ in lines])
    if not as_json:
        totals = ", ".join(f"{counts[s]:,} {s}" for s in ("proved", "skipped", "failed"))
        console.report(False, None, [totals])
    if counts["failed"]:
        raise typer.Exit(console.EXIT_FALSE)


def _lines(jobs: Path, files: Files) -> list[tuple[int, str]]:
    text = io.TextIOWrapper(io.BytesIO(files.read(jobs, MAX_JSON_BYTES)), "utf-8-sig")
    try:
        return [(number, line.strip()) for number, line in enumerate(text, 1) if line.strip()]
    except UnicodeDecodeError:
        raise InputError(f"{jobs} is not UTF-8 text, as JSON Lines must be") from None


def _is_done(circuit: Circuit, inputs: Inputs, path: Path, settings: dict[str, Any]) -> bool:
    """Only if the files hold a valid proof of this very job: the line may have been edited."""
    try:
        proof, saved = path.read_bytes(), Statement.from_json(statement_path(path).read_bytes())
        job = Job.of(circuit, inputs, Settings(security=settings["security"]))
        statement, _ = job.evaluate(get_host(), show_values=False)
        verify_unexamined(circuit, saved, proof, settings["context"])
    except (FileNotFoundError, CircuitError, InputError, InvalidProof, Unsatisfied):
        return False
    return saved == statement
