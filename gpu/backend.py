"""The GPU backend: the list of its operations. Each lives in a module of its own."""

from functools import partial

from binius_py.core.backend import Host
from binius_py.gpu.chips import evaluate, trace
from binius_py.gpu.commit import encoding, hashing, queries
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module
from binius_py.gpu.sumcheck import columns, lanes, ports, products, tails, trees, vectors, zerocheck

# The kernels that every proof needs. They compile side by side when the cache is cold.
MODULES: list[Module] = [
    columns.FOLD,
    columns.SWITCH,
    lanes.MODULE,
    ports.MODULE,
    products.MODULE,
    tails.MODULE,
    trees.MODULE,
    vectors.MODULE,
    zerocheck.FOLD,
    zerocheck.GRID,
    *encoding.MODULES,
    hashing.MODULE,
    queries.MODULE,
]


class GpuBackend:
    """An operation that needs the host takes it as its first argument."""

    def __init__(self, host: Host) -> None:
        self.host = host
        for module in MODULES:
            module.prefetch()

        self.download = memory.download
        self.evaluate = partial(evaluate.evaluate, host)
        self.trace = partial(trace.trace, host)
        self.fill_random = hashing.fill_random
        self.commit = encoding.commit
        self.add_queries = partial(queries.add_queries, host)
        self.grind = hashing.grind
        self.zerocheck = partial(zerocheck.zerocheck, host)
        self.product_rounds = partial(products.product_rounds, host)
        self.port_values = partial(ports.port_values, host)
        self.port_rounds = partial(ports.port_rounds, host)
        self.gather = partial(ports.gather, host)
        self.leaves = partial(trees.leaves, host)
        self.next_layer = partial(trees.next_layer, host)
        self.fold_columns = partial(lanes.fold_columns, host)
        self.monomials = partial(vectors.monomials, host)
        self.dot = partial(vectors.dot, host)
        self.add_scaled = partial(vectors.add_scaled, host)
