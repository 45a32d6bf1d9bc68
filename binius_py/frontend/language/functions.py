"""Functions on arrays of words. Those with NumPy's names behave as NumPy's do."""

import operator
from collections.abc import Iterable
from typing import Any

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import apply, word_type
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.shapes import as_shape
from binius_py.frontend.language.slices import barrel_shift
from binius_py.frontend.language.words import W, Words, as_words, u1, u64, unify
from binius_py.frontend.tracing import gates, products, signs
from binius_py.frontend.tracing.routines import Gate


def full(shape: Any, value: Any, dtype: type[W]) -> W:
    return broadcast_to(word_type(dtype)(value), shape)


def zeros(shape: Any, dtype: type[W]) -> W:
    return full(shape, 0, dtype)


def broadcast_to(array: W, shape: Any) -> W:
    return unify(array)[0]._broadcast(as_shape(shape))


def concatenate(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Constants may stand among the words."""
    parts = _parts(arrays)
    return parts[0]._join(parts, parts[0]._axis(axis))


def stack(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Constants may stand among the words. Single words are broadcast to the others' shape."""
    parts = _parts(arrays)
    model = max(parts, key=lambda part: part.ndim)
    axis = model._axis(axis, extra=1)
    parts = [
        part if part.shape or not model.shape else part._broadcast(model.shape) for part in parts
    ]
    if any(part.shape != model.shape for part in parts):
        found = ", ".join(map(str, dict.fromkeys(part.shape for part in parts)))
        raise CircuitError(f"cannot stack arrays of shapes {found}; use broadcast_to")
    return model._join([part[(*[slice(None)] * axis, None)] for part in parts], axis)


def _parts(arrays: Iterable[Any]) -> list[Words]:
    parts = list(arrays)
    if not parts:
        raise CircuitError("there must be at least one array to join")
    return unify(*parts)


def moveaxis(array: W, source: int, destination: int) -> W:
    order = [axis for axis in range(array.ndim) if axis != array._axis(source)]
    order.insert(array._axis(destination), source)
    return array.transpose(order)


def roll(array: W, shift: int, axis: int | None = None) -> W:
    if axis is None:
        return roll(array.ravel(), shift, 0).reshape(array.shape)
    rows = moveaxis(array, axis, 0)
    cut = -shift % max(len(rows), 1)
    return moveaxis(concatenate([rows[cut:], rows[:cut]]), 0, axis)


def dynamic_slice(x: Any, start: Any, size: int) -> Any:
    """x[start : start + size], for a word as the start. A slice past the end is unsatisfiable.

    An array of starts gives a slice for each, with the starts' axes first.
    """
    start = start if isinstance(start, Words) else u64(start)
    return barrel_shift(as_words(x), start, operator.index(size))


def _condition(value: Any) -> u1:
    if isinstance(value, Words) and not isinstance(value, u1):
        raise CircuitError(f"expected a condition, not {type(value).__name__}; write `words != 0`")
    return u1._coerce(value)


def where(condition: Any, x: Any, y: Any) -> Any:
    """x where the condition holds, else y. Both are computed, and their assertions checked."""
    x, y = unify(x, y)
    return apply(gates.select, (_condition(condition), x, y), (type(x),))[0]


def minimum(x: Any, y: Any) -> Any:
    x, y = unify(x, y)
    return where(x < y, x, y)


def maximum(x: Any, y: Any) -> Any:
    x, y = unify(x, y)
    return where(x < y, y, x)


def assert_eq(x: Any, y: Any, message: str = "assert_eq failed") -> None:
    """Every word of x equals its counterpart in y. Inside a chip it commits nothing."""
    _assert(gates.assert_equal, unify(x, y), message)


def assert_true(condition: Any, message: str = "assert_true failed") -> None:
    """Every condition holds."""
    _assert(gates.assert_set, [_condition(condition)], message)


def require_message(message: str) -> None:
    if not isinstance(message, str):
        raise CircuitError(
            f"an assertion's message must be a str, not {type(message).__name__}; make one "
            "assertion for each check, or join conditions with &"
        )


def _assert(gate: Gate, operands: list[Words], message: str) -> None:
    require_message(message)
    if any(0 in operand.shape for operand in operands):
        raise no_words("an assertion", *(operand.shape for operand in operands))
    apply(gate, operands, (), message)


def _unsigned(x: Any, y: Any) -> list[Words]:
    operands = unify(x, y)
    if operands[0].signed:
        raise CircuitError(
            f"carries and high words are for unsigned words; write .view(u{operands[0].width}), "
            "or cast to a wider type"
        )
    return operands


def add_carry(x: Any, y: Any, carry: Any = 0) -> tuple[Any, u1]:
    """x + y + carry, and the carry out. It costs the same as x + y."""
    x, y = _unsigned(x, y)
    total, out = apply(gates.add_carry, (x, y, _condition(carry)), (type(x), u1))
    return total, out


def sub_borrow(x: Any, y: Any, borrow: Any = 0) -> tuple[Any, u1]:
    """x - y - borrow, and the borrow out."""
    x, y = _unsigned(x, y)
    total, out = apply(gates.sub_borrow, (x, y, _condition(borrow)), (type(x), u1))
    return total, out


def mul_wide(x: Any, y: Any) -> tuple[Any, Any]:
    """The low and the high word of the full product."""
    x, y = _unsigned(x, y)
    low, high = apply(products.multiply_wide, (x._number(), y), (type(x),) * 2)
    return low, high


def less_signed(x: Any, y: Any) -> u1:
    """x < y, with the words read in two's complement."""
    return apply(signs.less, unify(x, y), (u1,))[0]


def shift_right_signed(x: Any, amount: Any) -> Any:
    """x >> amount, filling with the sign bit."""
    return as_words(x)._shift("sar", amount)
