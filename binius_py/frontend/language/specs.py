"""Checks the shapes and constants that a caller asks a circuit to be traced for."""

import math
from collections.abc import Mapping
from typing import Any

from binius_py.core import limits
from binius_py.core.definition import Definition, Parameter, fits, show_pattern
from binius_py.core.errors import InputError, TooLarge
from binius_py.core.system import Slot
from binius_py.frontend.linking.maps import Shape

Constants = tuple[tuple[str, int], ...]


def specify(
    circuit: Definition,
    shapes: Mapping[str, Shape],
    constants: Mapping[str, int],
    batch: bool = False,
) -> tuple[tuple[Slot, ...], Constants]:
    """Each input's shape and each constant's value, in the circuit's order."""
    arrays = [p for p in circuit.parameters if p.kind != "constant"]
    numbers = [p for p in circuit.parameters if p.kind == "constant"]
    for given, known, what in ((shapes, arrays, "input"), (constants, numbers, "constant")):
        for name in given:
            if all(name != p.name for p in known):
                raise InputError(f"circuit {circuit.name} has no {what} {name!r}")
    slots = tuple(
        Slot(p.name, p.width, _shape(p, shapes.get(p.name, p.shape), batch), p.signed)
        for p in arrays
    )
    values = tuple((p.name, _constant(p, constants.get(p.name, p.default))) for p in numbers)
    return slots, values


def _shape(parameter: Parameter, shape: Any, batch: bool) -> Shape:
    """A `batch` is proved in parts, so it may be larger than one input can be."""
    name, pattern = parameter.name, parameter.shape
    if not isinstance(shape, tuple | list | None):
        raise InputError(f"the shape of input {name} must be a tuple, not {type(shape).__name__}")
    if shape is None or None in shape or ... in shape:
        raise InputError(f"the shape of input {name} is missing")
    limits.check(len(shape), limits.AXES, f"axes in input {name}")
    if any(type(n) is not int or n < 0 for n in shape):
        raise InputError(f"the shape of input {name} must be whole numbers of 0 or more")
    limits.check(
        math.prod(filter(None, shape[batch:])), limits.PRIVATE_BYTES, f"words in input {name}"
    )
    if batch and pattern and isinstance(pattern[0], int):
        raise InputError(f"input {name} cannot be cut into parts: its annotation fixes its length")
    if pattern is not None and not fits(tuple(shape), pattern):
        raise InputError(
            f"input {name} must have shape {show_pattern(pattern)}, not {tuple(shape)}"
        )
    return tuple(shape)


def _constant(parameter: Parameter, value: Any) -> int:
    if value is None:
        raise InputError(f"constant {parameter.name} is missing")
    if type(value) is not int:
        raise InputError(f"constant {parameter.name} must be an int, not {type(value).__name__}")
    if abs(value) > limits.CONSTANT:
        raise TooLarge(f"constant {parameter.name} is past the limit of 2^64; make it an input")
    return value
