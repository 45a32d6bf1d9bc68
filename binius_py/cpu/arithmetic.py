"""The verifier's operations on the CPU."""

from collections.abc import Callable

import numpy as np

from binius_py.core import basis
from binius_py.core.field import ELEMENT, Elements, Indices
from binius_py.cpu.chips import pull_back
from binius_py.cpu.commit import paths
from binius_py.cpu.runtime import memory
from binius_py.cpu.sumcheck import bookkeeping, maps, span_sums, tensors, vectors


class CpuArithmetic:
    """Implements `core.arithmetic.Arithmetic`."""

    @property
    def mul(self) -> Callable[[int, int], int]:
        return vectors.scalar_product.entry

    def zeros(self, count: int) -> Elements:
        return np.zeros(count, ELEMENT)

    def subspace_values(self, positions: Indices, log_length: int, count: int) -> Elements:
        return basis.subspace_values(positions + (1 << log_length), count)

    empty = staticmethod(memory.elements)
    multiply = staticmethod(vectors.multiply)
    outer = staticmethod(vectors.outer)
    dot = staticmethod(vectors.dot)
    combine = staticmethod(vectors.combine)
    add_at = staticmethod(bookkeeping.add_at)
    transposed = staticmethod(maps.transposed)
    sum_mapped = staticmethod(maps.sum_mapped)
    running_products = staticmethod(vectors.running_products)
    conjugates = staticmethod(vectors.conjugates)
    eq = staticmethod(tensors.eq)
    eq_below = staticmethod(tensors.eq_below)
    as_monomials = staticmethod(tensors.as_monomials)
    eq_at = staticmethod(tensors.eq_at)
    monomials = staticmethod(tensors.monomials)
    monomials_at = staticmethod(tensors.monomials_at)
    sum_monomials = staticmethod(tensors.sum_monomials)
    sum_places = staticmethod(span_sums.sum_places)
    sum_public = staticmethod(span_sums.sum_public)
    pull_back = staticmethod(pull_back.pull_back)
    round_weights = staticmethod(bookkeeping.round_weights)
    distinct = staticmethod(bookkeeping.distinct)
    sibling_nodes = staticmethod(bookkeeping.sibling_nodes)
    merkle_root = staticmethod(paths.merkle_root)
