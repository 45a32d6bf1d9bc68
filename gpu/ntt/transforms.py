"""The NTT library's operations on the GPU, as `core.transforms` defines them."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import Any

from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.core.transforms import Division
from binius_py.gpu.ntt import elements
from binius_py.gpu.ntt.passes import ntt_for
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for

_THREADS = 256
_BATCH = 8
_LOG_TILE = 11
_MAX_STEPS = 256


@cache
def module(name: str, bits: int) -> Module:
    return Module.from_file(name, **elements.defines(bits))


def _elementwise(name: str, field: Field, source: Array, target: Array, *args: Any) -> None:
    count = 8 * source.nbytes // field.bits
    kernel = module("ntt/elementwise.cu", field.bits)[name]
    kernel(blocks_for(count, _THREADS * _BATCH), _THREADS, source, target, count, *args)


class GpuTransforms:
    empty = staticmethod(memory.empty)
    upload = staticmethod(memory.upload)
    download = staticmethod(memory.download)

    def forward(self, field: Field, source: Array, target: Array, start: int) -> None:
        ntt_for(field, source.shape[1]).forward(source, target, start)

    def inverse(self, field: Field, source: Array, target: Array, start: int) -> None:
        ntt_for(field, source.shape[1]).inverse(source, target, start)

    def linear_map(
        self, field: Field, images: tuple[int, ...], source: Array, target: Array
    ) -> None:
        _elementwise("linear_map", field, source, target, elements.map_table(field, images))

    def multiply(self, field: Field, a: Array, b: Array, target: Array) -> None:
        _elementwise("product", field, a, target, b, len(b))

    def power(self, field: Field, source: Array, exponent: int, target: Array) -> None:
        _elementwise("power", field, source, target, exponent)

    def invert(self, field: Field, source: Array, target: Array) -> None:
        _elementwise("invert", field, source, target, 2**field.bits - 2)

    def scale(self, field: Field, array: Array, factor: int, shift: int) -> None:
        length, squares = array.shape[1], [factor]
        while length >> shift + len(squares) > 1:
            squares.append(field.mul(squares[-1], squares[-1]))
        _elementwise("scale", field, array, array, length, shift, field.to_array(squares))

    def divide(self, field: Field, array: Array, steps: Sequence[Division], undo: bool) -> None:
        kernels, count = module("ntt/division.cu", field.bits), len(array) * array.shape[1]
        ordered = reversed(steps) if undo else steps
        for in_tile, group in itertools.groupby(ordered, lambda step: step[0] < _LOG_TILE):
            if not in_tile:
                for high, low in group:
                    blocks = blocks_for(count // 2, _THREADS)
                    kernels["divide"](blocks, _THREADS, array, count, high, low, int(undo))
                continue
            while some := list(itertools.islice(group, _MAX_STEPS)):
                blocks, packed = blocks_for(count, 1 << _LOG_TILE), b"".join(map(bytes, some))
                kernels["divide_tiles"](
                    blocks, _THREADS, array, count, packed, len(some), int(undo)
                )
