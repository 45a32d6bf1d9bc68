"""The NTT library's CPU backend. Every field is a subfield of F, and is computed on as such."""

from typing import Any

from binius_py.cpu.ntt import division, elementwise, linear, subfields
from binius_py.cpu.runtime import memory


class CpuTransforms:
    """Implements `core.transforms.Transforms`."""

    def upload(self, array: Any) -> Any:
        return array

    download = upload
    empty = staticmethod(memory.empty)
    forward, inverse = staticmethod(subfields.forward), staticmethod(subfields.inverse)
    linear_map = staticmethod(linear.linear_map)
    multiply, scale = staticmethod(elementwise.multiply), staticmethod(elementwise.scale)
    power, invert = staticmethod(elementwise.power), staticmethod(elementwise.invert)
    divide = staticmethod(division.divide)
