"""The `chip` decorator."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from binius_py.core import limits
from binius_py.core.definition import fits, show_pattern
from binius_py.core.errors import CircuitError
from binius_py.frontend.language import trees
from binius_py.frontend.language.annotations import Declared, declared, read_signature
from binius_py.frontend.language.arrays import marks_of
from binius_py.frontend.language.caches import CachedTrace, TraceCache
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.functions import stack
from binius_py.frontend.language.shapes import common_shape
from binius_py.frontend.language.words import Words, as_words, u1
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.marks import NOT_CONSTANT, Marks
from binius_py.frontend.tracing.routines import Routine
from binius_py.frontend.tracing.scopes import CONSTANT, ChipScope, current, entered
from binius_py.frontend.tracing.sites import definition_of
from binius_py.frontend.tracing.trace import Trace

R = TypeVar("R")

_CACHED = 64  # traces of one chip, for different shapes and static arguments

Statics = tuple[tuple[str, type, Any], ...]


class _Traced(NamedTuple):
    routine: Routine
    outline: Any
    results: list[tuple[type[Words], Shape]]
    used: list[int]  # the conditions among the results that the chip itself reads


class ChipFunction(Generic[R]):
    """A function that is traced once, and of which each call and each batch row is a table row."""

    def __init__(self, function: Callable[..., R]) -> None:
        functools.update_wrapper(self, function)
        self.function, self.name = function, function.__name__
        self._signature = read_signature(function)
        self._words: dict[str, Declared] = {}
        for name, parameter in self._signature.parameters.items():
            if parameter.annotation is parameter.empty:
                raise CircuitError(
                    f"parameter {name} of chip {self.name} needs an annotation, such as u32, "
                    "Annotated[u32, 16], or int for a value that is fixed while tracing"
                )
            if words := declared(parameter.annotation, f"parameter {name} of chip {self.name}"):
                self._words[name] = words
        self._result = declared(self._signature.return_annotation, f"chip {self.name}")
        self._traced = TraceCache(function, self._trace, _CACHED)

    def __reduce__(self) -> tuple[Any, ...]:
        return ChipFunction, (self.function,)

    def __call__(self, *args: Any, **named: Any) -> R:
        given = self._bind(args, named)
        arguments, shapes = [], []
        batch: Shape = ()
        for name, (dtype, pattern, _) in self._words.items():
            words, pattern = dtype._coerce(given.pop(name)), pattern or ()
            pattern = pattern[pattern[:1] == (...,) :]  # leading axes are always rows
            lead = max(words.ndim - len(pattern), 0)
            if not fits(words.shape[lead:], pattern):
                raise CircuitError(
                    f"argument {name} of chip {self.name} has shape {words.shape}, which must end "
                    f"in {pattern}"
                )
            arguments.append(words)
            shapes.append(words.shape[lead:])
            batch = common_shape(batch, words.shape[:lead])
        scope = current()
        if isinstance(scope, ChipScope) and 0 not in batch:
            return self._inline(arguments, shapes, batch, given)
        if scope is CONSTANT:
            raise CircuitError(f"chip {self.name} can only be called inside a @circuit or a @chip")
        key = (tuple(shapes), self._statics(given), scope.node_limit)
        if not isinstance(scope, CircuitScope) or 0 in batch:
            traced = self._traced.get(*key).value
            if traced.routine.sites or marks_of(arguments):
                raise no_words(f"the batch of chip {self.name}", batch)
            results = [dtype._empty(batch + shape, 0) for dtype, shape in traced.results]
            return trees.unflatten(traced.outline, iter(results))
        traced = self._current(scope.trace, key, batch)
        sources = [x._spread(scope, batch + s) for x, s in zip(arguments, shapes, strict=True)]
        outputs = scope.call(traced.routine, sources, batch)
        marks = _follow(scope.trace.marks, traced.routine, [x._marks for x in arguments])
        results = [
            t._wrap(x, scope, mark) if x.size else t._empty(batch + s, marks_of(arguments))
            for (t, s), x, mark in zip(traced.results, outputs, marks, strict=True)
        ]
        for number in traced.used:
            results[number]._in(scope)
        return trees.unflatten(traced.outline, iter(results))

    def _current(self, trace: Trace, key: tuple[Any, ...], batch: Shape) -> _Traced:
        """The trace for the Python state as it is now, held for as long as the circuit's."""
        last = trace.chips.get((self, key))
        if last and not last.state.changed():
            return last.value
        traced, state = self._traced.get(*key)
        if math.prod(batch) > 1 and (name := state.changed()):
            again = self._traced.get(*key).value
            if not again.routine.pinout.matches(traced.routine.pinout):
                raise CircuitError(
                    f"chip {self.name} changes the Python state in {name}, but is traced once for "
                    "all rows; pass what differs between rows as words"
                )
        if last and traced.routine.pinout.matches(last.value.routine.pinout):
            # Wires are grouped by their pinout's identity, and the fingerprint follows them.
            routine = dataclasses.replace(traced.routine, pinout=last.value.routine.pinout)
            traced = traced._replace(routine=routine)
        trace.chips[self, key] = CachedTrace(traced, state)
        return traced

    def _bind(self, args: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        try:
            bound = self._signature.bind(*args, **named)
        except TypeError as error:
            raise CircuitError(f"bad call to chip {self.name}: {error}") from None
        bound.apply_defaults()
        return dict(bound.arguments)

    def _statics(self, given: dict[str, Any]) -> Statics:
        for name, value in given.items():
            try:
                hash(value)
            except TypeError:
                raise CircuitError(
                    f"argument {name} of chip {self.name} is fixed while tracing, so it must be "
                    "hashable; to pass words, annotate it with their type"
                ) from None
        return tuple((name, type(value), value) for name, value in given.items())

    def _row(self, arguments: list[Words], statics: dict[str, Any]) -> tuple[list[Words], Any]:
        result = self.function(**dict(zip(self._words, arguments, strict=True)), **statics)
        if self._result is None:
            leaves, outline = trees.flatten(result)
            return [as_words(leaf) for leaf in leaves], outline
        words, pattern = self._result.dtype._coerce(result), self._result.shape
        if pattern is not None and not fits(words.shape, pattern):
            raise CircuitError(
                f"chip {self.name} returns shape {words.shape}, not {show_pattern(pattern)}"
            )
        return [words], trees.LEAF

    def _inline(
        self, arguments: list[Words], shapes: list[Shape], batch: Shape, statics: dict[str, Any]
    ) -> R:
        if not batch:
            leaves, outline = self._row(arguments, statics)
            return trees.unflatten(outline, iter(leaves))
        limits.check(math.prod(batch), current().node_limit, "rows inside one chip")
        spread = [x._broadcast(batch + shape) for x, shape in zip(arguments, shapes, strict=True)]
        rows = [self._row([x[row] for x in spread], statics) for row in np.ndindex(batch)]
        columns = zip(*(leaves for leaves, _ in rows), strict=True)
        results = (stack(column).reshape(batch + column[0].shape) for column in columns)
        return trees.unflatten(rows[0][1], results)

    def _trace(self, shapes: tuple[Shape, ...], statics: Statics, node_limit: int) -> _Traced:
        limits.check(sum(map(math.prod, shapes)), node_limit, "words in one chip")
        scope = ChipScope(self.name, node_limit, definition_of(self.function))
        arguments: list[Words] = []
        for (name, (dtype, pattern, _)), shape in zip(self._words.items(), shapes, strict=True):
            free = 2 << len(arguments) if None in (pattern or ()) or 0 in shape else 0
            nodes = scope.builder.argument(name, dtype.width, shape)
            arguments.append(dtype._wrap(nodes, scope, free | NOT_CONSTANT))
            scope.free_marks |= free
        with entered(scope):
            leaves, outline = self._row(arguments, {name: value for name, _, value in statics})
        used = [
            i for i, x in enumerate(leaves) if isinstance(x, u1) and x.size and not x._unread_from
        ]
        routine = scope.builder.finish([leaf._in(scope) for leaf in leaves])
        results = [(type(leaf), leaf.shape) for leaf in leaves]
        return _Traced(routine, outline, results, used)


def _follow(marks: Marks, routine: Routine, arguments: list[int]) -> list[int]:
    """The marks of a call's results, from those of its arguments."""
    for number in routine.checked:
        marks.checked |= arguments[number]
    origins = arguments + [marks.new(result) for result in routine.unchecked]
    found = []
    for flow in routine.flows:
        mark = 0
        for number in flow:
            mark |= origins[number]
        found.append(mark | NOT_CONSTANT)
    return found


def chip(function: Callable[..., R]) -> ChipFunction[R]:
    """Makes a function of words into a chip.

    A parameter's annotation gives its type and its shape in one row: `u32` is one word, and
    `Annotated[u32, 16]` is sixteen. The arguments' leading axes broadcast into rows. A parameter
    with any other annotation is fixed while tracing, and each value gives a chip of its own.
    """
    return ChipFunction(function)
