"""The verifier's operations on the CPU."""

from collections.abc import Callable

from binius_py.cpu.chips import pull_back
from binius_py.cpu.commit import merkle
from binius_py.cpu.runtime import memory
from binius_py.cpu.sumcheck import bookkeeping, maps, span_sums, tensors, vectors


class CpuArithmetic:
    """Implements `core.arithmetic.Arithmetic`."""

    @property
    def mul(self) -> Callable[[int, int], int]:
        return vectors.scalar_product.entry

    empty = staticmethod(memory.elements)
    multiply = staticmethod(vectors.multiply)
    outer = staticmethod(vectors.outer)
    dot = staticmethod(vectors.dot)
    combine = staticmethod(vectors.combine)
    add_at = staticmethod(bookkeeping.add_at)
    map_bits = staticmethod(maps.map_bits)
    running_products = staticmethod(vectors.running_products)
    conjugates = staticmethod(vectors.conjugates)
    eq = staticmethod(tensors.eq)
    eq_below = staticmethod(tensors.eq_below)
    as_monomials = staticmethod(tensors.as_monomials)
    eq_at = staticmethod(tensors.eq_at)
    monomials = staticmethod(tensors.monomials)
    monomials_at = staticmethod(tensors.monomials_at)
    monomial_sums = staticmethod(tensors.monomial_sums)
    sum_places = staticmethod(span_sums.sum_places)
    sum_public = staticmethod(span_sums.sum_public)
    pull_back = staticmethod(pull_back.pull_back)
    round_weights = staticmethod(bookkeeping.round_weights)
    distinct = staticmethod(bookkeeping.distinct)
    sibling_nodes = staticmethod(bookkeeping.sibling_nodes)
    merkle_root = staticmethod(merkle.merkle_root)
