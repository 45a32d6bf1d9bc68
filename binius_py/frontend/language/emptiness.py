"""A prover who may choose a shape could choose one that leaves a check with nothing to check."""

import gc
import weakref
from collections.abc import Callable, Iterator
from operator import length_hint
from typing import Any

from binius_py.core.errors import CircuitError
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.callers import Instruction, caller
from binius_py.frontend.tracing.scopes import CONSTANT, Scope, current
from binius_py.frontend.tracing.sites import locate, show_lines


class NoWords(CircuitError):
    """A check or a loop that would do nothing."""


def no_words(what: str, *shapes: Shape) -> NoWords:
    shown = " and ".join(map(str, dict.fromkeys(shapes)))
    return NoWords(
        f"{what} has no words, at {show_lines(locate('').lines)}: the shape is {shown}. If an "
        "empty input or slice x is meant to pass, put the line under `if len(x):`"
    )


def could_be_emptied(marks: int) -> bool:
    """Where all shapes are fixed, an empty slice is the author's own, as the last x[i + 1 :] is."""
    return bool(marks and current().free_marks)


def refuse_empty_range(point: Instruction | None, value: int | Shape, shape: Shape) -> None:
    """For code that asks an empty input for a value: its length, its size or its shape."""
    if point and point.ends_empty_range(value):
        raise no_words("a loop over a range", shape)


class Iteration(Iterator[Any]):
    """A Python loop over words. It must run, and must not stop at a length that a prover chose.

    `zip` and `map` ask for all their iterators in one instruction, before they take any item.
    """

    def __init__(
        self,
        scope: Scope,
        point: Instruction | None,
        row: Callable[[int], Any],
        length: int,
        marks: int,
    ) -> None:
        self.point, self.length, self.free = point, length, marks & scope.free_marks
        self.started, self._scope, self._rows = False, scope, map(row, range(length))
        last = scope.iteration and scope.iteration()
        self.partners: list[Iteration] = []
        if point and last and last.point == point and not last.started:
            self.partners = [*last.partners[-7:], last]
        if scope.free_marks:
            scope.iteration = weakref.ref(self)
        for other in self.partners:
            short, long = sorted((self, other), key=lambda each: each.length)
            # Slices of one input, as in zip(x, x[1:]), differ by as much as the author meant.
            if short.free & ~long.free:
                short._require_length(long.length)

    def __next__(self) -> Any:
        if not self.started:
            self.started = True
            if self.free and self.point and self.point.calls("zip"):
                self._require_length(self._longest_sequence())
        return next(self._rows)

    def _longest_sequence(self) -> int:
        """Of the lists, bytes and so on in the same `zip`, whose iterators only the collector can
        show. That takes milliseconds, so it is asked once for each line and length.
        """
        if (self.point, self.length) in self._scope.zips:
            return 0
        self._scope.zips |= {(self.point, self.length)}
        for held in gc.get_referrers(self):
            if type(held) is tuple and all(isinstance(each, Iterator) for each in held):
                asked = held.index(self)  # those before this one have given an item
                return max(length_hint(each) + (i < asked) for i, each in enumerate(held))
        return 0

    def _require_length(self, other: int) -> None:
        if self.length < other:
            raise CircuitError(
                f"a loop over {self.length} and {other} rows together would stop at the shorter, "
                f"whose length a prover may choose, at {show_lines(locate('').lines)}; if that is "
                "meant, slice both to one length"
            )

    def __del__(self) -> None:
        if (
            not self.started
            and self._scope is not CONSTANT
            and (now := caller())
            and now.discards()
        ):
            self._scope.mistake = self._scope.mistake or CircuitError(
                f"the loop at {show_lines(now.lines)} never runs, since a generator or a `map` "
                "waits to be asked for its items; write a `for` statement"
            )
