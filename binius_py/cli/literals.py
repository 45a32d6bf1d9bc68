"""Words as people type them. What could mean two things is refused, and no value is quoted back."""

import math
import re
from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.core import limits
from binius_py.core.definition import Pattern
from binius_py.core.errors import InputError
from binius_py.core.values import input_words
from binius_py.core.word_types import BIT, BYTE, WordType
from binius_py.files.documents import load_json
from binius_py.files.statement import words_from_hex

Allowed = Pattern | None
"""None is any shape."""

_DECIMAL = re.compile("[-+]?[0-9]{1,4000}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_PREFIXED_HEX = re.compile("-?0x[0-9a-f]+")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+")
_ANY_HEX = re.compile("(0x)?[0-9a-f]+", re.IGNORECASE | re.ASCII)
_HEX_OR_NUMBER = re.compile("0b[01]+|[0-9]+e[0-9]{1,2}")


def parse_integer(name: str, value: Any) -> int:
    if type(value) is int:
        return value
    text = value.strip().lower() if isinstance(value, str) else ""
    if _DECIMAL.fullmatch(text):
        # Statements write words as hex digits with zeros in front, and people copy those.
        if text.startswith("0") and int(text) > 9:
            raise _decimal_or_hex(name)
        return int(text)
    if _PREFIXED_HEX.fullmatch(text):
        return int(text, 16)
    if isinstance(value, float) or _FLOAT.fullmatch(text):
        raise InputError(f"{name!r} must be an integer, not a float")
    raise InputError(f"{name!r} must be one integer: in decimal, or in hex after 0x")


def parse_words(
    name: str, value: Any, word: WordType, shape: Allowed, depth: int = 0
) -> npt.NDArray[Any]:
    """From text, or from a JSON value."""
    if shape in ((...,), (..., None)):
        shape = None
    if isinstance(value, str):
        value = _split_list(name, value.strip().lower(), word, shape)
    if isinstance(value, list):
        if shape == ():
            raise InputError(f"{name!r} needs one word here, not a list")
        limits.check(depth + 1, limits.AXES, f"axes in {name!r}")
        inner = shape if _any_axes(shape) else shape and shape[1:]
        if (alike := _parse_alike(name, value, word, inner)) is not None:
            return alike
        rows = [parse_words(name, x, word, _item_shape(x, word, inner), depth + 1) for x in value]
        return input_words(name, rows, word)
    if isinstance(value, bool) and word == BIT:
        return np.array(value)
    if isinstance(value, str) and not _is_one_word(name, value, word, shape):
        digits = _without_prefixes(name, value, word)
        try:
            words = words_from_hex(repr(name), digits, word)
        except InputError as error:
            advice = "; for a file's bytes, put @ before its name" * (word == BYTE)
            raise InputError(f"{error}{advice}") from None
        return fit(name, words, shape)
    return input_words(name, _meant(value, parse_integer(name, value), word), word)


def _meant(written: Any, number: int, word: WordType) -> int:
    """Hex gives a word's bits, as it does in a statement, so 0xff as an i8 is -1."""
    if number > word.most and number.bit_length() == word.width and "x" in str(written).lower():
        return number - (1 << word.width)
    return number


def _parse_alike(
    name: str, items: list[Any], word: WordType, shape: Allowed
) -> npt.NDArray[Any] | None:
    """A list whose items are all written in one plain way is read at once, as it may be long."""
    types = set(map(type, items))
    if types <= {int}:
        return input_words(name, items, word)
    if types != {str}:
        return None
    plain = re.compile(f"0[xX][0-9a-fA-F]{{1,{_digits(word)}}}|0|-?[1-9][0-9]{{0,19}}")
    if (shape == () or _any_axes(shape)) and all(map(plain.fullmatch, items)):
        # A long run of digits may be hex where a row is allowed.
        if shape == () or max(map(len, items)) <= 2 + _digits(word):
            return input_words(name, [_meant(item, int(item, 0), word) for item in items], word)
        return None
    if len(set(map(len, items))) > 1 or not all(map(_ANY_HEX.fullmatch, items)):
        return None
    first = parse_words(name, items[0], word, _item_shape(items[0], word, shape))
    texts = [item.lower() for item in items]
    digits = [text.removeprefix("0x") for text in texts]
    if not first.ndim or len(set(map(len, digits))) > 1:
        return None
    if any(_is_one_word(name, text, word, shape) for text in texts):
        return None
    return words_from_hex(repr(name), "".join(digits), word).reshape(len(items), *first.shape)


