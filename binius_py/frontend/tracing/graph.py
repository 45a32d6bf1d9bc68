"""Builds a chip's nodes, folding constants and sharing repeated work as it goes."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from binius_py.core import limits
from binius_py.core.chip import Chip, Node, Op
from binius_py.frontend.tracing.sites import Site, locate

INPUT, CONST, XOR, AND, ADD, CARRY, MASK, SHL, SHR, ROTL, CAST, SPREAD = Op

Fields = tuple[Op, int, int, int, int]


class Graph:
    """Methods take and return node numbers. Operands have one width unless said otherwise."""

    def __init__(self, limit: int = limits.NODES) -> None:
        self.nodes: list[Fields] = []
        self.width: list[int] = []
        self.value: list[int | None] = []  # of constants
        self.support: list[int] = []  # the bits that can be set
        self.assertions: dict[int, Site] = {}
        self._numbers: dict[Fields, int] = {}
        self._budget = limit
        self._limit = limit

    def _append(self, fields: Fields, support: int) -> int:
        self.nodes.append(fields)
        self.width.append(fields[1])
        self.value.append(fields[4] if fields[0] is CONST else None)
        self.support.append(support)
        return len(self.nodes) - 1

    def _node(self, fields: Fields, support: int) -> int:
        # Work that folds away counts too, or a loop of it could run for ever.
        self._budget -= 1
        if self._budget < 0:
            limits.check(self._limit + 1, self._limit, "operations in one chip")
        if not support:
            fields = (CONST, fields[1], 0, 0, 0)
        number = self._numbers.get(fields)
        if number is None:
            number = self._numbers[fields] = self._append(fields, support)
        return number

    def ones(self, x: int) -> int:
        """The largest value of x's width."""
        return (1 << self.width[x]) - 1

    def input(self, width: int) -> int:
        return self._append((INPUT, width, 0, 0, 0), (1 << width) - 1)

    def const(self, width: int, value: int) -> int:
        return self._node((CONST, width, 0, 0, value), value)

    def xor(self, x: int, y: int) -> int:
        a, b = self.value[x], self.value[y]
        if x == y:
            return self.const(self.width[x], 0)
        if a is not None:
            if b is not None:
                return self.const(self.width[x], a ^ b)
            x, y, b = y, x, a
        if b == 0:
            return x
        op, width, left, right, _ = self.nodes[x]
        if op is XOR and y in (left, right):
            return left + right - y
        return self._node((XOR, width, min(x, y), max(x, y), 0), self.support[x] | self.support[y])

    def invert(self, x: int) -> int:
        return self.xor(x, self.const(self.width[x], self.ones(x)))

    def and_(self, x: int, y: int) -> int:
        a, b = self.value[x], self.value[y]
        if a is not None:
            return self.mask(y, a)
        if b is not None:
            return self.mask(x, b)
        if x == y:
            return x
        fields = (AND, self.width[x], min(x, y), max(x, y), 0)
        return self._node(fields, self.support[x] & self.support[y])

    def add(self, x: int, y: int, carry: int) -> tuple[int, int]:
        """The sum of two words and a bit, and the bit that it carries out."""
        width, ones = self.width[x], self.ones(x)
        most = self.support[x] + self.support[y] + self.support[carry]
        if None not in (self.value[x], self.value[y], self.value[carry]):
            return self.const(width, most & ones), self.const(1, most >> width)
        if not self.support[carry] and not self.support[x] & self.support[y]:
            return self.xor(x, y), carry
        support = (1 << most.bit_length()) - 1
        total = self._node((ADD, width, min(x, y), max(x, y), carry), support & ones)
        return total, self._node((CARRY, 1, total, 0, 0), support >> width)

    def _linear(self, op: Op, width: int, x: int, k: int, support: int) -> int:
        """A constant's support is its value, and these operations move bits without mixing them."""
        if self.value[x] is not None:
            return self.const(width, support)
        return self._node((op, width, x, 0, k), support)

    def mask(self, x: int, k: int) -> int:
        kept = self.support[x] & k
        return x if kept == self.support[x] else self._linear(MASK, self.width[x], x, kept, kept)

    def shl(self, x: int, k: int) -> int:
        k = min(k, self.width[x])
        return (
            self._linear(SHL, self.width[x], x, k, self.support[x] << k & self.ones(x)) if k else x
        )

    def shr(self, x: int, k: int) -> int:
        return self._linear(SHR, self.width[x], x, k, self.support[x] >> k) if k else x

    def rotl(self, x: int, k: int) -> int:
        width, support = self.width[x], self.support[x]
        k %= width
        support = (support << k | support >> width - k) & self.ones(x)
        return self._linear(ROTL, width, x, k, support) if k else x

    def cast(self, x: int, width: int) -> int:
        op, own, source, _, _ = self.nodes[x]
        if own == width:
            return x
        if op is CAST and own >= min(width, self.width[source]):
            return self.cast(source, width)
        return self._linear(CAST, width, x, 0, self.support[x] & (1 << width) - 1)

    def spread(self, bit: int, width: int) -> int:
        if width == 1:
            return bit
        return self._linear(SPREAD, width, bit, 0, self.support[bit] * ((1 << width) - 1))

    def assert_zero(self, x: int, message: str) -> None:
        if self.support[x] and x not in self.assertions:
            self.assertions[x] = locate(message)

    def needed_for(self, roots: Iterable[int]) -> set[int]:
        """The roots, and every node that they depend on."""
        needed, waiting = set(), list(roots)
        while waiting:
            number = waiting.pop()
            if number not in needed:
                needed.add(number)
                op, _, x, y, k = self.nodes[number]
                if op is ADD:
                    waiting += x, y, k
                elif op is XOR or op is AND:
                    waiting += x, y
                elif op > CONST:
                    waiting.append(x)
        return needed

    def flows(
        self, origins: Sequence[Iterable[int]], ends: Sequence[Iterable[int]]
    ) -> tuple[tuple[int, ...], ...]:
        """For each set of nodes in `ends`, the numbers of the sets of inputs that it depends on."""
        reach = [0] * len(self.nodes)
        for i, inputs in enumerate(origins):
            for number in inputs:
                reach[number] = 1 << i
        for number, (op, _, x, y, k) in enumerate(self.nodes):
            if op is ADD:
                reach[number] = reach[x] | reach[y] | reach[k]
            elif op > CONST:
                reach[number] = reach[x] | reach[y] if op <= AND else reach[x]
        found = (reduce(or_, (reach[number] for number in nodes), 0) for nodes in ends)
        return tuple(tuple(i for i in range(bits.bit_length()) if bits >> i & 1) for bits in found)

    def extract(self, kept: set[int], outputs: Sequence[int], assertions: Iterable[int]) -> Chip:
        """The chip of the kept nodes, which must include all that they depend on."""
        numbers = {old: new for new, old in enumerate(sorted(kept))}
        nodes = []
        for old in numbers:
            op, width, x, y, k = self.nodes[old]
            x = numbers[x] if op > CONST else 0
            y = numbers[y] if XOR <= op <= ADD else 0
            nodes.append(Node(op, width, x, y, numbers[k] if op is ADD else k))
        renumbered = (tuple(numbers[old] for old in words) for words in (outputs, assertions))
        return Chip(tuple(nodes), next(renumbered), next(renumbered))
