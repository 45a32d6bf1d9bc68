"""Runs a hint's function. What it raises or warns of may quote a private value, so it is hidden."""

import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from binius_py.core.errors import CircuitError

values_shown = ContextVar("values_shown", default=False)
_hiding = ContextVar("hiding", default=False)


@contextmanager
def hints_may_show_values(allowed: bool) -> Iterator[None]:
    token = values_shown.set(allowed)
    try:
        yield
    finally:
        values_shown.reset(token)


class _WhileHiding(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _hiding.get()


class _HiddenWarning(Warning, metaclass=_WhileHiding):
    """In a filter, it matches every warning of a thread that is in a hint, and no other.

    `warnings.catch_warnings` would act on all threads, and two at once would undo each other.
    """


def call_hint(hint: str, function: Callable[..., Any], *args: Any) -> Any:
    """Whatever the function raises, but for Ctrl-C, becomes a CircuitError that names `hint`."""
    shown = values_shown.get()
    if not (warnings.filters and warnings.filters[0][2] is _HiddenWarning):
        warnings.simplefilter("ignore", _HiddenWarning)
    token = _hiding.set(not shown)
    try:
        return function(*args)
    except KeyboardInterrupt as interrupt:
        interrupt.__context__ = interrupt.__cause__ = None  # the hint may have been in a handler
        raise
    except BaseException as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        failure = f"{hint} raised {type(error).__name__} at {last.filename}:{last.lineno}"
        if shown:
            raise CircuitError(f"{failure}: {error}") from error
    finally:
        _hiding.reset(token)
    # Raised outside the handler, so that it is not chained to what the hint raised.
    raise CircuitError(f"{failure}; ask to show values for its message")
