"""The NTT library's CPU backend. Every field is a subfield of F, where most work is done."""

from typing import Any

from binius_py.cpu.ntt import division, elementwise, linear, subfields
from binius_py.cpu.runtime import memory
from binius_py.cpu.sumcheck import factors


class CpuTransforms:
    """Implements `core.transforms.Transforms`."""

    def upload(self, array: Any) -> Any:
        return array

    download = upload
    empty = staticmethod(memory.empty)
    forward, inverse = staticmethod(subfields.forward), staticmethod(subfields.inverse)
    linear_map = staticmethod(linear.linear_map)
    multiply = staticmethod(elementwise.multiply)
    power, invert = staticmethod(elementwise.power), staticmethod(elementwise.invert)
    divide = staticmethod(division.divide)
    factor_rounds = staticmethod(factors.factor_rounds)
