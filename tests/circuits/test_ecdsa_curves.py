import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.curves.parameters import P256

CURVES = {"p256": ec.SECP256R1(), "p384": ec.SECP384R1()}


def signed(name, algorithm):
    key, size = ec.derive_private_key(0xC0FFEE, CURVES[name]), CURVES[name].key_size // 8
    public = key.public_key().public_numbers()
    r, s = utils.decode_dss_signature(key.sign(b"message", ec.ECDSA(algorithm)))
    return public.x.to_bytes(size) + public.y.to_bytes(size), {
        "digest": hashlib.new(algorithm.name, b"message").digest(),
        "signature": r.to_bytes(size) + s.to_bytes(size),
    }


def with_private_key(name):
    @bn.circuit
    def check(key: bn.Private[bn.u8], digest: bn.Public[bn.u8], signature: bn.Private[bn.u8]):
        circuits.ecdsa_verify(key, digest, signature, curve=name)

    return check


def with_constant_key(key, name):
    @bn.circuit
    def check(digest: bn.Public[bn.u8], signature: bn.Private[bn.u8]):
        circuits.ecdsa_verify(key, digest, signature, curve=name)

    return check


@pytest.mark.parametrize(
    "name, algorithm",
    [("p256", hashes.SHA512()), ("p384", hashes.SHA384()), ("p384", hashes.SHA256())],
)
def test_openssls_signature_holds_for_its_digest_only(name, algorithm):
    (key, inputs), circuit = signed(name, algorithm), with_private_key(name)
    bn.run(circuit, inputs | {"key": key})
    with pytest.raises(bn.Unsatisfied, match="not valid"):
        bn.run(circuit, inputs | {"key": key, "digest": inputs["digest"][::-1]})


def test_a_p256_signature_is_proved_in_32_million_bits(backend_name):
    (key, inputs), circuit = signed("p256", hashes.SHA256()), with_private_key("p256")
    inputs["key"] = key
    assert bn.stats(circuit, inputs).committed_bits < 32e6
    bn.verify(circuit, *bn.prove(circuit, inputs, backend=backend_name))


def test_a_constant_key_is_cheaper_and_as_strict(backend_name):
    key, inputs = signed("p256", hashes.SHA256())
    circuit = with_constant_key(key, "p256")
    assert bn.stats(circuit, inputs).committed_bits < 14e6
    bn.verify(circuit, *bn.prove(circuit, inputs, backend=backend_name))
    with pytest.raises(bn.Unsatisfied, match="not valid"):
        bn.run(circuit, inputs | {"digest": bytes(32)})
    cancelling = -int.from_bytes(inputs["signature"][:32]) * 0xC0FFEE % P256.n
    with pytest.raises(bn.Unsatisfied, match="division by zero"):  # the sum is infinity
        bn.run(circuit, inputs | {"digest": cancelling.to_bytes(32)})


def test_wrong_keys_digests_and_curves_raise_while_tracing():
    key, inputs = signed("p256", hashes.SHA256())
    for constant, name, changes, reason in [
        (key, "secp256k1", {}, "not a point of the curve"),
        (bytes(64), "p256", {}, "not a point of the curve"),
        (b"\4" + key, "p256", {}, "64 bytes"),
        (key, "p384", {}, "96 bytes"),
        (key, "P-256", {}, "one of 'secp256k1', 'p256', 'p384'"),
        (key, "p256", {"digest": bytes(20)}, "32, 48 or 64 bytes"),
    ]:
        with pytest.raises(bn.CircuitError, match=reason):
            bn.run(with_constant_key(constant, name), inputs | changes)


def test_a_batch_of_signatures_can_be_proved_in_parts():
    @bn.circuit(batch=True)
    def rows(key: bn.Public[bn.u8], digest: bn.Public[bn.u8], signature: bn.Private[bn.u8]):
        circuits.ecdsa_verify(key, digest, signature, curve="p256")

    rows.check_batch({"key": (2, 64), "digest": (2, 32), "signature": (2, 64)}, {})
