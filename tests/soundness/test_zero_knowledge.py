"""With the challenges fixed, the blinding takes any witness to any view that the verifier accepts.

The real prover is run on each unit vector of blinding, which gives the blinding's effect as three
matrices. The table's covers the values sent unmasked. Given the table, that of the masks covers the
masked messages and the ε_j. Given both, that of g and the rest of the tails covers all else. So the
view is uniform among the accepted ones, as the simulator's is.
"""

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.errors import InvalidProof
from binius_py.core.system import FIRST_CHIP, Link, Product, Shuffle
from binius_py.protocol import blinding, prover, verifier
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.plan import BLINDING_ROWS, plan_of
from binius_py.protocol.transcript import Reader
from tests.model.field import ints, random_elements
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.linear_algebra import BitSpan, FieldSpan
from tests.soundness.related import RELATED
from tests.soundness.simulator import FixedChallenges, simulate
from tests.soundness.systems import (
    CHAIN,
    DEEP_CHAIN,
    TERMS,
    Witness,
    bare,
    chain,
    commit_row,
    levels_of,
    span,
    with_levels,
)

COINS = 1

BIT = Chip((Node(Op.INPUT, 1), Node(Op.SPREAD, 64, 0), Node(Op.AND, 64, 1, 1)), outputs=())
SAME_BIT = Link(span(FIRST_CHIP, [0], [0]), span(FIRST_CHIP, [1], [0]))
ROWS, TURNED = (span(FIRST_CHIP, rows, range(16)) for rows in ([0, 1], [1, 0]))
RELATIONS = {"shuffles": (Shuffle((ROWS,), (TURNED,)),), "products": (Product(ROWS, TURNED, ROWS),)}
ONE_BIT = with_levels(replace(bare([BIT], [2], [SAME_BIT]), **RELATIONS), (8, 2, 0, 6))
"""Two rows hold one secret bit, and are linked, shuffled and multiplied. Few queries keep the
matrices small."""
LAYERS = plan_of(ONE_BIT).products

(LEVEL,) = levels_of(ONE_BIT)
LANE = 1 << LEVEL.log_lane_length
LOW = LEVEL.queries + 1
UNMASKED = ("operands", "e", "bit claims")
LATE = ("final", "tail", "mu and sigma")
INPUT_COLUMNS = 3


def accepts(system, statement, messages, challenges):
    with VerifierChannel(FORMAT, challenges, get_host(), Reader(messages)) as channel:
        verifier.interact(channel, system, levels_of(system), statement)


@pytest.mark.parametrize("system", [CHAIN, DEEP_CHAIN], ids=["one level", "three levels"])
def test_the_simulator_is_accepted_only_under_the_challenges_it_was_told(system):
    statement = chain(statement=2 << 8 * 32).statement  # no witness has a bit that is 3
    messages, _ = simulate(system, statement, FixedChallenges(COINS), seed=0)
    accepts(system, statement, messages, FixedChallenges(COINS))
    with pytest.raises(InvalidProof):
        accepts(system, statement, messages, FixedChallenges(COINS + 1))


def test_the_simulator_is_accepted_for_shuffles_and_products():
    messages, _ = simulate(RELATED, b"", FixedChallenges(COINS), seed=0)
    accepts(RELATED, b"", messages, FixedChallenges(COINS))


def test_both_verifiers_treat_a_challenge_of_one_alike():
    """The simulator solves the second verifier's equations. A layer cannot divide by 1 + 1."""

    class SomeOnes(FixedChallenges):
        def __init__(self, seed):
            source, ones = FixedChallenges(seed), itertools.cycle([0] * 5 + [1])

            def squeeze(count):
                one = count == 16 and next(ones)
                return (1).to_bytes(16, "little") if one else source.squeeze(count)

            self.squeeze = squeeze

    messages, _ = simulate(RELATED, b"", SomeOnes(COINS), seed=0)
    accepts(RELATED, b"", messages, SomeOnes(COINS))


class Chosen:
    """Blinding: the table as (rows, input columns) elements, and g and the tails end to end."""

    def __init__(self, table=None, masks=None):
        self.table = (
            np.zeros((BLINDING_ROWS, INPUT_COLUMNS, 2), np.uint64) if table is None else table
        )
        self.masks = (
            np.zeros((LANE + LEVEL.width * LEVEL.tail, 2), np.uint64) if masks is None else masks
        )

    def records(self):
        return self.table.view(np.uint8).ravel()

    def fill_lane(self, _, lane):
        lane[:] = self.masks[:LANE]

    def tails(self, level):
        return self.masks[LANE:].reshape(level.width, level.tail, 2).copy()


