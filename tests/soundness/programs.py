"""Random programs on arrays of words, run both as circuits and in plain Python.

A program is a list of steps (name, i, j, k). A step appends one array to a pool, from the arrays i
and j places before the pool's end. Its k is a number, or for a chip or a scan a program.
"""

import operator
import random
from typing import Annotated

from hypothesis import strategies as st

import binius_py as bn

TYPES = {8: bn.u8, 16: bn.u16, 32: bn.u32, 64: bn.u64}
OPERATORS = ("xor", "and_", "or_", "add", "sub", "mul")
ELEMENTWISE = (*OPERATORS, "constant", "rotl", "shr", "minimum", "divide", "narrow", "swap", "hint")
MOVES = ("roll", "reverse", "gather", "broadcast", "splice", "look_up")


def steps(names, last=None):
    places = st.integers(1, 4)
    last = st.integers(0, 2**64 - 1) if last is None else last
    return st.tuples(st.sampled_from(names), places, places, last)


def lists(*kinds, most=3):
    return st.lists(st.one_of(kinds), min_size=1, max_size=most)


_in_chips = lists(steps(ELEMENTWISE))
_on_words = lists(steps(ELEMENTWISE), steps(["chip"], _in_chips))
_flat = steps(ELEMENTWISE), steps(MOVES), steps(["chip"], _in_chips), steps(["scan"], _on_words)
programs = lists(*_flat, steps(["repeat"], lists(*_flat, steps(["repeat"], lists(*_flat)))), most=6)


def execute(machine, program, *pool):
    pool = list(pool)
    for name, i, j, k in program:
        pool.append(getattr(machine, name)(pool[-i % len(pool)], pool[-j % len(pool)], k))
    return pool


def shuffled(length, k):
    """Indices, with repeats."""
    return random.Random(k).choices(range(length), k=length)


class Traced:
    def __init__(self, width):
        self.width, self.type = width, TYPES[width]

    def __getattr__(self, name):
        return lambda x, y, _: getattr(operator, name)(x, y)

    def constant(self, x, _, k):
        return x + k % 2**self.width

    def rotl(self, x, _, k):
        return x.rotl(k % self.width)

    def shr(self, x, y, _):
        return x >> (y & 2 * self.width - 1)

    def minimum(self, x, y, _):
        return bn.where(x < y, x, y)

    def divide(self, x, y, k):
        return divmod(x, y >> k % self.width | 1)[k % 2]

    def narrow(self, x, y, _):
        return x.astype(bn.u8).astype(self.type) ^ (y != 0).astype(self.type)

    def swap(self, x, *_):
        return x.byteswap()

    def hint(self, x, y, _):
        guess = bn.hint(operator.xor, x, y, dtype=self.type, shape=x.shape)
        bn.assert_eq(guess ^ x, y)
        return guess

    def roll(self, x, _, k):
        return bn.roll(x, k % len(x))

    def reverse(self, x, *_):
        return x[::-1]

    def gather(self, x, _, k):
        return x[shuffled(len(x), k)]

    def broadcast(self, x, _, k):
        return bn.broadcast_to(x[k % len(x)], x.shape)

    def splice(self, x, y, k):
        return bn.concatenate([x[k % len(x) :], y[: k % len(x)]])

    def look_up(self, x, y, _):
        return x[:3][y % len(x[:3])]

    def chip(self, x, y, program):
        @bn.chip
        def row(x: self.type, y: self.type):
            return execute(self, program, x, y)[-1]

        return row(x, y)

    def scan(self, x, y, program):
        def step(carry, item):
            pool = execute(self, program, carry, item)
            return pool[-1], pool[-2]

        last, items = bn.scan(step, x[0], y)
        return bn.concatenate([items[1:], last[None]])

    def repeat(self, x, y, program):
        """Two carries, of which one is often the other's last value."""

        def step(carry, _):
            return tuple(execute(self, program, *carry)[-2:]), None

        return bn.scan(step, (x, y), length=3)[0][0]


class Plain:
    """Arrays are lists of ints."""

    def __init__(self, width):
        self.width = width

    def __getattr__(self, name):
        w = self.width
        on_words = {
            "constant": lambda x, _, k: x + k,
            "rotl": lambda x, _, k: x << k % w | x >> w - k % w,
            "shr": lambda x, y, _: x >> y % (2 * w),
            "minimum": lambda x, y, _: min(x, y),
            "divide": lambda x, y, k: divmod(x, y >> k % w | 1)[k % 2],
            "narrow": lambda x, y, _: x % 256 ^ (y != 0),
            "swap": lambda x, *_: int.from_bytes(x.to_bytes(w // 8, "little"), "big"),
            "hint": lambda x, y, _: x ^ y,
        }.get(name, lambda x, y, _: getattr(operator, name)(x, y))
        return lambda xs, ys, k: [on_words(x, y, k) % 2**w for x, y in zip(xs, ys, strict=True)]

    def roll(self, x, _, k):
        return [x[(i - k) % len(x)] for i in range(len(x))]

    def reverse(self, x, *_):
        return x[::-1]

    def gather(self, x, _, k):
        return [x[i] for i in shuffled(len(x), k)]

    def broadcast(self, x, _, k):
        return [x[k % len(x)]] * len(x)

    def splice(self, x, y, k):
        return x[k % len(x) :] + y[: k % len(x)]

    def look_up(self, x, y, _):
        return [x[index % min(len(x), 3)] for index in y]

    def chip(self, x, y, program):
        return execute(self, program, x, y)[-1]

    def scan(self, x, y, program):
        carry, items = x[:1], []
        for item in y:
            *_, result, carry = execute(self, program, carry, [item])
            items += result
        return items[1:] + carry

    def repeat(self, x, y, program):
        for _ in range(3):
            x, y = execute(self, program, x, y)[-2:]
        return x


def circuit_of(program, width):
    word = Annotated[TYPES[width], ...]

    @bn.circuit
    def random_circuit(x: bn.Private[word], y: bn.Private[word], shown: bn.Public[word]):
        *_, previous, last = execute(Traced(width), program, shown, y, x)
        return {"previous": previous, "last": last}

    return random_circuit


def expected(program, width, x, y, shown):
    *_, previous, last = execute(Plain(width), program, shown, y, x)
    return {"previous": previous, "last": last}
