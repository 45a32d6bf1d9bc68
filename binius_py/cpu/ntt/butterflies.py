"""Butterflies on vectors, and their twiddles.

A butterfly takes (a, b) to (a + t·b, a + t·b + b). Carry-less multiplies bound its speed. It takes
three, for t·b as low + x^64·high, and leaves that unreduced until the value is next multiplied or
stored. Both its outputs have the same `high`, so one reduction often serves two values.

The twiddles of some layers form a heap: node 1 is the top layer's, and node n's block splits into
those of 2n and 2n + 1. Four nodes take the three vectors of a `simd.Factor`.

A *short* twiddle is under 2^64. It needs only itself, and two multiplies. Layers 0 and 1 of the
prover's code have no others, as W_0(p) = p and W_1(p) = (p² + p)/(x² + x), which has no remainder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.simd import LANES, Elems, Index, Vec

Twiddle: TypeAlias = Sequence[Vec]

TWIDDLE_SIZE = 3
"""The elements that the heap has for each node."""


@dataclass
class _Lazy:
    """low + x^64·high."""

    low: Vec
    high: Vec | None = None

    def __xor__(self, other: "_Lazy") -> "_Lazy":
        if self.high is None or other.high is None:
            return _Lazy(self.low ^ other.low, other.high if self.high is None else self.high)
        return _Lazy(self.low ^ other.low, self.high ^ other.high)

    def reduced(self) -> "_Lazy":
        """LLVM finds the reductions that have the same `high`."""
        if self.high is None:
            return self
        return _Lazy(self.low ^ simd.carry_down(self.high))

    def times(self, twiddle: Twiddle) -> "_Lazy":
        assert self.high is None
        if len(twiddle) == 1:
            return _Lazy(*(simd.clmul(self.low, twiddle[0], half, 0) for half in (0, 1)))
        return _Lazy(*simd.mul_by_parts(self.low, twiddle))


@unrolled
def node_at(heap: Elems, node: Index) -> Elems:
    return heap + (node + (node & -LANES) * (TWIDDLE_SIZE - 1))


@unrolled
def expand_twiddles(nodes: Elems) -> None:
    """Turns the values of four nodes, in their first vector, into their twiddles."""
    for i, part in enumerate(simd.factor(simd.load(nodes, 0))):
        simd.store(nodes, LANES * i, part)


def _butterflies(
    rows: Sequence[Vec], twiddles: Sequence[Sequence[Twiddle]], inverse: bool
) -> list[Vec]:
    """`twiddles` has those of each layer's blocks, from the top."""
    v = [_Lazy(row) for row in rows]
    for layer in twiddles[::-1] if inverse else twiddles:
        half = len(v) // len(layer) // 2
        for block, twiddle in enumerate(layer):
            for a in range(2 * half * block, 2 * half * block + half):
                b = a + half
                v[b] = (v[a] ^ v[b] if inverse else v[b]).reduced()
                v[a] ^= v[b].times(twiddle)
                if not inverse:
                    v[a] = v[a].reduced() if half == 1 else v[a]
                    v[b] ^= v[a]
    return [value.reduced().low for value in v]


def across_vectors(rows: Sequence[Vec], heap: Elems, node: Index, inverse: bool) -> list[Vec]:
    """All the layers of a node's block, on a power of two of vectors spread evenly over it."""

    def twiddle(depth: int, block: int) -> Twiddle:
        first = node_at(heap, (node << depth) + (block & -LANES)) + block % LANES
        return [first[LANES * i] for i in range(TWIDDLE_SIZE)]

    depths = range(len(rows).bit_length() - 1)
    twiddles = [[twiddle(depth, block) for block in range(1 << depth)] for depth in depths]
    return _butterflies(rows, twiddles, inverse)


def inside_vectors(
    columns: Sequence[Vec], heap: Elems, node: Index, inverse: bool, short: bool
) -> list[Vec]:
    """Layers 1 and 0 on the transposed blocks of four nodes from `node`, one block to a lane.

    In layer 0, each eight nodes of the heap are stored even ones first.
    """

    def twiddle(first: Index) -> Twiddle:
        parts = range(1 if short else TWIDDLE_SIZE)
        return [simd.load(heap, TWIDDLE_SIZE * first + LANES * i) for i in parts]

    twiddles = [[twiddle(node)], [twiddle(2 * node), twiddle(2 * node + LANES)]]
    return _butterflies(columns, twiddles, inverse)
