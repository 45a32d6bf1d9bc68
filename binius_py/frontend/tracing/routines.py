"""A traced chip, with what a caller must know to feed its inputs and find its outputs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from binius_py.core.chip import Chip, byte_size
from binius_py.core.field import Indices
from binius_py.frontend.linking.maps import Shape
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.host import Hint
from binius_py.frontend.tracing.marks import HintResult
from binius_py.frontend.tracing.sites import Site

Gate = Callable[..., Any]
"""Takes a graph, nodes and then static arguments. Returns a node, or a tuple of them."""


@dataclass(frozen=True)
class BoundGate:
    """A gate with some of its operands fixed, each given as its position, width and value."""

    gate: Gate
    constants: tuple[tuple[int, int, int], ...]

    @property
    def __name__(self) -> str:
        return self.gate.__name__

    def __call__(self, graph: Graph, *others: Any) -> Any:
        arguments = list(others)
        for position, width, value in self.constants:
            arguments.insert(position, graph.const(width, value))
        return self.gate(graph, *arguments)


class Source(NamedTuple):
    """An array of input nodes: an argument, or the result of a hint."""

    name: str
    width: int
    nodes: Indices


@dataclass(frozen=True, eq=False)
class Feed:
    """Bytes `picks` of the `size` in a row of a source go to bytes `columns` of the record.

    The source None is a zero byte, for a chip that would otherwise have no input.
    """

    source: int | None
    size: int
    picks: Indices
    columns: Indices


def plain_feed(start: int, size: int) -> Feed:
    """All of a row's bytes, to those from `start` on."""
    return Feed(0, size, np.arange(size), start + np.arange(size))


@dataclass(frozen=True, eq=False)
class Pinout:
    chip: Chip
    feeds: tuple[Feed, ...]
    results: tuple[Indices, ...]  # each output array's bytes in the record, which are adjacent

    def matches(self, other: "Pinout") -> bool:
        def outline(pinout: Pinout) -> tuple[Any, ...]:
            feeds = [(feed.source, feed.size, feed.picks.tolist()) for feed in pinout.feeds]
            return pinout.chip.digest, feeds, [places.shape for places in pinout.results]

        return outline(self) == outline(other)


class Advice(NamedTuple):
    """A hint inside a chip. An unproved chip computes its arguments from earlier sources.

    If the hint is a chip, those are its results already, and `sites` are of its assertions.
    """

    arguments: Pinout
    function: Hint
    sites: tuple[Site, ...]


class Asked(NamedTuple):
    """A hint in a graph. One that is `inner` only serves a chip that is a hint."""

    function: Hint
    arguments: Sequence[Indices]
    results: list[Indices]
    assertions: dict[int, Site]
    inner: bool = False


@dataclass(frozen=True, eq=False)
class Routine:
    pinout: Pinout
    advice: tuple[Advice, ...]
    sources: tuple[Source, ...]
    checked: tuple[int, ...]  # the arguments on which an assertion depends
    sites: tuple[Site, ...]  # of the assertions
    unchecked: tuple[HintResult, ...]  # with words that the chip leaves for its caller to check
    flows: tuple[tuple[int, ...], ...]  # what each result depends on: arguments, then `unchecked`


