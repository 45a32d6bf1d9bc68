"""Shapes, axes and indexes as users write them."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.errors import CircuitError
from binius_py.frontend.language.refusals import Refusals
from binius_py.frontend.linking.maps import Shape


def common_shape(first: Shape, second: Shape) -> Shape:
    if not first or not second:
        return first or second
    try:
        return np.broadcast_shapes(first, second)
    except ValueError:
        raise CircuitError(f"shapes {first} and {second} do not broadcast together") from None


def as_ints(values: Any) -> Shape:
    """From one integer, or from a sequence or an array of them."""
    values = values.tolist() if isinstance(values, np.ndarray) else values
    return tuple(map(operator.index, values if isinstance(values, Sequence) else [values]))


def as_shape(shape: Any, free: bool = False) -> Shape:
    """With `free`, a length may be -1."""
    sizes = as_ints(shape)
    if min(sizes, default=0) < -free:
        raise CircuitError(f"the shape {sizes} has a negative length")
    limits.check(len(sizes), 2 * limits.AXES, "axes")
    limits.check(math.prod(n for n in sizes if n > 0), limits.ARRAY_BYTES, "words in an array")
    return sizes


def fixed_index(item: Any) -> Any:
    """One axis's part of an index that is known while tracing."""
    if isinstance(item, slice):
        if any(isinstance(end, Refusals) for end in (item.start, item.stop, item.step)):
            raise CircuitError(
                "a slice's ends must be ints; for 2 words from a word i, write "
                "dynamic_slice(x, i, 2) or x[i + np.arange(2)]"
            )
        return item
    if item is None or item is ...:
        return item
    if isinstance(item, Refusals):
        raise CircuitError("words can index only the first axis, on their own: write table[index]")
    array = np.asarray(item)
    if array.size == 0:
        return array.astype(bool if array.dtype == bool else np.int64)
    if array.dtype.kind not in "iub" or (array.dtype == bool and not array.ndim):
        raise IndexError("an index is an int, a slice or an array of ints")
    return array if array.ndim else int(array)
