"""Provers with a true witness that lie at one step, and carry on from the challenges it gives."""

import itertools
from unittest import mock

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.errors import InvalidProof
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.sending import ProverChannel
from binius_py.protocol.transcript import Reader
from tests.model.backend import ModelTree
from tests.model.field import array, ints, random_elements
from tests.soundness import lies
from tests.soundness.cheating import (
    ACCEPTED,
    BY_MASKS,
    BY_MERKLE_ROOT,
    BY_OPENING,
    Cheater,
    Forger,
    message_names,
)
from tests.soundness.systems import CHAIN, DEEP_CHAIN, chain

DEEP = chain(system=DEEP_CHAIN)
DEPTHS = range(3)


def expected_reason(name):
    if name.startswith(("root", "leaves", "siblings")):
        return BY_MERKLE_ROOT
    return BY_OPENING if name.startswith(("opening", "final")) else BY_MASKS


@pytest.mark.parametrize("name", message_names(DEEP_CHAIN))
def test_a_wrong_last_bit_in_any_message_is_rejected(name):
    def flip(_, data):
        return data[:-1] + bytes([data[-1] ^ 128])

    Cheater(Forger(DEEP), {name: flip}).assert_caught(expected_reason(name))


@pytest.mark.parametrize("name", [name for name in message_names(DEEP_CHAIN) if "round" in name])
def test_a_wrong_value_at_one_in_any_round_is_rejected(name):
    cheater = Cheater(Forger(DEEP), {name: lambda _, data: lies.add(data, 0, 1)})
    cheater.assert_caught(expected_reason(name))


@pytest.mark.parametrize("name", ["mu and sigma", "tail"])
def test_what_only_the_opening_binds_is_bound(name):
    """μ, and the low end of R*, are no part of the claim on the masks."""
    Cheater(Forger(DEEP), {name: lambda _, data: lies.add(data, 0, 1)}).assert_caught(BY_OPENING)


def test_errors_in_e_and_mu_do_not_cancel():
    """They would if β were 1, or known before μ is sent."""

    def mu(cheater, data):
        return lies.add(data, 0, cheater.e_error)

    told = {**lies.STRATEGIES["a, s, e"][0], "mu and sigma": mu}
    Cheater(Forger(chain(states={1: 1})), told).assert_caught(BY_OPENING)


def test_sigma_cannot_make_up_for_a_failed_check():
    def sigma(cheater, data):
        return lies.add(data, 1, cheater.probe(data).combined)

    Cheater(Forger(chain(states={1: 1})), {"mu and sigma": sigma}).assert_caught(BY_MASKS)


def test_errors_in_two_checks_do_not_cancel():
    """In characteristic 2 a constant added to a round's polynomial leaves its sum as it was."""

    def shift(cheater, data):
        return lies.add(data, 0, cheater.probe(data).checks["lincheck"])

    last = [name for name in message_names(CHAIN) if name.startswith("lane")][-1]
    Cheater(Forger(chain(states={1: 1})), {last: shift}).assert_caught(BY_MASKS)


class Tamperer(Forger):
    """Commits, at one depth, to leaves that a function has changed."""

    def __init__(self, witness, depth, change):
        super().__init__(witness)
        self.depths, self.depth, self.change = itertools.count(), depth, change

    def commit(self, lanes, log_inv_rate, tails=None):
        tree = get_host().commit(lanes, log_inv_rate, tails)
        if next(self.depths) != self.depth:
            return tree
        leaves, _ = tree.open(np.arange(lanes.shape[1] << log_inv_rate), np.arange(0))
        leaves = leaves.copy()
        self.change(leaves)
        return ModelTree(leaves)


@pytest.mark.parametrize("lane", [0, -1])
@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize("depth", DEPTHS)
def test_a_word_far_from_the_code_is_rejected(depth, half, lane):
    def change(leaves):
        wrong = np.split(leaves, 2)[half][:, lane]
        wrong ^= random_elements(depth, len(wrong))

    Cheater(Tamperer(DEEP, depth, change)).assert_caught(BY_OPENING)


