import hashlib
import hmac

import blake3
import numpy as np
import pytest
from Crypto.Hash import RIPEMD160, keccak

import binius_py as bn
from binius_py import circuits
from binius_py.circuits.builtins import BUILTINS

# Each hash's reference, and its block's bytes.
HASHES = {
    "sha256": (hashlib.sha256, 64),
    "sha512": (hashlib.sha512, 128),
    "sha3_256": (hashlib.sha3_256, 136),
    "keccak256": (lambda data=b"": keccak.new(data=data, digest_bits=256), 136),
    "blake3": (blake3.blake3, 64),
    "blake2s": (hashlib.blake2s, 64),
    "ripemd160": (RIPEMD160.new, 64),
}
DATA = np.random.default_rng(0).bytes(10_000)


def digest(name, data):
    return HASHES[name][0](data).digest()


@pytest.mark.parametrize("name", HASHES)
def test_digests_are_right_at_every_padding_and_block_boundary(name):
    block = HASHES[name][1]
    lengths = {0, 1, 5 * block + 3}
    lengths |= {n * block - back for n in (1, 2) for back in (17, 16, 9, 8, 2, 1, 0, -1)}
    for length in sorted(lengths):
        outputs = bn.run(BUILTINS[name], {"message": DATA[:length]})
        assert bytes(outputs["digest"]) == digest(name, DATA[:length]), length


@pytest.mark.parametrize("name", HASHES)
def test_a_private_length_hashes_just_that_prefix(name):
    capacity = 2 * HASHES[name][1] + 1
    messages = np.tile(np.frombuffer(DATA[:capacity], np.uint8), (capacity + 1, 1))
    outputs = bn.run(
        BUILTINS[f"{name}_prefix"], {"message": messages, "length": range(capacity + 1)}
    )
    expected = [digest(name, DATA[:length]) for length in range(capacity + 1)]
    assert list(map(bytes, outputs["digest"])) == expected


@pytest.mark.parametrize("capacity", [0, 1024, 1025, 5 * 1024 + 7, 8 * 1024])
def test_a_private_length_picks_blake3s_tree(capacity):
    near_chunks = {n + d for n in range(0, capacity + 1, 1024) for d in (-64, -1, 0, 1, 64)}
    lengths = sorted(n for n in near_chunks | {capacity} if 0 <= n <= capacity)
    messages = np.tile(np.frombuffer(DATA[:capacity], np.uint8), (len(lengths), 1))
    outputs = bn.run(BUILTINS["blake3_prefix"], {"message": messages, "length": lengths})
    assert list(map(bytes, outputs["digest"])) == [digest("blake3", DATA[:n]) for n in lengths]


@pytest.mark.parametrize("name", HASHES)
def test_a_length_past_the_array_is_unsatisfiable(name):
    for length in (11, 64, 2**32 - 1):
        with pytest.raises(bn.Unsatisfied, match="past the end"):
            bn.run(BUILTINS[f"{name}_prefix"], {"message": DATA[:10], "length": length})


@pytest.mark.parametrize("length", [0, 111, 112, 300])
def test_sha384_equals_the_standard_librarys(length):
    @bn.circuit
    def hashed(message: bn.Private[bn.u8]):
        return {"digest": circuits.sha384(message)}

    outputs = bn.run(hashed, {"message": DATA[:length]})
    assert bytes(outputs["digest"]) == hashlib.sha384(DATA[:length]).digest()


def test_lengths_must_be_one_for_each_message():
    with pytest.raises(bn.CircuitError):
        bn.run(BUILTINS["sha256_prefix"], {"message": DATA[:100], "length": [1, 2]})


def test_keccak_commits_40_000_bits():
    @bn.circuit
    def permute(state: bn.Private[bn.u64]):
        return {"state": circuits.keccak_f(state)}

    inputs = {"state": [0] * 25}
    assert bn.stats(permute, inputs).chips[0].bits_per_row == 40_000
    assert bn.run(permute, inputs)["state"][0] == 0xF1258F7940E1DDE7


@pytest.mark.parametrize("name", ["sha256", "sha384", "sha512", "sha3_256", "blake2s"])
@pytest.mark.parametrize("key_length", [0, 64, 137])
def test_hmac_equals_the_standard_librarys(name, key_length):
    @bn.circuit
    def tags(key: bn.Private[bn.u8], message: bn.Private[bn.u8], length: bn.Private[bn.u32]):
        hash = getattr(circuits, name)
        whole, prefix = (
            circuits.hmac(key, message, n, hash, ignore_rest=True) for n in (None, length)
        )
        return {"whole": whole, "prefix": prefix}

    key, message = DATA[:key_length], DATA[200:270]
    outputs = bn.run(tags, {"key": key, "message": message, "length": 9})
    assert bytes(outputs["whole"]) == hmac.digest(key, message, name)
    assert bytes(outputs["prefix"]) == hmac.digest(key, message[:9], name)
    with pytest.raises(bn.Unsatisfied):
        bn.run(tags, {"key": key, "message": message, "length": 2**32 - 1})


def test_hmac_refuses_a_hash_whose_block_size_it_does_not_know():
    @bn.circuit
    def tagged(key: bn.Private[bn.u8]):
        return {"tag": circuits.hmac(key, key, hash=lambda *args: circuits.sha512(*args))}

    with pytest.raises(bn.CircuitError, match="block size"):
        bn.run(tagged, {"key": b"key"})


@pytest.mark.parametrize("shape", [(1 << 32,), (0, 1 << 32)])
def test_a_huge_message_is_refused_before_its_blocks_are_numbered(shape):
    with pytest.raises(bn.TooLarge, match="blocks in a message"):
        BUILTINS["blake2s"].compile({"message": shape}, {})


def with_a_length(name, **options):
    @bn.circuit
    def hashed(message: bn.Private[bn.u8], length: bn.Private[bn.u32]):
        if name == "hmac":
            return {"digest": circuits.hmac(bn.u8(b"key"), message, length, **options)}
        return {"digest": getattr(circuits, name)(message, length, **options)}

    return hashed


@pytest.mark.parametrize("name", [*HASHES, "hmac"])
def test_every_byte_past_the_length_must_be_zero(name):
    circuit, signed = with_a_length(name), DATA[:70]
    message = signed.ljust(1100, b"\0")
    expected = hmac.digest(b"key", signed, "sha256") if name == "hmac" else digest(name, signed)
    assert bytes(bn.run(circuit, {"message": message, "length": 70})["digest"]) == expected
    for place in (70, 127, 136, 1024, 1099):
        forged = message[:place] + b"\x80" + message[place + 1 :]
        with pytest.raises(bn.Unsatisfied, match="ignore_rest=True"):
            bn.run(circuit, {"message": forged, "length": 70})


def test_asserting_that_the_rest_is_zero_commits_nothing():
    inputs = {"message": bytes(200), "length": 0}
    strict, lax = (bn.stats(with_a_length("sha256", ignore_rest=x), inputs) for x in (False, True))
    assert strict.committed_bits == lax.committed_bits
