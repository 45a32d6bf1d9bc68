"""Random circuits that do little but move words about. Their values do not matter."""

import random
from typing import Annotated

import numpy as np

import binius_py as bn
from binius_py import u8, u16, u32


@bn.chip
def blend(x: Annotated[u32, None], y: u32) -> u32:
    return x + y


class Arranger:
    """Each move takes two flat arrays of u32, and gives one as long as the first."""

    MOVES = (
        *("xor", "xor", "chip", "chip", "transpose", "reverse", "roll", "splice", "interleave"),
        *("repeat", "windows", "bytes", "gather", "constant", "counter", "hint", "reduce"),
        *("scan", "register", "loop"),
    )

    def __init__(self, seed, depth=0):
        self.random, self.depth = random.Random(seed), depth

    def run(self, pool, moves):
        pool = list(pool)
        for _ in range(moves):
            x, y = self.random.choice(pool[-2:]), self.random.choice(pool)
            move = self.random.choice(self.MOVES[: -3 if self.depth > 1 else None])
            pool.append(getattr(self, move)(x, self.resized(y, x.size)).ravel())
        return pool

    def resized(self, x, size):
        return bn.broadcast_to(x, (-(-size // x.size), x.size)).ravel()[:size]

    def matrix(self, x):
        widths = [n for n in range(1, x.size + 1) if x.size % n == 0]
        return x.reshape(-1, self.random.choice([n for n in widths if n <= 16 or x.size <= 16 * n]))

    def narrow(self, x):
        return x.reshape(-1, self.random.choice([n for n in range(1, 9) if x.size % n == 0]))

    def xor(self, x, y):
        return x ^ y

    def chip(self, x, y):
        rows = self.narrow(x)
        return blend(rows, self.random.choice([y[0], y[: len(rows)], 7]))

    def transpose(self, x, _):
        return self.matrix(x).T

    def reverse(self, x, _):
        return self.random.choice([x[::-1], self.matrix(x)[::-1], self.matrix(x)[:, ::-1]])

    def roll(self, x, _):
        return bn.roll(self.matrix(x), self.random.randrange(x.size), self.random.randrange(2))

    def splice(self, x, y):
        at = self.random.choice([0, 1, x.size - 1, self.random.randrange(x.size)])
        return bn.concatenate([x[at:], y[:at]])

    def interleave(self, x, y):
        return self.resized(bn.stack([x[::2], y[::-2]], 1).ravel(), x.size)

    def repeat(self, x, _):
        rows = self.matrix(x)
        return bn.broadcast_to(self.random.choice([rows[:1], rows[:, -1:], x[0]]), rows.shape)

    def windows(self, x, _):
        if x.size < 4:
            return x
        return self.resized(blend(bn.stack([x[:-3], x[1:-2], x[3:]], -1), 1).ravel(), x.size)

    def bytes(self, x, y):
        shift = self.random.randrange(4)
        data = bn.concatenate([x.view(u8, self.random.choice(["big", "little"])), y[:1].view(u8)])
        return data[shift : shift - 4].view(u16).view(u32)

    def gather(self, x, _):
        rows = self.matrix(x)
        return rows[self.random.choices(range(len(rows)), k=len(rows))]

    def constant(self, x, _):
        values = self.random.choices(range(self.random.choice([1, 3, 2**32])), k=x.size)
        return bn.where(x.bit(0), u32(values), self.random.choice([5, u32(values[::-1])]))

    def counter(self, x, _):
        rows, step = self.narrow(x), self.random.choice([1, 64, 136, -1, 2**30])
        counts = (self.random.choice([0, 2**20]) + step * np.arange(len(rows))) % 2**32
        counts[self.random.randrange(len(rows))] ^= self.random.randrange(2)
        return self.random.choice([blend, lambda a, b: a + b[:, None]])(rows, u32(counts))

    def hint(self, x, y):
        guess = bn.hint(np.bitwise_xor, x, y, dtype=u32, shape=x.shape)
        bn.assert_eq(guess ^ x, y)
        return guess

    def reduce(self, x, _):
        return self.resized(self.matrix(x).xor(self.random.randrange(2)), x.size)

    def scanned(self, step, *arguments, **options):
        """A scan's function may change no state, so each call has an arranger of its own."""
        seed, depth = self.random.random(), self.depth + 1
        return bn.scan(lambda *both: step(Arranger(seed, depth), *both), *arguments, **options)

    def body(self, *pool):
        return self.run(pool, self.random.randrange(3))

    def scan(self, x, y):
        def step(inner, carry, row):
            pool = inner.body(y[: row.size], row, carry)
            return pool[-1] ^ row, inner.random.choice(pool)

        rows = self.matrix(x)
        return self.scanned(step, y[: rows.shape[1]], rows)[1]

    def register(self, x, y):
        def step(inner, carry, row):
            new = inner.random.choice(
                [carry[0] ^ row, carry[0], row, inner.body(row, carry[0])[-1]]
            )
            return bn.concatenate([carry[1:], new[None]]), inner.random.choice([carry[1], new])

        rows = self.narrow(x)
        return self.scanned(step, self.resized(y, 3 * rows.shape[1]).reshape(3, -1), rows)[1]

    def loop(self, x, y):
        def step(inner, carry, _):
            return tuple(inner.body(*carry)[-2:]), None

        return self.scanned(step, (x, y), length=self.random.choice([1, 2, 3, 9]))[0][0]


def arrangement(seed, size, moves):
    """A circuit, and its inputs' shapes."""

    @bn.circuit
    def arranged(shown: bn.Public[u32], x: bn.Private[u32], y: bn.Private[u32]):
        *_, previous, last = Arranger(seed).run([shown, y, x], moves)
        return {"previous": previous, "last": last}

    return arranged, dict.fromkeys(("shown", "x", "y"), (size,))
