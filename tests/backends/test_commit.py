import numpy as np
import pytest

from binius_py.core.arithmetic import NODE_KEY
from tests.model import field
from tests.model.backend import ModelTree
from tests.model.field import random_elements
from tests.model.host import ModelHost

MODEL = ModelHost()


def open_everything(tree, length):
    return tree.open(np.arange(length), np.arange(1, 2 * length))


def assert_commits_like_the_model(backend, count, log_size, log_inv_rate, tail):
    lanes = random_elements(count, count, 1 << log_size)
    tails = None if tail is None else random_elements(tail, count, tail)
    before, length = lanes.copy(), 1 << log_size + log_inv_rate
    tree, expected = (b.commit(lanes, log_inv_rate, tails) for b in (backend, MODEL))
    for got, wanted in zip(*(open_everything(t, length) for t in (tree, expected)), strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)
    assert tree.root == expected.root
    np.testing.assert_array_equal(lanes, before)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 8, 13, 47, 61, 63, 64])
def test_commit_takes_any_number_of_lanes(backend, count):
    assert_commits_like_the_model(backend, count, 2 if count > 5 else 5, 1, 3)


@pytest.mark.parametrize("log_size", range(10))
@pytest.mark.parametrize("tail", ["none", "one", "full"])
def test_commit_takes_any_lane_length_and_tail(backend, log_size, tail):
    tail = {"none": None, "one": 1, "full": 1 << log_size}[tail]
    assert_commits_like_the_model(backend, 2 if log_size < 8 else 1, log_size, 1, tail)


@pytest.mark.parametrize("log_inv_rate", range(2, 7))
@pytest.mark.parametrize(("log_size", "tail"), [(0, 1), (2, 0), (5, 7)])
def test_commit_takes_any_rate(backend, log_inv_rate, log_size, tail):
    assert_commits_like_the_model(backend, 1, log_size, log_inv_rate, tail)


def sparse_lanes(count, size, terms):
    """Lanes whose values the model can compute at any length, and the indexes of their terms."""
    indexes = np.unique([0, size - 1, *np.random.default_rng(size).integers(0, size, terms)])
    lanes = np.zeros((count, size, 2), np.uint64)
    lanes[:, indexes] = random_elements(size, count, len(indexes))
    return lanes, indexes.tolist()


def basis_value(index, point):
    value = 1
    for j in range(index.bit_length()):
        value = field.mul(value, field.subspace(j, point)) if index >> j & 1 else value
    return value


def spread_positions(length, count):
    return np.unique([0, length - 1, *np.random.default_rng(length).integers(0, length, count)])


@pytest.mark.parametrize(
    ("count", "log_size", "log_inv_rate", "tail"),
    [
        (5, 10, 4, 330),
        (13, 11, 3, 331),
        (3, 12, 2, 4096),
        (6, 13, 1, 1),
        (2, 14, 2, 2049),
        (1, 15, 1, 20000),
        (5, 16, 1, 330),
        (2, 17, 1, 330),
        (1, 18, 2, 2),
        (2, 19, 1, 330),
        (1, 22, 1, 330),
    ],
)
def test_long_codewords_are_the_lanes_values(backend, count, log_size, log_inv_rate, tail):
    size, length = 1 << log_size, 1 << log_size + log_inv_rate
    (lanes, low), (tails, high) = sparse_lanes(count, size, 12), sparse_lanes(count, tail, 3)
    tree, positions = backend.commit(lanes, log_inv_rate, tails), spread_positions(length, 8)
    leaves, siblings = tree.open(positions, sibling_nodes(positions, length))
    terms = np.concatenate([lanes[:, low], tails[:, high]], axis=1)
    for position, leaf in zip(positions.tolist(), leaves, strict=True):
        values = [basis_value(i, length + position) for i in (*low, *(size + i for i in high))]
        assert field.ints(leaf) == [field.dot(field.ints(lane), values) for lane in terms]
    assert MODEL.merkle_root(leaves, positions, siblings, log_size + log_inv_rate) == tree.root


