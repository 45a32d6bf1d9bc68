"""RSA signatures: RSASSA-PKCS1-v1_5 (RFC 8017) with SHA-256 and the exponent 65537."""

from binius_py import frontend as bn
from binius_py.circuits import bigint, modular
from binius_py.frontend import u8

EXPONENT = 65537
_SHA256_DIGEST_INFO = bytes.fromhex("3031300d060960864801650304020105000420")
_LEAST_BYTES = 11 + len(_SHA256_DIGEST_INFO) + 32


def rsa_verify(modulus: u8, digest: u8, signature: u8) -> None:
    """Asserts that the signature of the SHA-256 digest is valid. Leading axes are a batch.

    The modulus and the signature are big-endian and of one length: 256 bytes for RSA-2048.
    """
    n, s = bigint.from_bytes(modulus), bigint.from_bytes(signature)
    length = modulus.shape[-1]
    if length < _LEAST_BYTES or signature.shape[-1] != length or digest.shape[-1:] != (32,):
        raise bn.CircuitError(
            f"RSA needs a modulus and a signature of one length, at least {_LEAST_BYTES} bytes, "
            f"and a digest of 32; the shapes are {modulus.shape}, {signature.shape}, {digest.shape}"
        )
    well_formed = (modulus[..., 0] != 0) & modulus[..., -1].bit(0)
    bn.assert_true(well_formed, "the modulus must be odd, and its first byte cannot be 0")
    bn.assert_true(bigint.less(s, n), "the signature is not less than the modulus")
    prefix = b"\0\1".ljust(length - 33 - len(_SHA256_DIGEST_INFO), b"\xff")
    prefix += b"\0" + _SHA256_DIGEST_INFO
    encoded = bn.concatenate([bn.full((*digest.shape[:-1], len(prefix)), prefix, u8), digest], -1)
    message = "the signature is not valid"
    bn.assert_eq(modular.power(s, EXPONENT, n), bigint.from_bytes(encoded), message)
