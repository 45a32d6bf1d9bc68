"""Entries and sums of tensors in a circuit, with few products."""

import numpy as np

from binius_py import frontend as bn
from binius_py.core import field
from binius_py.core.field import Indices, ceil_log2
from binius_py.frontend import u64
from binius_py.recursion.wires import Wires, concatenate, for_proofs, zeros


def table(tensor: Wires, length: int) -> Wires:
    """The first entries."""
    used = ceil_log2(length)
    if not used:
        return tensor[:, 0].product()[None][:length]
    tensor = fitted(tensor, used)
    if used == 1:
        return tensor[0]
    low = used // 2
    outer = table(tensor[low:], -(-length >> low))[:, None] * table(tensor[:low], 1 << low)
    return outer.reshape(-1, 2)[:length]


def fitted(tensor: Wires, variables: int) -> Wires:
    """A tensor with just so many variables, at least one, and the same first entries."""
    if len(tensor) <= variables:
        at_zero = np.broadcast_to(field.to_array([1, 0]), (variables - len(tensor), 2, 2))
        return concatenate([tensor, at_zero])
    return concatenate([tensor[:1] * tensor[variables:, 0].product(), tensor[1:variables]])


def extension(tensor: Wires, point: Wires) -> Wires:
    """Of the tensor's entries. After its first two axes it may have one of several tensors."""
    at_zero, at_one = tensor[:, 0], tensor[:, 1]
    coordinates = point[:, None] if len(tensor.shape) > 3 else point
    return (at_zero ^ coordinates * (at_zero ^ at_one)).product()


def entries(tensor: Wires, starts: Indices, log_heights: Indices) -> Wires:
    """For each start and its h, the product of the factors that its bits from h on choose.

    Starts with the same high bits share their products.
    """
    found, places = [Wires.of(field.ONE)], np.zeros(len(starts), np.int64)
    above, before = np.zeros(1, np.int64), 1
    for j in reversed(range(log_heights.min(initial=len(tensor)), len(tensor))):
        wanted = log_heights <= j
        prefixes, inverse = np.unique(starts[wanted] >> j, return_inverse=True)
        found.append(found[-1][above.searchsorted(prefixes >> 1)] * tensor[j][prefixes & 1])
        places[wanted] = before + inverse
        above, before = prefixes, before + len(prefixes)
    return concatenate(found)[places]


def range_sums(tensor: Wires, starts: Indices, stops: Indices) -> Wires:
    """The sum of the entries in each range, which is cut into aligned blocks."""
    blocks = []
    for index, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        while start < stop:
            log_height = min((start & -start or stop), stop - start).bit_length() - 1
            blocks.append((index, start, log_height))
            start += 1 << log_height
    owners, firsts, log_heights = np.array(blocks, np.int64).reshape(-1, 3).T
    sums = entries(tensor, firsts, log_heights)
    if tallest := log_heights.max(initial=0):
        sums *= running_products(tensor[:tallest, 0] ^ tensor[:tallest, 1])[log_heights]
    return sums_by_place(owners, sums, len(starts))


def running_products(factors: Wires) -> Wires:
    """Row i is the product of the rows before i."""
    ones = Wires.of(np.broadcast_to(field.ONE, (1, *factors.shape[1:])))
    if len(factors) < 2:
        return concatenate([ones, factors])

    def step(product: u64, factor: u64) -> tuple[u64, u64]:
        return (following := bn.field_mul(product, factor)), following

    words = for_proofs(factors, factors.proofs)
    return concatenate([ones, factors[:1], Wires(bn.scan(step, words[0], words[1:])[1])])


def sums_by_place(places: Indices, values: Wires, length: int) -> Wires:
    """Entry p is the sum of the values whose place is p. Places with about as many go together."""
    order, counts = np.argsort(places, kind="stable"), np.bincount(places, minlength=length)
    firsts, padded = counts.cumsum() - counts, concatenate([values, zeros(1)])
    classes = np.array([ceil_log2(count) if count else -1 for count in counts.tolist()])
    sums, found = [zeros(1)], np.zeros(length, np.int64)
    for each in np.unique(classes[classes >= 0]):
        own = np.flatnonzero(classes == each)
        ranks = np.arange(counts[own].max())[:, None]
        terms = np.where(
            ranks < counts[own], order.take(firsts[own] + ranks, mode="clip"), len(values)
        )
        found[own] = sum(map(len, sums)) + np.arange(len(own))
        sums.append(padded[terms].sum())
    return concatenate(sums)[found]
