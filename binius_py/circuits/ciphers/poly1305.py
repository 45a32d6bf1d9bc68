"""Poly1305, and its use with ChaCha20 (RFC 8439)."""

from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.byte_strings import aligned, in_blocks, joined, sized
from binius_py.circuits.ciphers.chacha import chacha20
from binius_py.frontend import u8, u32, u64

_PRIME = 2**130 - 5
_CLAMP = [0x0FFFFFFF, 0x0FFFFFFC, 0x0FFFFFFC, 0x0FFFFFFC]

Block = Annotated[u32, 4]
Total = Annotated[u32, 5]
"""Below 2^130 + 2^129, so it is at most one prime too large."""


def chacha20_poly1305_decrypt(
    key: u8, nonce: u8, ciphertext: u8, tag: u8, associated: u8 | bytes = b""
) -> u8:
    """As `aes_gcm_decrypt`, with a 32-byte key and a 12-byte nonce."""
    key, nonce, ciphertext, tag, associated = aligned(
        sized(key, "a ChaCha20 key", 32),
        sized(nonce, "a ChaCha20 nonce", 12),
        sized(ciphertext, "a ciphertext"),
        sized(tag, "a Poly1305 tag", 16),
        sized(associated, "associated data"),
    )
    # Block 0 of the key stream starts with the tag's key.
    stream = chacha20(key, nonce, joined(bytes(64), ciphertext), counter=0)
    lengths = u64([associated.shape[-1], ciphertext.shape[-1]]).view(u8)
    blocks = [in_blocks(part, 16) for part in aligned(associated, ciphertext, lengths)]
    expected = poly1305(stream[..., :32], bn.concatenate(blocks))
    bn.assert_eq(tag, expected, "the Poly1305 tag does not match")
    return stream[..., 64:]


def poly1305(key: u8, blocks: u8) -> u8:
    """The tag of whole 16-byte blocks, whose number is the first axis."""
    point, mask = key[..., :16].view(u32), key[..., 16:].view(u32)
    total, _ = bn.scan(
        lambda total, block: (_absorb(total, block, point), None),
        bn.zeros((*key.shape[:-1], 5), u32),
        blocks.view(u32),
    )
    return _finish(total, mask).view(u8)


@bn.chip
def _absorb(total: Total, block: Block, point: Block) -> Total:
    """(total + block + 2^128)·point, which is below 2^132·2^124, folded by 2^130 = 5."""
    factor, _ = bigint.add(total, bn.concatenate([block, u32([1])]))
    point &= _CLAMP
    # The mask changes nothing, but tells the compiler that the top limb is short.
    top = bigint.multiply(factor[4:] & 15, point)[:4]
    product = bigint.multiply(factor[:4], point)
    high, _ = bigint.add(product[4:], top)
    low = bn.concatenate([product[:4], high[:1] & 3])
    quotient = high >> 2 ^ bigint.number(high[1:], 4) << 30
    four_quotients = bn.concatenate([high[:1] & 0xFFFFFFFC, high[1:]])
    return bigint.add(bigint.add(low, quotient)[0], four_quotients)[0]


@bn.chip
def _finish(total: Total, mask: Block) -> Block:
    reduced, is_small = bigint.subtract(total, _PRIME)
    return bigint.add(bn.where(is_small, total, reduced)[:4], mask)[0]
