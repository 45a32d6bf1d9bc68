"""A regular expression as a graph whose choices are in the order in which Python's `re` tries them.

`re` itself parses the pattern, and says which bytes each class takes and where each anchor holds.
"""

import re
from collections.abc import Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from binius_py import frontend as bn
from binius_py.core import limits

END = 256
"""The symbol at each place past the text. The other symbols are bytes."""

_MOST_NODES = 4096

_UNSUPPORTED = {
    "ASSERT": "a look-ahead or look-behind",
    "ASSERT_NOT": "a look-ahead or look-behind",
    "FAILURE": "a look-ahead or look-behind",
    "GROUPREF": "a reference to a group",
    "GROUPREF_EXISTS": "a reference to a group",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
}


class Node(NamedTuple):
    following: tuple[int, ...]
    """The preferred node is first."""
    symbols: frozenset[int] | None = None
    """The node reads one of these. Other nodes read nothing."""
    marks: int = 0
    """Bit 2g is set if group g starts here, and bit 2g + 1 if it ends."""
    anchor: re.Pattern[bytes] | None = None


class Graph:
    """Its node `start` reads the whole text. After a match, node 0 reads all that is left."""

    def __init__(self, pattern: bytes, *, from_start: bool, to_end: bool) -> None:
        if not isinstance(pattern, bytes):
            raise bn.CircuitError('a pattern must be bytes, as in rb"\\d+"; put flags in it: (?i)')
        try:
            tree = _parser.parse(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise bn.CircuitError(f"the pattern is not a regular expression: {error}") from None
        self.groups: int = tree.state.groups
        self.names: dict[str, int] = tree.state.groupdict
        self.nodes = [Node((0,), frozenset(range(END + 1)))]
        end = self._add(Node((0,), marks=2, anchor=re.compile(rb"\Z") if to_end else None))
        self.start = self._add(Node((self._sequence(tree, tree.state.flags, end),), marks=1))
        if not from_start:
            skip = len(self.nodes) + 1
            self.start = self._add(Node((self.start, skip)))
            self._add(Node((self.start,), frozenset(range(END))))

    def ways(self, node: int, before: bytes, after: bytes) -> Iterator[tuple[int, int]]:
        """The nodes that may read next, the preferred first, and the marks on the way to each.

        `before` and `after` stand for the text on each side, which anchors look at.
        """
        stack, seen = [(node, 0)], set()
        while stack:
            node, marks = stack.pop()
            following, symbols, own, anchor = self.nodes[node]
            if node in seen or (anchor and not anchor.match(before + after, len(before))):
                continue
            seen.add(node)
            if symbols is None:
                stack += [(each, marks | own) for each in reversed(following)]
            else:
                yield node, marks

    def _add(self, node: Node) -> int:
        limits.check(len(self.nodes) + 1, _MOST_NODES, "steps in a pattern")
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _sequence(self, items: Any, flags: int, following: int) -> int:
        for item in reversed(items.data):
            following = self._item(item, flags, following)
        return following

    def _item(self, item: tuple[Any, Any], flags: int, following: int) -> int:
        if flags & re.LOCALE:
            raise _unsupported("the flag L")
        match item[0].name, item[1]:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN", _:
                takes = _alone(item, flags).match
                symbols = frozenset(byte for byte in range(END) if takes(bytes([byte])))
                return self._add(Node((following,), symbols))
            case "AT", where:
                if where.name == "AT_NON_BOUNDARY":  # releases of Python differ on an empty text
                    raise _unsupported(r"\B")
                return self._add(Node((following,), anchor=_alone(item, flags)))
            case "BRANCH", (_, branches):
                return self._add(Node(tuple(self._sequence(x, flags, following) for x in branches)))
            case "SUBPATTERN", (group, added, removed, body):
                mark = 1 << 2 * group if group else 0
                end = self._add(Node((following,), marks=2 * mark))
                first = self._sequence(body, (flags | added) & ~removed, end)
                return self._add(Node((first,), marks=mark))
            case "MAX_REPEAT" | "MIN_REPEAT" as name, (least, most, body):
                return self._repeat(body, flags, following, least, most, name == "MAX_REPEAT")
        raise _unsupported(_UNSUPPORTED.get(item[0].name, item[0].name))

    def _repeat(
        self, body: Any, flags: int, following: int, least: int, most: int, greedy: bool
    ) -> int:
        # There `re` decides by what it has tried before, which no order of choices describes.
        if most > 1 and not body.getwidth()[0]:
            raise _unsupported("a repeat of something that may be empty, such as (a*)*")

        def once_more(then: int) -> Node:
            first = self._sequence(body, flags, then)
            return Node((first, following) if greedy else (following, first))

        node = following
        if most == _parser.MAXREPEAT:
            node = self._add(Node(()))
            self.nodes[node] = once_more(node)
        else:
            for _ in range(most - least):
                node = self._add(once_more(node))
        for _ in range(least):
            node = self._sequence(body, flags, node)
        return node


def _alone(item: tuple[Any, Any], flags: int) -> re.Pattern[bytes]:
    return _compiler.compile(_parser.SubPattern(_parser.State(), [item]), flags)


def _unsupported(what: str) -> bn.CircuitError:
    return bn.CircuitError(f"a pattern in a circuit cannot have {what}")
