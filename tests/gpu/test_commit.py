import numpy as np
import pytest
from blake3 import blake3

from binius_py import ntt
from binius_py.backends import get_backend
from binius_py.gpu.runtime import memory
from tests.model.field import random_elements

pytestmark = pytest.mark.gpu


@pytest.fixture
def backends():
    return get_backend("gpu"), get_backend("cpu")


def distinct(seed, limit, count):
    return np.sort(np.random.default_rng(seed).choice(limit, count, replace=False))


@pytest.mark.parametrize(
    ("lanes", "log_length", "log_inv_rate", "tail"),
    [
        (47, 19, 1, 331),
        (3, 21, 1, 0),
        (5, 23, 1, 7),
        (1, 22, 1, 5000),
        (64, 16, 2, 1),
        (17, 17, 3, 300),
        (16, 15, 2, 0),
        (25, 14, 1, 1 << 14),
        (13, 12, 4, 200),
        (13, 11, 3, 2047),
        (7, 9, 5, 150),
    ],
)
def test_trees_equal_the_cpus(backends, lanes, log_length, log_inv_rate, tail):
    data, size = random_elements(1, lanes, 1 << log_length), 1 << log_length + log_inv_rate
    tails = random_elements(2, lanes, tail) if tail else None
    on_device = memory.upload(data)
    ours, theirs = (
        b.commit(x, log_inv_rate, tails) for b, x in zip(backends, (on_device, data), strict=True)
    )
    assert ours.root == theirs.root
    wanted = distinct(3, size, 301), 1 + distinct(4, 2 * size - 1, 2999)
    for got, expected in zip(ours.open(*wanted), theirs.open(*wanted), strict=True):
        assert np.array_equal(got, expected)
    assert np.array_equal(memory.download(on_device), data)


def test_a_codeword_of_more_than_2_to_the_32_words_is_hashed(backends):
    if memory.available() < 40 << 30:
        pytest.skip("needs 40 GiB of GPU memory")
    data, size = random_elements(1, 33, 1 << 16), 1 << 26
    positions = np.array([0, size // 2 + 12345, size - 1])
    leaves, digests = backends[0].commit(data, 10).open(positions, size + positions)
    for position, leaf, digest in zip(positions.tolist(), leaves, digests, strict=True):
        coset, i = divmod(size + position, 1 << 16)
        assert np.array_equal(leaf, ntt.forward(data, coset=coset, backend="cpu")[:, i])
        assert digest.tobytes() == blake3(leaf.tobytes()).digest()


@pytest.mark.parametrize(
    ("log_length", "log_inv_rate", "queries"),
    [(19, 1, 331), (21, 1, 7), (15, 2, 200), (12, 3, 151), (11, 4, 1), (9, 3, 999), (5, 1, 64)],
)
def test_queries_equal_the_cpus(backends, log_length, log_inv_rate, queries):
    weights, coefficients = random_elements(1, 1 << log_length), random_elements(2, queries)
    positions = distinct(3, 1 << log_length + log_inv_rate, queries)
    ours, theirs = (
        b.download(b.add_queries(weights.copy(), log_inv_rate, positions, coefficients))
        for b in backends
    )
    assert np.array_equal(ours, theirs)


def test_nonces_equal_the_cpus(backends):
    for number in range(40):
        ours, theirs = (b.grind(bytes([number]) * 32, number % 20) for b in backends)
        assert ours == theirs


def test_a_random_fill_is_the_keyed_stream_and_stays_in_its_slice(backends):
    array, key = memory.zeros((1_000_010, 2)), bytes(range(32))
    backends[0].fill_random(array[3:-4], key)
    expected = bytes(48) + blake3(key=key).digest(16 * 1_000_003) + bytes(64)
    assert memory.download(array).tobytes() == expected
