"""Keeps traces for as long as the Python state that they read stays the same."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from binius_py.frontend.language.state import Snapshot
from binius_py.frontend.tracing.versions import traced_version

T = TypeVar("T")


class CachedTrace(NamedTuple, Generic[T]):
    value: T
    state: Snapshot  # from before tracing, so a function that changes its state is traced again


class TraceCache(Generic[T]):
    """`trace(*key)` runs the user's `function`. The results for the last `size` keys are kept."""

    def __init__(self, function: Callable[..., Any], trace: Callable[..., T], size: int) -> None:
        self._function, self._trace = function, trace
        self._latest: Callable[..., list[CachedTrace[T] | None]]
        self._latest = functools.lru_cache(size)(lambda *key: [None])

    def get(self, *key: Hashable) -> CachedTrace[T]:
        latest = self._latest(traced_version(), *key)
        entry = latest[0]
        if entry is None or entry.state.changed():
            state = Snapshot(self._function, *key)
            entry = CachedTrace(self._trace(*key), state)
            state.watch_memos()
            latest[0] = entry
        return entry
