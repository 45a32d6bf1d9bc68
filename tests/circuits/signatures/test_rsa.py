import functools
import hashlib
from random import Random

import pytest
from Crypto.Hash import SHA256
from Crypto.Signature.pss import MGF1
from Crypto.Util.strxor import strxor
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.builtins import BUILTINS

MESSAGE = b"message"


@functools.cache
def rsa_key(bits, exponent=65537):
    """The first two fit primes, by Fermat's test, from seeded starts. OpenSSL checks them."""
    random, primes = Random(bits), []
    for size in (bits // 2, bits - bits // 2):
        p = random.getrandbits(size - 3) | 3 << size - 2 | 1
        while any(p % d == 0 for d in range(3, 1000, 2)) or p % exponent == 1 or pow(2, p, p) != 2:
            p += 2
        primes.append(p)
    p, q = primes
    d, public = pow(exponent, -1, (p - 1) * (q - 1)), rsa.RSAPublicNumbers(exponent, p * q)
    numbers = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)
    return numbers.private_key()


def signed(key, hash="sha256", salt_length=None):
    """A PSS signature if there is a salt's length."""
    algorithm, scheme = getattr(hashes, hash.upper())(), padding.PKCS1v15()
    if salt_length is not None:
        scheme = padding.PSS(padding.MGF1(algorithm), salt_length)
    signature = key.sign(MESSAGE, scheme, algorithm)
    modulus = key.public_key().public_numbers().n.to_bytes(len(signature))
    digest = hashlib.new(hash, MESSAGE).digest()
    return {"modulus": modulus, "digest": digest, "signature": signature}


def checker(verify, hash="sha256", **options):
    @bn.circuit(batch=True)
    def check(modulus: bn.Public[bn.u8], digest: bn.Public[bn.u8], signature: bn.Private[bn.u8]):
        verify(modulus, digest, signature, getattr(circuits, hash), **options)

    return check


PKCS1, PSS = checker(circuits.rsa_verify), checker(circuits.rsa_pss_verify)


def opened(inputs):
    return pow(int.from_bytes(inputs["signature"]), 65537, int.from_bytes(inputs["modulus"]))


def resigned(key, inputs, encoded):
    """What the key's owner can make: a signature of any encoding."""
    numbers = key.private_numbers()
    assert encoded < numbers.public_numbers.n
    signature = pow(encoded, numbers.d, numbers.public_numbers.n)
    return inputs | {"signature": signature.to_bytes(len(inputs["modulus"]))}


def test_an_rsa_2048_signature_is_proved(backend_name):
    inputs = signed(rsa_key(2048))
    proved = bn.prove(BUILTINS["rsa2048"], inputs, backend=backend_name)
    del inputs["signature"]
    bn.verify(BUILTINS["rsa2048"], *proved, expect=inputs)


def test_a_pss_signature_is_proved():
    bn.verify(PSS, *bn.prove(PSS, signed(rsa_key(1034), salt_length=32)))


@pytest.mark.parametrize("hash, salt_length", [("sha384", 0), ("sha512", 64)])
def test_other_hashes_salts_and_exponents(hash, salt_length):
    key = rsa_key(1042, 3)  # the longer salt leaves no zeros
    for verify, inputs in [
        (circuits.rsa_verify, signed(key, hash)),
        (
            functools.partial(circuits.rsa_pss_verify, salt_length=salt_length),
            signed(key, hash, salt_length),
        ),
    ]:
        circuit = checker(verify, hash, exponent=3)
        bn.run(circuit, inputs)
        with pytest.raises(bn.Unsatisfied, match="not valid"):
            bn.run(circuit, inputs | {"digest": inputs["digest"][::-1]})


def test_pss_follows_the_bit_length_of_each_modulus_in_a_batch():
    rows = [signed(rsa_key(bits), salt_length=32) for bits in (1033, 1034, 1037, 1040) * 4]
    bn.run(PSS, {name: [row[name] for row in rows] for name in rows[0]})


@pytest.mark.parametrize("salt_length", [None, 32])
def test_a_constant_modulus_serves_a_batch(salt_length):
    rows = [signed(rsa_key(1034), salt_length=salt_length) for _ in range(2)]
    verify = circuits.rsa_pss_verify if salt_length else circuits.rsa_verify

    @bn.circuit
    def check(signatures: bn.Private[bn.u8]):
        verify(rows[0]["modulus"], rows[0]["digest"], signatures)

    bn.run(check, {"signatures": [row["signature"] for row in rows]})
    with pytest.raises(bn.Unsatisfied, match="not valid"):
        bn.run(check, {"signatures": [rows[0]["signature"], bytes(130)]})


