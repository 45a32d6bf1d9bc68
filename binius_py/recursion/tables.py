"""The listed entries of the folding's vectors, and the rounds over such lists."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Rounds
from binius_py.core.field import Elements, Point, ceil_log2


def table(host: Host, tensor: Elements) -> Elements:
    """All the entries. After its first two axes it may have those of an array of tensors."""
    count = math.prod(tensor.shape[2:-1])
    entries = np.broadcast_to(field.ONE, (1, count, 2))
    for factors in tensor.reshape(len(tensor), 2, count, 2):
        entries = np.concatenate([host.multiply(entries, factor) for factor in factors])
    return entries.reshape(-1, *tensor.shape[2:])


def bound_scales(
    host: Host, scales: Sequence[int], tensors: Sequence[Elements], point: Point
) -> list[int]:
    """Each scale times its tensor's extension at the point."""
    at_zero, at_one = np.stack(tensors, 2).swapaxes(0, 1)
    factors = at_zero ^ host.multiply(at_zero ^ at_one, field.to_array(point)[:, None])
    return field.to_ints(host.multiply(host.running_products(factors)[-1], field.to_array(scales)))


def of_pairs(
    host: Host, weights: Sequence[Elements], values: Iterable[Elements], variables: int
) -> Rounds[list[int]]:
    """For the sum of each pair's inner product. Gives the extension of each pair's weights."""
    left, right = np.zeros((2, 1 << variables, 1 << ceil_log2(len(weights))), field.ELEMENT)
    for i, (x, y) in enumerate(zip(weights, values, strict=True)):
        left[: len(x), i], right[: len(y), i] = x, y
    bound, _ = yield from host.product_rounds(left, right, variables)
    return field.to_ints(bound[: len(weights)])
