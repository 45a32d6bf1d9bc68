"""Transforms in any field and of any length, on the prover's NTT.

Rows that are in another basis than F's, or shorter than the NTT takes, pass through a buffer. Where
the CPU has GFNI, all but short rows of a tower field go to `gfni` instead.
"""

from functools import cache

import numpy as np

from binius_py.core import field as ghash
from binius_py.core.backend import Array
from binius_py.core.domains import LOG_DOMAIN, Field
from binius_py.core.field import Elements, ceil_log2
from binius_py.cpu.ntt import gfni
from binius_py.cpu.ntt.linear import embedding
from binius_py.cpu.ntt.sweeps import SHORTEST, Coset, transform
from binius_py.cpu.runtime import memory
from binius_py.cpu.runtime.threads import parallel_for

_BUFFER_ELEMENTS = 1 << 17


def forward(field: Field, source: Array, target: Array, start: int) -> None:
    _transform(field, source, target, start, inverse=False)


def inverse(field: Field, source: Array, target: Array, start: int) -> None:
    _transform(field, source, target, start, inverse=True)


def _transform(field: Field, source: Array, target: Array, start: int, inverse: bool) -> None:
    if gfni.applies(field, source.shape[1]):
        gfni.transform(field, source, target, start, inverse)
        return
    size, length = source.shape[1], target.shape[1]
    coset = Coset(_subspace_table(field), _lift_twiddles(field, field.subspace_values(start)))
    if length < SHORTEST:
        # Without twiddles, the layers that padding adds leave the first points as they are.
        coset.offsets[ceil_log2(length) :] = 0
    native = field.bits == ghash.BITS and field.to_polynomial is None
    if native and size >= SHORTEST:
        transform(target, source, coset, inverse)
        return

    maps = None if native else embedding(field.bits, field.to_polynomial)
    rows = max(_BUFFER_ELEMENTS // max(length, SHORTEST), 1)

    def run(first: int, stop: int) -> None:
        for row in range(first, stop, rows):
            given, out = (array[row : min(row + rows, stop)] for array in (source, target))
            if maps is not None:
                lifted = memory.elements(len(given), size)
                maps.lift(given, lifted)
                given = lifted
            if size < SHORTEST:
                given = np.pad(given, [(0, 0), (0, SHORTEST - size), (0, 0)])
            result = given if length <= given.shape[1] else memory.elements(len(given), length)
            transform(result, given, coset, inverse)
            if maps is None:
                out[:] = result[:, :length]
            else:
                maps.lower(np.ascontiguousarray(result[:, :length]), out)

    parallel_for(run, len(source), rows)


@cache
def _subspace_table(field: Field) -> Elements:
    table = np.zeros((LOG_DOMAIN, LOG_DOMAIN, 2), np.uint64)
    table[: field.log_domain] = [_lift_twiddles(field, row) for row in field.subspace_table]
    return table


def _lift_twiddles(field: Field, values: Array) -> Elements:
    lifted = np.zeros((LOG_DOMAIN, 2), np.uint64)
    if field.bits == ghash.BITS:
        lifted[:] = values
    else:
        embedding(field.bits).lift(values, lifted)
    return lifted
