"""`binius stats` and `binius inspect`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.cli.loading import load_circuit
from binius_py.core.errors import InputError, InvalidProof

if TYPE_CHECKING:
    from binius_py.api.stats import Stats


def stats(
    circuit: options.CircuitName,
    assignments: options.Assignments = None,
    inputs: options.InputFiles = None,
    as_json: options.Json = False,
) -> None:
    """Show a circuit's size, and its proof's. Only the inputs' shapes matter."""
    with console.command(as_json):
        import binius_py as bn
        from binius_py.cli.inputs import gather, read_inputs

        files = Files()
        target = load_circuit(circuit, files)
        values = read_inputs(target, gather(assignments or (), inputs or (), files), files)
        with console.progress("compiling"):
            found = _by_cost(bn.stats(target, values))
        console.report(as_json, asdict(found), _stats_lines(found))


def _by_cost(found: "Stats") -> "Stats":
    return replace(found, chips=tuple(sorted(found.chips, key=lambda chip: -chip.committed_bits)))


def _stats_lines(found: "Stats") -> Iterator[str]:
    heading = ("chip", "rows", "padding rows", "bits a row", "committed bits")
    rows = [(c.name, c.rows, c.padding_rows, c.bits_per_row, c.committed_bits) for c in found.chips]
    places = [f"{chip.file}:{chip.line}" if chip.file else "" for chip in found.chips]
    title = "defined at" if any(places) else ""
    for line, place in zip(console.table([heading, *rows]), [title, *places], strict=True):
        yield f"{line}  {place}".rstrip()
    padding = found.padding_bits / found.committed_bits
    yield f"committed    {found.committed_bits:,} bits, {padding:.1%} of them padding"
    yield f"links        {found.linked_rows:,} pairs of rows"
    yield f"proof        about {found.proof_bytes:,} bytes, at rate 1/{2**found.log_inv_rate}"
    yield f"security     {found.security_bits:.1f} bits"
    yield f"fingerprint  {found.fingerprint}"


def inspect(file: Annotated[Path, Argument(metavar="FILE")], as_json: options.Json = False) -> None:
    """Describe a proof, a statement or a key, without verifying anything."""
    with console.command(as_json):
        from binius_py.files import bundle, key
        from binius_py.protocol import plan

        data = Files().read(file, max(key.MAX_BYTES, bundle.MAX_BYTES))
        describers = {key.MAGIC: _key, plan.MAGIC: _proof, bundle.MAGIC: _bundle}
        try:
            kind, version, details, lines = describers.get(data[:8], _statement)(data)
        except InvalidProof as error:
            raise InputError(str(error)) from None
        document = {"kind": kind, "version": version, "bytes": len(data), **details}
        heading = f"{kind}, format version {version}, {len(data):,} bytes"
        console.report(as_json, document, [heading, *lines])


Description = tuple[str, int, dict[str, Any], list[str]]


def _proof(data: bytes) -> Description:
    from binius_py.protocol.verifier import format_version

    note = "what it proves is in its statement: a proof holds no shape and no parameter"
    return "proof", format_version(data), {}, [note]


def _bundle(data: bytes) -> Description:
    from binius_py.files import bundle

    parts = [{"fingerprint": name, "bytes": len(proof)} for name, proof in bundle.read_parts(data)]
    rows = [("fingerprint", "bytes"), *(tuple(part.values()) for part in parts)]
    return "bundle", bundle.FORMAT_VERSION, {"parts": parts}, console.table(rows)


def _statement(data: bytes) -> Description:
    from binius_py.cli.claims import claim_lines
    from binius_py.files import statement

    try:
        found = statement.Statement.from_json(data)
    except InputError as error:
        raise InputError(f"this is no proof or key, and as a statement: {error}") from None
    lines = [f"fingerprint {found.fingerprint}", *claim_lines(found)]
    return "statement", statement.FORMAT_VERSION, {"statement": found.to_dict()}, lines


def _key(data: bytes) -> Description:
    from binius_py.api.stats import Stats
    from binius_py.cli.claims import key_lines
    from binius_py.files import key

    loaded = key.VerifyingKey.from_bytes(data)
    found, (*groups, constants) = _by_cost(Stats.of(loaded.system)), loaded.system.interface
    details: dict[str, Any] = {
        "identity": loaded.identity,
        "demands": loaded.demands,
        "batch": loaded.batch,
        "constants": {name: str(value) for name, value in constants},
    }
    for section, slots in zip(("private", "public", "outputs"), groups, strict=True):
        details[section] = {s.name: {"type": f"u{s.width}", "shape": s.shape} for s in slots}
    lines = [*key_lines(loaded), *_stats_lines(found)]
    return "key", key.FORMAT_VERSION, details | asdict(found), lines
