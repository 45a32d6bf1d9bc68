from functools import cache
from typing import Annotated

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.poly1305 import Poly1305

import binius_py as bn
from binius_py.circuits import aes256, aes_gcm_decrypt, chacha20_poly1305_decrypt
from binius_py.circuits.ciphers.poly1305 import poly1305
from tests.frontend.harness import evaluate

RANDOM = np.random.default_rng(2)
DECRYPT = {AESGCM: aes_gcm_decrypt, ChaCha20Poly1305: chacha20_poly1305_decrypt}
Rows = bn.Private[Annotated[bn.u8, None, None]]


def random(*shape):
    return RANDOM.integers(256, size=shape, dtype=np.uint8)


@cache
def opening(cipher):
    @bn.circuit(batch=True)
    def opened(key: Rows, nonce: Rows, ciphertext: Rows, tag: Rows, associated: Rows):
        return {"plaintext": DECRYPT[cipher](key, nonce, ciphertext, tag, associated)}

    return opened


def sealed(cipher, key_bytes=32, nonce_bytes=12, length=70, associated_bytes=5):
    """Two messages, and the circuit's inputs."""
    parts = [random(2, n) for n in (key_bytes, nonce_bytes, length, associated_bytes)]
    rows = (map(bytes, row) for row in zip(*parts, strict=True))
    boxes = np.array([list(cipher(key).encrypt(*rest)) for key, *rest in rows], np.uint8)
    key, nonce, plaintext, associated = parts
    inputs = {"key": key, "nonce": nonce, "associated": associated}
    return plaintext, inputs | {"ciphertext": boxes[:, :-16], "tag": boxes[:, -16:]}


def test_aes256_equals_cryptographys():
    key, blocks = random(32), random(20, 16)
    expected = Cipher(algorithms.AES(bytes(key)), modes.ECB()).encryptor().update(blocks.tobytes())
    assert evaluate(aes256, key, blocks)[0].tobytes() == expected


@pytest.mark.parametrize(
    "cipher, sizes",
    [
        (AESGCM, (16, 12, 32, 0)),
        (AESGCM, (32, 12, 0, 17)),
        (AESGCM, (32, 20, 33, 16)),
        (ChaCha20Poly1305, (32, 12, 0, 0)),
        (ChaCha20Poly1305, (32, 12, 128, 16)),
    ],
)
def test_decryption_undoes_cryptographys_encryption(cipher, sizes):
    plaintext, inputs = sealed(cipher, *sizes)
    assert np.array_equal(bn.run(opening(cipher), inputs)["plaintext"], plaintext)


@pytest.mark.parametrize("cipher", DECRYPT)
def test_a_decryption_is_proved(cipher):
    plaintext, inputs = sealed(cipher)
    statement, proof = bn.prove(opening(cipher), inputs)
    bn.verify(opening(cipher), statement, proof, expect={"plaintext": plaintext})
    opening(cipher).check_batch({name: (1000, x.shape[1]) for name, x in inputs.items()}, {})


@pytest.mark.parametrize("cipher", DECRYPT)
@pytest.mark.parametrize("name", ["key", "nonce", "ciphertext", "tag", "associated"])
def test_a_changed_bit_fails_the_tag(cipher, name):
    _, inputs = sealed(cipher)
    inputs[name][1, -1] ^= 0x80
    with pytest.raises(bn.Unsatisfied, match="tag does not match"):
        bn.run(opening(cipher), inputs)


@pytest.mark.parametrize(
    "cipher, name, length, reason",
    [
        (AESGCM, "tag", 1, "must have 16 bytes, not 1"),
        (AESGCM, "key", 24, "must have 16 or 32 bytes, not 24"),
        (AESGCM, "nonce", 0, "cannot be empty"),
        (ChaCha20Poly1305, "tag", 1, "must have 16 bytes, not 1"),
        (ChaCha20Poly1305, "nonce", 8, "must have 12 bytes, not 8"),
    ],
)
def test_a_wrong_length_is_refused(cipher, name, length, reason):
    with pytest.raises(bn.CircuitError, match=reason):
        bn.run(opening(cipher), sealed(cipher)[1] | {name: random(2, length)})


def test_poly1305_carries_and_reduces_as_cryptographys_does():
    keys = RANDOM.choice(np.array([0, 255], np.uint8), (200, 32), p=[0.1, 0.9])
    blocks = RANDOM.choice(np.array([0, 255], np.uint8), (2, 200, 16), p=[0.1, 0.9])
    # At the point 1 the total is the blocks' sum, which here passes the prime.
    keys[:8, :16], blocks[:, :8] = [1] + [0] * 15, 255
    blocks[0, :8, 0] -= np.arange(8, dtype=np.uint8)
    for key, message, tag in zip(
        keys, blocks.swapaxes(0, 1), evaluate(poly1305, keys, blocks)[0], strict=True
    ):
        assert bytes(tag) == Poly1305.generate_tag(bytes(key), message.tobytes())
