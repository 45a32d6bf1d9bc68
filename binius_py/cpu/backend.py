"""The CPU backend: the list of its operations, each of which lives in a module of its own."""

from typing import Any

from binius_py.core.backend import Array
from binius_py.cpu.arithmetic import CpuArithmetic
from binius_py.cpu.chips import evaluate, push_forward, trace
from binius_py.cpu.commit import blake3, encoding, paths, queries
from binius_py.cpu.sumcheck import (
    grid_rounds,
    lanes,
    maps,
    port_rounds,
    ports,
    products,
    span_sums,
    split_sums,
    trees,
    vectors,
    zerocheck,
)


class CpuBackend(CpuArithmetic):
    """Implements `core.backend.Host`."""

    @property
    def host(self) -> "CpuBackend":
        return self

    def download(self, array: Array) -> Any:
        return array

    images = staticmethod(maps.images)
    dots, add_scaled = staticmethod(vectors.dots), staticmethod(vectors.add_scaled)
    product_rounds = staticmethod(products.product_rounds)
    grid_rounds = staticmethod(grid_rounds.grid_rounds)
    zerocheck = staticmethod(zerocheck.zerocheck)
    port_values = staticmethod(ports.port_values)
    port_rounds = staticmethod(port_rounds.port_rounds)
    sum_places_by = staticmethod(split_sums.sum_places_by)
    walk_places = staticmethod(span_sums.walk_places)
    gather = staticmethod(ports.gather)
    leaves, next_layer = staticmethod(trees.leaves), staticmethod(trees.next_layer)
    fold_columns = staticmethod(lanes.fold_columns)

    evaluate = staticmethod(evaluate.evaluate)
    trace = staticmethod(trace.trace)
    push_forward = staticmethod(push_forward.push_forward)

    fill_random = staticmethod(blake3.fill_random)
    grind = staticmethod(blake3.grind)
    merkle_paths = staticmethod(paths.merkle_paths)
    commit, add_queries = staticmethod(encoding.commit), staticmethod(queries.add_queries)