def test_a_long_tree_hashes_every_leaf(backend):
    tree = backend.commit(random_elements(1, 7, 1 << 13), 2)
    leaves, digests = open_everything(tree, 1 << 15)
    assert digests.tobytes() == b"".join(ModelTree(leaves).nodes)


def test_a_tree_opens_no_nodes(backend):
    none = np.empty(0, np.int64)
    leaves, digests = backend.commit(random_elements(1, 3, 4), 1).open(np.arange(8), none)
    assert (leaves.shape, digests.shape) == ((8, 3, 2), (0, 32))


def sibling_nodes(positions, length):
    level, nodes = set((positions + length).tolist()), []
    while level != {1}:
        nodes += sorted({node ^ 1 for node in level} - level)
        level = {node >> 1 for node in level}
    return np.array(nodes, np.int64)


@pytest.mark.parametrize(
    ("count", "depth", "queries"),
    [(1, 1, 0), (4, 3, 99), (5, 6, 999), (64, 8, 40), (47, 10, 33), (2, 11, 300)],
)
def test_opened_paths_lead_to_the_root(backend, count, depth, queries):
    tree = ModelTree(random_elements(depth, 1 << depth, count))
    for positions in (spread_positions(1 << depth, queries), np.array([1])):
        leaves, siblings = tree.open(positions, sibling_nodes(positions, 1 << depth))
        assert backend.host.merkle_root(leaves, positions, siblings, depth) == tree.root


@pytest.mark.parametrize("given", [0, 2, 4])
def test_paths_with_the_wrong_number_of_siblings_are_refused(backend, given):
    siblings = np.zeros((given, 32), np.uint8)
    with pytest.raises(ValueError, match="need 3 siblings"):
        backend.host.merkle_root(random_elements(1, 1, 2), np.array([5]), siblings, 3)


@pytest.mark.parametrize(
    ("log_size", "log_inv_rate", "queries"),
    [
        (0, 1, 4),
        (0, 6, 9),
        (1, 1, 9),
        (2, 3, 5),
        (3, 1, 99),
        (5, 2, 30),
        (6, 6, 9),
        (8, 1, 12),
        (11, 1, 3),
    ],
)
def test_add_queries_equals_the_model(backend, log_size, log_inv_rate, queries):
    weights = random_elements(1, 1 << log_size)
    for positions in (spread_positions(1 << log_size + log_inv_rate, queries), np.array([1])):
        queries = log_inv_rate, positions, random_elements(2, len(positions))
        added = backend.download(backend.add_queries(weights.copy(), *queries))
        np.testing.assert_array_equal(added, MODEL.add_queries(weights, *queries))


@pytest.mark.parametrize(("log_size", "log_inv_rate"), [(9, 4), (12, 3), (14, 2), (17, 1)])
def test_add_queries_is_the_transpose_of_encoding(backend, log_size, log_inv_rate):
    lane, positions = (
        random_elements(1, 1, 1 << log_size),
        spread_positions(1 << log_size + log_inv_rate, 250),
    )
    coefficients = random_elements(2, len(positions))
    leaves, _ = backend.commit(lane, log_inv_rate).open(positions, np.array([1]))
    weights = backend.add_queries(np.zeros_like(lane[0]), log_inv_rate, positions, coefficients)
    expected = field.dot(field.ints(leaves), field.ints(coefficients))
    assert field.ints(backend.dot(lane, weights)) == [expected]


@pytest.mark.parametrize("bits", [0, 1, 5, 8, 9, 13, 16])
def test_grind_finds_the_least_nonce(backend, bits):
    for number in range(4 if bits < 13 else 1):
        seed = np.random.default_rng([bits, number]).bytes(32)
        assert backend.grind(seed, bits) == MODEL.grind(seed, bits)


@pytest.mark.parametrize("count", [1, 3, 4, 5, 129, 4099, 70001])
def test_fill_random_is_the_keyed_output_stream(backend, count):
    expected = np.zeros((count + 2, 2), np.uint64)
    out = backend.add_scaled(expected.copy(), 1, expected)  # an array of the backend's own
    backend.fill_random(out[1:-1], NODE_KEY)
    MODEL.fill_random(expected[1:-1], NODE_KEY)
    np.testing.assert_array_equal(backend.download(out), expected)
