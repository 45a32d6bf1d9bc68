"""AES-GCM (NIST SP 800-38D). GHASH works in the proof's own field, so it needs no gates."""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.byte_strings import aligned, in_blocks, joined, sized
from binius_py.circuits.ciphers.aes import aes_block, aes_expand
from binius_py.circuits.hashes.messages import steps
from binius_py.frontend import u1, u8, u16, u32, u64

Block = Annotated[u8, 16]
Element = Annotated[u64, 2]


def aes_gcm_decrypt(
    key: u8, nonce: u8, ciphertext: u8, tag: u8, associated: u8 | bytes = b""
) -> u8:
    """The plaintext. It asserts that the 16-byte tag is right. The key has 16 or 32 bytes.

    The leading axes of all five broadcast. A tag does not commit to its key: whoever chooses a
    ciphertext can make it valid under two keys.
    """
    keys = aes_expand(sized(key, "an AES key", 16, 32))
    key, nonce, ciphertext, tag, associated = aligned(
        key,
        sized(nonce, "a nonce"),
        sized(ciphertext, "a ciphertext"),
        sized(tag, "an AES-GCM tag", 16),
        sized(associated, "associated data"),
    )
    if not nonce.shape[-1]:
        raise bn.CircuitError("an AES-GCM nonce cannot be empty")
    hash_key = _add_block(bn.zeros(2, u64), _apply_stream(keys, bytes(16), 0, bytes(16)))
    if nonce.shape[-1] == 12:
        first = joined(nonce, b"\0\0\0\1")
    else:
        first = _ghash(hash_key, nonce[..., :0], nonce)
    expected = _apply_stream(keys, first, 0, _ghash(hash_key, associated, ciphertext))
    bn.assert_eq(tag, expected, "the AES-GCM tag does not match")

    *batch, length = ciphertext.shape
    if not length:
        return ciphertext
    blocks = in_blocks(ciphertext, 16)
    blocks = _apply_stream(keys, first, steps(1 + np.arange(len(blocks)), len(batch)), blocks)
    return bn.moveaxis(blocks, 0, -2).reshape(*batch, -1)[..., :length]


@bn.chip
def _apply_stream(keys: Annotated[u16, None, 8], first: Block, number: u32, block: Block) -> Block:
    """The counter is the last four bytes, and wraps without a carry into the others."""
    counter = first[12:].view(u32, "big") + number
    return block ^ aes_block(keys, joined(first[:12], counter.view(u8, "big")))


def _ghash(hash_key: u64, associated: u8, data: u8) -> u8:
    lengths = u64([8 * associated.shape[-1], 8 * data.shape[-1]]).view(u8, "big")
    blocks = bn.concatenate([in_blocks(part, 16) for part in aligned(associated, data, lengths)])

    def step(total: u64, block: u8) -> tuple[u64, None]:
        return bn.field_mul(_add_block(total, block), hash_key), None

    total, _ = bn.scan(step, bn.zeros((*data.shape[:-1], 2), u64), blocks)
    return _to_block(total)


def _reflected(block: u8) -> u8:
    """GCM puts the lowest power of X in a byte's top bit."""
    return block.view(u1).reshape(16, 8)[:, ::-1].ravel().view(u8)


@bn.chip
def _add_block(total: Element, block: Block) -> Element:
    return total ^ _reflected(block).view(u64)


@bn.chip
def _to_block(element: Element) -> Block:
    return _reflected(element.view(u8))
