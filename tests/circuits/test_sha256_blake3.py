import hashlib

import numpy as np
import pytest
from blake3 import blake3 as reference_blake3

import binius_py as bn
from binius_py.circuits import blake3, blake3_keyed, sha256
from tests.frontend.harness import run


@bn.circuit
def sha256_of(message: bn.Private[bn.u8]):
    return {"digest": sha256(message)}


@bn.circuit
def blake3_of(message: bn.Private[bn.u8]):
    return {"digest": blake3(message)}


HASHES = [(sha256_of, hashlib.sha256), (blake3_of, reference_blake3)]


def around(*lengths):
    return sorted({max(length + step, 0) for length in lengths for step in (-1, 0, 1)})


def check(circuit, reference, *shape):
    message = np.random.default_rng(shape).integers(256, size=shape, dtype=np.uint8)
    digests = run(circuit, message=message)["digest"]
    assert digests.shape == (*shape[:-1], 32)
    for row in np.ndindex(shape[:-1]):
        assert bytes(digests[row]) == reference(bytes(message[row])).digest()


@pytest.mark.parametrize("length", around(0, 3, 55, 64, 119, 128, 4096, 70_000))
def test_sha256_equals_hashlib(length):
    check(sha256_of, hashlib.sha256, length)


@pytest.mark.parametrize(
    "length", around(0, 64, 128, 960, 1088, *(1024 * n for n in (1, 2, 3, 4, 5, 7, 8, 300)))
)
def test_blake3_equals_the_blake3_package(length):
    check(blake3_of, reference_blake3, length)


@pytest.mark.parametrize("shape", [(3, 0), (2, 3, 70), (300, 33), (5, 3000), (1, 1, 2048)])
@pytest.mark.parametrize(("circuit", "reference"), HASHES)
def test_leading_axes_are_a_batch(circuit, reference, shape):
    check(circuit, reference, *shape)


@pytest.mark.parametrize(("circuit", "bits"), [(sha256_of, 24_064), (blake3_of, 11_648)])
def test_a_compression_commits_few_bits(circuit, bits):
    (chip,) = circuit.compile({"message": (3,)}, {}).system.chips
    assert chip.committed_bits == bits


@bn.circuit
def keyed(key: bn.Private[bn.u8], message: bn.Private[bn.u8], size: int):
    return {"output": blake3_keyed(key, message, size)}


@pytest.mark.parametrize("length", around(0, 64, 128, 1024, 2048, 3072, 5120))
def test_keyed_blake3_matches_the_package_at_each_length_and_size(length):
    random = np.random.default_rng(length)
    key, message = random.bytes(32), random.bytes(length)
    for size in (1, 32, 64, 65, 200):
        output = bn.run(keyed, {"key": key, "message": message, "size": size})["output"]
        assert output.tobytes() == reference_blake3(message, key=key).digest(size)


@pytest.mark.parametrize("length", [3, 100, 2100])
def test_keyed_blake3_broadcasts_keys_against_messages(length):
    random = np.random.default_rng(length)
    keys, messages = (
        random.integers(256, size=s, dtype=np.uint8) for s in [(2, 1, 32), (3, length)]
    )
    output = bn.run(keyed, {"key": keys, "message": messages, "size": 70})["output"]
    assert [[row.tobytes() for row in rows] for rows in output] == [
        [reference_blake3(message.tobytes(), key=key.tobytes()).digest(70) for message in messages]
        for key in keys
    ]


@pytest.mark.parametrize(
    ("key", "size", "reason"), [(31, 32, "32 bytes, not 31"), (32, -1, "size")]
)
def test_keyed_blake3_refuses_a_short_key_and_a_negative_size(key, size, reason):
    with pytest.raises(bn.CircuitError, match=reason):
        bn.run(keyed, {"key": bytes(key), "message": b"abc", "size": size})
