"""Arrays of byte addresses: NumPy's own when small, and a strided map when large."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from binius_py.core import limits
from binius_py.core.field import Indices
from binius_py.frontend.linking.maps import AddressMap, Joined, Listed, Shape, Strided
from binius_py.frontend.linking.patchwork import Flat, Patchwork, flatten

SMALL = 1 << 12
_DEEPEST = 16  # maps on maps; a deeper one is flattened, which bounds recursion
_SLICED = 64  # a longer index array is not worth a slice for each entry

Addresses = np.ndarray | Strided


def map_of(array: Addresses) -> AddressMap:
    return array if isinstance(array, Strided) else Listed(array)


def listed(array: Addresses) -> Indices:
    return array.listed().reshape(array.shape) if isinstance(array, Strided) else array


def row_major(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def view(base: AddressMap, start: int, shape: Shape, strides: Shape | None = None) -> Addresses:
    kind = Flat if isinstance(base, Patchwork) else Strided
    array = kind(base, start, shape, row_major(shape) if strides is None else strides)
    if array.size == 0:
        return np.empty(shape, np.int64)
    if array.size <= SMALL:
        return listed(array)
    return view(flatten(array), 0, shape) if array.depth > _DEEPEST else array


def reshape(array: Addresses, shape: Shape) -> Addresses:
    if not isinstance(array, Strided):
        return array.reshape(shape)
    runs, strides = iter(array.runs), []
    left, stride = 1, 0
    for length in shape[::-1]:
        if left == 1 and length != 1:
            left, stride = next(runs)
        if left % length:
            return (
                listed(array).reshape(shape) if isinstance(array, Flat) else view(array, 0, shape)
            )
        strides.append(stride)
        left, stride = left // length, stride * length
    return type(array)(array.base, array.start, shape, tuple(strides[::-1]))


def transpose(array: Addresses, axes: Shape) -> Addresses:
    if not isinstance(array, Strided):
        return array.transpose(axes)
    shape, strides = (tuple(sizes[axis] for axis in axes) for sizes in (array.shape, array.strides))
    return type(array)(array.base, array.start, shape, strides)


def broadcast(array: Addresses, shape: Shape) -> Addresses:
    if not isinstance(array, Strided) or isinstance(array, Flat):
        if math.prod(shape) <= SMALL:
            return np.broadcast_to(listed(array), shape)
        array = Strided(map_of(array), 0, array.shape, row_major(array.shape))
    kept = [stride * (n != 1) for n, stride in zip(array.shape, array.strides, strict=True)]
    return view(array.base, array.start, shape, (0,) * (len(shape) - len(kept)) + tuple(kept))


def concatenate(arrays: Sequence[Addresses], axis: int) -> Addresses:
    shape = list(arrays[0].shape)
    shape[axis] = sum(array.shape[axis] for array in arrays)
    if math.prod(shape) <= SMALL * len(arrays):
        return np.concatenate([listed(array) for array in arrays], axis)
    parts = [array for array in arrays if array.size]
    if len(parts) == 1:
        return parts[0]
    return view(Joined([map_of(part) for part in parts], math.prod(shape[:axis])), 0, (*shape,))


def index(array: Addresses, key: tuple[Any, ...]) -> Addresses:
    """NumPy's indexing, by ints, slices, None, Ellipsis and arrays. The last axis is left whole."""
    arrays = [item for item in key if isinstance(item, np.ndarray)]
    if not isinstance(array, Strided):
        return array[(*key, slice(None))]
    if not arrays:
        return _slice(array, key)
    if len(arrays) == 1 and not isinstance(array, Flat) and _worth_slicing(arrays[0], key):
        at = next(i for i, item in enumerate(key) if item is arrays[0])
        parts = [_slice(array, (*key[:at], i, None, *key[at + 1 :])) for i in arrays[0].tolist()]
        axis = _spelt_out(key, len(array.shape) - 1)
        return concatenate(parts, next(i for i, item in enumerate(axis) if item is arrays[0]))
    return _gather(array, key)


def _worth_slicing(indexes: np.ndarray, key: tuple[Any, ...]) -> bool:
    plain = indexes.ndim == 1 and indexes.dtype != bool and 0 < len(indexes) <= _SLICED
    return plain and not any(isinstance(item, int) for item in key)


def _spelt_out(key: tuple[Any, ...], axes: int) -> list[Any]:
    """The key with slices in place of its Ellipsis."""
    missing = axes - sum(item is not None and item is not ... for item in key)
    dots = [i for i, item in enumerate(key) if item is ...] or [len(key)]
    if missing < 0 or len(dots) > 1:
        raise IndexError(f"too many indexes for an array of {axes} axes")
    return [*key[: dots[0]], *[slice(None)] * missing, *key[dots[0] + 1 :]]


def _slice(array: Strided, key: tuple[Any, ...]) -> Addresses:
    start, shape, strides = array.start, [], []
    axes = zip(array.shape, array.strides, strict=True)
    for item in (*_spelt_out(key, len(array.shape) - 1), slice(None)):
        length, stride = (1, 0) if item is None else next(axes)
        if isinstance(item, int):
            if not -length <= item < length:
                raise IndexError(f"index {item} is out of bounds for an axis of length {length}")
            start += item % length * stride
        else:
            chosen = range(length)[item or slice(None)]
            start += chosen.start * stride
            shape.append(len(chosen))
            strides.append(chosen.step * stride if len(chosen) > 1 else 0)
    return view(array.base, start, tuple(shape), tuple(strides))


def _gather(array: Strided, key: tuple[Any, ...]) -> Addresses:
    *shape, size = array.shape
    limits.check(max(shape, default=0), limits.SCATTERED_BYTES, "words on an indexed axis")
    # Words of no bytes give the result's shape without taking memory.
    result = np.empty((*shape, 0), np.uint8)[(*key, slice(None))].shape[:-1]
    limits.check(math.prod(result) * size, limits.SCATTERED_BYTES, "bytes in an irregular array")
    starts = np.full(result, array.start)
    for grid, stride in zip(np.indices(shape, sparse=True), array.strides, strict=False):
        starts += np.broadcast_to(grid, shape)[key] * stride
    if starts.size == 0:
        return np.empty((*result, size), np.int64)
    return array.base.at(starts[..., None] + np.arange(size) * array.strides[-1])


def natural_row(shape: Shape) -> int:
    """How many bytes to a row, when an array goes somewhere that has no rows of its own."""
    sizes = list(itertools.accumulate(shape[::-1], lambda a, b: a * b))
    fitting = max(size for size in sizes if size <= 256)
    return max(fitting, math.gcd(sizes[-1], 16)) if fitting <= 8 else fitting
