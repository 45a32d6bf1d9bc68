"""ECDSA (SEC 1), and Ethereum's use of it. Leading axes are a batch."""

from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits import bigint
from binius_py.circuits.bigint import Limbs
from binius_py.circuits.curves import multiples, points
from binius_py.circuits.curves.parameters import SECP256K1, Affine, Curve, curve_named
from binius_py.circuits.hashes.keccak import keccak256
from binius_py.frontend import u1, u8, u32

_DIGEST_BYTES = (32, 48, 64)


def ecdsa_verify(
    public_key: u8 | bytes, digest: u8, signature: u8, curve: str = "secp256k1"
) -> None:
    """Asserts that the signature (r, s) of the digest is valid for the key (x, y).

    The curve is "secp256k1", "p256" or "p384". A key that is `bytes` costs less than half as much.
    """
    group, digest = curve_named(curve), u8(digest)
    if not digest.ndim or digest.shape[-1] not in _DIGEST_BYTES:
        raise bn.CircuitError(
            f"a digest needs a last axis of 32, 48 or 64 bytes, not {digest.shape}"
        )
    r, s, z = _scalars(digest[..., : 4 * group.limbs], u8(signature), group)
    a, b = _divided(z, r, s, group)
    if isinstance(public_key, bytes):
        total = multiples.combine_constant(a, b, _constant_key(public_key, group), group)
    else:
        total = multiples.combine(a, b, points.from_bytes(u8(public_key), group), group)
    check_signature(total[..., 0, :], r, group)


def ecdsa_recover(digest: u8, signature: u8) -> u8:
    """The key (x, y) for which the signature (r, s, v) is valid, as Ethereum's ecrecover finds it.

    Unsatisfiable if there is none.
    """
    _require_bytes(digest, 32, "a digest")
    _require_bytes(signature, 65, "a signature")
    r, s, z = _scalars(digest, signature[..., :64], SECP256K1)
    point = points.lift(r, recovery_parity(signature[..., 64]), SECP256K1)
    a, b = _divided(SECP256K1.scalars.subtract(0, z), s, r, SECP256K1)
    key = multiples.combine(a, b, point, SECP256K1)
    bn.assert_true(~points.is_infinity(key), "the signature belongs to no key")
    return points.to_bytes(key)


def ethereum_address(public_key: u8) -> u8:
    """The 20-byte address of the key (x, y)."""
    _require_bytes(public_key, 64, "a public key")
    return keccak256(public_key)[..., 12:]


def _require_bytes(data: u8, length: int, what: str) -> None:
    if data.shape[-1:] != (length,):
        raise bn.CircuitError(f"{what} needs a last axis of {length} bytes, not {data.shape}")


def _constant_key(data: bytes, curve: Curve) -> Affine:
    size = 4 * curve.limbs
    _require_bytes(u8(data), 2 * size, "a public key")
    point = int.from_bytes(data[:size]), int.from_bytes(data[size:])
    if not curve.contains(point):
        raise bn.CircuitError(f"the public key is not a point of the curve {curve.name}")
    return point


def _scalars(digest: u8, signature: u8, curve: Curve) -> tuple[u32, u32, u32]:
    """r, s and the digest, as residues modulo the order."""
    _require_bytes(signature, 8 * curve.limbs, "a signature")
    pair = bigint.from_bytes(signature.reshape(*signature.shape[:-1], 2, 4 * curve.limbs))
    check_scalars(pair, curve.n)
    return pair[..., 0, :], pair[..., 1, :], curve.scalars.reduce(bigint.from_bytes(digest))


def _divided(a: u32, b: u32, divisor: u32, curve: Curve) -> tuple[u32, u32]:
    pair = curve.scalars.divide(bn.stack(bigint.broadcast(a, b), -2), divisor[..., None, :])
    return pair[..., 0, :], pair[..., 1, :]


@bn.chip
def check_scalars(pair: Annotated[u32, 2, None], order: int) -> None:
    in_range = bigint.less(0, pair) & bigint.less(pair, order)
    bn.assert_true(in_range, "r and s must be above 0 and below the group's order")


@bn.chip
def check_signature(x: Limbs, r: Limbs, curve: Curve) -> None:
    """x is under twice the order, so adding 0 reduces it. Infinity has x = 0, and so fails."""
    bn.assert_eq(curve.scalars.add(x, 0), r, "the signature is not valid")


@bn.chip
def recovery_parity(v: u8) -> u1:
    bn.assert_true((v == 27) | (v == 28), "v must be 27 or 28")
    return v == 28
