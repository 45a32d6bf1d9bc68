"""Operations on flat vectors of elements."""

import numpy as np

from binius_py.core.backend import Array, Host, Point
from binius_py.core.field import Elements, ceil_log2
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.runtime.sums import SWEEP_ELEMENTS, SWEEP_THREADS, pack, suits_host, summed

MODULE = Module.from_file("sumcheck/vectors.cu")
_THREADS = 256


def monomials(host: Host, point: Point, length: int) -> Array:
    if suits_host(length):
        return host.monomials(point, length)
    out, blocks = memory.elements(length), blocks_for(length, SWEEP_ELEMENTS)
    MODULE["monomials"](blocks, SWEEP_THREADS, out, length, pack(point[: ceil_log2(length)]))
    return out


def dot(host: Host, matrix: Array, vector: Array) -> Elements:
    rows, length = matrix.shape[:2]
    if not rows * length:
        return np.zeros((rows, 2), np.uint64)
    if memory.on_host(matrix) and memory.on_host(vector):
        return host.dot(matrix, vector)
    kernel = MODULE["dot"]
    shares = min(blocks_for(length, 4 * _THREADS), kernel.resident_blocks(_THREADS) // rows or 1)
    return summed(kernel, rows * shares, _THREADS, rows, matrix, vector, length)


def add_scaled(host: Host, x: Array, scale: int, y: Array) -> Array:
    if memory.on_host(x) and memory.on_host(y) and suits_host(len(x)):
        return host.add_scaled(x, scale, y)
    x = memory.upload(x)
    MODULE["add_scaled"](blocks_for(len(x), _THREADS), _THREADS, x, scale, y, len(x))
    return x
