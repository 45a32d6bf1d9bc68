"""What a circuit takes on trust while it verifies, until `folding` settles it.

Every claim says that its value is Σ_x V(x)·T(x), over the bits x of some variables. The circuit can
compute the extension of V. T is a reading, whose extension the last verifier computes, or else the
circuit can compute that too. A claim has its arrays for all the proofs of a group.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from binius_py.protocol.readings.reading import Reading
from binius_py.recursion import tensors
from binius_py.recursion.wires import Wires, concatenate

Table: TypeAlias = Callable[[int, int, int], Wires]
"""From a start, a stop and a length, the first entries of eq of that share of the point."""


class ReadingClaim(NamedTuple):
    """The reading's value at a vector for each axis. Any of them may be a tensor."""

    value: Wires
    arrays: Sequence[Wires]
    reading: Reading

    @property
    def variables(self) -> int:
        return self.reading.variables

    def weight_at(self, point: Wires, table: Table) -> Wires:
        """The extension of V."""
        factors = []
        for vector, share in zip(self.arrays, self.reading.shares, strict=True):
            if len(vector.shape) > 2:
                factors.append(tensors.extension(vector, point[share]))
            else:
                factors.append((vector * table(share.start, share.stop, len(vector))).sum())
        return Wires.joined(factors).product()


class TensorSum(NamedTuple):
    """Σ coefficients[h, k]·(entry i of tensor k)·values[i], where i runs from bounds[h] up to
    bounds[h + 1]. The arrays are those three, and k is the tensors' last axis.
    """

    value: Wires
    arrays: Sequence[Wires]
    bounds: Sequence[int]

    @property
    def variables(self) -> int:
        return len(self.arrays[1])

    def weight_at(self, point: Wires, table: Table) -> Wires:
        """The extensions of V and of T, multiplied for each h and added up."""
        coefficients, family, values = self.arrays
        of_tensors = tensors.extension(family, point[: self.variables])
        weights = (coefficients.swapaxes(0, 1) * of_tensors[:, None]).sum()
        terms = values * table(0, self.variables, len(values))
        parts = [terms[start:stop].sum()[None] for start, stop in pairwise(self.bounds)]
        return (weights * concatenate(parts)).sum()


Claim: TypeAlias = ReadingClaim | TensorSum
