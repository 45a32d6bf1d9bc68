"""ChaCha20 (RFC 8439)."""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.messages import Ending, cut, shape_of, steps
from binius_py.frontend import u8, u32

_CONSTANTS = u8(b"expand 32-byte k").view(u32)


@bn.chip
def chacha20_block(
    key: Annotated[u32, 8], counter: u32, nonce: Annotated[u32, 3]
) -> Annotated[u32, 16]:
    """One block of the key stream."""
    start = bn.concatenate([_CONSTANTS, key, counter[None], nonce])
    a, b, c, d = start.reshape(4, 4)
    # Every second round works on diagonals, so the rows turn there and back.
    for turn in (-1, 1) * 10:
        for first, second in ((16, 12), (8, 7)):
            a = a + b
            d = (d ^ a).rotl(first)
            c = c + d
            b = (b ^ c).rotl(second)
        b, c, d = bn.roll(b, turn), bn.roll(c, 2 * turn), bn.roll(d, 3 * turn)
    return start + bn.concatenate([a, b, c, d])


@bn.chip
def chacha20_xor(
    key: Annotated[u32, 8], counter: u32, nonce: Annotated[u32, 3], block: Annotated[u32, 16]
) -> Annotated[u32, 16]:
    return block ^ chacha20_block(key, counter, nonce)


def chacha20(key: u8, nonce: u8, message: u8, counter: int = 1) -> u8:
    """Encrypts or decrypts the last axis, with a 32-byte key and a 12-byte nonce.

    The leading axes of the key, the nonce and the message broadcast.
    """
    batch = np.broadcast_shapes(key.shape[:-1], nonce.shape[:-1], shape_of(message)[:-1])
    length = message.shape[-1]
    blocks = cut(bn.broadcast_to(message, (*batch, length)), None, Ending(64)).data
    counters = steps(counter + np.arange(len(blocks)), len(batch))
    words = chacha20_xor(key.view(u32), counters, nonce.view(u32), blocks.view(u32))
    return bn.moveaxis(words.view(u8), 0, -2).reshape(*batch, 64 * len(blocks))[..., :length]
