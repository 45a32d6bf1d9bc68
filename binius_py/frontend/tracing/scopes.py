"""Where words live while they are traced.

An array of words is held as data with one more axis, whose meaning depends on the scope. For a
constant, it is the word's bytes. In a chip, it is the word's node. In a circuit, it is the
addresses of the word's bytes.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.core.field import Bytes
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.host import HostFunction
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.routines import Builder, Gate, map_gate

Data = Any


class Scope:
    """The scope of constants, which every other can read."""

    parent: "Scope | None" = None  # whose words this scope can read
    node_limit = limits.NODES
    free_marks = 0  # of the inputs whose shapes the annotations leave free
    iteration: Any = None  # a weak reference to the last Python loop over words to be set up
    zips: frozenset[Any] = frozenset()  # the lines and lengths whose `zip` has been examined
    mistake: CircuitError | None = None  # found where it could not be raised

    def __reduce__(self) -> str:
        """Constants are pickled with the circuits that use them, and are known by this object."""
        if self is not CONSTANT:
            raise TypeError("words cannot be pickled, unless they are constants")
        return "CONSTANT"

    def _outside(self) -> CircuitError:
        return CircuitError("words can only be computed with inside a @circuit or a @chip")

    def constant(self, data: Bytes, width: int) -> Data:
        return data

    def broadcast(self, data: Data, shape: Shape) -> Data:
        return np.broadcast_to(data, shape)

    def concatenate(self, arrays: Sequence[Data], axis: int) -> Data:
        limits.check(sum(array.size for array in arrays), limits.PUBLIC_BYTES, "constant bytes")
        return np.concatenate(arrays, axis)

    def apply(
        self, gate: Gate, operands: list[Data], widths: Shape, statics: tuple[Any, ...], marks: int
    ) -> list[Data]:
        """Each result of a gate, on operands of one shape that is not empty."""
        raise self._outside()

    def hint(self, function: HostFunction, arguments: list[Data]) -> list[tuple[Data, int]]:
        """Each result, and its mark."""
        raise self._outside()

    def narrow(self, marks: int, data: Data) -> int:
        """The marks of some words, picked from an array that has these."""
        return marks

    def discarding(self) -> AbstractContextManager[None]:
        """Forgets the assertions and hints made meanwhile."""
        raise self._outside()


class ChipScope(Scope):
    def __init__(self, name: str, node_limit: int, defined_at: tuple[str, int] | None) -> None:
        self.node_limit = node_limit
        self.graph = Graph(node_limit)
        self.builder = Builder(self.graph, name, defined_at)

    def constant(self, data: Bytes, width: int) -> Data:
        limits.check(data.size // data.shape[-1], self.node_limit, "words in one chip")
        values = np.ascontiguousarray(data).view(f"<u{data.shape[-1]}")
        nodes = [self.graph.const(width, value) for value in values.ravel().tolist()]
        return np.array(nodes, np.int64).reshape(values.shape)

    def broadcast(self, data: Data, shape: Shape) -> Data:
        limits.check(math.prod(shape), self.node_limit, "words in one chip")
        return np.broadcast_to(data, shape)

    def concatenate(self, arrays: Sequence[Data], axis: int) -> Data:
        limits.check(sum(array.size for array in arrays), self.node_limit, "words in one chip")
        return np.concatenate(arrays, axis)

    def apply(
        self, gate: Gate, operands: list[Data], widths: Shape, statics: tuple[Any, ...], marks: int
    ) -> list[Data]:
        return map_gate(self.graph, gate, operands, statics)

    def hint(self, function: HostFunction, arguments: list[Data]) -> list[tuple[Data, int]]:
        return [(nodes, NOT_CONSTANT) for nodes in self.builder.hint(function, arguments, {})]

    @contextmanager
    def discarding(self) -> Iterator[None]:
        assertions, hints = dict(self.graph.assertions), list(self.builder.hints)
        sources = list(self.builder.sources)
        yield
        self.graph.assertions, self.builder.hints, self.builder.sources = assertions, hints, sources


CONSTANT = Scope()
_current = ContextVar("scope", default=CONSTANT)
current = _current.get


@contextmanager
def entered(scope: Scope) -> Iterator[None]:
    token = _current.set(scope)
    try:
        yield
    finally:
        _current.reset(token)
    if scope.mistake:
        raise scope.mistake
