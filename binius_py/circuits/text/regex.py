"""Regular expressions on a `Text`. A match and its groups are those that Python's `re` finds.

There are no hints: two automata run over the text, with a look-up each for a byte.
"""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.text.automata import Automata
from binius_py.circuits.text.blocks import BLOCK, inside, joined, split
from binius_py.circuits.text.patterns import END, Graph
from binius_py.circuits.text.strings import Text, TextLike
from binius_py.frontend import u1, u8, u16, u32


class Match:
    """A group is a number or a name, and group 0 is the whole match."""

    def __init__(self, text: Text, graph: Graph, places: u32) -> None:
        self._text, self._graph = text, graph
        self._places = places  # one more than each group's start and end, or 0 if it has none

    def has(self, group: int | str) -> u1:
        """Whether the group took part in the match. The other methods assert that it did."""
        return self._marks(group)[..., 1] != 0

    def span(self, group: int | str = 0) -> tuple[u32, u32]:
        bn.assert_true(self.has(group), f"group {group!r} is not part of the match")
        places = self._marks(group) - 1
        return places[..., 0], places[..., 1]

    def group(self, group: int | str = 0, capacity: int | None = None) -> Text:
        """The group's bytes. It asserts that they fit `capacity`, by default the text's own."""
        start, end = self.span(group)
        return self._text.slice(start, end - start, capacity)

    def _marks(self, group: int | str) -> u32:
        number = self._graph.names.get(group, -1) if isinstance(group, str) else group
        if not 0 <= number < self._graph.groups:
            raise bn.CircuitError(f"the pattern has no group {group!r}")
        return self._places[..., 2 * number : 2 * number + 2]


def search(pattern: bytes, text: TextLike, message: str | None = None) -> Match:
    """The first match anywhere in the text. It asserts that there is one, with that message."""
    return _find(Graph(pattern, from_start=False, to_end=False), Text.of(text), message)


def match(pattern: bytes, text: TextLike, message: str | None = None) -> Match:
    """As `search`, for a match at the text's start."""
    return _find(Graph(pattern, from_start=True, to_end=False), Text.of(text), message)


def fullmatch(pattern: bytes, text: TextLike, message: str | None = None) -> Match:
    """As `search`, for a match of the whole text."""
    return _find(Graph(pattern, from_start=True, to_end=True), Text.of(text), message)


def contains(pattern: bytes, text: TextLike) -> u1:
    """Whether `search` would find a match. It costs about half as much."""
    automata = Automata(Graph(pattern, from_start=False, to_end=False))
    states = _read_backwards(u16(automata.backward)[:, None], automata, Text.of(text))
    return u1(automata.matches)[states[0]]


def _find(graph: Graph, text: Text, message: str | None) -> Match:
    automata, words = Automata(graph), range(0, 2 * graph.groups, 16)
    # Both automata share one table, which is cheaper to prove than two.
    first = len(automata.backward)
    entries = [(state, 0) for state in automata.backward]
    entries += [(first + offset, marks) for offset, marks in automata.forward()]
    table = u16([[to, *(marks >> i & 0xFFFF for i in words)] for to, marks in entries])
    marks = _run(table, first, _read_backwards(table, automata, text))[..., 1:]
    places = _last_places(*split(bn.moveaxis(marks, 0, -1)), min(2 * graph.groups, 16)).max(-2)
    found = Match(text, graph, joined(places, 2 * graph.groups))
    bn.assert_true(found.has(0), message or "the text does not match the pattern")
    return found


def _read_backwards(table: u16, automata: Automata, text: Text) -> u16:
    """The state at each place, from 0 to the capacity, along the first axis."""
    offsets = _offsets(*split(text.data), text.length[..., None], automata.offsets)
    symbols = bn.moveaxis(joined(offsets, max(text.capacity, 1)), -1, 0)
    states = _run(table, 0, symbols[::-1])[::-1, ..., 0]
    return bn.concatenate([states, bn.zeros((1, *text.length.shape), u16)])


def _run(table: u16, first: int, inputs: u16) -> u16:
    """The entry for each input. An entry's first word is added to the next input, as its index."""

    def step(state: u16, given: u16) -> tuple[u16, u16]:
        entry = table[state + given]
        return entry[..., 0], entry

    return bn.scan(step, bn.full(inputs.shape[1:], first, u16), inputs)[1]


@bn.chip
def _offsets(block: Annotated[u8, BLOCK], start: u32, length: u32, offsets: tuple[int, ...]) -> u16:
    # Past the end the bytes are zero, so one XOR turns their offset into END's.
    to_end = bn.where(inside(start, length), 0, u16(offsets[0] ^ offsets[END]))
    return u16(offsets[:END])[block] ^ to_end


@bn.chip
def _last_places(marks: Annotated[u16, BLOCK], start: u32, count: int) -> u32:
    """For each of the low `count` bits: one more than the last place that has it, or 0."""
    seen, last = u16(0), []
    for mark in (marks & (1 << count) - 1)[::-1]:
        last.append(mark & ~seen)
        seen ^= last[-1]
    chosen = bn.stack(last[::-1])[:, None].view(u1)[:, :count]
    places = bn.where(chosen, u32(np.arange(BLOCK)[:, None]), 0).xor(0) ^ start
    return bn.where(seen[None].view(u1)[:count], places + 1, 0)