class Recorder(Forger):
    def commit(self, *arguments):
        self.tree = get_host().commit(*arguments)
        return self.tree


def run(secret, chosen, lies=()):
    backend = Recorder(Witness(ONE_BIT, ([commit_row(BIT, [secret])] * 2,)))
    cheater = Cheater(backend, lies, blinding=chosen, transcript=FixedChallenges(COINS))
    with suppress(StopIteration):
        cheater.run()
    return cheater


def stop(*_):
    raise StopIteration


def unmasked(messages):
    """a, b, e and the s_v, as one vector of bits."""
    return int.from_bytes(b"".join(messages[name] for name in UNMASKED), "little")


def unmasked_of(secret, table):
    return unmasked(run(secret, Chosen(table), {"mu and sigma": stop}).sent)


@cache
def seen_positions():
    """The queries, and one leaf of which the verifier may see only the hash."""
    (opened,) = run(0, Chosen()).queried
    assert len(opened) == LEVEL.queries
    return np.union1d(opened, [opened[0] ^ 1])


def as_elements(parts):
    return np.frombuffer(b"".join(parts), np.uint64).reshape(-1, 2)


def view_from(messages, leaves):
    """All that the verifier sees but hashes, nonces and the opening's rounds, which follow from y.

    The second part is the masked messages and the ε_j. The third ends with σ.
    """
    others = ("root", "nonce", "leaves", "siblings", "opening", *UNMASKED[::2], *LATE)
    masked = [
        data for name, data in messages.items() if name != "e" and not name.startswith(others)
    ]
    rest = [leaves.tobytes(), *(messages[name] for name in LATE)]
    return unmasked(messages), as_elements(masked), as_elements(rest)


def view_of(secret, chosen):
    cheater = run(secret, chosen)
    return view_from(cheater.sent, cheater.backend.tree.open(seen_positions(), np.arange(0))[0])


