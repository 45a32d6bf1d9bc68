"""A small system with shuffles, a product and a link to the counter, and its witnesses."""

from dataclasses import replace

import numpy as np

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import Lattice
from binius_py.core.system import COUNTER, FIRST_CHIP, Link, Product, Shuffle, Span
from tests.model.field import mul
from tests.soundness.systems import Witness, bare, span

PAIR, TRIPLE, WIDE = (Chip((Node(Op.INPUT, 64),) * words, outputs=()) for words in (2, 6, 8))
"""A word for each side of a shuffle; a product's elements; and two elements for each side."""
LEFT, RIGHT = range(8), range(8, 16)

ROWS, PADDED_ROWS, FIRST_ROWS, PRODUCTS = 21, 24, 18, 3
LAYERS = 5
"""For the 23 rows of a side. The heights of 23 and of 3 entries have a filler."""


def shuffle(*pieces, buffer=FIRST_CHIP, sides=(LEFT, RIGHT)):
    return Shuffle(*(tuple(span(buffer, rows, side) for rows in pieces) for side in sides))


def product(rows):
    return Product(*(span(FIRST_CHIP + 1, rows, range(i, i + 16)) for i in (0, 16, 32)))


RELATED = replace(
    bare([PAIR, TRIPLE, WIDE], [ROWS, PRODUCTS, 2]),
    links=(
        Link(
            Span(FIRST_CHIP, Lattice(3, ((2, -2), (2, -1))), np.array(LEFT)),
            Span(COUNTER, Lattice(7, ((2, -7), (2, 0))), np.arange(8)),
        ),
    ),
    shuffles=(
        shuffle(range(5), range(5, FIRST_ROWS)),
        shuffle(range(FIRST_ROWS, ROWS)),
        shuffle(range(2), buffer=FIRST_CHIP + 2, sides=(range(32), range(32, 64))),
    ),
    products=(product([0]), product(range(1, PRODUCTS))),
)

WORDS = [0, 0, 7, 7, *(0x9E3779B97F4A7C15 * i % 2**64 for i in range(4, ROWS))]
SHUFFLED = [*WORDS[:FIRST_ROWS][::-1], *WORDS[FIRST_ROWS:][::-1]]
WIDE_ROWS = [5, 2 << 128 | 3]


def related(right=(), products=(), wide=WIDE_ROWS[::-1], system=RELATED):
    """A witness, with some of the right side's words replaced, some products' bits flipped, or
    another right side for the wide shuffle.
    """
    words = [dict(right).get(row, word) for row, word in enumerate(SHUFFLED)]
    pairs = [left | word << 64 for left, word in zip(WORDS, words, strict=True)]
    triples = []
    for row in range(PRODUCTS):
        a, b = 3**80 + row, 5**55 + row
        triples.append(a | b << 128 | (mul(a, b) ^ dict(products).get(row, 0)) << 256)
    wides = [left | row << 256 for left, row in zip(WIDE_ROWS, wide, strict=True)]
    padding = pairs[-1:] * (PADDED_ROWS - ROWS)
    return Witness(system, (pairs + padding, triples + triples[-1:], wides))


SINGLE_ROWS = replace(RELATED, links=(), shuffles=(shuffle([19]),), products=(product([0]),))
"""Its shuffle has no layer, and its product has no round."""


def single_rows(right=(), products=()):
    return related(right, products, system=SINGLE_ROWS)
