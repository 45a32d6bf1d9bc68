"""A statement or a key in words, for a person to check."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy.typing as npt

from binius_py.core.definition import Pattern
from binius_py.core.word_types import BYTE, TYPE_OF_DTYPE, WordType
from binius_py.files.key import VerifyingKey
from binius_py.files.statement import Statement, words_to_hex

_SHOWN_BYTES = 128


def claim_lines(statement: Statement) -> Iterator[str]:
    for name, value in statement.constants.items():
        yield f"  constant  {name} = {value}"
    for name, shape in statement.private_shapes.items():
        yield f"  private   {name}: shape {list(shape)}"
    yield from word_lines("  public    ", statement.public)
    yield from word_lines("  output    ", statement.outputs)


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
