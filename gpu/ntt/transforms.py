"""The NTT library's operations on the GPU, as `core.transforms` defines them."""

from functools import cache
from typing import Any

from binius_py.core.backend import Array
from binius_py.core.domains import Field
from binius_py.gpu.ntt import division, elements
from binius_py.gpu.ntt.passes import ntt_for
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module, blocks_for
from binius_py.gpu.sumcheck import factors

_THREADS = 256
_BATCH = 8


@cache
def module(bits: int) -> Module:
    return Module.from_file("ntt/elementwise.cu", **elements.defines(bits))


def _elementwise(name: str, field: Field, source: Array, target: Array, *args: Any) -> None:
    count = 8 * source.nbytes // field.bits
    kernel = module(field.bits)[name]
    kernel(blocks_for(count, _THREADS * _BATCH), _THREADS, source, target, count, *args)


class GpuTransforms:
    empty = staticmethod(memory.empty)
    upload = staticmethod(memory.upload)
    download = staticmethod(memory.download)
    divide = staticmethod(division.divide)
    factor_rounds = staticmethod(factors.factor_rounds)

    def forward(self, field: Field, source: Array, target: Array, start: int) -> None:
        ntt_for(field, source.shape[1], start + target.shape[1]).forward(source, target, start)

    def inverse(self, field: Field, source: Array, target: Array, start: int) -> None:
        ntt_for(field, source.shape[1], start + target.shape[1]).inverse(source, target, start)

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
