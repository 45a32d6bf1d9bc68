"""What `binius verify` does with an aggregate."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from binius_py.api.aggregates import AnyKey, keys_for, require_count, verify_aggregate
from binius_py.cli.claims import count_of, one_claim, summary_lines
from binius_py.cli.expected import read_expected
from binius_py.cli.files import Files
from binius_py.cli.gathering import read_statements
from binius_py.cli.inputs import NamedValue
from binius_py.files.aggregate import Aggregate, AggregateKey
from binius_py.files.shapes import Shapes


def check_aggregate(
    target: AnyKey,
    path: Path,
    combined: bytes,
    entries: Sequence[NamedValue],
    shapes: Shapes,
    settings: dict[str, Any],
    files: Files,
) -> tuple[dict[str, Any], list[str]]:
    """Gives the claim. The expected values hold for every statement."""
    found, own = Aggregate.from_bytes(combined), isinstance(target, AggregateKey)
    keys = keys_for(target, found)
    statements = read_statements(path, files, target, found.statements)
    require_count(found, statements)
    # Flat hex fills a key's shapes, which may differ from one inner key to the next.
    examples = dict(zip(keys, statements, strict=True))
    values = {k: read_expected(k, s, entries, shapes, False, files) for k, s in examples.items()}
    expected = [values[key] for key in keys]
    verify_aggregate(target, statements, combined, expect=expected, shapes=shapes, **settings)
    if found.is_one_chain:
        return one_claim(statements[0])

    security = min(each.security for each in [*statements, *([target] if own else [])])  # type: ignore[union-attr]
    document = {"security": security, "statements": [each.to_dict() for each in statements]}
    return document, [
        f"aggregate   of {count_of(statements)}",
        f"security    {security} bits",
        *summary_lines(statements),
    ]
