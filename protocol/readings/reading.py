"""A *reading* is a sum that the system fixes, and that is linear in each of a few vectors.

A verifier computes it. A circuit that verifies takes its value on trust, and many such claims are
later folded into one: that on the reading's extension at a random point.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Elements, Point, ceil_log2
from binius_py.protocol import tensors

if TYPE_CHECKING:
    from binius_py.core.backend import Host

Vectors = Sequence[Elements]
"""One for each axis."""


class Axis(NamedTuple):
    """Its vector has `size` entries. They are listed, unless they are given as a tensor."""

    size: int
    tensor: bool = False

    @property
    def variables(self) -> int:
        return max(ceil_log2(self.size), 1)


class Reading(ABC):
    axes: tuple[Axis, ...]

    @abstractmethod
    def at(self, host: Arithmetic, *vectors: Elements) -> int: ...

    @property
    def variables(self) -> int:
        return sum(axis.variables for axis in self.axes)

    @property
    def shares(self) -> list[slice]:
        """Each axis's coordinates of a point."""
        ends = accumulate((axis.variables for axis in self.axes), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def extension(self, host: Arithmetic, point: Point) -> int:
        """The value where each vector is eq of its share of the point."""
        vectors = (
            tensors.eq(point[share]) if axis.tensor else host.eq(point[share], axis.size)
            for axis, share in zip(self.axes, self.shares, strict=True)
        )
        return self.at(host, *vectors)

    def gradients(self, host: "Host", axis: int, given: Sequence[Vectors]) -> Iterator[Elements]:
        """For each set of vectors, the weights that the others put on a listed axis.

        All the sets have the same vectors on the axes before it. This one is for the last axis.
        """
        size, before = self.axes[axis].size, given[0][:-1]
        gradient = field.to_array(self.at(host, *before, unit(i, size)) for i in range(size))
        return repeat(gradient, len(given))


def unit(index: int, size: int) -> Elements:
    vector = np.zeros(size, field.ELEMENT)
    vector[index, 0] = 1
    return vector
