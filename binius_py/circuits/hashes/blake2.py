"""BLAKE2s-256 (RFC 7693), unkeyed."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.messages import Ending, Message, absorb, cut, steps, unpacked
from binius_py.circuits.hashes.sha2 import IV, IV_WORDS
from binius_py.frontend import u1, u8, u32

_SIGMA = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d "
    "2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0"
)
_INITIAL = u32([IV_WORDS[0] ^ 0x01010020, *IV_WORDS[1:]])  # depth 1, fan-out 1, no key, 32 bytes


def mix_rounds(state: u32, last_row: u32, schedule: Iterable[u32]) -> tuple[u32, u32]:
    """The rounds that BLAKE2s and BLAKE3 share, with a block's words for each.

    Gives the XOR of the two halves of the result, and its second half.
    """
    a, b, c, d = state[:4], state[4:], IV[:4], last_row
    for block in schedule:
        # The second half of a round works on diagonals, so the rows turn there and back.
        for words, turn in ((block[:8], -1), (block[8:], 1)):
            for word, first, second in ((words[0::2], 16, 12), (words[1::2], 8, 7)):
                a = a + word + b
                d = (d ^ a).rotr(first)
                c = c + d
                b = (b ^ c).rotr(second)
            b, c, d = bn.roll(b, turn), bn.roll(c, 2 * turn), bn.roll(d, 3 * turn)
    return bn.concatenate([a ^ c, b ^ d]), bn.concatenate([c, d])


@bn.chip
def blake2s_compress(
    state: Annotated[u32, 8], block: Annotated[u32, 16], count: u32, last: u1
) -> Annotated[u32, 8]:
    """`count` is the message's bytes so far."""
    row = IV[4:] ^ bn.stack([count, u32(0), bn.where(last, ~u32(0), 0), u32(0)])
    schedule = (block[[int(digit, 16) for digit in order]] for order in _SIGMA.split())
    return state ^ mix_rounds(state, row, schedule)[0]


def blake2s(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 32-byte digest of the last axis, for each entry of the leading axes."""
    message, length = unpacked(message, length)
    blocks = cut(message, length, Ending(64), ignore_rest)
    ends = np.arange(64, 64 * len(blocks.data) + 1, 64, dtype=np.uint32)
    last: Any = blocks.last
    if length is None:
        counts, last = u32(np.minimum(ends, message.shape[-1])), u1(ends == ends[-1])
    else:
        counts = bn.minimum(steps(ends, message.ndim - 1), length)
    return absorb(blake2s_compress, _INITIAL, blocks.view(u32), counts, last).view(u8)
