"""The scope of a circuit, or of a scan's body, where every operation is a call to a chip."""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.core.field import BITS, Bytes
from binius_py.core.schedule import Step
from binius_py.core.system import CONSTANTS
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses, map_of, row_major, view
from binius_py.frontend.linking.maps import Shape, Strided, Whole
from binius_py.frontend.tracing.host import HostFunction
from binius_py.frontend.tracing.routines import Feed, Gate, Pinout, Routine, built_in
from binius_py.frontend.tracing.scopes import Scope, current
from binius_py.frontend.tracing.sites import locate
from binius_py.frontend.tracing.trace import Call, Kind, Recording, Trace, Wire, address
from binius_py.frontend.tracing.versions import traced_version

WIDE = 256
"""From this many words up, a built-in chip takes several to a row, to fill its columns."""

_MOST_LANES = 16


class CircuitScope(Scope):
    def __init__(self, trace: Trace, parent: "CircuitScope | None" = None, steps: int = 1) -> None:
        self.trace, self.parent, self.node_limit = trace, parent, trace.node_limit
        self.recording = Recording()
        self.free_marks = parent.free_marks if parent else 0
        self.root: CircuitScope = parent.root if parent else self
        self.repeats: int = steps * parent.repeats if parent else 1  # over all scans around it
        self.has_tables = False  # whether a long array of its own words was looked up in
        self._kind = Kind.PROVED

    def allocate(self, buffer: int, size: int) -> int:
        """Appends bytes to a buffer, and returns where they start."""
        start = self.trace.stores[buffer].size
        self.recording.first_sizes.setdefault(buffer, start)
        self.trace.grow(buffer, size)
        return start

    def fresh(self, buffer: int, shape: Shape) -> Addresses:
        return view(Whole(buffer), self.allocate(buffer, math.prod(shape)), shape)

    def constant(self, data: Bytes, width: int) -> Addresses:
        if data.ndim == 1:
            start = address(CONSTANTS, self.trace.constants.place(data.tobytes()))
            return np.arange(start, start + len(data))
        distinct = data[tuple(slice(None if stride else 1) for stride in data.strides[:-1])]
        limits.check(distinct.size, limits.PUBLIC_BYTES, "public bytes")
        array = view(
            Whole(CONSTANTS), self.trace.constants.place(distinct.tobytes()), distinct.shape
        )
        return array if distinct.shape == data.shape else addresses.broadcast(array, data.shape)

    def broadcast(self, data: Addresses, shape: Shape) -> Addresses:
        return addresses.broadcast(data, shape)

    def concatenate(self, arrays: Sequence[Addresses], axis: int) -> Addresses:
        return addresses.concatenate(arrays, axis)

    def apply(
        self, gate: Gate, operands: list[Any], widths: Shape, statics: tuple[Any, ...], marks: int
    ) -> list[Addresses]:
        shape = operands[0].shape[:-1]
        routine, count = self.trace.kept(built_in, gate, widths, statics, 1), math.prod(shape)
        if routine.sites:
            self.trace.marks.checked |= marks
        lanes = lanes_for(count, routine.pinout.chip.committed_bits)
        if lanes == 1:
            return self.call(routine, operands, shape)
        rows = -(-count // lanes)
        filled = [
            padded(addresses.reshape(x, (count, x.shape[-1])), rows * lanes) for x in operands
        ]
        routine = self.trace.kept(built_in, gate, widths, statics, lanes)
        results = self._run(routine.pinout, filled, (rows,), self._note(routine, shape, lanes))
        flat = [addresses.reshape(x, (rows * lanes, x.shape[-1])) for x in results]
        kept = [addresses.index(x, (slice(count),)) for x in flat]
        return [addresses.reshape(x, (*shape, x.shape[-1])) for x in kept]

    def hint(self, function: HostFunction, arguments: list[Any]) -> list[tuple[Addresses, int]]:
        results = enumerate(self._ask(function, arguments, ()))
        new = self.trace.marks.new_hint
        return [(data, new(function, i, data)) for i, data in results]

    def narrow(self, marks: int, data: Addresses) -> int:
        return self.trace.marks.narrow(marks, data)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        marks = self.trace.marks
        first, checked = len(marks.origins), marks.checked
        yield
        marks.forget(first, checked)

    @contextmanager
    def unproved(self) -> Iterator[None]:
        """Chips that are called meanwhile are only run."""
        kind, self._kind = self._kind, Kind.UNPROVED
        with self.discarding():
            yield
        self._kind = kind

    def noted(self, key: Hashable) -> Addresses:
        """The rows of all the notes. Those with fewer bytes, which are numbers, get zeros."""
        parts, merged = self.recording.notes[key], list[Addresses]()
        size = max(part.shape[-1] for part in parts)
        for kind, group in groupby((self.widened(x, size) for x in parts), key=type):
            run: list[Any] = list(group)
            merged += [np.concatenate(run)] if kind is np.ndarray else run
        return addresses.concatenate(merged, 0)

    def widened(self, numbers: Addresses, size: int) -> Addresses:
        """With at least `size` bytes each."""
        *shape, own = numbers.shape
        if own >= size:
            return numbers
        zeros = addresses.broadcast(
            self.constant(np.zeros(size - own, np.uint8), 8), (*shape, size - own)
        )
        return addresses.concatenate([numbers, zeros], len(shape))

    def conclude(self) -> None:
        """Proves what the gadgets have noted."""
        for conclusion in self.trace.conclusions.values():
            conclusion(self)
        self.recording.notes.clear()

    def call(self, routine: Routine, arguments: list[Addresses], batch: Shape) -> list[Addresses]:
        sources = arguments
        for advice in routine.advice:
            helper = replace(routine, pinout=advice.arguments, sites=advice.sites)
            found = self._run(helper.pinout, sources, batch, self._note(helper, batch, 1), False)
            if isinstance(advice.function, HostFunction):
                found = self._ask(advice.function, found, batch)
            sources = sources + found
        return self._run(routine.pinout, sources, batch, self._note(routine, batch, 1))

    def _note(self, routine: Routine, batch: Shape, lanes: int) -> int:
        return self.trace.add_call(Call(routine, locate(""), batch, lanes)) if routine.sites else -1

    def _run(
        self,
        pinout: Pinout,
        sources: Sequence[Addresses],
        batch: Shape,
        call: int,
        proved: bool = True,
    ) -> list[Addresses]:
        rows, stride = math.prod(batch), pinout.chip.record_size
        buffer = self.trace.buffer_for(pinout.chip, self._kind if proved else Kind.UNPROVED)
        feeds = [
            (feed, self._zeros(rows) if feed.source is None else sources[feed.source])
            for feed in pinout.feeds
        ]
        start = self.append(buffer, rows, feeds, call)
        if not batch:
            return [address(buffer, start) + places for places in pinout.results]
        return [
            field_of(
                buffer,
                start + int(places.flat[0] if places.size else 0),
                batch,
                stride,
                places.shape,
            )
            for places in pinout.results
        ]

    def _zeros(self, rows: int) -> Addresses:
        return self.constant(np.broadcast_to(np.uint8(0), (rows, 1)), 8)

    def append(
        self, buffer: int, rows: int, feeds: Sequence[tuple[Feed, Addresses]], call: int
    ) -> int:
        """Adds a step that fills some new records from these sources. Gives their first byte."""
        self.trace.count_call()
        stride = self.trace.stores[buffer].stride
        start = self.allocate(buffer, rows * stride)
        first = address(buffer, start)
        for feed, source in feeds:
            if source.size <= addresses.SMALL:
                targets, listed = self.recording.batches.setdefault((buffer, feed), ([], []))
                targets += range(first, first + rows * stride, stride)
                listed.append(addresses.listed(source))
            else:
                records = Strided(Whole(buffer), start, (rows,), (stride,))
                wire = Wire(buffer, records, feed.columns, map_of(source), feed.size, feed.picks)
                self.recording.wires.append(wire)
        self.last_step = Step(buffer, start // stride, start // stride + rows, call)
        self.recording.steps.append(self.last_step)
        return start

    def _ask(
        self, function: HostFunction, arguments: Sequence[Addresses], batch: Shape
    ) -> list[Addresses]:
        self.trace.count_call()
        rows, buffer = math.prod(batch), self.trace.buffer_for(function, Kind.SECRET)
        start = self.allocate(buffer, rows * function.size)
        fields = list(zip(function.offsets, function.shapes, strict=False))
        for argument, (offset, shape) in zip(arguments, fields, strict=False):
            self.send(argument, shape, buffer, start + offset, function.size)
        self.recording.steps.append(Step(buffer, start, start + rows * function.size))
        return [
            field_of(buffer, start + offset, batch, function.size, shape)
            for offset, shape in fields[len(arguments) :]
        ]

    def send(self, source: Addresses, shape: Shape, buffer: int, start: int, gap: int = 0) -> None:
        """Wires arrays of one shape to a buffer of plain bytes, each `gap` after the last."""
        if source.size:
            size, row = math.prod(shape), addresses.natural_row(shape)
            targets = Strided(Whole(buffer), start, (source.size // size, size // row), (gap, row))
            columns = np.arange(row)
            self.recording.wires.append(
                Wire(buffer, targets, columns, map_of(source), row, columns)
            )


def circuit_scope(what: str) -> CircuitScope:
    """The current scope, for something that relates many rows, and so fits in no chip."""
    scope = current()
    if not isinstance(scope, CircuitScope):
        raise CircuitError(
            f"{what} works only in a @circuit or a scan, outside chips; call it there, and pass "
            "the words to the chip"
        )
    if traced_version() == 1:
        raise CircuitError(f"{what} needs a proof of format version 2")
    return scope


def field_of(buffer: int, start: int, batch: Shape, stride: int, shape: Shape) -> Addresses:
    """The same array in each of some consecutive records."""
    strides = tuple(stride * rows for rows in row_major(batch)) + row_major(shape)
    return view(Whole(buffer), start, batch + shape, strides)


def lanes_for(count: int, bits: int) -> int:
    """For so many rows, the least power of two of lanes that fills 7/8 of its columns."""
    lanes = 1
    while count >= WIDE and lanes < _MOST_LANES and 7 * (-lanes * bits % BITS) > lanes * bits:
        lanes *= 2
    return lanes


def padded(words: Addresses, count: int) -> Addresses:
    """Repeats the last word, so that the extra lanes pass whatever it passes."""
    if words.shape[0] == count:
        return words
    last = addresses.index(words, (-1,))
    extra = addresses.broadcast(last, (count - words.shape[0], words.shape[1]))
    return addresses.concatenate([words, extra], 0)
