"""Sums of products, unreduced, in as many lanes as the form multiplies at once."""

from collections.abc import Sequence
from typing import TypeAlias

from binius_py.cpu.runtime.jit import unrolled
from binius_py.cpu.runtime.jit.values import Vec, Vecs, narrowed
from binius_py.cpu.runtime.simd.access import load_three, scratch, store_vectors
from binius_py.cpu.runtime.simd.field import mul_add, reduce, wide_zero
from binius_py.cpu.runtime.simd.registers import PRODUCT_LANES, in_parts
from binius_py.cpu.runtime.simd.words import zero

Sum: TypeAlias = Vecs
"""A `Wide` on the stack, which LLVM keeps in registers."""


@unrolled
def new_sum() -> Sum:
    total = scratch(3)
    with narrowed(PRODUCT_LANES):
        store_vectors(total, wide_zero())
    return total


@unrolled
def add_products(totals: Sequence[Sum], a: Sequence[Vec], b: Sequence[Vec]) -> None:
    """Adds a[k]·b[k] to totals[k]."""
    operands = scratch(2 * len(totals))
    store_vectors(operands, [*a, *b])
    with in_parts(PRODUCT_LANES, operands) as (own,):
        for k, total in enumerate(totals):
            store_vectors(total, mul_add(load_three(total, 0), own[k], own[len(totals) + k]))


@unrolled
def sum_of(total: Sum) -> Vec:
    """A vector whose lanes add up to the sum."""
    result = scratch(1)
    result[0] = zero()
    with narrowed(PRODUCT_LANES):
        result[0] = reduce(load_three(total, 0))
    return result[0]
