"""Provers that name levels which are weak, costly or of the wrong shape."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binius_py.backends import get_host
from binius_py.core.field import ceil_log2
from binius_py.protocol.blinding import Blinding
from binius_py.protocol.commitment import bounds
from binius_py.protocol.commitment.levels import Level, encode
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.plan import plan_of
from tests.model.field import array, ints, inverse, mul, subspace
from tests.soundness import lies
from tests.soundness.cheating import BY_OPENING, Cheater, Forger, assert_rejected, verify
from tests.soundness.systems import CHAIN, FORCED_LEVELS, STEP, bare, chain, levels_of

WEAK = "the proof has fewer than"
UNPROVED = "the proof names a radius for which no bound is proved"
COSTLY = "the proof is too costly"
MISFIT = "the proof is for another statement or circuit: its levels do not fit"
PAST_THE_CHECK = "the proof ends too early"

LARGE = bare([STEP], [1 << 17])
"""Only its plan is used."""


def levels(system, *shapes):
    """Each is (log lane length, log inverse rate, queries), and perhaps the multiplicity."""
    plan, made = plan_of(system), []
    size = plan.layout.size
    for log_lane_length, log_inv_rate, queries, *m in shapes:
        lanes = -(-size >> log_lane_length)
        masks = 0 if made else plan.masks + 2 * ceil_log2(lanes)
        made.append(Level(lanes, log_lane_length, log_inv_rate, 12, masks, queries, *m))
        size = 1 << log_lane_length
    return made


def changed(named, depth, **changes):
    return [replace(each, **changes) if i == depth else each for i, each in enumerate(named)]


N = ceil_log2(plan_of(LARGE).layout.size)
FIRST, SECOND = (N - 4, 2, 140), (N - 8, 3, 120)
FIT = levels(LARGE, FIRST, SECOND)

# Each breaks one condition, and would pass without it.
NAMED = {
    "fit levels": (FIT, PAST_THE_CHECK),
    "no levels": ([], "the proof names no levels"),
    "13 levels": (
        levels(LARGE, (N - 3, 2, 70, 64), *[(N - 4 - i, 6, 40, 3) for i in range(12)]),
        COSTLY,
    ),
    "65 lanes or more": (levels(LARGE, (N - 7, 2, 150)), COSTLY),
    "a tree of 33 layers": (changed(FIT, 1, log_inv_rate=33 - SECOND[0]), COSTLY),
    "513 queries": (changed(FIT, 1, queries=513), COSTLY),
    "33 bits of grinding": (changed(FIT, 0, grinding=33), COSTLY),
    "a last lane of 2^13": (levels(LARGE, (13, 2, 140)), COSTLY),
    "too many bytes": (levels(LARGE, (N - 6, 8, 500), (N - 12, 8, 500)), COSTLY),
    "a lane too few": (changed(FIT, 0, lanes=FIT[0].lanes - 1), MISFIT),
    "a lane too many": (changed(FIT, 0, lanes=FIT[0].lanes + 1), MISFIT),
    "a lane longer than the witness": (
        levels(LARGE, (N + 1, 2, 140), (N - 4, 3, 120), SECOND),
        MISFIT,
    ),
    "a mask too few": (changed(FIT, 0, masks=FIT[0].masks - 1), MISFIT),
    "no masks": (changed(FIT, 0, masks=0), MISFIT),
    "later masks": (changed(FIT, 1, masks=1), MISFIT),
    "half of the folded lane": (changed(FIT, 1, lanes=8), MISFIT),
    "a level that folds nothing": (levels(LARGE, FIRST, SECOND, SECOND), MISFIT),
    "a rate of 1": (levels(LARGE, FIRST, SECOND, (6, 4, 120), (1, 0, 120)), MISFIT),
    "a last lane of one element": (levels(LARGE, FIRST, SECOND, (6, 4, 120), (0, 6, 120)), MISFIT),
    "a multiplicity of 1": (changed(FIT, 1, multiplicity=1), UNPROVED),
    "a multiplicity of 2": (changed(FIT, 1, multiplicity=2), UNPROVED),
    "a fold that needs 33 bits": (levels(LARGE, (N - 4, 2, 200), (N - 8, 14, 20, 255)), WEAK),
}


def assert_named(system, named, reason, security=100):
    """The proof stops after its levels, so nothing else can be at fault."""
    proof = FORMAT.header + encode(named)
    statement = bytes(system.interface.statement_size)
    assert_rejected(system, statement, proof, reason, terms=Terms(2, security))


@pytest.mark.parametrize("name", NAMED)
def test_unfit_levels_are_refused_before_any_message_is_read(name):
    assert_named(LARGE, *NAMED[name])


def test_a_tail_longer_than_a_lane_is_refused():
    (level,) = levels(CHAIN, (8, 4, 0))
    assert_named(CHAIN, [replace(level, queries=255 - level.masks)], PAST_THE_CHECK)
    assert_named(CHAIN, [replace(level, queries=256 - level.masks)], MISFIT)


@pytest.mark.parametrize(
    ("system", "shapes", "security", "depth"),
    [
        # Worked out in floats: with 12 bits of grinding, these are the fewest queries.
        pytest.param(LARGE, [(N - 4, 2, 131), SECOND], 100, 0, id="unique decoding"),
        pytest.param(LARGE, [(N - 4, 2, 172), (N - 8, 3, 160)], 128, 0, id="128 bits"),
        pytest.param(LARGE, [FIRST, (N - 8, 3, 107)], 100, 1, id="the last level"),
        pytest.param(LARGE, [FIRST, (N - 8, 3, 63, 8)], 100, 1, id="Johnson"),
        pytest.param(LARGE, [(N - 4, 2, 136), (N - 8, 3, 70, 8)], 100, 0, id="the next list"),
        pytest.param(CHAIN, [(8, 3, 78, 16)], 100, 0, id="a long tail"),
    ],
)
def test_one_query_too_few_is_refused(system, shapes, security, depth):
    named = levels(system, *shapes)
    assert_named(system, named, PAST_THE_CHECK, security)
    assert_named(system, changed(named, depth, queries=named[depth].queries - 1), WEAK, security)


@given(st.integers(0, 18), st.integers(0, 255))
@settings(max_examples=500)
def test_no_byte_of_the_levels_makes_the_verifier_fail_in_another_way(index, value):
    named = bytearray(encode(FIT))
    named[index] = value
    assert_rejected(LARGE, b"", FORMAT.header + bytes(named), terms=Terms(2))


@pytest.mark.parametrize(
    "shapes",
    [
        pytest.param([(11, 1, 300)], id="one lane"),
        pytest.param([(10, 2, 512), (4, 6, 200), (1, 9, 100)], id="most queries and lanes"),
        pytest.param([(11, 3, 70, 64), *[(10 - i, 5, 60, 3) for i in range(10)]], id="11 levels"),
    ],
)
def test_levels_that_no_prover_would_choose_still_verify(shapes):
    witness = chain(system=at_levels(levels(CHAIN, *shapes)))
    verify(CHAIN, witness.statement, Cheater(Forger(witness)).run())


def at_levels(named):
    """A copy of CHAIN that is proved at these levels, and verified with no check of them."""
    FORCED_LEVELS[copy := replace(CHAIN)] = tuple(named)
    return copy


def attempts(backend, told=()):
    """Each with new blinding, and so new queries: its proof, and the highest position queried."""
    for seed in range(64):
        cheater = Cheater(backend, told, blinding=Blinding(bytes([seed] * 32)))
        yield cheater.run(), cheater.queried[0].max()


def test_a_forgery_with_one_query_is_stopped_only_by_the_check_of_its_levels():
    def y(cheater, weights, values):
        """Fits the false e, and keeps the codeword's first 128 positions of 512."""
        there, (first, middle) = subspace(7, 512), ints(weights[[0, 128]])
        change = mul(cheater.e_error, inverse(middle ^ mul(there, first)))
        values[[0, 128]] ^= array([mul(change, there), change])

    witness = chain(states={1: 1}, system=at_levels(levels(CHAIN, (8, 1, 1))))
    told = {**lies.STRATEGIES["a, s, e"][0], "y": y}
    proof = next(proof for proof, highest in attempts(Forger(witness), told) if highest < 128)
    verify(witness.system, witness.statement, proof)
    assert_rejected(CHAIN, witness.statement, proof, WEAK)


