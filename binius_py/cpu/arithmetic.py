"""The verifier's operations on the CPU. They load none of the prover's kernels."""

from collections.abc import Callable

from binius_py.cpu.chips import pull_back
from binius_py.cpu.commit import merkle
from binius_py.cpu.sumcheck import bookkeeping, span_sums, tensors, vectors


class CpuArithmetic:
    """Implements `core.arithmetic.Arithmetic`."""

    @property
    def mul(self) -> Callable[[int, int], int]:
        return vectors.scalar_product.entry

    multiply = staticmethod(vectors.multiply)
    dot = staticmethod(vectors.dot)
    running_products = staticmethod(vectors.running_products)
    conjugates = staticmethod(vectors.conjugates)
    eq = staticmethod(tensors.eq)
    eq_below = staticmethod(tensors.eq_below)
    as_monomials = staticmethod(tensors.as_monomials)
    eq_at = staticmethod(tensors.eq_at)
    monomials = staticmethod(tensors.monomials)
    sum_places = staticmethod(span_sums.sum_places)
    sum_public = staticmethod(span_sums.sum_public)
    pull_back = staticmethod(pull_back.pull_back)
    round_weights = staticmethod(bookkeeping.round_weights)
    sibling_nodes = staticmethod(bookkeeping.sibling_nodes)
    merkle_root = staticmethod(merkle.merkle_root)
