"""The three levels of compiled code. Decorating a function compiles nothing."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any

from binius_py.cpu.runtime.jit import cache, native


def name_of(function: Callable[..., Any]) -> str:
    """With the constants that it captures."""
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__qualname__ + (repr(captured) if captured else "")


class CpuKernel:
    entry: Callable[..., Any]
    """The compiled function."""

    brief: Callable[..., Any]
    """The same, for calls of a few microseconds. It keeps the GIL, which is slow to regain."""

    def __init__(self, function: Callable[..., Any], always_brief: bool) -> None:
        update_wrapper(self, function)
        self.function, self.always_brief = function, always_brief
        cache.module_digest(function.__module__)

    def __call__(self, *args: Any) -> Any:
        return self.entry(*args)

    def __getattr__(self, attribute: str) -> Any:
        """Loads on first use. Python 3.11's cached_property has a lock that a fork could catch."""
        if attribute not in ("entry", "brief"):
            raise AttributeError(attribute)
        brief = self.always_brief or attribute == "brief"
        loaded = native.load(self.function.__module__, name_of(self.function), self.build, brief)
        setattr(self, attribute, loaded)
        return loaded

    def build(self, symbol: str) -> list[Any]:
        from binius_py.cpu.runtime.jit.lowering import lower_kernel

        return lower_kernel(self.function, symbol)


class Inlined:
    def __init__(self, function: Callable[..., Any], unroll: bool) -> None:
        update_wrapper(self, function)
        self.function, self.unroll = function, unroll

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @cached_property
    def _numba_type_(self) -> Any:
        from binius_py.cpu.runtime.jit.lowering import helper_type, unrolled_type

        return (unrolled_type if self.unroll else helper_type)(self.function)


def kernel(function: Callable[..., Any]) -> CpuKernel:
    """Parameters are `int`, `Vec` or a pointer, and are passed by position. It releases the GIL.

    A closure may capture constants whose `repr` identifies them.
    """
    return CpuKernel(function, always_brief=False)


def brief_kernel(function: Callable[..., Any]) -> CpuKernel:
    """A kernel whose every call is `brief`."""
    return CpuKernel(function, always_brief=True)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    return Inlined(function, unroll=False)


def unrolled(function: Callable[..., Any]) -> Callable[..., Any]:
    """A literal or global int arrives as a Python int, and any other integer as an `Int`.

    Tuples arrive as tuples, and a list or tuple that is returned becomes a tuple.
    """
    return Inlined(function, unroll=True)
