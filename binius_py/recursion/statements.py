"""A circuit's sums over the rows of its children's statements, each weighed by its number."""

from collections.abc import Iterator

import numpy as np

from binius_py import frontend as bn
from binius_py.core.field import BYTES, Indices, ceil_log2
from binius_py.core.ports import PublicRuns
from binius_py.core.runs import LISTED
from binius_py.frontend import u8
from binius_py.recursion import tensors
from binius_py.recursion.wires import Wires, concatenate, zeros

_LONG = 256
"""From this many rows on, a run is cut from the statement by slices, and no row is listed."""
_FEW, _VERY_LONG = 16, 4096
"""Each sliced run takes time to compile, and some kilobytes of the key. So of more than a few long
runs, only the very long ones are sliced."""


def statement_sums(batch: PublicRuns, u: Wires, statements: u8) -> Iterator[Wires]:
    """Parts of Σ u[number]·(the row's elements). `statements` has a row for each proof."""
    (table, listed), offsets = batch.runs, batch.offsets
    _, counts, _, strides = table.T
    sliced = (counts >= _LONG) & (strides != LISTED) & (abs(strides) >= len(offsets))
    sliced &= (np.diff(offsets) == 1).all()
    if sliced.sum() > _FEW:
        sliced &= counts >= _VERY_LONG
    for first, count, start, stride in table[sliced].tolist():
        lowest, step = min(start, start + stride * (count - 1)) + int(offsets[0]), abs(stride)
        window = _filled(statements[:, lowest : lowest + count * step], count * step)
        rows = window.reshape(-1, count, step)[:, :: stride // step, : len(offsets)]
        yield _of_run(u, first, _elements(rows))
    if not sliced.all():
        # A row that is used again and again is multiplied only once.
        starts, stops, used = _ranges(table[~sliced], listed)
        distinct, places = np.unique(used, return_inverse=True)
        weights = tensors.sums_by_place(places, tensors.range_sums(u, starts, stops), len(distinct))
        yield (_elements(statements[:, distinct[:, None] + offsets]) * weights[:, None]).sum()


def _filled(data: u8, multiple: int) -> u8:
    """With zeros after the last axis, up to a multiple of that length."""
    return bn.concatenate([data, bn.zeros((*data.shape[:-1], -data.shape[-1] % multiple), u8)], -1)


def _elements(rows: u8) -> Wires:
    """From shape (proofs, rows, bytes), shape (rows, elements)."""
    return Wires.from_bytes(_filled(rows.swapaxes(0, 1), BYTES))


def _of_run(u: Wires, first: int, rows: Wires) -> Wires:
    """The lower variables weigh the rows of an aligned block, and the others each block's sum."""
    low, width = ceil_log2(len(rows)) // 2, rows.shape[1]
    size, stop = 1 << low, first + len(rows)
    aligned = concatenate([zeros(first % size, width), rows, zeros(-stop % size, width)])
    by_rank = aligned.reshape(-1, size, width, 2).swapaxes(0, 1)
    blocks = (by_rank * tensors.table(u[:low], size)[:, None, None]).sum()
    starts = np.arange(first - first % size, stop, size)
    return (blocks * tensors.entries(u, starts, np.full(len(starts), low))[:, None]).sum()


def _ranges(runs: Indices, listed: Indices) -> Indices:
    """The starts and the stops of ranges of numbers, each of which goes with one row; and that."""
    found = []
    for first, count, start, stride in runs.tolist():
        i = np.arange(count if stride else 1)
        rows = listed[start + i] if stride == LISTED else start + stride * i
        found.append([first + i, first + i + (1 if stride else count), rows])
    return np.concatenate(found, 1)
