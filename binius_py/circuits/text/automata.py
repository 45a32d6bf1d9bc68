"""The tables of two automata, which together find the match that backtracking would.

The first reads the text backwards. Its state at a place is the set of nodes that could read the
rest of the text from there. The second reads those states forwards, and always takes the most
preferred node of the set. Both are deterministic, so a prover has no choice.
"""

import functools
from typing import NamedTuple

from binius_py.circuits.text.patterns import END, Graph
from binius_py.core import limits

_MOST_STATES = 1 << 10
_MOST_ENTRIES = 1 << 16  # so that an index is a u16

# All that an anchor can tell apart beside a place, except the text's edge. `$` holds before a
# newline only if that is the last byte.
_NEIGHBOURS = (b" ", b"a", b"\n ", b"\n")


class State(NamedTuple):
    nodes: int
    """As a set of bits."""
    after: bytes
    """Stands for the rest of the text."""


_PAST_THE_END = State(1, b"")


class Automata:
    """Both start in state 0. In a table, an offset plus a backward state is an entry's index."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._neighbours = graph, _neighbours(graph)
        self._ways = functools.cache(lambda *place: list(graph.ways(*place)))
        classes: dict[object, list[int]] = {}
        for symbol in range(END + 1):
            seen_as = self._rest(symbol, b""), self._rest(symbol, b" ")
            classes.setdefault((*self._readers(symbol), seen_as), []).append(symbol)
        self._states, columns = self._determinize([each[0] for each in classes.values()])
        self.backward = [state for column in columns for state in column]
        """The state before a symbol, from the symbol's offset and the state after it."""
        limits.check(len(self.backward), _MOST_ENTRIES, "entries in a pattern's table")
        numbers = {symbol: i for i, each in enumerate(classes.values()) for symbol in each}
        self.offsets = tuple(numbers[symbol] * len(self._states) for symbol in range(END + 1))
        self.matches = [self._choice(graph.start, b"", each) is not None for each in self._states]
        """Whether there is a match, by the state before the first symbol."""

    def forward(self) -> list[tuple[int, int]]:
        """The next state's offset, and the marks at the place."""
        places, table = [(self._graph.start, b"")], []
        for node, before in places:
            entries = len(self.backward) + len(places) * len(self._states)
            limits.check(entries, _MOST_ENTRIES, "entries in a pattern's table")
            for state in self._states:
                # There is no choice only if the text has no match, and then nothing is marked.
                reader, marks = self._choice(node, before, state) or (0, 0)
                place = self._graph.nodes[reader].following[0], state.after[:1] if reader else b""
                if place not in places:
                    places.append(place)
                table.append((places.index(place) * len(self._states), marks))
        return table

    def _choice(self, node: int, before: bytes, state: State) -> tuple[int, int] | None:
        ways = self._ways(node, before, state.after)
        return next((way for way in ways if state.nodes >> way[0] & 1), None)

    def _readers(self, symbol: int) -> list[int]:
        return [i for i, node in enumerate(self._graph.nodes) if symbol in (node.symbols or ())]

    def _rest(self, symbol: int, after: bytes) -> bytes:
        """What stands for the symbol followed by `after`."""
        if symbol == END:
            return b""
        if symbol == ord("\n"):
            return self._neighbours[b"\n " if after else b"\n"]
        return self._neighbours[b"a" if bytes([symbol]).isalnum() or symbol == ord("_") else b" "]

    def _determinize(self, symbols: list[int]) -> tuple[list[State], list[list[int]]]:
        """The backward states, and where each symbol takes each of them."""
        from greenery.fsm import Charclass, crawl  # only circuits with a pattern need it

        # The library's letters must share out all characters, so the last takes what is left.
        names = "".join(map(chr, range(len(symbols) - 1)))
        letters = [*map(Charclass, names), ~Charclass(names)]
        meaning = {x: (s, self._readers(s)) for x, s in zip(letters, symbols, strict=True)}
        states: list[State] = []

        def visit(state: State) -> bool:
            states.append(state)
            limits.check(len(states), _MOST_STATES, "states in a pattern's automaton")
            return False

        def follow(state: State, letter: Charclass) -> State:
            symbol, readers = meaning[letter]
            if symbol == END:
                return _PAST_THE_END
            rest, nodes = self._rest(symbol, state.after), self._graph.nodes
            live = (i for i in readers if self._choice(nodes[i].following[0], rest[:1], state))
            return State(sum(1 << i for i in live), rest)

        moves = crawl(letters, _PAST_THE_END, visit, follow).map
        return states, [[moves[i][letter] for i in range(len(states))] for letter in letters]


def _neighbours(graph: Graph) -> dict[bytes, bytes]:
    """For each neighbour, the first that the pattern's anchors cannot tell from it."""
    anchors = [node.anchor for node in graph.nodes if node.anchor]

    def effect(own: bytes) -> list[bool]:
        others = (b"", *_NEIGHBOURS)
        sides = [pair for other in others for pair in ((own[:1], other), (other[:1], own))]
        return [bool(anchor.match(x + y, len(x))) for anchor in anchors for x, y in sides]

    effects = [effect(each) for each in _NEIGHBOURS]
    return {x: _NEIGHBOURS[effects.index(own)] for x, own in zip(_NEIGHBOURS, effects, strict=True)}
