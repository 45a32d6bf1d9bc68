"""Gates on rows of words: sums, running sums, and sums of products.

Each is told the types that its operands' values fit, and pays only for those bits.
"""

from collections.abc import Sequence
from itertools import accumulate

from binius_py.core.word_types import WORD_TYPES, WordType
from binius_py.frontend.tracing import gates, products, signs
from binius_py.frontend.tracing.graph import Graph

Row = Sequence[int]


def _convert(g: Graph, x: int, word: WordType, width: int) -> int:
    return (signs.extend if word.signed else Graph.cast)(g, g.cast(x, word.width), width)


def _tree(g: Graph, terms: Row) -> int:
    """Short partial sums have few bits that can be set, and so get narrow adders."""
    half = len(terms) // 2
    return gates.add(g, _tree(g, terms[:half]), _tree(g, terms[half:])) if half else terms[0]


def total(g: Graph, row: Row, word: WordType, width: int) -> list[int]:
    return [_tree(g, [_convert(g, x, word, width) for x in row])]


def running_total(g: Graph, row: Row, start: Row, word: WordType, width: int) -> list[int]:
    terms = (_convert(g, x, word, width) for x in row)
    return [*accumulate(terms, lambda x, y: gates.add(g, x, y), initial=start[0])][1:]


def product_type(first: WordType, second: WordType, count: int, width: int) -> WordType:
    """The narrowest that holds any sum of `count` products, or else `width` bits, which wrap."""
    ends = [count * x * y for x in (first.least, first.most) for y in (second.least, second.most)]
    fitting = [t for t in WORD_TYPES if t.width < width and t.holds(min(ends), max(ends))]
    return min(fitting, default=WordType(width))


def dot(g: Graph, xs: Row, ys: Row, first: WordType, second: WordType, width: int) -> list[int]:
    """The sum of the products, modulo 2^width."""
    exact = product_type(first, second, len(xs), width)
    if (first.signed, first.width) < (second.signed, second.width):
        xs, ys, first, second = ys, xs, second, first
    narrow = 1 < min(first.width, second.width) < exact.width
    scaled = len(xs) == 1 and (g.value[xs[0]], g.value[ys[0]]) != (None, None)
    if first.signed and narrow and not scaled:
        pairs = zip(xs, ys, strict=True)
        terms = [products.negated_product(g, x, y, second.signed, exact.width) for x, y in pairs]
        bias = sum(bias for _, bias in terms) % (1 << exact.width)
        result = gates.sub(g, g.const(exact.width, bias), _tree(g, [term for term, _ in terms]))
    else:
        xs = [_convert(g, x, first, exact.width) for x in xs]
        ys = [_convert(g, y, second, exact.width) for y in ys]
        result = _tree(g, [products.multiply(g, x, y) for x, y in zip(xs, ys, strict=True)])
    return [_convert(g, result, exact, width)]


def narrow_product(g: Graph, x: int, y: int, first: WordType, second: WordType, width: int) -> int:
    return dot(g, [x], [y], first, second, width)[0]
