"""A prover who may choose a shape could choose one that leaves a check with nothing to check."""

import weakref

from binius_py.core.errors import CircuitError
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.callers import Point, caller
from binius_py.frontend.tracing.scopes import CONSTANT, Scope
from binius_py.frontend.tracing.sites import describe, locate


class NoWords(CircuitError):
    """A check or a loop that would do nothing."""


def no_words(what: str, *shapes: Shape) -> NoWords:
    shown = " and ".join(map(str, dict.fromkeys(shapes)))
    return NoWords(
        f"{what} has no words, at {describe(locate('').lines)}: the shape is {shown}. If an empty "
        "input or slice is meant to pass, put the line under `if len(x):`"
    )


def refuse_empty_range(point: Point | None, value: int | Shape, shape: Shape) -> None:
    """For code that asks an empty input for a value: its length, its size or its shape."""
    if point and point.ends_empty_range(value):
        raise no_words("a loop over a range", shape)


class Iteration:
    """A Python loop over words. It must run, and must not stop at a length that a prover chose.

    `zip` and `map` ask for all their iterators in one instruction, before they take any item.
    """

    def __init__(self, scope: Scope, point: Point | None, length: int, marks: int) -> None:
        self.point, self.length, self.free = point, length, marks & scope.free_marks
        self.started, self._scope = False, scope
        last = scope.iteration and scope.iteration()
        self.partners: list[Iteration] = []
        if point and last and last.point == point and not last.started:
            self.partners = [*last.partners[-7:], last]
        if scope.free_marks:
            scope.iteration = weakref.ref(self)
        for other in self.partners:
            short, long = sorted((self, other), key=lambda each: each.length)
            # Slices of one input, as in zip(x, x[1:]), differ by as much as the author meant.
            if short.length < long.length and short.free & ~long.free:
                raise CircuitError(
                    f"a loop over {short.length} and {long.length} rows together would stop at the "
                    f"shorter, whose length a prover may choose, at {describe(locate('').lines)}; "
                    "if that is meant, slice both to one length"
                )

    def __del__(self) -> None:
        if (
            not self.started
            and self._scope is not CONSTANT
            and (now := caller())
            and now.discards()
        ):
            self._scope.mistake = self._scope.mistake or CircuitError(
                f"the loop at {describe(now.lines)} never runs, since a generator or a `map` waits "
                "to be asked for its items; write a `for` statement"
            )
