"""Ed25519 signatures (RFC 8032), with no context and no prehash."""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits import bigint, modular
from binius_py.circuits.bigint import Limbs
from binius_py.circuits.byte_strings import aligned, joined, sized
from binius_py.circuits.curves import edwards
from binius_py.circuits.curves.edwards import FIELD, ORDER
from binius_py.circuits.hashes.messages import Message, unpacked
from binius_py.circuits.hashes.sha2 import sha512
from binius_py.cpu.primes import numbers
from binius_py.frontend import u1, u8, u32

Pair = Annotated[u32, 2, 2, 8]


def ed25519_verify(public_key: u8, message: Message, signature: u8) -> None:
    """Asserts 8·S·B = 8·R + 8·k·A, for the key A and the signature (R, S). Leading axes broadcast.

    A and R must be encoded canonically, S must be less than the order of B, and 8·A cannot be
    neutral, since anyone can sign for such a key.

    A hint gives k as a fraction w/v of half the length, modulo that order. Multiplied by v, the
    equation takes half as many doublings.
    """
    data, length = unpacked(message, None)
    key, signature = sized(public_key, "an Ed25519 key", 32), sized(signature, "a signature", 64)
    r, key, data = aligned(signature[..., :32], key, sized(data, "a message"))
    digest = sha512(joined(r, key, data), None if length is None else length + 64)
    k, s = modular.reduce(digest.view(u32), ORDER), signature[..., 32:].view(u32)
    pair = edwards.from_bytes(bn.stack([r, key], -2))

    fraction = bn.hint(_fraction, k, dtype=u32, shape=(*k.shape[:-1], 2, 4), batched=True)
    halves, negative = ed25519_halves(fraction)
    v = halves[..., :1, :]
    products = modular.multiply(v, bn.stack(bigint.broadcast(k, s), -2), ORDER)
    check_fraction(halves, negative, products[..., 0, :])
    total = edwards.combine(products[..., 1, :], halves, ed25519_terms(pair, negative, s))
    bn.assert_true(edwards.has_small_order(total), "the signature is not valid")


def _fraction(k: np.ndarray) -> np.ndarray:
    return numbers.short_fraction(k, 0, ORDER)[..., :4]


@bn.chip
def ed25519_halves(fraction: Annotated[u32, 2, 4]) -> tuple[u32, u1]:
    """|v| and w, and the sign of v, which comes in two's complement."""
    v, w = fraction
    negative = v[-1].bit(31)
    return bn.stack([bn.where(negative, bigint.subtract(0, v)[0], v), w]), negative


@bn.chip
def check_fraction(halves: Annotated[u32, 2, 4], negative: u1, product: Limbs) -> None:
    v, w = halves
    bn.assert_true(bigint.less(0, v), "a fraction's denominator cannot be 0")
    signed = bn.where(negative, modular.subtract(0, w, ORDER), bigint.number(w, 8))
    bn.assert_eq(product, signed, "a fraction is wrong")


@bn.chip
def ed25519_terms(pair: Pair, negative: u1, s: Limbs) -> u32:
    """-R, and -A or A by the sign of v. Their multiples by |v| and w cancel |v|·S·B."""
    bn.assert_true(bigint.less(s, ORDER), "the signature's S is not less than the group's order")
    bn.assert_true(~edwards.has_small_order(pair[1]), "the public key has small order")
    r, key = (bn.stack([FIELD.subtract(0, x), y]) for x, y in pair)
    return bn.stack([r, bn.where(negative, pair[1], key)])