class Builder:
    """Collects a routine's sources and hints while its graph is built."""

    def __init__(self, graph: Graph, name: str, defined_at: tuple[str, int] | None = None) -> None:
        self.graph, self.name, self.defined_at = graph, name, defined_at
        self._spare = graph.input(8)
        self.sources: list[Source] = []
        self._arguments = 0
        self.hints: list[Asked] = []

    def _source(self, name: str, width: int, shape: Shape) -> Indices:
        nodes = np.array([self.graph.input(width) for _ in range(math.prod(shape))], np.int64)
        self.sources.append(Source(name, width, nodes.reshape(shape)))
        return nodes.reshape(*shape, 1)

    def argument(self, name: str, width: int, shape: Shape) -> Indices:
        """All arguments come before any hint."""
        self._arguments += 1
        return self._source(name, width, shape)

    def hint(
        self, function: Hint, arguments: Sequence[Indices], assertions: dict[int, Site]
    ) -> list[Indices]:
        results = [self._source("hint", word.width, shape) for word, shape in function.results]
        self.hints.append(Asked(function, arguments, results, assertions))
        return results

    def finish(self, results: Sequence[Indices], hold: bool = False) -> Routine:
        """With `hold`, the record has even the arguments that nothing reads."""
        assertions = self.graph.assertions
        asserted = self.graph.needed_for(assertions)
        returned = self.graph.needed_for(_flat(results)) if self.hints else set()
        origins = [source.nodes.ravel().tolist() for source in self.sources[: self._arguments]]
        checked = tuple(i for i, nodes in enumerate(origins) if not asserted.isdisjoint(nodes))
        unchecked = []
        for function, _, arrays, _, inner in self.hints:
            for number, array in enumerate(() if inner else arrays):
                loose = [node for node in _flat([array]) if node not in asserted]
                result = HintResult.of(function, number, partly=len(loose) < array.size)
                if not returned.isdisjoint(loose):
                    origins.append(loose)
                    unchecked.append(result)
                elif len(loose) == array.size > 0:
                    raise result.unchecked()
        return Routine(
            self._pinout(results, tuple(assertions), hold),
            tuple(
                Advice(self._pinout(given, tuple(checks)), function, tuple(checks.values()))
                for function, given, _, checks, _ in self.hints
            ),
            tuple(self.sources),
            checked,
            tuple(assertions.values()),
            tuple(unchecked),
            self.graph.flows(origins, [_flat([array]) for array in results]),
        )

    def _pinout(
        self, results: Sequence[Indices], assertions: Sequence[int], hold: bool = False
    ) -> Pinout:
        outputs, held = _flat(results), _flat([source.nodes for source in self.sources if hold])
        kept = self.graph.needed_for([*outputs, *assertions, *held])
        used = [
            (number, source.width, source.nodes.size, live)
            for number, source in enumerate(self.sources)
            if (live := [i for i, node in enumerate(source.nodes.flat) if node in kept])
        ]
        chip = self.graph.extract(kept if used else kept | {self._spare}, outputs, assertions)
        chip = replace(chip, name=self.name, defined_at=self.defined_at)
        offsets, word = chip.record_offsets, 0
        feeds = [] if used else [Feed(None, 1, np.zeros(1, np.int64), np.zeros(1, np.int64))]
        for number, width, count, live in used:
            size = byte_size(width)
            picks = (np.array(live)[:, None] * size + np.arange(size)).ravel()
            feeds.append(Feed(number, count * size, picks, offsets[word] + np.arange(len(picks))))
            word += len(live)
        places, word = [], len(chip.inputs)
        for nodes in results:
            size = byte_size(self.graph.width[nodes.flat[0]]) if nodes.size else 1
            places.append(
                offsets[word] + np.arange(nodes.size * size).reshape(*nodes.shape[:-1], size)
            )
            word += nodes.size
        return Pinout(chip, tuple(feeds), tuple(places))


def _flat(arrays: Sequence[Indices]) -> list[int]:
    return [node for array in arrays for node in array.ravel().tolist()]


@lru_cache(maxsize=4096)
def built_in(gate: Gate, widths: Shape, statics: tuple[Any, ...], lanes: int) -> Routine:
    """The chip that applies a gate to `lanes` words of each operand."""
    return _trace(gate, widths, statics, lanes)


def _trace(gate: Gate, widths: Shape, statics: tuple[Any, ...], lanes: int) -> Routine:
    builder = Builder(Graph(), f"{gate.__name__.strip('_')} (built in)")
    shape = (lanes,) if lanes > 1 else ()
    operands = [builder.argument(f"operand {i + 1}", w, shape) for i, w in enumerate(widths)]
    return builder.finish(map_gate(builder.graph, gate, operands, statics))


def map_gate(
    graph: Graph, gate: Gate, operands: Sequence[Indices], statics: tuple[Any, ...]
) -> list[Indices]:
    """Each result of a gate, over arrays of nodes that have one shape and are not empty."""
    columns = zip(*[operand.ravel().tolist() for operand in operands], strict=True)
    results = [gate(graph, *nodes, *statics) for nodes in columns]
    shape = operands[0].shape
    if isinstance(results[0], int):
        return [np.array(results).reshape(shape)]
    return [np.array(nodes).reshape(shape) for nodes in zip(*results, strict=True)]
