"""Putting words in order, and saying that two arrays differ only in their order."""

from collections.abc import Callable
from typing import Any

from binius_py.core.chip import byte_size
from binius_py.core.errors import CircuitError
from binius_py.core.word_types import WordType
from binius_py.frontend.gadgets import orders
from binius_py.frontend.language.arrays import marks_of
from binius_py.frontend.language.emptiness import no_words
from binius_py.frontend.language.functions import moveaxis, require_message
from binius_py.frontend.language.words import Words, as_words, u32, unify
from binius_py.frontend.linking import addresses
from binius_py.frontend.linking.addresses import Addresses
from binius_py.frontend.tracing.calls import CircuitScope, circuit_scope
from binius_py.frontend.tracing.marks import NOT_CONSTANT
from binius_py.frontend.tracing.symbols import Tally


def sort(x: Any, axis: int | None = -1) -> Any:
    """As in NumPy."""
    x = as_words(x)
    return _along(orders.sort, x, axis, x.dtype)


def argsort(x: Any, axis: int | None = -1) -> u32:
    """As in NumPy. Equal words keep their order."""
    return _along(orders.argsort, as_words(x), axis, u32)


def _along(
    gadget: Callable[[CircuitScope, Addresses, WordType], Addresses],
    x: Words,
    axis: int | None,
    dtype: type[Words],
) -> Any:
    scope = circuit_scope(gadget.__name__)
    x, axis = (x.ravel(), 0) if axis is None else (x, x._axis(axis))
    if not x.size:
        return dtype._empty(x.shape, x._marks)
    lines = moveaxis(x, axis, -1)
    keys = lines.reshape(-1, x.shape[axis])._in(scope)
    if isinstance(scope, Tally):
        name = gadget.__name__, keys.shape[1:]
        data = scope.gadget(
            name, keys.shape[:1], [keys], (keys.shape[1], byte_size(dtype.width)), False
        )
    else:
        data = gadget(scope, keys, x.word)
    words = dtype._wrap(data, scope, x._marks | NOT_CONSTANT)
    return moveaxis(words.reshape(lines.shape), -1, axis)


def assert_permutation(xs: Any, ys: Any, message: str = "assert_permutation failed") -> None:
    """Along their first axes, both have the same rows, each as often, in any order."""
    require_message(message)
    scope, (xs, ys) = circuit_scope("assert_permutation"), unify(xs, ys)
    if xs.shape != ys.shape or not xs.ndim:
        raise CircuitError(
            f"a permutation needs two arrays of one shape, not {xs.shape} and {ys.shape}"
        )
    if not xs.size:
        raise no_words("an assertion", xs.shape)
    scope.trace.marks.checked |= marks_of([xs, ys])
    left, right = (
        addresses.reshape(data, (1, len(xs), data.size // len(xs)))
        for data in (xs._in(scope), ys._in(scope))
    )
    if isinstance(scope, Tally):
        scope.gadget(("permutation", xs.shape), (), [left, right], (1,), True)
    else:
        orders.assert_permutation(scope, left, right, xs.word, message)
