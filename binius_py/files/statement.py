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
from binius_py.core.values import DTYPES, WIDTH_OF_DTYPE
from binius_py.files.documents import fields, load_json, read_shape, typed

FORMAT = "binius-py statement"
FORMAT_VERSION = 1
MAX_JSON_BYTES = 2 * limits.PUBLIC_BYTES + (1 << 20)

_KEYS = ("format", "version", "fingerprint", "constants", "private", "public", "outputs")
_WIDTH_OF_TYPE = {f"u{width}": width for width in DTYPES}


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

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of every input."""
        return {**self.private_shapes, **{name: a.shape for name, a in self.public.items()}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statement) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Words and constants are strings, since JavaScript rounds numbers past 2^53."""
        parts = (
            FORMAT,
            FORMAT_VERSION,
            self.fingerprint,
            {name: str(value) for name, value in self.constants.items()},
            {name: {"shape": list(shape)} for name, shape in self.private_shapes.items()},
            {name: write_words(words) for name, words in self.public.items()},
            {name: write_words(words) for name, words in self.outputs.items()},
        )
        return dict(zip(_KEYS, parts, strict=True))

    def to_json(self) -> str:
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in self.to_dict().items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def from_json(cls, data: str | bytes) -> "Statement":
        """Raises InputError if it is malformed."""
        limits.check(len(data), MAX_JSON_BYTES, "bytes in the statement")
        document = load_json(data, "the statement")
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f'this is not a binius-py statement: it lacks "format": "{FORMAT}"')
        version = typed(document.get("version"), int, "the statement's version")
        if version != FORMAT_VERSION:
            raise InputError(
                f"the statement has format version {version}, "
                f"and this release reads {FORMAT_VERSION}"
            )
        _, _, fingerprint, *sections = fields(document, "the statement", *_KEYS)
        if not re.fullmatch("[0-9a-fA-F]{64}", typed(fingerprint, str, "the fingerprint")):
            raise InputError("the statement's fingerprint must be 64 hex digits")
        constants, private, public, outputs = (
            {name: read(repr(name), entry) for name, entry in typed(section, dict, key).items()}
            for key, section, read in zip(_KEYS[3:], sections, _READERS, strict=True)
        )
        return cls(fingerprint.lower(), constants, private, public, outputs)


def words_to_hex(words: npt.NDArray[Any]) -> str:
    """The words in row-major order, each with its most significant digit first."""
    return words.astype(words.dtype.newbyteorder(">")).tobytes().hex()


def words_from_hex(name: str, digits: str, width: int) -> npt.NDArray[Any]:
    """A flat array. Letters may be of either case, and spaces may stand between bytes."""
    try:
        data = bytes.fromhex(digits)
    except ValueError:
        raise InputError(f"{name} is not hex, with two digits for each byte") from None
    dtype = DTYPES[width]
    if len(data) % dtype.itemsize:
        raise InputError(f"{name} needs {2 * dtype.itemsize} hex digits for each u{width} word")
    if width == 1 and data.strip(b"\0\1"):
        raise InputError(f"{name} holds bits, so each of its bytes must be 00 or 01")
    return np.frombuffer(data, dtype.newbyteorder(">")).astype(dtype)


def write_words(words: npt.NDArray[Any]) -> dict[str, Any]:
    width = WIDTH_OF_DTYPE[words.dtype]
    return {"type": f"u{width}", "shape": list(words.shape), "hex": words_to_hex(words)}


def _read_words(name: str, entry: Any) -> npt.NDArray[Any]:
    kind, lengths, digits = fields(entry, name, "type", "shape", "hex")
    if typed(kind, str, f"the type of {name}") not in _WIDTH_OF_TYPE:
        raise InputError(f"the type of {name} must be one of {', '.join(_WIDTH_OF_TYPE)}")
    shape = read_shape(lengths, f"the shape of {name}")
    digits = typed(digits, str, f"the value of {name}").strip().lower().removeprefix("0x")
    words = words_from_hex(name, digits, _WIDTH_OF_TYPE[kind])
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