def test_invalid_pkcs1_signatures_are_unsatisfiable():
    key = rsa_key(1034)  # an odd number of limbs, the last part empty, with room for s + n
    inputs = signed(key)
    n, s = int.from_bytes(inputs["modulus"]), int.from_bytes(inputs["signature"])
    bn.run(PKCS1, inputs)
    for byte in (0, 32, 50, 51, 52, 128, 129):
        with pytest.raises(bn.Unsatisfied, match="not valid"):
            bn.run(PKCS1, resigned(key, inputs, opened(inputs) ^ 1 << 8 * byte))
    for name, value, reason in [
        *(("signature", wrong, "not valid") for wrong in (0, 1, n - s)),
        *(("signature", wrong, "signature is not less than") for wrong in (n, s + n)),
        ("modulus", n + 2, "not valid"),
        ("modulus", n + 1, "must be odd"),
        ("modulus", n >> 16 | 1, "first byte"),
    ]:
        with pytest.raises(bn.Unsatisfied, match=reason):
            bn.run(PKCS1, inputs | {name: value.to_bytes(130)})


@pytest.mark.parametrize("bits", [1033, 1034])
def test_invalid_pss_signatures_are_unsatisfiable(bits):
    key = rsa_key(bits)
    inputs = signed(key, salt_length=32)
    others = [signed(key), signed(key, salt_length=31), signed(key, salt_length=33)]
    # The trailer, the hash, the salt, the 1 before it, and the zeros before that.
    flipped = [opened(inputs) ^ 1 << 8 * byte for byte in (0, 1, 33, 64, 65, 66, 128)]
    for wrong in (*others, *(resigned(key, inputs, encoded) for encoded in flipped)):
        with pytest.raises(bn.Unsatisfied, match="not valid"):
            bn.run(PSS, wrong)


def test_a_pss_encoding_as_long_as_the_modulus_is_unsatisfiable():
    """A salt of 96 bytes fills 130, so the 1 before it is the modulus's own top bit."""
    key = rsa_key(1033)
    inputs = signed(key)
    for salt in (bytes([i]) * 96 for i in range(256)):
        seed = hashlib.sha256(bytes(8) + inputs["digest"] + salt).digest()
        masked = strxor(salt, MGF1(seed, 96, SHA256))
        encoded = b"\1" + masked + seed + b"\xbc"
        if encoded < inputs["modulus"]:
            break
    circuit = checker(circuits.rsa_pss_verify, salt_length=96)
    with pytest.raises(bn.Unsatisfied, match="not valid"):
        bn.run(circuit, resigned(key, inputs, int.from_bytes(encoded)))


@pytest.mark.parametrize(
    "circuit, lengths, reason",
    [
        (PKCS1, (61, 32, 61), "at least 62 bytes"),
        (PSS, (65, 32, 65), "at least 66 bytes"),
        (PKCS1, (256, 32, 255), "of one length"),
        (PKCS1, (256, 48, 256), "sha256 must have 32 bytes, not 48"),
        (checker(circuits.rsa_verify, "blake3"), (256, 32, 256), "hash must be"),
        (checker(circuits.rsa_verify, exponent=1), (256, 32, 256), "exponent"),
        (checker(circuits.rsa_pss_verify, salt_length=-1), (256, 32, 256), "salt_length"),
    ],
)
def test_mistakes_raise_while_tracing(circuit, lengths, reason):
    inputs = dict(zip(("modulus", "digest", "signature"), map(bytes, lengths), strict=True))
    with pytest.raises(bn.CircuitError, match=reason):
        bn.run(circuit, inputs)


def test_a_huge_modulus_is_refused():
    with pytest.raises(bn.TooLarge, match="bytes in an RSA modulus"):
        bn.run(PSS, {"modulus": bytes(2049), "digest": bytes(32), "signature": bytes(2049)})


def test_a_batch_can_be_proved_in_parts():
    PSS.check_batch({"modulus": (1000, 130), "digest": (1000, 32), "signature": (1000, 130)}, {})
