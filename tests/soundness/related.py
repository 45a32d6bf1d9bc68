"""A small system with two shuffles and a product, and its witnesses."""

from dataclasses import replace

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.system import FIRST_CHIP, Product, Shuffle
from tests.model.field import mul
from tests.soundness.systems import Witness, bare, span

PAIR = Chip((Node(Op.INPUT, 64),) * 2, outputs=())
"""A word on each side of a shuffle."""
TRIPLE = Chip((Node(Op.INPUT, 64),) * 6, outputs=())
LEFT, RIGHT = range(8), range(8, 16)

ROWS, PADDED_ROWS, FIRST_ROWS, PRODUCTS = 21, 24, 18, 3


def shuffle(*pieces):
    sides = ([span(FIRST_CHIP, rows, side) for rows in pieces] for side in (LEFT, RIGHT))
    return Shuffle(*map(tuple, sides))


RELATED = replace(
    bare([PAIR, TRIPLE], [ROWS, PRODUCTS]),
    shuffles=(shuffle(range(5), range(5, FIRST_ROWS)), shuffle(range(FIRST_ROWS, ROWS))),
    products=(
        Product(*(span(FIRST_CHIP + 1, range(PRODUCTS), range(i, i + 16)) for i in (0, 16, 32))),
    ),
)

WORDS = [0, 0, 7, 7, *(0x9E3779B97F4A7C15 * i % 2**64 for i in range(4, ROWS))]
SHUFFLED = [*WORDS[:FIRST_ROWS][::-1], *WORDS[FIRST_ROWS:][::-1]]


def related(right=(), products=(), system=RELATED):
    """A witness, with some of the right side's words replaced, or some products' bits flipped."""
    words = [dict(right).get(row, word) for row, word in enumerate(SHUFFLED)]
    pairs = [left | word << 64 for left, word in zip(WORDS, words, strict=True)]
    triples = []
    for row in range(PRODUCTS):
        a, b = 3**80 + row, 5**55 + row
        triples.append(a | b << 128 | (mul(a, b) ^ dict(products).get(row, 0)) << 256)
    return Witness(system, (pairs + pairs[-1:] * (PADDED_ROWS - ROWS), triples + triples[-1:]))