@pytest.mark.parametrize("depth", DEPTHS)
def test_errors_in_two_lanes_do_not_cancel(depth):
    def change(leaves):
        leaves[:, :2] ^= random_elements(depth, len(leaves), 1)

    Cheater(Tamperer(DEEP, depth, change)).assert_caught(BY_OPENING)


def test_errors_at_the_queries_do_not_cancel():
    """With equal coefficients, an even number of queries would miss a constant added to a lane."""

    def change(leaves):
        leaves[:, 0, 0] ^= 1

    for context in range(6):
        Cheater(Tamperer(DEEP, 2, change), context=bytes([context])).assert_caught(BY_OPENING)


def test_a_lane_of_too_high_a_degree_is_rejected():
    class Overlong(Forger):
        def commit(self, lanes, log_inv_rate, tails):
            longer = np.concatenate([tails, random_elements(0, len(tails), 1)], axis=1)
            return get_host().commit(lanes, log_inv_rate, longer)

    Cheater(Overlong(chain())).assert_caught(BY_OPENING)


def keep_inner_product(weights, y):
    """Changes y, in place, by a vector that is orthogonal to the weights."""
    y[:2] ^= array(ints(weights[:2])[::-1])


@pytest.mark.parametrize("system", [CHAIN, DEEP_CHAIN], ids=["sent", "committed"])
def test_a_wrong_first_fold_with_the_right_inner_product_is_rejected(system):
    told = {"y": lambda _, weights, y: keep_inner_product(weights, y)}
    Cheater(Forger(chain(system=system)), told).assert_caught(BY_OPENING)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_wrong_later_fold_with_the_right_inner_product_is_rejected(depth):
    depths, prove = itertools.count(1), ProverChannel.sumcheck

    def fold(channel, *arguments):
        (weights, y), challenges = prove(channel, *arguments)
        if next(depths) == depth:
            keep_inner_product(weights, y)
        return (weights, y), challenges

    with mock.patch.object(ProverChannel, "sumcheck", fold):
        Cheater(Forger(DEEP)).assert_caught(BY_OPENING)


@pytest.mark.parametrize("name", ["final", "tail"])
@pytest.mark.parametrize(
    "resize",
    [lambda data: data + bytes(16), lambda data: data + bytes(len(data)), lambda data: data[:-16]],
    ids=["one more", "twice as long", "one fewer"],
)
def test_a_message_of_another_length_is_rejected(name, resize):
    Cheater(Forger(DEEP), {name: lambda _, data: resize(data)}).assert_caught()


@pytest.mark.parametrize("depth", DEPTHS)
def test_a_leaf_that_is_changed_so_that_it_folds_as_before_is_rejected(depth):
    """No challenge depends on a leaf, and the claim stays true, so only the path can tell."""

    def change(cheater, data):
        rounds = "lane" if depth == 0 else f"opening {depth - 1}"
        (r,) = cheater.drawn[f"{rounds} round 0"]
        return lies.add(lies.add(data, 0, r), 1, r ^ 1)

    Cheater(Forger(DEEP), {f"leaves {depth}": change}).assert_caught(BY_MERKLE_ROOT)


def test_an_inner_node_does_not_pass_for_a_leaf():
    """Two digests are as long as a leaf of four lanes, so they could be one in a shallower tree."""
    tree = ModelTree(random_elements(0, 16, 4))

    class Shallower:
        def open(self, positions, nodes):
            _, children = tree.open(positions, np.add.outer(2 * (8 + positions), [0, 1]).ravel())
            return children.copy().view(np.uint64), tree.open(positions, nodes)[1]

    level = Level(lanes=4, log_lane_length=2, log_inv_rate=1, grinding=0, queries=3)
    channel = ProverChannel(FORMAT, FORMAT.transcript(), get_host())
    channel.open(level, Shallower())
    reader = Reader(channel.proof())
    try:
        VerifierChannel(FORMAT, FORMAT.transcript(), get_host(), reader).open(level, tree.root)
    except InvalidProof as refusal:
        assert str(refusal).startswith(BY_MERKLE_ROOT)
    else:
        pytest.fail(ACCEPTED)
