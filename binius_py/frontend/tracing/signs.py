"""The gates that differ for words in two's complement, each from its unsigned counterpart."""

from collections.abc import Callable
from typing import Any

from binius_py.frontend.tracing import gates, products
from binius_py.frontend.tracing.graph import Graph


def sign(g: Graph, x: int) -> int:
    return gates.bit(g, x, g.width[x] - 1)


def extend(g: Graph, x: int, width: int) -> int:
    signs = g.spread(sign(g, x), width)
    return g.xor(g.cast(x, width), g.shl(signs, g.width[x]))


def _biased(g: Graph, *words: int) -> list[int]:
    """Flipping the top bit turns the signed order into the unsigned one, and back."""
    top = g.const(g.width[words[0]], 1 << g.width[words[0]] - 1)
    return [g.xor(word, top) for word in words]


def less(g: Graph, x: int, y: int) -> int:
    return gates.less(g, *_biased(g, x, y))


def at_least(g: Graph, x: int, y: int) -> int:
    return g.invert(less(g, x, y))


def greater_of(g: Graph, x: int, y: int) -> int:
    return gates.select(g, less(g, x, y), y, x)


def lesser_of(g: Graph, x: int, y: int) -> int:
    return gates.select(g, less(g, x, y), x, y)


def _complement(g: Graph, x: int, condition: int, carry: int) -> int:
    """x, or its complement if the condition holds, plus the carry."""
    flipped = g.xor(x, g.spread(condition, g.width[x]))
    return g.add(flipped, g.const(g.width[x], 0), carry)[0]


def absolute(g: Graph, x: int) -> int:
    """The least word is its own absolute value, which is right when read as unsigned."""
    return _complement(g, x, sign(g, x), sign(g, x))


def divide(g: Graph, x: int, y: int) -> tuple[int, int]:
    """Rounds down, so the remainder has the divisor's sign. It costs about w² + 10w bits."""
    divisor = g.value[y]
    if divisor is not None and divisor.bit_count() == 1 and not g.value[sign(g, y)]:
        return gates.shift(g, x, "sar", divisor.bit_length() - 1), g.mask(x, divisor - 1)
    size = absolute(g, y)
    quotient, rest = products.divide(g, absolute(g, x), size)
    negative = g.xor(sign(g, x), sign(g, y))
    rounded = g.and_(negative, gates.nonzero(g, rest))
    rest = gates.select(g, rounded, gates.sub(g, size, rest), rest)
    quotient = _complement(g, quotient, negative, g.xor(negative, rounded))
    return quotient, _complement(g, rest, sign(g, y), sign(g, y))


SIGNED: dict[Callable[..., Any], Callable[..., Any]] = {
    gates.less: less,
    gates.at_least: at_least,
    gates.greater_of: greater_of,
    gates.lesser_of: lesser_of,
    products.divide: divide,
}
"""Every other gate treats the two kinds of word alike."""
