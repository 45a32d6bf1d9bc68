"""RSA signatures (RFC 8017), of up to 16,384 bits: RSASSA-PKCS1-v1_5 and RSASSA-PSS."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs
from binius_py.circuits.byte_strings import joined, sized
from binius_py.circuits.hashes.sha2 import sha256, sha384, sha512
from binius_py.circuits.signatures.powers import power
from binius_py.core import limits
from binius_py.frontend import u8

Hash = Callable[..., u8]
Bytes = Annotated[u8, None]

EXPONENT = 65537
_MOST_BYTES = 2048
_INVALID = "the signature is not valid"

# Each hash's DigestInfo, up to the digest. Its last byte is the digest's length.
_DIGEST_INFO: dict[Hash, bytes] = {
    sha256: bytes.fromhex("3031300d060960864801650304020105000420"),
    sha384: bytes.fromhex("3041300d060960864801650304020205000430"),
    sha512: bytes.fromhex("3051300d060960864801650304020305000440"),
}


def rsa_verify(
    modulus: u8, digest: u8, signature: u8, hash: Hash = sha256, *, exponent: int = EXPONENT
) -> None:
    """Asserts that the PKCS#1 v1.5 signature of the digest is valid. Leading axes are a batch.

    The modulus and the signature are big-endian and of one length: 256 bytes for RSA-2048.
    """
    digest = _checked_digest(digest, hash)
    size, info = digest.shape[-1], _DIGEST_INFO[hash]
    encoded = _opened(modulus, signature, exponent, 11 + len(info) + size)
    prefix = b"\0\1".ljust(encoded.shape[-1] - size - len(info) - 1, b"\xff") + b"\0" + info
    check_pkcs1(encoded, digest, prefix)


@bn.chip
def check_pkcs1(encoded: Bytes, digest: Bytes, prefix: bytes) -> None:
    bn.assert_eq(encoded, bn.concatenate([u8(prefix), digest]), _INVALID)


def rsa_pss_verify(
    modulus: u8,
    digest: u8,
    signature: u8,
    hash: Hash = sha256,
    *,
    salt_length: int | None = None,
    exponent: int = EXPONENT,
) -> None:
    """As `rsa_verify`, for a PSS signature whose mask is MGF1 with the same hash.

    The salt has exactly `salt_length` bytes, which by default is the digest's length.
    """
    modulus, digest = sized(modulus, "a modulus"), _checked_digest(digest, hash)
    size = digest.shape[-1]
    salt_length = size if salt_length is None else salt_length
    if not isinstance(salt_length, int) or salt_length < 0:
        raise bn.CircuitError("salt_length must be a Python int of 0 or more")
    encoded = _opened(modulus, signature, exponent, size + salt_length + 2)
    seed = encoded[..., -size - 1 : -1]
    mask = _mgf1(seed, encoded.shape[-1] - size - 1, hash)
    block = unmask_pss(encoded, mask, modulus[..., 0], salt_length)
    salt = block[..., block.shape[-1] - salt_length :]
    bn.assert_eq(hash(joined(bytes(8), digest, salt)), seed, _INVALID)


@bn.chip
def unmask_pss(encoded: Bytes, mask: Bytes, top: u8, salt_length: int) -> u8:
    """The data block: zeros, a 1 and the salt. `top` is the modulus's first byte.

    The encoding has one bit fewer than the modulus. So if `top` is 1, it starts a byte later.
    """
    allowed = top >> 1
    for shift in (1, 2, 4):
        allowed |= allowed >> shift
    bn.assert_eq(encoded[0] & ~allowed, 0, _INVALID)
    bn.assert_eq(encoded[-1], 0xBC, _INVALID)
    mask = bn.where(top == 1, bn.roll(mask, 1), mask)
    block = encoded[: len(mask)] ^ bn.concatenate([mask[:1] & allowed, mask[1:]])
    padding = b"\1".rjust(len(block) - salt_length, b"\0")
    bn.assert_eq(block[: len(padding)], u8(padding), _INVALID)
    return block


def _mgf1(seed: u8, length: int, hash: Hash) -> u8:
    counters = np.arange(-(-length // seed.shape[-1]), dtype=">u4")[:, None].view(np.uint8)
    digests = hash(joined(seed[..., None, :], u8(counters)))
    return digests.reshape(*seed.shape[:-1], -1)[..., :length]


def _checked_digest(digest: u8, hash: Hash) -> u8:
    if hash not in _DIGEST_INFO:
        raise bn.CircuitError("RSA's hash must be circuits.sha256, sha384 or sha512")
    return sized(digest, f"a digest with hash={hash.__name__}", _DIGEST_INFO[hash][-1])


def _opened(modulus: u8, signature: u8, exponent: int, least_bytes: int) -> u8:
    """The signature to the power of the exponent, in as many bytes as the modulus has."""
    modulus, signature = sized(modulus, "a modulus"), sized(signature, "a signature")
    length = modulus.shape[-1]
    limits.check(length, _MOST_BYTES, "bytes in an RSA modulus")
    if length < least_bytes or signature.shape[-1] != length:
        raise bn.CircuitError(
            f"RSA needs a modulus and a signature of one length, here at least {least_bytes} "
            f"bytes; the shapes are {modulus.shape} and {signature.shape}"
        )
    if not isinstance(exponent, int) or exponent < 3 or exponent % 2 == 0:
        raise bn.CircuitError("RSA's exponent must be an odd Python int of 3 or more")
    n, s = bigint.from_bytes(modulus), bigint.from_bytes(signature)
    check_operands(n, s, modulus[..., 0])
    return bigint.to_bytes(power(s, exponent, n))[..., -length:]


@bn.chip
def check_operands(modulus: Limbs, signature: Limbs, top: u8) -> None:
    well_formed = (top != 0) & modulus[0].bit(0)
    bn.assert_true(well_formed, "the modulus must be odd, and its first byte cannot be 0")
    bn.assert_true(bigint.less(signature, modulus), "the signature is not less than the modulus")
