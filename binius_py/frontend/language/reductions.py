"""Combines the words along axes."""

from collections.abc import Callable

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import A, Array
from binius_py.frontend.language.emptiness import could_be_emptied, no_words
from binius_py.frontend.language.rows import apply_to_rows, in_runs, joined
from binius_py.frontend.tracing import sums

Axes = int | tuple[int, ...] | None

_RUN = 16  # words in a row of the chips that sum


def reduce(words: A, combine: Callable[[A, A], A], empty: int | None, axis: Axes) -> A:
    """By a tree of pairs. `empty` is the result for no words, if there is one."""
    axes = range(words.ndim) if axis is None else np.atleast_1d(axis).tolist()
    gone = [words._axis(axis) for axis in axes]
    kept = [axis for axis in range(words.ndim) if axis not in gone]
    shape = tuple(words.shape[axis] for axis in kept)
    if any(words.shape[axis] == 0 for axis in gone):
        # `all` and `any` are checks, and like an assertion they never pass for want of words.
        if words._marks if words.width == 1 else could_be_emptied(words._marks):
            raise no_words("a reduction", words.shape)
        if empty is None:
            raise CircuitError(f"there is no least or greatest of no words, in shape {words.shape}")
    if 0 in shape and words._marks:
        return words._empty(shape, words._marks)
    if not words.size:
        return type(words)(empty or 0)._broadcast(shape)
    terms = words.transpose(gone + kept).reshape(-1, *shape)
    while len(terms) > 1:
        half = len(terms) // 2
        pairs = combine(terms[:half], terms[half : 2 * half])
        terms = words._join([pairs, terms[-1:]], 0) if len(terms) % 2 else pairs
    return terms[0]


def row_totals(words: A) -> A:
    """The sums along a last axis that is not empty."""
    while words.shape[-1] > 1:
        words = _run_totals(words, type(words))
    return words[..., 0]


def _run_totals(words: Array, dtype: type[A]) -> A:
    runs = in_runs(words, _RUN)
    return joined([apply_to_rows(sums.total, [x], dtype, words.word, dtype.width) for x in runs])


def cumsum(words: Array, axis: int | None, dtype: type[A]) -> A:
    """Each run starts from the running sum of the runs' totals, so that all rows are parallel."""
    if axis is None or not words.ndim:
        return cumsum(words.ravel(), axis or 0, dtype)
    rows = words.swapaxes(axis, -1)
    if not words.size:
        return dtype._empty(words.shape, words._marks)
    runs, starts = in_runs(rows, _RUN), dtype(0)._broadcast((*rows.shape[:-1], 1))
    if earlier := sum(run.shape[-2] for run in runs) - 1:
        ends = cumsum(_run_totals(rows[..., : earlier * _RUN], dtype), -1, dtype)
        starts = dtype._join([starts, ends], rows.ndim - 1)
    whole = runs[0].shape[-2]
    pairs = zip(runs, (starts[..., :whole, None], starts[..., whole:, None]), strict=False)
    parts = [apply_to_rows(sums.running_total, x, dtype, words.word, dtype.width) for x in pairs]
    return joined(parts).swapaxes(axis, -1)
