"""The CPU backend: the list of its operations, each of which lives in a module of its own."""

from collections.abc import Callable
from typing import Any

from binius_py.core.backend import Array
from binius_py.cpu.chips import evaluate, pull_back, trace
from binius_py.cpu.commit import blake3, encoding, merkle
from binius_py.cpu.sumcheck import (
    bookkeeping,
    columns,
    grid,
    ports,
    products,
    tensors,
    vectors,
    zerocheck,
)


class CpuBackend:
    """Implements `core.backend.Host`."""

    @property
    def host(self) -> "CpuBackend":
        return self

    def download(self, array: Array) -> Any:
        return array

    @property
    def mul(self) -> Callable[[int, int], int]:
        return vectors.scalar_product.entry

    multiply = staticmethod(vectors.multiply)
    add_scaled = staticmethod(vectors.add_scaled)
    dot = staticmethod(vectors.dot)
    running_products = staticmethod(vectors.running_products)
    conjugates = staticmethod(vectors.conjugates)
    eq = staticmethod(tensors.eq)
    eq_at = staticmethod(tensors.eq_at)
    monomials = staticmethod(tensors.monomials)
    product_rounds = staticmethod(products.product_rounds)
    grid_rounds = staticmethod(grid.grid_rounds)
    and_rounds = staticmethod(zerocheck.and_rounds)
    port_values = staticmethod(ports.port_values)
    port_weights = staticmethod(ports.port_weights)
    combine_bytes = staticmethod(ports.combine_bytes)
    fold_columns = staticmethod(columns.fold_columns)
    switch_weights = staticmethod(columns.switch_weights)

    evaluate = staticmethod(evaluate.evaluate)
    trace = staticmethod(trace.trace)
    pull_back = staticmethod(pull_back.pull_back)

    fill_random = staticmethod(blake3.fill_random)
    grind = staticmethod(blake3.grind)
    commit, add_queries = staticmethod(encoding.commit), staticmethod(encoding.add_queries)
    round_weights = staticmethod(bookkeeping.round_weights)
    sibling_nodes = staticmethod(bookkeeping.sibling_nodes)
    merkle_root = staticmethod(merkle.merkle_root)
