"""Queries to a codeword, as weights on its message."""

import numpy as np

from binius_py.core.backend import Array, Host
from binius_py.core.field import Elements, Indices, ceil_log2
from binius_py.gpu.commit.encoding import subspaces
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import suits_host

MODULE = Module.from_file("commit/queries.cu")

_LOW = 256
_LOG_HIGH = 3


def add_queries(
    host: Host, weights: Array, log_inv_rate: int, positions: Indices, coefficients: Elements
) -> Array:
    length, queries = len(weights), len(positions)
    if not queries:
        return weights
    if suits_host(4 * length):
        return host.add_queries(memory.download(weights), log_inv_rate, positions, coefficients)
    weights = memory.upload(weights)
    split = max(ceil_log2(length) - _LOG_HIGH, 0)
    middles = blocks_for(1 << split, _LOW)
    inputs = memory.stage(np.concatenate([coefficients.view(np.int64).ravel(), positions]))
    # The one element more in each row makes room for the points' highest bits.
    factors = memory.elements(queries, _LOW + (1 << _LOG_HIGH) + middles + 1)
    MODULE["tabulate"](
        queries, _LOW, subspaces(), inputs, length << log_inv_rate, split, middles, factors
    )

    # Short weights fill the device only if the blocks share out the queries too.
    accumulate = MODULE["accumulate"]
    shares = max(1, min(accumulate.resident_blocks(_LOW) // middles, queries // 4))
    accumulate((middles, shares), _LOW, factors, queries, split, length, weights)
    return weights
