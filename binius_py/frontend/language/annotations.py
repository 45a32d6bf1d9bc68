"""Reads the types and shapes of a chip's or a circuit's parameters from its annotations."""

import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypeVar

from binius_py.core.definition import Pattern
from binius_py.core.errors import CircuitError
from binius_py.frontend.language.words import Words

T = TypeVar("T")

Private: TypeAlias = Annotated[T, "private"]
"""An input that the proof hides, though not its shape."""

Public: TypeAlias = Annotated[T, "public"]
"""An input that is part of the statement."""


class Declared(NamedTuple):
    dtype: type[Words]
    shape: Pattern | None
    visibility: Literal["private", "public"] | None


def declared(annotation: Any, what: str) -> Declared | None:
    """None if the annotation is not a word type."""
    annotated = typing.get_origin(annotation) is Annotated
    dtype, *notes = typing.get_args(annotation) if annotated else (annotation,)
    if not (isinstance(dtype, type) and issubclass(dtype, Words) and hasattr(dtype, "width")):
        return None
    marks = [note for note in notes if note in ("private", "public")]
    sizes = [note for note in notes if note not in marks]
    shape = sizes[0] if len(sizes) == 1 and isinstance(sizes[0], tuple) else tuple(sizes) or None
    lengths = shape[shape[:1] == (...,) :] if shape else ()
    if len(marks) > 1 or any(n is not None and (type(n) is not int or n < 0) for n in lengths):
        raise CircuitError(
            f"{what} has the annotation {annotation}; write a word type and then its lengths, as "
            "in Annotated[u8, 20, 32], with None for any length and a first ... for any "
            "leading axes"
        )
    return Declared(dtype, shape, marks[0] if marks else None)


def read_signature(function: Callable[..., Any]) -> inspect.Signature:
    """The signature with its annotations evaluated."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError as error:
        raise CircuitError(
            f"cannot read the annotations of {function.__name__}: {error}; remove "
            "`from __future__ import annotations`, or define the name at the top of the module"
        ) from None
    for parameter in signature.parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise CircuitError(f"each parameter of {function.__name__} must have a plain name")
    return signature
