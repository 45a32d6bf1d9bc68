"""Chips that hold a gadget's rows, and the shuffles and products between their fields.

A gadget is proved when the circuit ends, in one call for all its uses. So no relation is made in a
scan, a row's time can be its number, and narrow rows share their columns.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from binius_py.core.chip import byte_size
from binius_py.core.field import Indices
from binius_py.core.rows import Lattice
from binius_py.core.system import Shuffle, Span
from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets.running import counting
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing.calls import CircuitScope, lanes_for, padded
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.routines import Builder, Routine

Nodes = list[int]
Rule = Callable[..., dict[str, Nodes]]
"""Takes a graph, and the nodes of each field by name. Makes assertions, and gives more fields."""

_ALONE = 1 << 14
"""From this many bytes up, a use of a gadget gets a shuffle of its own, and so needs no tags."""


class Bits(NamedTuple):
    """Rows of conditions, each of whose bytes a chip must hold to 0 or 1."""

    data: Addresses


Part = Addresses | Bits


def typed(data: Addresses, word: WordType) -> Part:
    """Rows of words of that type. Any but conditions are held as the widest words that fit."""
    return Bits(data) if word.width == 1 else data


def _words(field: Part) -> tuple[int, int]:
    """Their width, and how many a row has."""
    if isinstance(field, Bits):
        return 1, field.data.shape[-1]
    size = next(size for size in (8, 4, 2, 1) if field.shape[-1] % size == 0)
    return 8 * size, field.shape[-1] // size


class Ruled(NamedTuple):
    """A rule's chip. `places` has each field's bytes in a record, for each lane."""

    routine: Routine
    places: dict[str, Indices]


@lru_cache(maxsize=1024)
def _ruled(rule: Rule, fields: tuple[tuple[str, int, int], ...], lanes: int) -> Ruled:
    builder = Builder(Graph(), f"{rule.__name__.strip('_').replace('_', ' ')} (built in)")
    given = {name: builder.argument(name, width, (lanes, count)) for name, width, count in fields}
    made = [
        rule(builder.graph, **{name: nodes[lane].ravel().tolist() for name, nodes in given.items()})
        for lane in range(lanes)
    ]
    results = {
        name: np.array([each[name] for each in made], np.int64)[..., None] for name in made[0]
    }
    routine = builder.finish(list(results.values()), hold=True)
    places = dict.fromkeys(given, np.empty(0, np.int64))
    places |= {fields[feed.source or 0][0]: feed.columns for feed in routine.pinout.feeds}
    places |= dict(zip(results, routine.pinout.results, strict=True))
    return Ruled(
        routine, {name: each.reshape(lanes, each.size // lanes) for name, each in places.items()}
    )


def chip_for(
    scope: CircuitScope, rule: Rule, fields: dict[str, Part], lanes: int = 1
) -> tuple[Ruled, list[Addresses]]:
    """The chip, and its arguments."""
    words = tuple((name, *_words(field)) for name, field in fields.items())
    data = [field.data if isinstance(field, Bits) else field for field in fields.values()]
    return scope.trace.kept(_ruled, rule, words, lanes), data


class Held(NamedTuple):
    """So many `rows`, which fill the lanes of a chip's records from record `first` on."""

    buffer: int
    first: int
    rows: int
    places: dict[str, Indices]

    def spans(self, *names: str) -> list[Span]:
        """These fields of every row, end to end."""
        lanes = np.concatenate([self.places[name] for name in names], axis=1)
        counts = (len(range(lane, self.rows, len(lanes))) for lane in range(len(lanes)))
        rows = (Lattice(self.first, ((count, 1),)) for count in counts)
        return [Span(self.buffer, each, at) for each, at in zip(rows, lanes, strict=True) if each]


def hold(scope: CircuitScope, rule: Rule, **fields: Part) -> Held:
    """Proves the rule for each row. The fields have one shape, but for their last axes of bytes."""
    ruled, data = chip_for(scope, rule, fields)
    count = int(np.prod(data[0].shape[:-1]))
    lanes = lanes_for(count, ruled.routine.pinout.chip.committed_bits)
    ruled, rows = chip_for(scope, rule, fields, lanes)[0], -(-count // lanes)
    flat = [padded(addresses.reshape(x, (count, x.shape[-1])), rows * lanes) for x in data]
    scope.call(ruled.routine, flat, (rows,))
    step = scope.last_step
    return Held(step.buffer, step.start, count, ruled.places)


def shuffle(scope: CircuitScope, left: Sequence[Span], right: Sequence[Span]) -> None:
    scope.trace.shuffles.append(Shuffle(tuple(left), tuple(right)))


def bytes_for(count: int) -> int:
    """The size of the narrowest word that can number so many things."""
    return next(byte_size(width) for width in (8, 16, 32, 64) if count <= 1 << width)


def tags(scope: CircuitScope, uses: int, rows: int) -> Addresses:
    """For each row of each use of a gadget, the use's number, which keeps the uses apart."""
    if uses == 1:
        return np.empty((1, rows, 0), np.int64)
    numbers = addresses.index(counting(scope, 0, uses, bytes_for(uses)), (slice(None), None))
    return addresses.broadcast(numbers, (uses, rows, numbers.shape[-1]))


def defer(
    scope: CircuitScope, prove: Callable[..., None], word: WordType, *arrays: Addresses
) -> None:
    """Has `prove(scope, word, *arrays)` called when the circuit ends. The arrays' first axis is
    uses. It grows with the steps of scans, and with other small calls of the same shapes.
    """
    alone = object() if arrays[0].size * scope.repeats >= _ALONE else None
    key = prove, word, alone, *(array.shape[1:] for array in arrays)
    for number, array in enumerate(arrays):
        scope.recording.note((key, number), array)

    def conclude(root: CircuitScope) -> None:
        if (key, 0) in root.recording.notes:
            prove(root, word, *(root.noted((key, number)) for number in range(len(arrays))))

    scope.trace.conclusions.setdefault(key, conclude)
