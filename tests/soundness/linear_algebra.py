"""Gaussian elimination over GF(2) and over F."""

import numpy as np

from binius_py.backends import get_host
from binius_py.core.field import inverse
from tests.model.field import array, ints


class BitSpan:
    """The span over GF(2) of vectors given as ints."""

    def __init__(self, vectors):
        self._pivots = {}
        for index, vector in enumerate(vectors):
            rest, used = self._reduce(vector)
            if rest:
                self._pivots[rest.bit_length()] = rest, used ^ 1 << index

    def _reduce(self, vector):
        used = 0
        while pivot := self._pivots.get(vector.bit_length()):
            vector, used = vector ^ pivot[0], used ^ pivot[1]
        return vector, used

    @property
    def rank(self):
        return len(self._pivots)

    def solve(self, target):
        """Which vectors add up to the target, as bits; or None."""
        rest, used = self._reduce(target)
        return None if rest else used


class FieldSpan:
    """The span over F of a matrix's rows. Over GF(2) its rank is 128 times as large."""

    def __init__(self, matrix):
        count, self._length = matrix.shape[:2]
        rows = np.zeros((count, self._length + count, 2), np.uint64)
        rows[:, : self._length] = matrix
        rows[:, self._length :, 0] = np.eye(count)
        self._pivots, host = [], get_host()
        for i, row in enumerate(rows):
            if len(nonzero := np.flatnonzero(row[: self._length].any(axis=1))):
                column = nonzero[0]
                row[:] = host.multiply(row, array([inverse(*ints(row[column]))]))
                self._pivots.append((column, row))
                below = i + 1 + np.flatnonzero(rows[i + 1 :, column].any(axis=1))
                if len(below):
                    rows[below] ^= host.multiply(rows[below, column, None], row)

    @property
    def rank(self):
        return len(self._pivots)

    def solve(self, target):
        """The rows' coefficients in the target, or None."""
        rest = np.zeros_like(self._pivots[0][1])
        rest[: self._length] = target
        for column, row in self._pivots:
            rest ^= get_host().multiply(row, rest[column, None])
        return None if rest[: self._length].any() else rest[self._length :]
