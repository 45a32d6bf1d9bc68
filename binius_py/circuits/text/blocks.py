"""Runs of bytes as rows of a chip, so that a chip's size does not follow a text's capacity."""

from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.frontend import u1, u8, u32

BLOCK = 32


def resized(data: Any, size: int) -> Any:
    """The last axis, cut or filled with zeros."""
    if size <= data.shape[-1]:
        return data[..., :size]
    zeros = bn.zeros((*data.shape[:-1], size - data.shape[-1]), type(data))
    return bn.concatenate([data, zeros], axis=-1)


def split(data: Any, size: int = BLOCK) -> tuple[Any, u32]:
    """The last axis as one block or more, and where each starts."""
    count = max(-(-data.shape[-1] // size), 1)
    blocks = resized(data, count * size).reshape(*data.shape[:-1], count, size)
    return blocks, u32(size * np.arange(count))


def joined(blocks: Any, size: int) -> Any:
    """Undoes `split`, for a last axis of that size."""
    return blocks.reshape(*blocks.shape[:-2], blocks.shape[-2] * blocks.shape[-1])[..., :size]


def inside(start: u32, length: u32, size: int = BLOCK) -> u1:
    """In a chip: which of `size` bytes from `start` come before `length`. `size` is below 256."""
    left, past = bn.sub_borrow(length, start)
    reach = bn.where(past, 0, bn.where(left >> 8 == 0, left.astype(u8), 255))
    return reach > np.arange(size)


def window(data: u8, start: u32, size: int) -> u8:
    """`size` bytes from `start`, with zeros past the data's end. The start may be that end.

    It shifts by whole blocks, with a row for each column of them, and then within blocks. Each
    word of a column is a link of its own, so wider words compile faster but lengthen the chip.
    """
    columns = split(data)[0].view(u32).swapaxes(-1, -2)
    moved = _shift_blocks(columns, start[..., None], max(-(-size // BLOCK), 1) + 1)
    blocks = moved.swapaxes(-1, -2).view(u8)
    shifted = _shift_bytes(blocks[..., :-1, :], blocks[..., 1:, :], start[..., None])
    return joined(shifted, size)


@bn.chip
def _shift_blocks(column: Annotated[u32, None], start: u32, count: int) -> u32:
    return bn.dynamic_slice(resized(column, len(column) + count), start // BLOCK, count)


@bn.chip
def _shift_bytes(block: Annotated[u8, BLOCK], following: Annotated[u8, BLOCK], start: u32) -> u8:
    return bn.dynamic_slice(bn.concatenate([block, following[:-1]]), start % BLOCK, BLOCK)
