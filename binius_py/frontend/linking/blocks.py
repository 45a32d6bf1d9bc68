"""Blocks: matrices of addresses that are a sum of one row term and one column term.

A link joins the same bytes of many rows, so wiring must be cut into blocks. The fewer there are,
the cheaper the proof.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from binius_py.core.field import Indices

Selection = Indices | slice

_NEAR = 16  # neighbouring bytes of a row that are further apart than this go to different blocks
_PATTERNS = 8  # columns whose rows differ in more ways than this are halved
_CHUNK = 1 << 21  # addresses listed at once


class Block(NamedTuple):
    """The byte labelled (rows[i], columns[j]) is at starts[i] + offsets[j]. No offset is negative,
    and one is zero.
    """

    rows: Indices
    columns: Indices
    starts: Indices
    offsets: Indices

    def take(self, chosen: Selection) -> "Block":
        return Block(self.rows[chosen], self.columns, self.starts[chosen], self.offsets)

    def split(self, keys: Indices) -> list["Block"]:
        """One block for each value of the rows' keys."""
        return [self.take(chosen) for chosen in groups(keys)]

    def mapped(self, at: Callable[[Indices], Indices], chosen: Selection = slice(None)) -> "Block":
        """The chosen columns under a map that moves every row as it moves the first."""
        offsets = self.offsets[chosen]
        first = at(self.starts[0] + offsets)
        lowest = first.argmin()
        starts = at(self.starts + offsets[lowest])
        return Block(self.rows, self.columns[chosen], starts, first - first[lowest])


def groups(keys: Indices) -> Sequence[Selection]:
    """Where each distinct key stands, by increasing key."""
    if (keys == keys[0]).all():
        return [slice(None)]
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def remainder(values: Indices, modulus: int) -> Indices:
    """NumPy vectorises division by a scalar, but not `%`."""
    return values - values // modulus * modulus


def factor(block: Block, at: Callable[[Indices], Indices]) -> Iterator[Block]:
    """The block under any map at all, found by listing every address."""
    height = max(_CHUNK // len(block.offsets), 1)
    for first in range(0, len(block.starts), height):
        chunk = block.take(slice(first, first + height))
        starts, copies = np.unique(chunk.starts, return_inverse=True)
        addresses = at(starts[:, None] + chunk.offsets)
        gaps = np.diff(addresses, prepend=addresses[:, :1])
        gaps = np.where(abs(gaps) > _NEAR, _NEAR + 1, gaps).astype(np.int8)
        for left, right, patterns in _patterns(gaps, 0, gaps.shape[1]):
            for chosen in groups(patterns[copies]):
                rows, lines = chunk.rows[chosen], copies[chosen]
                cuts = left + 1 + np.flatnonzero(gaps[lines[0], left + 1 : right] > _NEAR)
                for a, b in zip([left, *cuts], [*cuts, right], strict=True):
                    line = addresses[lines[0], a:b]
                    lowest = addresses[lines, a + line.argmin()]
                    yield Block(rows, chunk.columns[a:b], lowest, line - line.min())


def _patterns(gaps: np.ndarray, left: int, right: int) -> Iterator[tuple[int, int, Indices]]:
    """Ranges of columns, each with a label for every row. Equal labels mean equal gaps."""
    inner = np.ascontiguousarray(gaps[:, left + 1 : right])
    if (inner == inner[0]).all():
        yield left, right, np.zeros(len(gaps), np.int64)
        return
    distinct, labels = np.unique(inner.view(f"V{inner.shape[1]}")[:, 0], return_inverse=True)
    if len(distinct) <= _PATTERNS:
        yield left, right, labels
    else:
        # Cutting at a power of two keeps words whole for as long as possible.
        middle = left + (1 << (right - left - 1).bit_length() - 1)
        yield from _patterns(gaps, left, middle)
        yield from _patterns(gaps, middle, right)
