"""The format of the proof that a circuit is being traced for.

A version 1 proof verifies from its source only if that gives the chips that it always gave. So an
operation with a cheaper method than version 1 had asks here before it uses that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from binius_py.core.system import NEWEST_VERSION

_version = ContextVar("version", default=NEWEST_VERSION)
traced_version = _version.get


@contextmanager
def tracing_for(version: int) -> Iterator[None]:
    token = _version.set(version)
    try:
        yield
    finally:
        _version.reset(token)
