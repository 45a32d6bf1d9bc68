"""Gathers named values from the command line, JSON files and standard input."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from binius_py.cli.files import STDIN, Files
from binius_py.cli.literals import Allowed, fit, parse_integer, parse_words
from binius_py.core.definition import Definition, Parameter
from binius_py.core.errors import InputError
from binius_py.core.limits import PRIVATE_BYTES
from binius_py.core.values import check_names, input_words
from binius_py.core.word_types import WordType
from binius_py.files.documents import load_json, typed

MAX_JSON_BYTES = 1 << 28


class ValueType(NamedTuple):
    word: WordType | None  # None for a constant
    shape: Allowed


class NamedValue(NamedTuple):
    name: str
    value: Any
    directory: Path = Path()  # where a path in the value starts from


def kinds_of(parameters: Iterable[Parameter]) -> dict[str, ValueType]:
    return {
        p.name: ValueType(None, ()) if p.kind == "constant" else ValueType(p.word, p.shape)
        for p in parameters
    }


def read_constants(
    parameters: Iterable[Parameter], owner: str, assignments: Iterable[str], files: Files
) -> dict[str, Any]:
    kinds = {name: kind for name, kind in kinds_of(parameters).items() if kind.word is None}
    return read_values(gather(assignments, (), files), kinds, f"a constant of {owner}", files)


def gather(assignments: Iterable[str], documents: Iterable[Path], files: Files) -> list[NamedValue]:
    entries: list[NamedValue] = []
    for path in documents:
        what = "standard input" if path == STDIN else str(path)
        document = load_json(files.read(path, MAX_JSON_BYTES), what)
        entries += json_entries(document, what, path.parent)
    for number, assignment in enumerate(assignments, 1):
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"value number {number} must be written as name=value")
        entries.append(NamedValue(name.strip(), text))
    return entries


def json_entries(document: Any, what: str, directory: Path) -> Iterator[NamedValue]:
    return (
        NamedValue(name, value, directory) for name, value in typed(document, dict, what).items()
    )


def read_values(
    entries: Iterable[NamedValue], kinds: Mapping[str, ValueType], what: str, files: Files
) -> dict[str, Any]:
    """`what` completes "the name is not ...", for an unknown one."""
    by_name: dict[str, NamedValue] = {}
    for entry in entries:
        if entry.name in by_name:
            raise InputError(f"{entry.name!r} is given twice")
        by_name[entry.name] = entry
    check_names(by_name, kinds, what)
    return {name: _read(entry, kinds[name], files) for name, entry in by_name.items()}


def read_inputs(circuit: Definition, entries: Iterable[NamedValue], files: Files) -> dict[str, Any]:
    return read_values(entries, kinds_of(circuit.arguments), f"an input of {circuit.name}", files)


def _read(entry: NamedValue, kind: ValueType, files: Files) -> Any:
    name, value, directory = entry
    if kind.word is None:
        return parse_integer(name, value)
    text = value.strip() if isinstance(value, str) else ""
    if text.startswith("@"):
        if kind.word.width != 8:
            raise InputError(
                f"{name!r} takes {kind.word.name} words, and a file's bytes have no byte order: "
                "give hex, a list or a .npy file"
            )
        path = STDIN if text == "@-" else _path(name, text[1:], directory)
        return fit(name, input_words(name, files.read(path, PRIVATE_BYTES), kind.word), kind.shape)
    if text.lower().endswith(".npy"):
        path = _path(name, text, directory)
        files.protect(path)
        try:
            # Mapped, so that a header's claim of a huge shape allocates nothing.
            array = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, OverflowError):
            raise InputError(f"{name!r}: {path} is not a whole .npy file of numbers") from None
        return input_words(name, array, kind.word)
    return parse_words(name, value, kind.word, kind.shape)


def _path(name: str, text: str, directory: Path) -> Path:
    if not text or "\0" in text:
        raise InputError(f"{name!r} does not name a file")
    return directory / os.path.expanduser(text)  # Path's own raises for an unknown user
