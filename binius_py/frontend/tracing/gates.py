"""Each operator on single words, as a function of a graph and node numbers.

Only `Graph.and_` and `Graph.add` commit bits, a word each. Costs are for words of w bits.
"""

from binius_py.core.chip import WIDTHS
from binius_py.frontend.tracing.graph import Graph


def identity(g: Graph, x: int) -> int:
    return x


def or_(g: Graph, x: int, y: int) -> int:
    return g.xor(g.xor(x, y), g.and_(x, y))


def select(g: Graph, condition: int, x: int, y: int) -> int:
    if g.value[condition] is not None:
        return x if g.value[condition] else y
    return g.xor(y, g.and_(g.spread(condition, g.width[x]), g.xor(x, y)))


def bit(g: Graph, x: int, position: int) -> int:
    return g.cast(g.shr(x, position), 1)


def place(g: Graph, x: int, position: int, width: int) -> int:
    """x, widened and moved up."""
    return g.shl(g.cast(x, width), position)


def split(g: Graph, x: int, width: int) -> tuple[int, ...]:
    """Narrower words, lowest first."""
    return tuple(g.cast(g.shr(x, at), width) for at in range(0, g.width[x], width))


def join(g: Graph, *pieces: int) -> int:
    """The inverse of `split`."""
    size, width = g.width[pieces[0]], g.width[pieces[0]] * len(pieces)
    word = g.const(width, 0)
    for i, piece in enumerate(pieces):
        word = g.xor(word, place(g, piece, i * size, width))
    return word


def narrowest(g: Graph, *words: int) -> int:
    """The least width that holds every value that the words can have."""
    bits = max(g.support[word] for word in words).bit_length()
    return next(width for width in WIDTHS if width >= bits)


def add_carry(g: Graph, x: int, y: int, carry: int) -> tuple[int, int]:
    """Costs w bits, or fewer if the high bits of both words are known to be zero."""
    width = g.width[x]
    if (g.support[x] | g.support[y]) >> width // 2 or width == 1:
        return g.add(x, y, carry)
    narrow = narrowest(g, x, y)
    total, out = g.add(g.cast(x, narrow), g.cast(y, narrow), carry)
    return g.xor(g.cast(total, width), place(g, out, narrow, width)), g.const(1, 0)


def add(g: Graph, x: int, y: int) -> int:
    return add_carry(g, x, y, g.const(1, 0))[0]


def sub_borrow(g: Graph, x: int, y: int, borrow: int) -> tuple[int, int]:
    total, out = g.add(g.invert(x), y, borrow)
    return g.invert(total), out


def sub(g: Graph, x: int, y: int) -> int:
    return sub_borrow(g, x, y, g.const(1, 0))[0]


def less(g: Graph, x: int, y: int) -> int:
    narrow = narrowest(g, x, y)
    return sub_borrow(g, g.cast(x, narrow), g.cast(y, narrow), g.const(1, 0))[1]


def at_least(g: Graph, x: int, y: int) -> int:
    return g.invert(less(g, x, y))


def greater_of(g: Graph, x: int, y: int) -> int:
    return select(g, less(g, x, y), y, x)


def lesser_of(g: Graph, x: int, y: int) -> int:
    return select(g, less(g, x, y), x, y)


def nonzero(g: Graph, x: int) -> int:
    if g.support[x] <= 1:
        return g.cast(x, 1)
    return less(g, g.const(g.width[x], 0), x)


def unequal(g: Graph, x: int, y: int) -> int:
    return nonzero(g, g.xor(x, y))


def equal(g: Graph, x: int, y: int) -> int:
    return g.invert(unequal(g, x, y))


def assert_equal(g: Graph, x: int, y: int, message: str) -> tuple[()]:
    g.assert_zero(g.xor(x, y), message)
    return ()


def assert_set(g: Graph, condition: int, message: str) -> tuple[()]:
    g.assert_zero(g.invert(condition), message)
    return ()


def shift(g: Graph, x: int, kind: str, amount: int) -> int:
    """By a Python int. `kind` is "shl", "shr", "sar", "rotl" or "rotr"."""
    if kind == "rotr":
        return g.rotl(x, -amount)
    if kind == "sar":
        signs = g.spread(bit(g, x, g.width[x] - 1), g.width[x])
        return g.xor(g.shr(g.xor(x, signs), amount), signs)
    return g.rotl(x, amount) if kind == "rotl" else (g.shl if kind == "shl" else g.shr)(x, amount)


def shift_by_word(g: Graph, x: int, amount: int, kind: str) -> int:
    """The amount has any width. Costs w bits for each bit of it that matters."""
    known = g.value[amount]
    if known is not None:
        return shift(g, x, kind, known)
    stages = g.width[x].bit_length() - 1
    for stage in range(stages):
        x = select(g, bit(g, amount, stage), shift(g, x, kind, 1 << stage), x)
    if kind.startswith("rot"):
        return x
    return select(g, nonzero(g, g.shr(amount, stages)), shift(g, x, kind, g.width[x]), x)
