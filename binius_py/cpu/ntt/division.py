"""Divisions by x^(2^high) + x^(2^low). They only add coefficients, so they work on bytes.

Consecutive divisions of short runs are made together, on a piece that stays in cache.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.core.field import BYTES, ceil_log2
from binius_py.core.transforms import Division
from binius_py.cpu.runtime import simd
from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, U8, VECTOR_BYTES
from binius_py.cpu.runtime.threads import parallel_for

_LOG_PIECE = 18


def divide(field: Field, array: Array, steps: Sequence[Division], undo: bool) -> None:
    log_size = ceil_log2(field.bits // 8)
    in_bytes = [(high + log_size, low + log_size) for high, low in steps][:: -1 if undo else 1]
    for log_piece, group in groupby(in_bytes, lambda step: max(step[0] + 1, _LOG_PIECE)):
        sizes, piece = 1 << np.array(list(group), np.int64), 1 << log_piece
        parallel_for(_divide, array.nbytes, piece, array, piece, sizes, len(sizes), undo)


@kernel
def _divide(start: int, stop: int, data: U8, piece: int, sizes: I64, steps: int, undo: int) -> None:
    for first in range(start, stop, piece):
        for step in range(steps):
            high, low = sizes[2 * step], sizes[2 * step + 1]
            for part in range(2):
                # The quotient's top goes into its own bottom, and then the rest goes below it.
                at, count = (high, low) if part == undo else (low, high - low)
                for run in range(first + at, simd.least(first + piece, stop), 2 * high):
                    _add_bytes(data + run, data + (run + high - low), count)


@helper
def _add_bytes(target: U8, source: U8, count: int) -> None:
    if count & VECTOR_BYTES - 1 == 0:
        for i in range(0, count, VECTOR_BYTES):
            simd.store(target, i, simd.load(target, i) ^ simd.load(source, i))
    elif count & BYTES - 1 == 0:
        for i in range(count // BYTES):
            simd.as_elems(target)[i] ^= simd.as_elems(source)[i]
    else:
        for i in range(count):
            target[i] ^= source[i]