def _digits(word: WordType) -> int:
    """In hex."""
    return max(word.width // 4, 1)


def _any_axes(shape: Allowed) -> bool:
    return shape is None or shape[:1] == (...,)


def _without_prefixes(name: str, text: str, word: WordType) -> str:
    """Each 0x starts a word, so "0x12 0x34" cannot be the two halves of one."""
    pieces = re.split(r"\s0x", text.removeprefix("0x"))
    word_digits = 2 * word.dtype.itemsize
    if len(pieces) > 1 and any(len("".join(piece.split())) % word_digits for piece in pieces):
        raise InputError(
            f"{name!r} is ambiguous: put commas between words, or write one run of hex "
            f"with {word_digits} digits for each word"
        )
    return " ".join(pieces)


def _item_shape(item: Any, word: WordType, shape: Allowed) -> Allowed:
    """In a list of no declared shape, 0x61 is a word, though alone it would be one byte long."""
    if _any_axes(shape) and isinstance(item, str) and len(item.strip()) <= 2 + _digits(word):
        return ()
    return shape


def _split_list(name: str, text: str, word: WordType, shape: Allowed) -> Any:
    if text.startswith("["):
        return load_json(text, repr(name))
    if "," not in text:
        return text
    items = [item.strip() for item in text.removesuffix(",").split(",")]
    if any(re.fullmatch("0[0-9]{1,2}", item) for item in items):
        raise InputError(
            f"{name!r} is ambiguous: commas separate words, not thousands or hex bytes"
        )
    may_be_one_number = word.width > 8 and (shape is None or None in shape or ... in shape)
    if may_be_one_number and _THOUSANDS.fullmatch(text):
        raise InputError(
            f"{name!r} is ambiguous: write one number without commas between its thousands, "
            "or a list in brackets, as in [100,200]"
        )
    return items


def _is_one_word(name: str, text: str, word: WordType, shape: Allowed) -> bool:
    if _FLOAT.fullmatch(text) or text.startswith("-"):
        return True  # and `parse_integer` or the range check will say what is wrong
    decimal = bool(text) and all(part.isdecimal() for part in text.split())
    if shape is None:
        if _HEX_OR_NUMBER.fullmatch(text):
            raise InputError(
                f"{name!r} could be hex, binary or a float: write plain decimal, or 0x before hex"
            )
        if decimal and ((word == BYTE and len(text) > 3) or not _DECIMAL.fullmatch(text)):
            raise _decimal_or_hex(name)
        if decimal and word == BYTE and len(text) == 2 and text[0] == "0":
            raise _decimal_or_hex(name)
        return decimal or (word != BYTE and text[:2] == "0x" and len(text) <= 2 + _digits(word))
    # Digits alone are hex only where they are many, and fill a fixed shape exactly.
    if shape and decimal and (None in shape or len(text) < 24 or not _DECIMAL.fullmatch(text)):
        raise _decimal_or_hex(name)
    return not shape


def _decimal_or_hex(name: str) -> InputError:
    return InputError(
        f"{name!r} could be decimal or hex: put 0x before hex, "
        "or write decimal words with no leading zeros and commas between them"
    )


def fit(name: str, words: npt.NDArray[Any], shape: Allowed) -> npt.NDArray[Any]:
    """Gives flat words the declared shape."""
    if shape is None or shape == (...,):
        return words
    if shape[:1] == (...,):  # one row, or as many as the words fill
        row = shape[1:]
        single = None in row or len(words) == math.prod(n for n in row if isinstance(n, int))
        shape = row if single else (None, *row)
    if shape.count(None) > 1:
        raise InputError(f"{name!r} has several free axes: give it as a list of rows, or as .npy")
    fixed = math.prod(n for n in shape if isinstance(n, int))
    if None not in shape and len(words) != fixed:
        raise InputError(f"{name!r} has {len(words):,} words, and must have {fixed:,}")
    if fixed and len(words) % fixed:
        raise InputError(f"{name!r} has {len(words):,} words, and needs a multiple of {fixed:,}")
    return words.reshape([n if isinstance(n, int) else len(words) // max(fixed, 1) for n in shape])
