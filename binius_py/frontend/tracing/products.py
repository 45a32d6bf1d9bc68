"""Multiplication and division of single words.

Adding x or nothing, by a bit of y, costs an AND and an adder. Adding x or subtracting it costs
only the adder, since a conditional complement is linear. So both are built from rows of ±x.
"""

from binius_py.frontend.tracing import gates
from binius_py.frontend.tracing.gates import bit, place
from binius_py.frontend.tracing.graph import Graph


def multiply_wide(g: Graph, x: int, y: int) -> tuple[int, int]:
    """The low and high words of x·y, for w² + 3w bits."""
    width, narrow = g.width[x], gates.narrowest(g, x, y)
    zero = g.const(width, 0)
    if narrow < width:
        halves = multiply_wide(g, g.cast(x, narrow), g.cast(y, narrow))
        return g.xor(g.cast(halves[0], width), place(g, halves[1], narrow, width)), zero
    if g.support[x].bit_count() < g.support[y].bit_count():
        x, y = y, x
    if g.value[x] is not None:
        x, y = y, x
    if g.value[y] is not None or 2 * g.support[y].bit_count() <= width:
        return _sparse_wide(g, x, y)
    # Row i adds 2^i·x if bit i + 1 of y is set, and 2^i·(2^w - x) if not; the last row adds.
    total, borrow = gates.sub_borrow(g, zero, _unless_odd(g, x, y), g.const(1, 0))
    minus, low = g.shr(g.invert(y), 1), zero
    for i in range(width):
        total, carry = _add_or_subtract(g, total, x, bit(g, minus, i))
        low, total = _shift_out(g, low, total, carry, i)
    return low, gates.sub_borrow(g, total, minus, borrow)[0]


def _unless_odd(g: Graph, x: int, y: int) -> int:
    return g.and_(x, g.spread(g.invert(bit(g, y, 0)), g.width[x]))


def _add_or_subtract(g: Graph, total: int, x: int, minus: int) -> tuple[int, int]:
    return g.add(total, g.xor(x, g.spread(minus, g.width[x])), minus)


def _shift_out(g: Graph, low: int, total: int, carry: int, i: int) -> tuple[int, int]:
    """Moves the total's lowest bit to bit i of the low word."""
    width = g.width[total]
    low = g.xor(low, place(g, g.mask(total, 1), i, g.width[low]))
    return low, g.xor(g.shr(total, 1), place(g, carry, width - 1, width))


def negated_product(g: Graph, x: int, y: int, y_signed: bool, width: int) -> tuple[int, int]:
    """A word and a constant, with word = constant - x·y modulo 2^width. x is signed.

    It costs x's width for each bit of y, and once more if y is unsigned. With its top bit flipped,
    a signed word is itself plus half its range, so the rows are those of unsigned words. Negating
    lets the first total be x or 0, where -x could overflow.
    """
    half, rows = 1 << g.width[x] - 1, g.width[y] - y_signed
    total, x = (g.xor(word, g.const(g.width[x], half)) for word in (_unless_odd(g, x, y), x))
    minus = g.xor(g.shr(y, 1), g.const(g.width[y], 1 << rows - 1))
    low = g.const(g.width[y], 0)
    for i in range(rows):
        total, carry = _add_or_subtract(g, total, x, bit(g, minus, i))
        low, total = _shift_out(g, low, total, carry, i)
    return g.xor(g.cast(low, width), place(g, total, rows, width)), half << rows


def _sparse_wide(g: Graph, x: int, y: int) -> tuple[int, int]:
    """The schoolbook rows, of which those for bits known to be zero fold away."""
    width = g.width[x]
    low = total = g.const(width, 0)
    for i in range(width):
        total, carry = g.add(total, g.and_(x, g.spread(bit(g, y, i), width)), g.const(1, 0))
        low, total = _shift_out(g, low, total, carry, i)
    return low, total


def multiply(g: Graph, x: int, y: int) -> int:
    """x·y modulo 2^w, for a little over w²/2 bits."""
    width = g.width[x]
    if g.value[x] is not None:
        x, y = y, x
    factor = g.value[y]
    if factor is not None:
        return _scale(g, x, factor)
    if (
        gates.narrowest(g, x, y) < width
        or 4 * min(g.support[v].bit_count() for v in (x, y)) <= width
    ):
        return multiply_wide(g, x, y)[0]
    total = gates.sub(g, g.const(width, 0), _unless_odd(g, x, y))
    minus = g.shr(g.invert(y), 1)
    for i in range(width):
        total = _add_shifted(g, total, x, i, bit(g, minus, i))
    return total


def _scale(g: Graph, x: int, factor: int) -> int:
    """One row for each digit of the constant's non-adjacent form."""
    total = g.const(g.width[x], 0)
    for i in range(g.width[x]):
        if factor & 1:
            minus = factor >> 1 & 1
            total = _add_shifted(g, total, x, i, g.const(1, minus))
            factor += minus
        factor >>= 1
    return total


def _add_shifted(g: Graph, total: int, x: int, shift: int, minus: int) -> int:
    """total ± (x << shift), with adders only for the bits that can carry."""
    width = g.width[x]
    term, upper = g.xor(x, g.spread(minus, width)), g.shr(total, shift)
    carry, done, carries = minus, 0, g.const(width, 0)
    while (left := width - shift - 1 - done) > 0:
        size = next((s for s in (64, 32, 16, 8) if s <= min(left + 5, width)), 1)
        a, b = (g.cast(g.shr(word, done), size) for word in (upper, term))
        piece, carry = g.add(a, b, carry)
        carries = g.xor(carries, place(g, g.xor(piece, g.xor(a, b)), done, width))
        done += size
    carries = g.xor(carries, place(g, carry, done, width))
    return g.xor(total, g.shl(g.xor(term, carries), shift))


def divide(g: Graph, x: int, y: int) -> tuple[int, int]:
    """The quotient and remainder, by non-restoring division, for w² + 3w bits."""
    width, narrow, divisor = g.width[x], max(gates.narrowest(g, x, y), 8), g.value[y]
    if divisor is not None and divisor.bit_count() == 1:
        return g.shr(x, divisor.bit_length() - 1), g.mask(x, divisor - 1)
    if narrow < width:
        quotient, rest = divide(g, g.cast(x, narrow), g.cast(y, narrow))
        return g.cast(quotient, width), g.cast(rest, width)
    gates.assert_set(g, gates.nonzero(g, y), "division by zero")
    # The remainder lies in [-y, y): `rest` is its low w bits, and `fits` says it is not negative.
    quotient = rest = g.const(width, 0)
    fits = g.const(1, 1)
    for i in reversed(range(width)):
        top = bit(g, rest, width - 1)
        doubled = g.xor(g.shl(rest, 1), g.mask(g.shr(x, i), 1))
        rest, carry = _add_or_subtract(g, doubled, y, fits)
        fits = g.invert(g.xor(g.xor(top, fits), carry))
        quotient = g.xor(quotient, place(g, fits, i, width))
    return quotient, gates.add(g, rest, g.and_(y, g.spread(g.invert(fits), width)))