class Spliced:
    """A tree whose first half is one tree's, and whose second half is another's."""

    def __init__(self, halves, depth):
        self.halves, self.depth, first = halves, depth, np.zeros(1, np.int64)
        leaves, siblings = self.open(first, get_host().sibling_nodes(first, depth))
        self.root = get_host().merkle_root(leaves, first, siblings, depth)

    def open(self, positions, nodes):
        (leaves, digests), others = (half.open(positions, nodes) for half in self.halves)
        late = np.array([node >> node.bit_length() - 2 & 1 for node in nodes.tolist()], bool)
        return (
            np.where((positions >> self.depth - 1)[:, None, None], others[0], leaves),
            np.where(late[:, None], others[1], digests),
        )


class Splicer(Forger):
    """Its first commitment agrees with its witness in half the positions, and with other lanes in
    the rest. That is too far for unique decoding, and in the Johnson regime both are on its list.
    """

    def commit(self, lanes, log_inv_rate, tails=None):
        halves = [get_host().commit(each, log_inv_rate, tails) for each in (lanes, lanes ^ 1)]
        return Spliced(halves, ceil_log2(lanes.shape[1]) + log_inv_rate)


def test_a_word_between_the_two_radii_is_rejected():
    (level,) = levels_of(CHAIN)
    half = 1 << level.log_length - 1
    assert bounds.far_agreement(level) < half < bounds.far_agreement(replace(level, multiplicity=0))
    Cheater(Splicer(chain())).assert_caught(BY_OPENING)


def test_a_word_between_the_two_radii_passes_just_when_every_query_misses():
    witness = chain(system=at_levels(levels(CHAIN, (8, 3, 2, 16))))
    lucky = next(proof for proof, highest in attempts(Splicer(witness)) if highest < 1024)
    verify(witness.system, witness.statement, lucky)
    assert_rejected(CHAIN, witness.statement, lucky, WEAK)
    unlucky = next(proof for proof, highest in attempts(Splicer(witness)) if highest >= 1024)
    assert_rejected(witness.system, witness.statement, unlucky, BY_OPENING)


def test_a_false_witness_on_the_list_gains_nothing_from_its_neighbour():
    told, _ = lies.STRATEGIES["a, s, e, y"]
    Cheater(Splicer(chain(states={1: 1})), told).assert_caught(BY_OPENING)
