"""Applies a gate to whole rows of words, so that what passes between them is not committed."""

import functools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from binius_py.frontend.language.arrays import A, Array, marks_of
from binius_py.frontend.language.shapes import common_shape
from binius_py.frontend.tracing.calls import CircuitScope
from binius_py.frontend.tracing.graph import Graph
from binius_py.frontend.tracing.routines import Builder, Gate, Routine
from binius_py.frontend.tracing.scopes import ChipScope, current


def apply_to_rows(gate: Gate, operands: Sequence[Array], dtype: type[A], *statics: Any) -> A:
    """The gate takes each operand's last axis as a list of nodes, and gives such a list. It makes
    no assertion. The other axes broadcast, and none is empty.
    """
    scope = current()
    batch = functools.reduce(common_shape, (x.shape[:-1] for x in operands))
    sources = [x._spread(scope, batch + x.shape[-1:]) for x in operands]
    if isinstance(scope, ChipScope):
        rows = zip(*(x.reshape(math.prod(batch), -1).tolist() for x in sources), strict=True)
        data: Any = np.reshape([gate(scope.graph, *row, *statics) for row in rows], (*batch, -1, 1))
    elif isinstance(scope, CircuitScope):
        sizes = tuple((x.width, x.shape[-1]) for x in operands)
        (data,) = scope.call(scope.trace.kept(_routine, gate, sizes, statics), sources, batch)
    else:
        raise scope._outside()
    return dtype._wrap(data, scope, marks_of(operands))


@lru_cache(maxsize=256)
def _routine(gate: Gate, sizes: tuple[tuple[int, int], ...], statics: tuple[Any, ...]) -> Routine:
    builder = Builder(Graph(), f"{gate.__name__} (built in)")
    rows = [
        builder.argument(f"operand {i + 1}", width, (length,)).ravel().tolist()
        for i, (width, length) in enumerate(sizes)
    ]
    return builder.finish([np.array(gate(builder.graph, *rows, *statics))[:, None]])


def in_runs(words: A, length: int) -> list[A]:
    """Cuts the last axis into two: runs of this length, and then one shorter run of what is left.

    A chip's row needs no cutting, and is one run.
    """
    *lead, count = words.shape
    if count <= length or isinstance(current(), ChipScope):
        return [words[..., None, :]]
    whole = count - count % length
    runs = words[..., :whole].reshape(*lead, -1, length)
    return [runs, words[..., None, whole:]] if whole < count else [runs]


def joined(runs: Sequence[A]) -> A:
    """The inverse of `in_runs`."""
    parts = [part.reshape(*part.shape[:-2], -1) for part in runs]
    return parts[0]._join(parts, parts[0].ndim - 1) if len(parts) > 1 else parts[0]
