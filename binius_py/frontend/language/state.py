"""The Python state that a function can reach, so that its trace is reused only while that stands.

A snapshot walks once from the function, through the variables that its code names, to everything
that they hold. It keeps a flat list of what can change, which is quick to compare. Functions of
this package and of installed libraries count as pure, and files and clocks are not watched.
"""

import enum
import functools
import gc
import inspect
import io
import logging
import os
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from operator import is_
from pathlib import PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from binius_py.frontend.language.arrays import Array
from binius_py.frontend.language.memory import Memory
from binius_py.frontend.language.names import names_in

_STANDARD = os.path.dirname(inspect.__file__)
_ATOMS = frozenset({int, bool, float, str, bytes, type(None), range})
# These never change, or change in ways that no circuit depends on.
_INERT = (
    Array,
    CodeType,
    enum.Enum,
    inspect.Signature,
    logging.Logger,
    Memory,
    np.generic,
    PurePath,
    random.SystemRandom,
)


class Snapshot:
    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        # Each is a variable's name, how to read what it leads to, and what was read.
        self._objects: list[tuple[str, Callable[[], list[Any]], list[Any]]] = []
        self._values: list[tuple[str, Callable[[], Any], Any]] = []
        self._waiting: list[tuple[str, Any]] = []
        self._modules: list[tuple[str, ModuleType]] = []
        self._memos: list[tuple[str, Any]] = []
        self._seen: dict[int, Any] = {}
        self._attributes: set[str] = set()  # that the code walked so far names
        self._own = {_package(function)}  # packages that are the author's, even if installed
        self._follow(getattr(function, "__name__", "the function"), [function])
        self._follow("a static argument", arguments)
        self._walk()

    def changed(self) -> str | None:
        """A variable that leads to something that is not as it was."""
        for name, read, objects in self._objects:
            now = read()
            if len(now) != len(objects) or not all(map(is_, now, objects)):
                return name
        for name, read_value, value in self._values:
            if read_value() != value:
                return name
        return None

    def watch_memos(self) -> None:
        """Adds what the `lru_cache`s hold by now. That they fill up is no change."""
        for name, memo in list(self._memos):
            self._follow(name, _remembered(memo))
        self._walk()

    def _walk(self) -> None:
        taken: set[tuple[int, str]] = set()
        while self._waiting:
            while self._waiting:
                name, item = self._waiting.pop()
                if id(item) not in self._seen:
                    self._seen[id(item)] = item
                    self._visit(name, item)
            # A module may be passed around, so any of the code could name its attributes.
            for name, module in self._modules:
                new = [a for a in self._attributes if (id(module), a) not in taken]
                taken.update((id(module), attribute) for attribute in new)
                if self._is_pure(vars(module)):  # but it may lead to a random generator, say
                    self._follow(name, map(vars(module).get, new))
                elif new:
                    self._watch(name, functools.partial(_entries, vars(module), new))

    def _follow(self, name: str, items: Iterable[Any]) -> None:
        self._waiting += [(name, item) for item in items if type(item) not in _ATOMS]

    def _watch(self, name: str, read: Callable[[], list[Any]], deep: bool = True) -> None:
        objects = read()
        self._objects.append((name, read, objects))
        if deep:
            self._follow(name, objects)

    def _watch_value(self, name: str, read: Callable[[], Any]) -> None:
        self._values.append((name, read, read()))

    def _is_pure(self, module: dict[str, Any]) -> bool:
        """Whether the module with these globals is this package's, Python's or a library's."""
        package = str(module.get("__name__")).partition(".")[0]
        file = module.get("__file__") or ""
        if "site-packages" in file or "dist-packages" in file:
            return package == "binius_py" or package not in self._own
        standard = package in sys.stdlib_module_names and (not file or file.startswith(_STANDARD))
        return standard or package == "binius_py"

    def _visit(self, name: str, item: Any) -> None:
        kind = type(item)
        if isinstance(item, _INERT) or (isinstance(item, io.IOBase) and _only_writes(item)):
            return
        if kind is FunctionType:
            self._visit_function(item)
        elif isinstance(item, ModuleType):
            self._modules += [(name, item)] * (not item.__name__.startswith("binius_py"))
        elif isinstance(item, type):
            if not self._is_pure(_home(item)):
                self._watch(name, functools.partial(_class_members, item))
        elif kind in (tuple, frozenset):
            self._follow(name, item)
        elif kind in (MethodType, BuiltinFunctionType):
            self._follow(name, [item.__self__, getattr(item, "__func__", None)])
        elif self._is_pure(_home(kind)) and "__wrapped__" in getattr(item, "__dict__", ()):
            # A chip, a circuit or an lru_cache, whose own caches change nothing.
            self._own |= {_package(item)} if _package(kind) == "binius_py" else set()
            self._follow(name, [item.__wrapped__])
            self._memos += [(name, item)] * hasattr(item, "cache_info")
        else:
            self._visit_object(name, item)

    def _visit_function(self, function: FunctionType) -> None:
        code, variables = function.__code__, function.__globals__
        names = None if self._is_pure(variables) else names_in(code)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            read = functools.partial(gc.get_referents, cell)
            self._watch(name, read, deep=names is None or name in names.read)
        if names is None:
            return
        self._attributes |= names.attributes
        if "getenv" in names.attributes:
            self._follow("os.environ", [os.environ])
        if names.globals:
            read = functools.partial(_entries, variables, names.globals)
            self._watch(f"a global of {function.__name__}", read, deep=False)
        for name in names.globals & names.read:
            self._follow(name, [variables.get(name)])
        for name in names.imports:
            self._follow(name, map(sys.modules.get, {name, name.partition(".")[0]}))
        others = function.__defaults__, function.__kwdefaults__, vars(function) or None
        self._follow(function.__name__, others)

    def _visit_object(self, name: str, item: Any) -> None:
        if isinstance(item, np.ndarray):
            self._watch_value(name, lambda: (item.shape, item.dtype, item.tobytes()))
            if item.dtype == object:
                self._watch(name, lambda: item.ravel().tolist())
        elif _is_numpy_generator(item):
            self._watch_value(name, functools.partial(pickle.dumps, item))
        elif isinstance(item, random.Random):
            self._watch_value(name, item.getstate)
        elif _is_buffer(item):
            self._watch_value(name, functools.partial(bytes, item))
        elif isinstance(item, ContextVar):
            self._watch(name, lambda: [item.get(None)])
        elif isinstance(item, Iterator):
            self._watch_value(name, object)  # its state cannot be read, so it never compares equal
        else:
            self._follow(name, [type(item), getattr(item, "__dict__", None)])
            self._watch(name, functools.partial(_contents, item))


