"""An aggregate's statements, as a JSON array."""

import json
from collections.abc import Iterable

from binius_py.core import limits
from binius_py.core.errors import InputError
from binius_py.files.documents import load_json
from binius_py.files.statement import MAX_JSON_BYTES, Statement
from binius_py.files.tree import MAX_STATEMENTS


def statements_to_json(statements: Iterable[Statement]) -> str:
    """One statement on each line."""
    text = "[\n" + ",\n".join(json.dumps(each.to_dict()) for each in statements) + "\n]\n"
    limits.check(len(text), MAX_JSON_BYTES, "bytes in the statements")
    return text


def statements_from_json(data: str | bytes) -> list[Statement]:
    """Raises InputError if they are malformed. A lone statement is a list of one."""
    limits.check(len(data), MAX_JSON_BYTES, "bytes in the statements")
    document = load_json(data, "the list of statements")
    if not isinstance(document, list):
        return [Statement.from_dict(document)]
    limits.check(len(document), MAX_STATEMENTS, "statements in one aggregate")
    statements = []
    for index, entry in enumerate(document):
        try:
            statements.append(Statement.from_dict(entry))
        except InputError as error:
            raise type(error)(f"statement {index}: {error}") from None
    return statements