def table_with(bits, plane=0):
    """Bit 3·row + column of `bits` becomes bit `plane` of that row's word in that column."""
    table = Chosen().table
    values = [bits >> i & 1 for i in range(BLINDING_ROWS * INPUT_COLUMNS)]
    table[..., plane // 64] = np.array(values, np.uint64).reshape(table.shape[:2]) << plane % 64
    return table


@cache
def table_effects():
    """What bit 0 of each of the table's words does to the unmasked values."""
    base = unmasked_of(0, table_with(0))
    return [unmasked_of(0, table_with(1 << i)) ^ base for i in range(BLINDING_ROWS * INPUT_COLUMNS)]


def tails_of(lanes, coefficients):
    places = LANE + np.arange(LEVEL.width * LEVEL.tail).reshape(LEVEL.width, LEVEL.tail)
    return places[lanes, coefficients].ravel()


MASKS = tails_of(-1, np.s_[LOW:])
OTHERS = np.arange(MASKS[0])


def effects(part, places):
    """What elements of g and the tails do to one part of the view. Earlier parts stay."""
    base, rows = view_of(0, Chosen()), []
    for i in places:
        chosen = Chosen()
        chosen.masks[i, 0] = 1
        view = view_of(0, chosen)
        assert all(map(np.array_equal, view[:part], base))
        rows.append(view[part] ^ base[part])
    return np.stack(rows)


@cache
def mask_effects():
    return effects(1, MASKS)


@cache
def other_effects():
    return effects(2, OTHERS)


def test_one_bit_of_each_word_of_the_table_covers_a_b_e_and_its_own_s():
    assert max(table_effects()) < 2**512
    assert BitSpan(table_effects()).rank == 512


@pytest.mark.parametrize(
    "kept",
    [
        *(lambda i, c=column: i % INPUT_COLUMNS != c for column in range(INPUT_COLUMNS)),
        lambda i: i < 128 * INPUT_COLUMNS,
    ],
    ids=["no first input", "no second input", "no third input", "128 rows"],
)
def test_less_of_the_table_falls_short(kept):
    assert BitSpan(effect for i, effect in enumerate(table_effects()) if kept(i)).rank < 512


def test_the_masks_cover_the_masked_messages_and_the_epsilons():
    """All but the p_j and w, which follow from the others, are needed for that."""
    count = LEVEL.masks - LAYERS - 1
    assert FieldSpan(mask_effects()).rank == mask_effects().shape[1] == count
    assert mask_effects().any(axis=(1, 2)).sum() == count


FREE_ELEMENTS = LEVEL.tail + LANE + LOW * LEVEL.lanes
"""The rest of the view, less the verifier's equations: for μ, for σ, and one for each leaf."""


def test_g_and_the_tails_cover_all_the_rest():
    assert other_effects().shape[1] == FREE_ELEMENTS + 2 + LOW
    assert FieldSpan(other_effects()).rank == FREE_ELEMENTS


BLINDING = {
    "g": np.arange(LANE),
    "one element of g": [LANE - 1],
    "the low end of g's tail": tails_of(-1, np.s_[:LOW]),
    "one data lane's tail": tails_of(0, np.s_[:]),
    "the data tails' low ends": tails_of(np.s_[:-1], np.s_[:LOW]),
    "the data tails' high ends": tails_of(np.s_[:-1], np.s_[LOW:]),
    "what hides a p_j": tails_of(np.s_[:-1], -3),
    "what hides w": tails_of(np.s_[:-1], -1),
    "the coefficient for an unopened leaf": tails_of(np.s_[:], np.s_[LOW - 1 : LOW]),
}


@pytest.mark.parametrize("removed", BLINDING)
def test_without_any_one_part_the_rest_is_not_covered(removed):
    assert FieldSpan(np.delete(other_effects(), BLINDING[removed], axis=0)).rank < FREE_ELEMENTS


def test_without_masks_one_bit_shows_in_every_message_of_a_relation():
    zero, one = (run(secret, Chosen()).sent for secret in (0, 1))
    for name in ("top", "layer 0 factors", "product claim", "product factors"):
        assert zero[name] != one[name]


def test_without_the_table_one_bit_shows_in_the_unmasked_values():
    assert unmasked_of(0, Chosen().table) != unmasked_of(1, Chosen().table)


@pytest.mark.parametrize("secret", [0, 1])
def test_either_secret_gives_the_simulators_view_under_some_blinding(secret):
    """Finding that blinding takes all 128 bits of the table's words, and the maps' linearity."""
    messages, leaves = simulate(ONE_BIT, b"", FixedChallenges(COINS), seed=2)
    simulated, at = {}, 0
    for name, data in run(0, Chosen()).sent.items():
        simulated[name], at = messages[at : at + len(data)], at + len(data)
    wanted = view_from(simulated, leaves[seen_positions()])

    table = Chosen().table
    missing, own_s = (
        wanted[0] ^ unmasked_of(secret, table),
        BitSpan(e >> 384 for e in table_effects()),
    )
    for plane in range(1, 128):
        table ^= table_with(own_s.solve(missing >> 384 + 128 * plane & 2**128 - 1), plane)
    table ^= table_with(BitSpan(table_effects()).solve(wanted[0] ^ unmasked_of(secret, table)))

    chosen = Chosen(table)
    chosen.masks[MASKS] = FieldSpan(mask_effects()).solve(wanted[1] ^ view_of(secret, chosen)[1])
    # The weights in σ depend on the masked messages, so it is left to follow.
    missing = wanted[2] ^ view_of(secret, chosen)[2]
    chosen.masks[OTHERS] = FieldSpan(other_effects()[:, :-1]).solve(missing[:-1])
    assert all(map(np.array_equal, view_of(secret, chosen), wanted))


def test_the_real_blinding_fills_every_bit_and_repeats_nothing():
    parts = []
    for seed in (bytes(32), b"\1" * 32):
        source, lane = blinding.Blinding(seed), random_elements(0, LANE)
        source.fill_lane(get_host(), lane)
        parts += [source.records().view(np.uint64), lane, source.tails(LEVEL)]
    assert [BitSpan(ints(part)).rank for part in parts] == [128] * 6
    everything = [element for part in parts for element in ints(part)]
    assert len(set(everything)) == len(everything)


def test_proofs_without_a_seed_share_no_element():
    witness = chain()
    cheater = Cheater(Forger(witness))
    first, second = (
        prover.prove(CHAIN, witness.statement, Forger(witness).records(), get_host(), terms=TERMS)[
            len(cheater.header) :
        ]
        for _ in range(2)
    )
    blocks = [{proof[at : at + 8] for at in range(0, len(proof), 8)} for proof in (first, second)]
    # Only the nonce is not random in every byte.
    assert len(blocks[0] & blocks[1]) <= 1
