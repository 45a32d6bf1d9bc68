"""Strict reading of JSON: what a lenient reader would settle silently is an error here."""

import json
import math
from typing import Any, TypeVar

from binius_py.core import limits
from binius_py.core.errors import InputError

T = TypeVar("T")

_JSON_NAMES = {dict: "an object", list: "a list", str: "a string", int: "an integer"}


def load_json(data: str | bytes, what: str) -> Any:
    """Bytes may be UTF-8, UTF-16 or UTF-32. A byte order mark is ignored."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"{what} has the key {key!r} twice")
            found[key] = value
        return found

    data = data.removeprefix("\ufeff") if isinstance(data, str) else data
    try:
        return json.loads(data, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{what} is not JSON: {error.msg}, at {place}") from None
    except UnicodeDecodeError:
        raise InputError(f"{what} is not JSON: it is not Unicode text") from None
    except (ValueError, RecursionError):
        raise InputError(f"{what} has too long a number, or is nested too deeply") from None


def typed(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise InputError(f"{what} must be {_JSON_NAMES[kind]}")
    return value


def fields(value: Any, what: str, *names: str) -> list[Any]:
    """The values of an object that has just these keys."""
    for key in typed(value, dict, what):
        if key not in names:
            raise InputError(f"{what} has an unknown key, {key!r}")
    for name in names:
        if name not in value:
            raise InputError(f"{what} lacks the key {name!r}")
    return [value[name] for name in names]


def read_shape(value: Any, what: str) -> tuple[int, ...]:
    shape = tuple(typed(n, int, f"each length in {what}") for n in typed(value, list, what))
    if any(n < 0 for n in shape):
        raise InputError(f"{what} has a negative length")
    limits.check(len(shape), limits.AXES, f"axes in {what}")
    limits.check(math.prod(n or 1 for n in shape), limits.PRIVATE_BYTES, f"words in {what}")
    return shape
