"""The rounds of a sumcheck of any number of factors. Up to degree 3 each takes one launch."""

from collections.abc import Sequence

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array
from binius_py.core.transforms import FactorRounds
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import start_sums

MODULE = Module.from_file("sumcheck/factors.cu")

_THREADS = 128
_POINTS = 4


def factor_rounds(factors: Sequence[Array]) -> FactorRounds:
    degree, half = len(factors), len(factors[0]) // 2
    bound = list(memory.elements(degree, half))
    addresses = [[array.data.ptr for array in arrays] for arrays in (factors, bound)]
    sources, targets = memory.upload(np.array(addresses, np.uint64))
    challenge = yield _sums(sources, None, half, 0)
    while half := half // 2:
        challenge = yield _sums(sources, targets, half, challenge)
        factors, sources = bound, targets
    return [factor[:2] for factor in factors]


def _sums(sources: Array, targets: Array | None, half: int, challenge: int) -> list[int]:
    """With targets, the first launch binds, and the point 0 is left out."""
    kernel, degree, mailboxes = MODULE["sum_round"], len(sources), []
    blocks = min(blocks_for(half, _THREADS), kernel.resident_blocks(_THREADS))
    infinity = max(degree, 2)
    for first in range(int(targets is not None), infinity + 1, _POINTS):
        count = min(infinity + 1 - first, _POINTS)
        arguments = sources, targets, degree, half, first, infinity, challenge
        mailboxes.append(start_sums(kernel, blocks, _THREADS, count, *arguments))
        if targets is not None:
            sources, targets = targets, None
    return [value for mailbox in mailboxes for value in field.to_ints(mailbox.read())]