def _package(item: Any) -> str:
    return (getattr(item, "__module__", None) or "").partition(".")[0]


def _home(kind: type) -> dict[str, Any]:
    return getattr(sys.modules.get(kind.__module__), "__dict__", {})


def _remembered(memo: Any) -> Iterator[Any]:
    """An unbounded cache keeps its results in a dict. A bounded one's dict holds only links."""
    for held in gc.get_referents(memo):
        if type(held) is dict and memo.cache_info().maxsize is None:
            yield from held.values()
        elif type(held) is not dict or any(_package(type(v)) != "functools" for v in held.values()):
            yield held


def _is_numpy_generator(item: Any) -> bool:
    """There is none until `numpy.random` is imported, which takes 10 ms."""
    return "numpy.random" in sys.modules and isinstance(
        item, np.random.Generator | np.random.RandomState | np.random.BitGenerator
    )


def _is_buffer(item: Any) -> bool:
    try:
        memoryview(item).release()
    except (TypeError, ValueError):
        return False
    return True


def _only_writes(file: io.IOBase) -> bool:
    return file.closed or file.writable()


def _entries(namespace: dict[str, Any], names: Iterable[str]) -> list[Any]:
    return list(map(namespace.get, names))


def _class_members(kind: type) -> list[Any]:
    """Python keeps caches of its own in a class, under special names."""
    members, special = vars(kind).items(), ("__", "_abc_")
    return [*kind.__bases__, *(v for k, v in members if callable(v) or not k.startswith(special))]


def _contents(item: Any) -> list[Any]:
    """The collector's view of an object leaves out a dict's keys, if they are strings."""
    return gc.get_referents(item) + (list(item) if isinstance(item, dict) else [])
