"""`binius stats` and `binius inspect`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from binius_py.cli import console, options
from binius_py.cli.files import Files
from binius_py.cli.loading import ELF_MAGIC, load_circuit
from binius_py.cli.programs import describe_program, describe_segments
from binius_py.core.errors import InputError, InvalidProof

if TYPE_CHECKING:
    from binius_py.api.stats import Stats


def stats(
    circuit: options.CircuitName,
    assignments: options.Assignments = None,
    inputs: options.InputFiles = None,
    security: options.Security = 100,
    small: options.Small = False,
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
            found = _by_cost(bn.stats(target, values, security=security, small=small))
        more, lines = describe_segments(target, values)
        console.report(as_json, asdict(found) | more, [*_stats_lines(found), *lines])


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
    if found.shuffled_rows:
        yield f"shuffles     {found.shuffled_rows:,} rows a side"
    if found.field_products:
        yield f"products     {found.field_products:,} in the field"
    yield f"proof        about {found.proof_bytes:,} bytes, at rate 1/{2**found.log_inv_rate}"
    yield f"security     {found.security_bits} bits"
    yield f"fingerprint  {found.fingerprint}"


def inspect(file: Annotated[Path, Argument(metavar="FILE")], as_json: options.Json = False) -> None:
    """Describe a proof of any kind, a statement, a key or a program, verifying nothing."""
    with console.command(as_json):
        from binius_py.cli import describe_aggregates as more
        from binius_py.files import aggregate, bundle, key
        from binius_py.protocol.formats import base

        data = Files().read(file, max(key.MAX_BYTES, bundle.MAX_BYTES))
        if data.startswith(ELF_MAGIC):
            return console.report(as_json, *describe_program(data))
        describers = {key.MAGIC: _key, base.MAGIC: proof, bundle.MAGIC: _bundle}
        describers |= {aggregate.MAGIC: more.aggregate, aggregate.KEY_MAGIC: more.key}
        try:
            kind, version, details, lines = describers.get(data[:8], _statement)(data)
        except InvalidProof as error:
            raise InputError(str(error)) from None
        document = {"kind": kind, "version": version, "bytes": len(data), **details}
        heading = f"{kind}, format version {version}, {len(data):,} bytes"
        console.report(as_json, document, [heading, *lines])


Description = tuple[str, int, dict[str, Any], list[str]]


def proof(data: bytes) -> Description:
    from binius_py.protocol.commitment import bounds, levels
    from binius_py.protocol.formats.base import HEADER_BYTES, LEAST_SECURITY, MOST_SECURITY
    from binius_py.protocol.formats.versions import format_version
    from binius_py.protocol.transcript import Reader

    version = format_version(data)
    named = levels.decode(Reader(data, HEADER_BYTES).read) if version > 1 else ()
    bits = bounds.query_security(named) if version > 1 else LEAST_SECURITY
    bits = min(max(bits, 0), MOST_SECURITY)
    rows = [(x.lanes, f"1/{2**x.log_inv_rate}", x.queries, x.grinding) for x in named]
    lines = [f"security    {bits} bits at most", "what it proves is in its statement"]
    lines += console.table([("lanes", "rate", "queries", "grinding"), *rows]) if rows else []
    return "proof", version, {"security_bits": bits, "levels": list(map(asdict, named))}, lines


def _bundle(data: bytes) -> Description:
    from binius_py.files import aggregate, bundle

    found = list(bundle.read_parts(data))
    kind = "aggregated bundle" if found[0][1].startswith(aggregate.MAGIC) else "bundle"
    parts = [{"fingerprint": name, "bytes": len(proof)} for name, proof in found]
    rows = [("fingerprint", "bytes"), *(tuple(part.values()) for part in parts)]
    return kind, bundle.FORMAT_VERSION, {"parts": parts}, console.table(rows)


def _statement(data: bytes) -> Description:
    from binius_py.cli.claims import one_claim
    from binius_py.cli.describe_aggregates import statements
    from binius_py.files.statements import statements_from_json

    try:
        listed = statements_from_json(data)
    except InputError as error:
        raise InputError(f"this is no proof or key, and as a statement: {error}") from None
    if len(listed) != 1:
        return statements(listed)
    return "statement", listed[0].version, *one_claim(listed[0])


def _key(data: bytes) -> Description:
    from binius_py.api.stats import Stats
    from binius_py.cli.claims import key_lines
    from binius_py.files import key

    loaded = key.VerifyingKey.from_bytes(data)
    found = _by_cost(Stats.of(loaded.system, loaded.terms))
    *groups, constants = loaded.system.interface
    details: dict[str, Any] = {
        "identity": loaded.identity,
        "demands": loaded.demands,
        "batch": loaded.batch,
        "constants": {name: str(value) for name, value in constants},
    }
    for section, slots in zip(("private", "public", "outputs"), groups, strict=True):
        details[section] = {s.name: {"type": s.word.name, "shape": s.shape} for s in slots}
    lines = [*key_lines(loaded), *_stats_lines(found)]
    return "key", loaded.version, details | asdict(found), lines
