"""Byte strings of public length: a last axis of u8, whose leading axes are a batch."""

from typing import Any

import numpy as np

from binius_py import frontend as bn
from binius_py.frontend import u8


def sized(data: Any, name: str, *lengths: int) -> u8:
    """The words or the constant as u8, with one of the lengths if any is given."""
    words = u8(data)
    if not words.ndim:
        raise bn.CircuitError(f"{name} needs an axis of bytes")
    if lengths and words.shape[-1] not in lengths:
        wanted = " or ".join(f"{length:,}" for length in lengths)
        raise bn.CircuitError(f"{name} must have {wanted} bytes, not {words.shape[-1]:,}")
    return words


def aligned(*strings: Any) -> list[u8]:
    """The strings with the same leading axes. Each keeps its length."""
    parts = [u8(each) for each in strings]
    try:
        batch = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    except ValueError:
        shapes = [part.shape for part in parts]
        raise bn.CircuitError(f"byte strings of shapes {shapes} do not broadcast") from None
    return [bn.broadcast_to(part, (*batch, part.shape[-1])) for part in parts]


def joined(*strings: Any) -> u8:
    return bn.concatenate(aligned(*strings), axis=-1)


def in_blocks(data: u8, size: int) -> u8:
    """Filled with zeros to whole blocks, whose number is a new first axis."""
    *batch, length = data.shape
    count = -(-length // size)
    filled = joined(data, bytes(count * size - length))
    return bn.moveaxis(filled.reshape(*batch, count, size), -2, 0)
