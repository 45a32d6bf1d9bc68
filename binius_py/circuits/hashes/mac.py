"""HMAC (RFC 2104), over any hash of the library."""

from collections.abc import Callable

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake2 import blake2s
from binius_py.circuits.hashes.blake3 import blake3
from binius_py.circuits.hashes.keccak import keccak256, sha3_256
from binius_py.circuits.hashes.messages import Message, checked_length, shape_of, unpacked
from binius_py.circuits.hashes.ripemd import ripemd160
from binius_py.circuits.hashes.sha2 import sha256, sha384, sha512
from binius_py.frontend import u8, u32

_BLOCK_BYTES: dict[Callable[..., u8], int] = {
    **dict.fromkeys((sha256, blake3, blake2s, ripemd160), 64),
    sha384: 128,
    sha512: 128,
    sha3_256: 136,
    keccak256: 136,
}


def hmac(
    key: u8,
    message: Message,
    length: u32 | None = None,
    hash: Callable[..., u8] = sha256,
    *,
    ignore_rest: bool = False,
) -> u8:
    """The tag of the last axis. The leading axes of the key and the message broadcast."""
    if hash not in _BLOCK_BYTES:
        raise bn.CircuitError("HMAC needs one of the library's own hashes, to know its block size")
    message, length = unpacked(message, length)
    size = _BLOCK_BYTES[hash]
    if shape_of(key)[-1] > size:
        key = hash(key)
    batch = np.broadcast_shapes(key.shape[:-1], shape_of(message)[:-1])

    def keyed(pad: int, data: u8) -> u8:
        parts = key ^ pad, bn.full(size - key.shape[-1], pad, u8), data
        return bn.concatenate([bn.broadcast_to(p, (*batch, p.shape[-1])) for p in parts], axis=-1)

    if length is not None:
        # The hash checks only length + size, which could wrap round.
        length = checked_length(message, length) + size
    return hash(keyed(0x5C, hash(keyed(0x36, message), length, ignore_rest=ignore_rest)))
