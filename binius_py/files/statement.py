"""The claim that a proof shows, and its JSON form."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.errors import InputError
from binius_py.core.system import NEWEST_VERSION, Interface
from binius_py.core.word_types import BIT, TYPE_OF_DTYPE, TYPE_OF_NAME, WordType
from binius_py.files.documents import fields, load_json, read_shape, typed
from binius_py.protocol.formats.base import LEAST_SECURITY, as_security

FORMAT = "binius-py statement"
MAX_JSON_BYTES = 2 * limits.PUBLIC_BYTES + (1 << 20)

_SECTIONS = ("constants", "private", "public", "outputs")


@dataclass(frozen=True, eq=False)
class Statement:
    """That some private inputs of these shapes make the circuit give these outputs.

    All of it is the claim: whoever verifies must agree with its shapes and constants too.
    """

    fingerprint: str
    constants: Mapping[str, int]
    private_shapes: Mapping[str, tuple[int, ...]]
    public: Mapping[str, npt.NDArray[Any]]
    outputs: Mapping[str, npt.NDArray[Any]]
    version: int = NEWEST_VERSION
    security: int = LEAST_SECURITY

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of every input."""
        return {**self.private_shapes, **{name: a.shape for name, a in self.public.items()}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statement) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Words and constants are strings, since JavaScript rounds numbers past 2^53."""
        head = {"format": FORMAT, "version": self.version, "security": self.security}
        if self.version == 1:
            del head["security"]
        sections = (
            {name: str(value) for name, value in self.constants.items()},
            {name: {"shape": list(shape)} for name, shape in self.private_shapes.items()},
            {name: write_words(words) for name, words in self.public.items()},
            {name: write_words(words) for name, words in self.outputs.items()},
        )
        return {
            **head,
            "fingerprint": self.fingerprint,
            **dict(zip(_SECTIONS, sections, strict=True)),
        }

    def to_json(self) -> str:
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in self.to_dict().items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def from_json(cls, data: str | bytes) -> "Statement":
        """Raises InputError if it is malformed."""
        limits.check(len(data), MAX_JSON_BYTES, "bytes in the statement")
        return cls.from_dict(load_json(data, "the statement"))

    @classmethod
    def from_dict(cls, document: Any) -> "Statement":
        if isinstance(document, list):
            raise InputError(
                "this is a list, not a binius-py statement: a list of statements goes with an "
                "aggregate, and `statements_from_json` reads it"
            )
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f'this is not a binius-py statement: it lacks "format": "{FORMAT}"')
        version = typed(document.get("version"), int, "the statement's version")
        if not 1 <= version <= NEWEST_VERSION:
            raise InputError(
                f"the statement has format version {version}, "
                f"and this release reads up to {NEWEST_VERSION}"
            )
        head = ["format", "version", *(["security"] if version > 1 else [])]
        found = fields(document, "the statement", *head, "fingerprint", *_SECTIONS)
        fingerprint, *sections = found[len(head) :]
        bits = typed(document.get("security", LEAST_SECURITY), int, "the statement's security")
        if not re.fullmatch("[0-9a-fA-F]{64}", typed(fingerprint, str, "the fingerprint")):
            raise InputError("the statement's fingerprint must be 64 hex digits")
        constants, private, public, outputs = (
            {name: read(repr(name), entry) for name, entry in typed(section, dict, key).items()}
            for key, section, read in zip(_SECTIONS, sections, _READERS, strict=True)
        )
        if version == 1 and any(a.dtype.kind == "i" for a in (*public.values(), *outputs.values())):
            raise InputError("a statement of format version 1 has no signed types")
        return cls(
            fingerprint.lower(), constants, private, public, outputs, version, as_security(bits)
        )


def most_json_bytes(interface: Interface, parts: int) -> int:
    """Of a statement with that many times these words. It may be indented, have spaces between its
    bytes and escapes in its names, and be in UTF-32.
    """
    entries = [entry for section in interface for entry in section]
    characters = sum(1024 + 12 * len(entry[0]) for entry in entries)
    return 4 * (4096 + characters + 3 * parts * interface.statement_size)


def words_to_hex(words: npt.NDArray[Any]) -> str:
    """The words in row-major order, each with its most significant digit first."""
    return words.astype(words.dtype.newbyteorder(">")).tobytes().hex()


def words_from_hex(name: str, digits: str, word: WordType) -> npt.NDArray[Any]:
    """A flat array. Letters may be of either case, and spaces may stand between bytes."""
    try:
        data = bytes.fromhex(digits)
    except ValueError:
        raise InputError(f"{name} is not hex, with two digits for each byte") from None
    dtype = word.dtype
    if len(data) % dtype.itemsize:
        raise InputError(f"{name} needs {2 * dtype.itemsize} hex digits for each {word.name} word")
    if word == BIT and data.strip(b"\0\1"):
        raise InputError(f"{name} holds bits, so each of its bytes must be 00 or 01")
    return np.frombuffer(data, dtype.newbyteorder(">")).astype(dtype)


def write_words(words: npt.NDArray[Any]) -> dict[str, Any]:
    name = TYPE_OF_DTYPE[words.dtype].name
    return {"type": name, "shape": list(words.shape), "hex": words_to_hex(words)}


def _read_words(name: str, entry: Any) -> npt.NDArray[Any]:
    kind, lengths, digits = fields(entry, name, "type", "shape", "hex")
    if typed(kind, str, f"the type of {name}") not in TYPE_OF_NAME:
        raise InputError(f"the type of {name} must be one of {', '.join(TYPE_OF_NAME)}")
    shape = read_shape(lengths, f"the shape of {name}")
    digits = typed(digits, str, f"the value of {name}").strip().lower().removeprefix("0x")
    words = words_from_hex(name, digits, TYPE_OF_NAME[kind])
    if len(words) != math.prod(shape):
        raise InputError(f"{name} has {len(words)} words, and its shape needs {math.prod(shape)}")
    return words.reshape(shape)


def _read_constant(name: str, entry: Any) -> int:
    if not re.fullmatch("-?[0-9]{1,4000}", typed(entry, str, f"the constant {name}")):
        raise InputError(f"the constant {name} must be a decimal integer, in quotes")
    return int(entry)


def _read_private(name: str, entry: Any) -> tuple[int, ...]:
    (shape,) = fields(entry, name, "shape")
    return read_shape(shape, f"the shape of {name}")


_READERS: tuple[Any, ...] = (_read_constant, _read_private, _read_words, _read_words)
