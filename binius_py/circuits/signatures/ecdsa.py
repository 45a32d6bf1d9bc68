"""ECDSA over secp256k1 (SEC 1), and Ethereum's use of it. Leading axes are a batch."""

from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits import bigint, modular, secp256k1
from binius_py.circuits.curves import points
from binius_py.circuits.curves.parameters import Curve, curve_named
from binius_py.circuits.hashes.keccak import keccak256
from binius_py.circuits.secp256k1 import Element
from binius_py.circuits.secp256k1_ints import N
from binius_py.frontend import u1, u8, u32


def ecdsa_verify(public_key: u8, digest: u8, signature: u8, curve: str = "secp256k1") -> None:
    """Asserts that the signature (r, s) of the digest is valid for the key (x, y)."""
    if curve != "secp256k1":
        return _verify(u8(public_key), u8(digest), u8(signature), curve_named(curve))
    r, s, z = _scalars(digest, signature, 64)
    point, inverse = secp256k1.from_bytes(public_key), modular.inverse(s, N)
    total = secp256k1.combine(
        modular.multiply(z, inverse, N), modular.multiply(r, inverse, N), point
    )
    check_signature(total[..., 0, :], r)


def _verify(public_key: u8, digest: u8, signature: u8, curve: Curve) -> None:
    size, n = 4 * curve.limbs, curve.n
    _require_bytes(public_key, 2 * size, "a public key")
    _require_bytes(digest, size, "a digest")
    _require_bytes(signature, 2 * size, "a signature")
    pair = bigint.from_bytes(signature.reshape(*signature.shape[:-1], 2, size))
    in_range = bigint.less(0, pair) & bigint.less(pair, n)
    bn.assert_true(in_range, "r and s must be above 0 and below the group's order")
    r, inverse = pair[..., 0, :], modular.inverse(pair[..., 1, :], n)
    a, b = (modular.multiply(k, inverse, n) for k in (bigint.from_bytes(digest), r))
    total = points.combine(a, b, points.from_bytes(public_key, curve), curve)
    bn.assert_eq(modular.add(total[..., 0, :], 0, n), r, "the signature is not valid")


def ecdsa_recover(digest: u8, signature: u8) -> u8:
    """The key (x, y) for which the signature (r, s, v) is valid, as Ethereum's ecrecover finds it.

    Unsatisfiable if there is none.
    """
    r, s, z = _scalars(digest, signature, 65)
    point, inverse = secp256k1.lift(r, recovery_parity(signature[..., 64])), modular.inverse(r, N)
    a = modular.multiply(z, modular.subtract(0, inverse, N), N)
    key = secp256k1.combine(a, modular.multiply(s, inverse, N), point)
    bn.assert_true(~secp256k1.is_infinity(key), "the signature belongs to no key")
    return secp256k1.to_bytes(key)


def ethereum_address(public_key: u8) -> u8:
    """The 20-byte address of the key (x, y)."""
    _require_bytes(public_key, 64, "a public key")
    return keccak256(public_key)[..., 12:]


def _require_bytes(data: u8, length: int, what: str) -> None:
    if data.shape[-1:] != (length,):
        raise bn.CircuitError(f"{what} needs a last axis of {length} bytes, not {data.shape}")


def _scalars(digest: u8, signature: u8, length: int) -> tuple[u32, u32, u32]:
    _require_bytes(digest, 32, "a digest")
    _require_bytes(signature, length, "a signature")
    pair = bigint.from_bytes(signature[..., :64].reshape(*signature.shape[:-1], 2, 32))
    check_scalars(pair)
    return pair[..., 0, :], pair[..., 1, :], bigint.from_bytes(digest)


@bn.chip
def check_scalars(pair: Annotated[u32, 2, 8]) -> None:
    in_range = bigint.less(0, pair) & bigint.less(pair, N)
    bn.assert_true(in_range, "r and s must be above 0 and below the group's order")


@bn.chip
def check_signature(x: Element, r: Element) -> None:
    """Infinity has x = 0, so it fails too."""
    bn.assert_eq(modular.add(x, 0, N), r, "the signature is not valid")


@bn.chip
def recovery_parity(v: u8) -> u1:
    bn.assert_true((v == 27) | (v == 28), "v must be 27 or 28")
    return v == 28
