"""Cuts a message into padded blocks, and runs a compression function over them.

Every hash takes an optional `length`. With it, the message is the first `length` bytes of the
array, and the circuit's size shows only the array's length. The rest is asserted to be zero: no
digest covers it, so a circuit that read it would read what the prover likes. `ignore_rest=True`
drops that assertion. A `Text` brings its own length.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.text.strings import Text
from binius_py.core import limits
from binius_py.frontend import u1, u8, u32, u64

Message = u8 | Text

_MOST_BLOCKS = 1 << 23
"""More than a proof holds. It refuses a huge message before constants are made for each block."""

_REST_IS_NOT_ZERO = (
    "the bytes past a message's length must be zero: fill the array with zeros, "
    "or pass ignore_rest=True if the circuit never reads them"
)


class Ending(NamedTuple):
    """After the message come `marker`, zeros, and the bit count in `count_bytes` bytes. The last
    block's last byte is then XORed with `final`.
    """

    block_bytes: int
    marker: bytes = b""
    count_bytes: int = 0
    order: Literal["big", "little"] = "little"
    final: int = 0

    @property
    def overhead(self) -> int:
        return len(self.marker) + self.count_bytes


class Blocks(NamedTuple):
    """Both have the block's number as their first axis. `last` marks the message's last block."""

    data: Any
    last: u1 | None

    def view(self, dtype: type[bn.Words], order: Literal["big", "little"] = "little") -> "Blocks":
        return Blocks(self.data.view(dtype, order), self.last)


def unpacked(message: Message, length: u32 | None) -> tuple[u8, u32 | None]:
    if not isinstance(message, Text):
        return message, length
    if length is not None:
        raise bn.CircuitError("a Text has its own length; to hash a part of it, take a slice")
    return message.data, message.length


def cut(message: Message, length: u32 | None, padding: Ending, ignore_rest: bool = False) -> Blocks:
    message, length = unpacked(message, length)
    *batch, capacity = shape_of(message)
    size = padding.block_bytes
    count = max(-(-(capacity + padding.overhead) // size), 1)
    limits.check(count, _MOST_BLOCKS, "blocks in a message")
    tail = bytearray(count * size - capacity)
    if length is None and padding.marker:
        tail[: len(padding.marker)] = padding.marker
        if padding.count_bytes:
            tail[-padding.count_bytes :] = (8 * capacity).to_bytes(
                padding.count_bytes, padding.order
            )
        tail[-1] ^= padding.final
    padded = bn.concatenate([message, bn.full((*batch, len(tail)), bytes(tail), u8)], axis=-1)
    blocks = bn.moveaxis(padded.reshape(*batch, count, size), -2, 0)
    if length is None:
        return Blocks(blocks, None)
    length = checked_length(message, length)
    starts = steps(np.arange(0, size * count, size, dtype=np.uint32), len(batch))
    return Blocks(*_pad(blocks, starts, length, padding, ignore_rest))


def shape_of(message: u8) -> tuple[int, ...]:
    if not isinstance(message, u8) or not message.ndim:
        raise bn.CircuitError("a message must be u8 words, with an axis of bytes")
    return message.shape


def checked_length(message: u8, length: u32) -> u32:
    """One length for each message of the batch, asserted to be within the array."""
    bn.assert_true(length <= message.shape[-1], "a message's length is past the end of its array")
    return bn.broadcast_to(length, message.shape[:-1])


def steps(values: Any, batch_axes: int) -> u32:
    """A constant for each block, shaped to broadcast over the batch."""
    return u32(np.reshape(values, (-1, *[1] * batch_axes)))


@bn.chip
def _pad(
    block: Annotated[u8, None], start: u32, length: u32, padding: Ending, ignore_rest: bool
) -> tuple[u8, u1]:
    size = padding.block_bytes
    reach = bn.where(length < start, 0, bn.minimum(length - start, size) + 1).astype(u8)
    up_to_end = reach > np.arange(size + 1)  # byte i is in the message, or just after it
    given, block = block, bn.where(up_to_end[1:], block, 0)
    if not ignore_rest:
        bn.assert_eq(block, given, _REST_IS_NOT_ZERO)
    if padding.marker:
        block ^= bn.where(up_to_end[:-1] ^ up_to_end[1:], u8(padding.marker), 0)
    last = bn.maximum(length + padding.overhead, 1) - 1 - start < size
    trailer = bn.zeros(size - 8, u8), u8(bytes(7) + bytes([padding.final]))
    if padding.count_bytes:
        trailer = trailer[0], (length.astype(u64) << 3)[None].view(u8, padding.order)
    return block ^ bn.where(last, bn.concatenate(trailer), 0), last


def absorb(compress: Callable[..., Any], initial: Any, blocks: Blocks, *others: Any) -> Any:
    """The state after the last block. `others` give further arguments for each block."""
    state = bn.broadcast_to(initial, (*blocks.data.shape[1:-1], initial.shape[-1]))
    keep = blocks.last is not None

    def step(state: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
        state = compress(state, *arguments)
        return state, state if keep else None

    state, states = bn.scan(step, state, (blocks.data, *others))
    return state if blocks.last is None else bn.where(blocks.last[..., None], states, 0).xor(0)
