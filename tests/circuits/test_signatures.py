import hashlib
from random import Random

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.builtins import BUILTINS
from tests.circuits import curve
from tests.circuits.curve import N, P, times_generator

PREHASHED = utils.Prehashed(hashes.SHA256())
DIGEST = hashlib.sha256(b"message").digest()
Z = int.from_bytes(DIGEST)


def joined(*numbers):
    return b"".join(number.to_bytes(32) for number in numbers)


def sign(secret, z, nonce):
    x, y = times_generator(nonce)
    return x % N, (z + x * secret) * pow(nonce, -1, N) % N, 27 + y % 2


def openssl_accepts(key, z, r, s):
    try:
        public = ec.EllipticCurvePublicNumbers(*key, ec.SECP256K1()).public_key()
        public.verify(utils.encode_dss_signature(r, s), joined(z), ec.ECDSA(PREHASHED))
    except (InvalidSignature, ValueError):
        return False
    return True


def ecdsa_inputs(key, z, r, s):
    return {"public_key": joined(*key), "digest": joined(z), "signature": joined(r, s)}


def ethereum_inputs(z, r, s, v):
    return {"digest": joined(z), "signature": joined(r, s) + bytes([v])}


def signature_through(point, z, s):
    """A key and a signature whose nonce's point is this one."""
    r = point[0] % N
    key = curve.times(pow(r, -1, N), curve.add(curve.times(s, point), times_generator(-z)))
    return key, z, r, s


@bn.circuit
def recover(digest: bn.Public[bn.u8], signature: bn.Private[bn.u8]):
    return {"key": circuits.ecdsa_recover(digest, signature)}


@pytest.mark.parametrize("secret", [1, 2, N - 1, 2**128, Random(5).randrange(N)])
def test_special_keys_digests_and_nonces_verify_and_recover(secret):
    key = times_generator(secret)
    doubling = times_generator(2)[0] * secret % N  # makes both terms of the sum equal
    for z, nonce in [(Z, Z + 1), (0, 1), (N, N - 1), (2**256 - 1, secret), (doubling, 2)]:
        r, s, v = sign(secret, z, nonce)
        for signature in ((r, s, v), (r, N - s, 55 - v)):
            assert openssl_accepts(key, z, *signature[:2])
            bn.run(BUILTINS["ecdsa"], ecdsa_inputs(key, z, *signature[:2]))
            assert bytes(bn.run(recover, ethereum_inputs(z, *signature))["key"]) == joined(*key)


@pytest.mark.parametrize("x, s", [(1, 1), (N + 1, N - 1), (P - 10, 7)])
def test_the_extremes_of_r_and_s_verify(x, s):
    case = signature_through(curve.first_point_from(x), Z, s)
    assert openssl_accepts(*case)
    bn.run(BUILTINS["ecdsa"], ecdsa_inputs(*case))


def test_invalid_ecdsa_signatures_are_unsatisfiable():
    key, z, r, s = signature_through(curve.first_point_from(1), Z, 1)
    for case, reason in [
        ((key, z + 1, r, s), "not valid"),
        ((key, z, r + 1, s), "not valid"),
        ((key, z, r, s + 1), "not valid"),
        (((key[0], P - key[1]), z, r, s), "not valid"),
        ((times_generator(1), N - r, r, s), "not valid"),  # the sum is infinity
        ((key, z, r + N, s), "below the group's order"),
        ((key, z, r, s + N), "below the group's order"),
        ((key, z, r, 0), "above 0"),
        ((key, 0, 0, s), "above 0"),
        ((key, z, N, s), "below the group's order"),
        (((key[0], key[1] + 1), z, r, s), "not on the curve"),
        (((0, 0), 1, times_generator(1)[0], 1), "not on the curve"),  # valid, were infinity a key
    ]:
        assert not openssl_accepts(*case)
        with pytest.raises(bn.Unsatisfied, match=reason):
            bn.run(BUILTINS["ecdsa"], ecdsa_inputs(*case))


def test_signatures_of_no_key_do_not_recover():
    r, s, v = sign(7, Z, 11)
    for signature, reason in [
        (sign(0, Z, 11), "no key"),
        ((5, s, v), "not on the curve"),
        ((0, s, v), "above 0"),
        ((r, 0, v), "above 0"),
        ((r, N, v), "below the group's order"),
        ((curve.first_point_from(N + 1)[0], s, v), "below the group's order"),
        *(((r, s, wrong), "27 or 28") for wrong in (0, 1, 26, 29, v + 128)),
    ]:
        with pytest.raises(bn.Unsatisfied, match=reason):
            bn.run(BUILTINS["ethereum"], ethereum_inputs(Z, *signature))


def test_the_transaction_of_eip_155_is_proved(backend_name):
    z = 0xDAF5A779AE972F972197303D7B574746C7EF83EADAC0F2791AD23DB92E4C8E53
    r = 18515461264373351373200002665853028612451056578545711640558177340181847433846
    s = 46948507304638947509940763649030358759909902576025900602547168820602576006531
    address = bytes.fromhex("9d8A62f656a8d1615C1294fd71e9CFb3E4855A4F")
    circuit = BUILTINS["ethereum"]
    statement, proof = bn.prove(circuit, ethereum_inputs(z, r, s, 27), backend=backend_name)
    bn.verify(circuit, statement, proof, expect={"address": address, "digest": z.to_bytes(32)})
    assert len(proof) < 320_000
    assert bytes(bn.run(circuit, ethereum_inputs(z, r, s, 28))["address"]) != address


def test_a_batch_needs_every_signature_to_be_valid(backend_name):
    @bn.circuit
    def batch(keys: bn.Public[bn.u8], digest: bn.Public[bn.u8], signatures: bn.Private[bn.u8]):
        circuits.ecdsa_verify(keys, digest, signatures)

    signatures = [joined(*sign(secret, Z, Z + secret)[:2]) for secret in (3, 4)]
    keys = [joined(*times_generator(secret)) for secret in (3, 4)]
    inputs = {"keys": keys, "digest": DIGEST, "signatures": signatures}
    shapes = {"keys": (2, 64), "signatures": (2, 64)}
    bn.verify(batch, *bn.prove(batch, inputs, backend=backend_name), shapes=shapes)
    for signature in signatures:
        with pytest.raises(bn.Unsatisfied, match="not valid"):
            bn.run(batch, inputs | {"signatures": [signature] * 2})


@pytest.mark.parametrize(
    "circuit, lengths",
    [
        (recover, {"digest": 31, "signature": 65}),
        (recover, {"digest": 32, "signature": 64}),
    ],
)
def test_wrong_lengths_raise_while_tracing(circuit, lengths):
    with pytest.raises(bn.CircuitError, match="bytes"):
        bn.run(circuit, {name: bytes(length) for name, length in lengths.items()})
