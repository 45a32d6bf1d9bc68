"""Combines the words along axes."""

from collections.abc import Callable

import numpy as np

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.arrays import A
from binius_py.frontend.language.emptiness import no_words

Axis = int | tuple[int, ...] | None


def reduce(words: A, combine: Callable[[A, A], A], empty: int | None, axis: Axis) -> A:
    """By a tree of pairs. `empty` is the result for no words, if there is one."""
    axes = range(words.ndim) if axis is None else np.atleast_1d(axis).tolist()
    gone = [words._axis(axis) for axis in axes]
    kept = [axis for axis in range(words.ndim) if axis not in gone]
    shape = tuple(words.shape[axis] for axis in kept)
    if any(words.shape[axis] == 0 for axis in gone):
        if words._marks:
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
