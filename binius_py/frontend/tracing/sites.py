"""Where in the user's code an assertion or a hint was made."""

import inspect
import sys
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

_FRONTEND = str(Path(__file__).parents[1] / "_")[:-1]


class Site(NamedTuple):
    """A message, and the file and line of each call that led to it, innermost first."""

    message: str
    lines: tuple[tuple[str, int], ...]


def locate(message: str) -> Site:
    """The callers outside the frontend, up to the chip or circuit that is being traced."""
    lines = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(_FRONTEND):
            lines.append((code.co_filename, frame.f_lineno))
        elif code.co_name == "_trace":
            break
        frame = frame.f_back
    return Site(message, tuple(lines))


def definition_of(function: Callable[..., Any]) -> tuple[str, int] | None:
    """The file and line where a function starts."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code and (code.co_filename, code.co_firstlineno)


def show_lines(lines: tuple[tuple[str, int], ...]) -> str:
    return ", called from ".join(f"{file}:{line}" for (file, line), _ in groupby(lines))
