"""What `binius inspect` says of an aggregate, of its key and of its statements."""

from collections.abc import Sequence
from typing import Any

from binius_py.cli import console
from binius_py.cli.claims import count_of, key_lines, summary_lines
from binius_py.cli.describe import Description, proof
from binius_py.core.errors import InputError
from binius_py.files.aggregate import FORMAT_VERSION, Aggregate, AggregateKey
from binius_py.files.statement import Statement
from binius_py.files.tree import Outline


def aggregate(data: bytes) -> Description:
    found = Aggregate.from_bytes(data)
    if found.is_one_chain:
        kind, version, details, lines = proof(found.proof)
        count = found.outline.leaves
        return kind, version, {"segments": count, **details}, [f"segments    {count:,}", *lines]
    details, lines = _tree(found.outline, found.statements)
    return "aggregate", FORMAT_VERSION, details, [*lines, "what it proves is in its statements"]


def key(data: bytes) -> Description:
    found = AggregateKey.from_bytes(data)
    details, tree = _tree(found.top.outline, found.statements)
    details |= {"identity": found.identity, "security_bits": found.security}
    details["inner"] = [{"fingerprint": k.fingerprint, "identity": k.identity} for k in found.inner]
    lines = [f"identity    {found.identity}", f"security    {found.security} bits", *tree]
    for inner in found.inner:
        lines.append(f"the inner key with fingerprint {inner.fingerprint}")
        lines += [f"  {line}" for line in key_lines(inner)]
    return "aggregate's key", FORMAT_VERSION, details, lines


def statements(listed: Sequence[Statement]) -> Description:
    if not listed:
        raise InputError("this is no proof or key, and as a list of statements it is empty")
    details = {"statements": [each.to_dict() for each in listed]}
    version = max(each.version for each in listed)
    return "statements", version, details, [count_of(listed), *summary_lines(listed)]


def _tree(outline: Outline, count: int) -> tuple[dict[str, Any], list[str]]:
    kinds, rows = [], [("kind", "fingerprint", "verifies")]
    for number, (fingerprint, groups) in enumerate(outline.entries):
        children = [{"kind": kind, "proofs": proofs} for kind, proofs, _ in groups]
        kinds.append({"fingerprint": fingerprint, "children": children})
        verified = ", ".join(f"{proofs} of kind {kind}" for kind, proofs, _ in groups)
        rows.append((str(number), fingerprint, verified or "(a leaf)"))
    lines = [f"statements  {count:,}", *console.table(rows)]
    return {"statements": count, "kinds": kinds}, lines
