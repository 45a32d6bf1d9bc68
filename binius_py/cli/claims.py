"""A statement or a key in words, for a person to check."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy.typing as npt

from binius_py.core.definition import Pattern
from binius_py.core.word_types import BYTE, TYPE_OF_DTYPE, WordType
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement, words_to_hex
from binius_py.files.tree import MAX_GROUPS

_SHOWN_BYTES = 128


def claim_lines(statement: Statement) -> Iterator[str]:
    for name, value in statement.constants.items():
        yield f"  constant  {name} = {value}"
    for name, shape in statement.private_shapes.items():
        yield f"  private   {name}: shape {list(shape)}"
    yield from word_lines("  public    ", statement.public)
    yield from word_lines("  output    ", statement.outputs)


def one_claim(statement: Statement) -> tuple[dict[str, Any], list[str]]:
    heading = [f"fingerprint {statement.fingerprint}", f"security    {statement.security} bits"]
    return {"statement": statement.to_dict()}, [*heading, *claim_lines(statement)]


def count_of(statements: Sequence[Statement]) -> str:
    """A proof can be aggregated many times over, so a count alone could mislead."""
    count = len(statements)
    distinct = len({json.dumps(each.to_dict(), sort_keys=True) for each in statements})
    repeats = f", only {distinct:,} of them distinct" if distinct < count else ""
    return f"{count:,} statement{'s' * (count != 1)}{repeats}"


def summary_lines(statements: Sequence[Statement]) -> Iterator[str]:
    """Statements of one form together. A value is shown only if they all have it."""
    forms: dict[str, list[Statement]] = {}
    for each in statements:
        arrays = [{n: (a.dtype.str, a.shape) for n, a in s.items()} for s in _sections(each)]
        form = [each.fingerprint, each.security, each.constants, each.private_shapes, arrays]
        forms.setdefault(json.dumps(form, sort_keys=True), []).append(each)
    for alike in list(forms.values())[:MAX_GROUPS]:
        first = alike[0]
        yield f"{len(alike):,} with fingerprint {first.fingerprint}, at {first.security} bits"
        yield from claim_lines(replace(first, public={}, outputs={}))
        for index, prefix in enumerate(("  public    ", "  output    ")):
            for name, words in _sections(first)[index].items():
                values = len({_sections(each)[index][name].tobytes() for each in alike})
                if values == 1:
                    yield from word_lines(prefix, {name: words})
                else:
                    kind = type_name(TYPE_OF_DTYPE[words.dtype], words.shape)
                    yield f"{prefix}{name}: {kind} takes {values:,} values, which --json lists"
    if len(forms) > MAX_GROUPS:  # no valid aggregate has so many
        yield f"and statements of {len(forms) - MAX_GROUPS:,} more forms, which --json lists"


def _sections(statement: Statement) -> tuple[Mapping[str, npt.NDArray[Any]], ...]:
    return statement.public, statement.outputs


def key_lines(key: VerifyingKey) -> Iterator[str]:
    interface = key.system.interface
    yield f"identity    {key.identity}"
    yield f"demands     {', '.join(map(repr, key.demands)) or 'nothing'}"
    yield f"bundles     {'accepted' if key.batch else 'refused'}"
    for name, value in interface.constants:
        yield f"  constant  {name} = {value}"
    sections = {
        "private": interface.private,
        "public": interface.public,
        "output": interface.outputs,
    }
    for section, slots in sections.items():
        for slot in slots:
            yield f"  {section:8}  {slot.name}: {type_name(slot.word, slot.shape)}"


def word_lines(prefix: str, arrays: Mapping[str, npt.NDArray[Any]]) -> Iterator[str]:
    for name, words in arrays.items():
        word = TYPE_OF_DTYPE[words.dtype]
        shown = words.reshape(-1)[: _SHOWN_BYTES // words.itemsize]
        if word == BYTE and words.ndim:
            text = words_to_hex(shown)
        else:
            text = ",".join(str(int(value)) for value in shown)
        if len(shown) < words.size:
            digest = hashlib.sha256(words.astype(words.dtype.newbyteorder(">")).tobytes())
            text += f"... (SHA-256 of it all: {digest.hexdigest()})"
        yield f"{prefix}{name}: {type_name(word, words.shape)} = {text}"


def type_name(word: WordType, shape: Pattern | None) -> str:
    if shape is None:
        return f"{word.name}[...]"
    lengths = ",".join("n" if n is None else "..." if n is ... else str(n) for n in shape)
    return f"{word.name}[{lengths}]" if shape else word.name
