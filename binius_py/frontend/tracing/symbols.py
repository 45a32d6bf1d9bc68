"""Two scopes that trace a circuit only to compare it with itself at another number of rows.

`Tally` counts what the circuit does, at any size. `Symbols` gives each byte a *symbol*: a hash of
the computation that made it, and in the low bits the rows of input that went into it.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from binius_py.core.field import Bytes, Indices
from binius_py.core.word_types import WordType
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.linking.maps import Shape, Whole
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.host import Hint, encode
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.routines import BoundGate, Gate, Routine, built_in
from binius_py.frontend.tracing.trace import Trace

_ROW_BITS = 8
MOST_ROWS = 1 << _ROW_BITS
_ALL_ROWS = (1 << 2 * _ROW_BITS) - 1


class Tally(CircuitScope):
    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.counts: Counter[Hashable] = Counter()  # of each chip's rows
        self.constants: set[int] = set()  # the distinct words
        self.work = 0  # bytes read and written

    def input(self, number: int, shape: Shape) -> Addresses:
        return self.made(shape)

    def made(self, shape: Shape) -> Addresses:
        self.work += math.prod(shape) * min(self.repeats, MOST_ROWS)
        return addresses.view(Whole(0), 0, shape)

    def constant(self, data: Bytes, width: int) -> Addresses:
        distinct = data[tuple(slice(None if stride else 1) for stride in data.strides[:-1])]
        words = np.ascontiguousarray(distinct).view(f"<u{data.shape[-1]}")
        self.constants.update(np.unique(words).tolist())
        return self.made(data.shape)

    def apply(
        self, gate: Gate, operands: list[Any], widths: Shape, statics: tuple[Any, ...], marks: int
    ) -> list[Addresses]:
        batch = operands[0].shape[:-1]
        if isinstance(gate, BoundGate):  # which only large arrays get
            for position, width, value in gate.constants:
                word = self.constant(encode(value, WordType(width), "a constant"), width)
                operands.insert(position, self.broadcast(word, batch + word.shape))
                widths = (*widths[:position], width, *widths[position:])
            gate = gate.gate
        return self.call(built_in(gate, widths, statics, 1), operands, batch)

    def call(self, routine: Routine, arguments: list[Addresses], batch: Shape) -> list[Addresses]:
        self.trace.count_call()
        self.counts[routine.pinout.chip.digest] += math.prod(batch) * self.repeats
        self.work += sum(argument.size for argument in arguments) * min(self.repeats, MOST_ROWS)
        return [self.made(batch + places.shape) for places in routine.pinout.results]

    def gadget(
        self, name: Hashable, batch: Shape, arguments: list[Addresses], shape: Shape, checks: bool
    ) -> Addresses:
        """Stands for a gadget, however it is proved. Each row of the result, which has this
        `shape`, depends on all of that row of each argument. It asserts something if it `checks`.
        """
        self.trace.count_call()
        self.counts[name] += math.prod(batch) * self.repeats
        self.work += sum(argument.size for argument in arguments) * min(self.repeats, MOST_ROWS)
        return self.made(batch + shape)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        repeats, self.repeats = self.repeats, 0
        yield
        self.repeats = repeats

    def hint(self, function: Hint, arguments: list[Any]) -> list[tuple[Addresses, int]]:
        return [(self.made(shape), NOT_CONSTANT) for shape in function.shapes[len(arguments) :]]


class Symbols(Tally):
    def __init__(self, trace: Trace, rows: int) -> None:
        super().__init__(trace)
        self.rows = rows
        self.asserted: list[Indices] = [np.empty(0, np.int64)]
        self._hints = np.zeros(rows, np.int64)  # how many results of hints each row has had

    def input(self, number: int, shape: Shape) -> Addresses:
        row = _derived(_scramble(-2 - number) | _ALL_ROWS, np.arange(math.prod(shape[1:])))
        return in_each_row(row.reshape(shape[1:]), self.rows)

    def constant(self, data: Bytes, width: int) -> Addresses:
        return _scramble(data.astype(np.int64))

    def broadcast(self, data: Addresses, shape: Shape) -> Addresses:
        return np.broadcast_to(addresses.listed(data), shape)

    def concatenate(self, arrays: Sequence[Addresses], axis: int) -> Addresses:
        return np.concatenate([addresses.listed(array) for array in arrays], axis)

    def call(self, routine: Routine, arguments: list[Addresses], batch: Shape) -> list[Addresses]:
        self.trace.count_call()
        pinout = routine.pinout
        parts = [np.full((*batch, 1), hash(pinout.chip.digest) & ~_ALL_ROWS)]
        for feed in pinout.feeds:
            if feed.source is not None and feed.source < len(arguments):
                parts.append(
                    addresses.listed(arguments[feed.source]).reshape(*batch, -1)[..., feed.picks]
                )
        calls = digest_of(np.concatenate(parts, -1), -1)
        if routine.sites and self.repeats:
            self.asserted.append(calls.ravel())
        calls = calls[..., None]
        return [
            _derived(calls, places.ravel()).reshape(batch + places.shape)
            for places in pinout.results
        ]

    def gadget(
        self, name: Hashable, batch: Shape, arguments: list[Addresses], shape: Shape, checks: bool
    ) -> Addresses:
        self.trace.count_call()
        parts = [np.full((*batch, 1), hash(name) & ~_ALL_ROWS)]
        parts += [addresses.listed(argument).reshape(*batch, -1) for argument in arguments]
        calls = digest_of(np.concatenate(parts, -1), -1)
        if checks and self.repeats:
            self.asserted.append(calls.ravel())
        return _derived(calls[..., None], np.arange(math.prod(shape))).reshape(batch + shape)

    def hint(self, function: Hint, arguments: list[Any]) -> list[tuple[Addresses, int]]:
        """A hint is a further input. It belongs to the one row that its arguments come from, or
        else its first axis is taken for the rows.
        """
        rows = 0
        for argument in arguments:
            rows |= int(np.bitwise_or.reduce(argument, None)) & _ALL_ROWS
        codes = _row_codes(self.rows)
        results: list[tuple[Addresses, int]] = []
        for shape in function.shapes[len(arguments) :]:
            owners = np.flatnonzero(codes == rows) if rows in codes else np.arange(self.rows)
            self._hints[owners] += 1
            seeds = _scramble(self._hints[owners] << 32) | codes[owners]
            if math.prod(shape) % len(owners):
                seeds = seeds[:1] | _ALL_ROWS
            symbols = _derived(seeds[:, None], np.arange(math.prod(shape) // len(seeds)))
            results.append((symbols.reshape(shape), NOT_CONSTANT))
        return results


def in_each_row(symbols: Indices, rows: int) -> Indices:
    """What symbols of one row become in each of so many, along a new first axis."""
    codes = _row_codes(rows).reshape(rows, *[1] * symbols.ndim)
    return symbols & ~_ALL_ROWS | np.where(symbols & _ALL_ROWS, codes, 0)


def digest_of(symbols: Indices, axis: int) -> Indices:
    """One symbol that depends on all those along an axis, and on their order."""
    symbols = np.moveaxis(symbols, axis, -1)
    weights = _scramble(np.arange(symbols.shape[-1])) >> 2 * _ROW_BITS | 1
    total = (symbols >> 2 * _ROW_BITS) @ weights
    return _scramble(total) | np.bitwise_or.reduce(symbols, -1) & _ALL_ROWS


def repeated(symbols: Indices, count: int) -> Indices:
    """Distinct symbols that depend on these, along a new first axis."""
    return _derived(symbols, np.arange(count).reshape(count, *[1] * symbols.ndim))


def _row_codes(rows: int) -> Indices:
    """A row's number and its complement, so that the OR of two codes is no row's code."""
    numbers = np.arange(rows)
    return (numbers << _ROW_BITS) | (MOST_ROWS - 1 - numbers)


def _derived(symbols: Indices, numbers: Indices) -> Indices:
    return _scramble((symbols & ~_ALL_ROWS) + numbers + 1) | (symbols & _ALL_ROWS)


def _scramble(numbers: Any) -> Indices:
    """A hash of each number, with the bits for rows clear."""
    mixed = np.array(numbers, np.int64, ndmin=1).view(np.uint64) + np.uint64(1)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return (mixed.view(np.int64) & ~_ALL_ROWS).reshape(np.shape(numbers))
