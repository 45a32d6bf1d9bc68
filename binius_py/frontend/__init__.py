"""Words, tracing and links: from plain Python to a compiled system."""

from binius_py.core.errors import CircuitError
from binius_py.frontend.language.annotations import Private, Public
from binius_py.frontend.language.buses import Bus
from binius_py.frontend.language.chips import chip
from binius_py.frontend.language.circuits import Circuit, circuit
from binius_py.frontend.language.fields import field_mul
from binius_py.frontend.language.functions import (
    add_carry,
    assert_eq,
    assert_true,
    broadcast_to,
    concatenate,
    dynamic_slice,
    full,
    less_signed,
    maximum,
    minimum,
    moveaxis,
    mul_wide,
    roll,
    shift_right_signed,
    stack,
    sub_borrow,
    where,
    zeros,
)
from binius_py.frontend.language.hints import hint
from binius_py.frontend.language.memory import Memory, bincount, take_along_axis
from binius_py.frontend.language.scans import scan
from binius_py.frontend.language.sorting import argsort, assert_permutation, sort
from binius_py.frontend.language.words import Words, i8, i16, i32, i64, u1, u8, u16, u32, u64
from binius_py.frontend.linking.compiled import Compiled

__all__ = [
    "Bus",
    "Circuit",
    "CircuitError",
    "Compiled",
    "Memory",
    "Private",
    "Public",
    "Words",
    "add_carry",
    "argsort",
    "assert_eq",
    "assert_permutation",
    "assert_true",
    "bincount",
    "broadcast_to",
    "chip",
    "circuit",
    "concatenate",
    "dynamic_slice",
    "field_mul",
    "full",
    "hint",
    "i8",
    "i16",
    "i32",
    "i64",
    "less_signed",
    "maximum",
    "minimum",
    "moveaxis",
    "mul_wide",
    "roll",
    "scan",
    "shift_right_signed",
    "sort",
    "stack",
    "sub_borrow",
    "take_along_axis",
    "u1",
    "u8",
    "u16",
    "u32",
    "u64",
    "where",
    "zeros",
]
