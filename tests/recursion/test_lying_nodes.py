"""Provers of a node that have a false child, and lie in their hints to hide it."""

from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
import pytest

import binius_py as bn
from binius_py.api.aggregates import settle
from binius_py.files.tree import Kind
from binius_py.protocol import channel
from binius_py.protocol.commitment import bounds
from binius_py.protocol.formats import v2
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.transcript import DIGEST_BYTES
from binius_py.recursion.children import Child
from binius_py.recursion.node import Node, node_for
from binius_py.recursion.unfolding import unfold
from tests.model.field import inverse, mul
from tests.recursion.liars import (
    BY_FOLDING,
    BY_MASKS,
    BY_OPENING,
    BY_QUOTIENT,
    BY_SETTLING,
    liar_over,
)
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.compiled import assert_links_enforce_copies
from tests.soundness.related import RELATED, related
from tests.soundness.systems import CHAIN, DEEP_CHAIN, TERMS, chain, with_levels
from tests.soundness.test_grinding import STRONGEST, idle
from tests.soundness.through_circuit import evaluate, judge, proved, unchecked_child

pytestmark = pytest.mark.soundness

LISTS = "links", "left sides", "right sides", "A", "B", "C"
SUMS = ["constants", *(f"places of {name}" for name in LISTS), "chips", "ring switch"]
OPENING_SUMS = ["tail", "ring switch's weights"]


def leaf(witness, terms=TERMS, lies=()):
    proof = Cheater(Forger(witness), lies, terms=terms).run()
    return Kind(bn.VerifyingKey(witness.system, terms)), witness.statement, proof


def child_of(witness, terms=TERMS, lies=()):
    return unchecked_child(*leaf(witness, terms, lies))


def flipped(data, index):
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)


@cache
def true_proof(height):
    return proved(*evaluate([Child.of(*true_proof(height - 1))])) if height else leaf(related())


@cache
def false_child(height, check):
    """It fails just that check."""
    kind, statement, proof = true_proof(height)
    if check == BY_OPENING:
        return unchecked_child(kind, statement, flipped(proof, -1))
    if not height:
        return child_of(related({3: 1}))
    _, _, records = evaluate([Child.of(*true_proof(height - 1))])
    return unchecked_child(*proved(kind, flipped(statement, 0), records))


def hiding_a_false_child(height, name):
    """Its lie in that sum makes the child's own checks pass."""
    check = BY_OPENING if name in OPENING_SUMS else BY_MASKS
    liar = liar_over(false_child(height, check))
    assert liar.failing() == {check}
    names = [each for each in SUMS + OPENING_SUMS if not height or "sides" not in each]
    liar.solve(check, dict(zip(names, liar.sums, strict=True))[name])
    return liar


def assert_only_the_folding_fails(liar):
    assert liar.failing() == {BY_FOLDING}
    with pytest.raises(bn.InvalidProof, match=BY_FOLDING):
        liar.evaluate()


def assert_only_settling_fails(liar, value):
    liar.solve(BY_FOLDING, liar.values[value])
    kind, statement, _ = liar.evaluate()
    with pytest.raises(bn.InvalidProof, match=BY_SETTLING):
        settle(kind, statement)


@pytest.mark.parametrize("height", [0, 1, 2])
def test_a_liar_that_tells_no_lie_is_accepted(height):
    liar = liar_over(Child.of(*true_proof(height)))
    assert not liar.failing()
    settle(*liar.evaluate()[:2])


@pytest.mark.parametrize(
    ("height", "name"),
    [(0, name) for name in SUMS + OPENING_SUMS]
    + [(1, name) for name in SUMS + OPENING_SUMS if "sides" not in name],
)
def test_a_false_sum_fails_the_folding_or_else_the_settling(height, name):
    liar = hiding_a_false_child(height, name)
    assert_only_the_folding_fails(liar)
    assert_only_settling_fails(liar, -1)


@pytest.mark.parametrize("value", range(6))
def test_each_value_of_a_node_is_settled(value):
    assert_only_settling_fails(hiding_a_false_child(1, "chips"), value)


@pytest.mark.parametrize("value", range(3))
def test_a_false_claim_stays_false_at_every_height_that_carries_it(value):
    liar = hiding_a_false_child(0, "chips")
    for _ in range(2):
        liar.solve(BY_FOLDING, liar.values[value])
        liar = liar_over(Child.of(*liar.prove()))
        assert_only_the_folding_fails(liar)
    assert_only_settling_fails(liar, -1)


@pytest.mark.parametrize("place", range(3))
def test_a_carried_claim_counts_for_each_child(place):
    """The second is in the first one's group, and the third in a group of its own."""
    liar = hiding_a_false_child(0, "chips")
    liar.solve(BY_FOLDING, liar.values[place])
    nodes = [Child.of(*true_proof(1))] * 3
    nodes[place] = Child.of(*liar.prove())
    with pytest.raises(bn.InvalidProof, match=BY_FOLDING):
        judge(*nodes[:2], Child.of(*true_proof(0)), nodes[2])


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("check", [BY_MASKS, BY_OPENING])
def test_each_child_of_a_group_is_checked(place, check):
    children = [Child.of(*true_proof(0))] * 3
    children[place] = false_child(0, check)
    with pytest.raises(bn.InvalidProof, match=check):
        judge(*children)


def test_the_same_lie_about_two_children_does_not_cancel():
    liar = liar_over(*[false_child(0, BY_MASKS)] * 2)
    for proof in range(2):
        liar.solve(BY_MASKS, (liar.sums[0][0], proof), proof)
    assert_only_the_folding_fails(liar)


def test_two_lies_cannot_be_fitted_to_the_foldings_challenges():
    """All on one line of them pass the child's checks. The folding's error would be affine on that
    line, if its challenges did not depend on them.
    """
    liar = liar_over(false_child(0, BY_MASKS))
    free, solved = liar.sums[0], liar.sums[SUMS.index("chips")]

    def error_at(lie):
        liar.lies[free] = lie
        liar.solve(BY_MASKS, solved)
        return liar.errors()[BY_FOLDING][0]

    error = error_at(0)
    error_at(mul(error, inverse(error ^ error_at(1))))
    assert_only_the_folding_fails(liar)


def test_the_foldings_challenges_follow_each_childs_last_message():
    proofs, states = [true_proof(0), leaf(chain())], []
    for kind, *claim in proofs:
        absorb = mock.create_autospec(v2.Transcript.absorb, side_effect=v2.Transcript.absorb)
        with mock.patch.object(v2.Transcript, "absorb", absorb):
            unfold(kind.key, *claim, b"")
        states.append(absorb.call_args.args[0]._state)
    liar = liar_over(*(Child.of(*each) for each in proofs))
    liar.evaluate()
    assert all(state in liar.said for state in states)


def test_one_hash_is_no_try_at_the_foldings_of_two_groupings():
    """The prover picks the groups, and they decide which value is whose claim."""
    child, starts = Child.of(*true_proof(0)), set()
    for counts in [(2, 1), (1, 2)]:
        groups = tuple(child.group._replace(proofs=count) for count in counts)
        liar = liar_over(child, child, child, groups=groups)
        liar.evaluate()
        starts.add(liar.said[: 3 * DIGEST_BYTES])
    assert len(starts) == 2


def test_a_wrong_quotient_that_hides_a_false_product_is_rejected():
    liar = liar_over(child_of(related(products={1: 1})))
    liar.solve(BY_MASKS, liar.quotients[-1])
    assert liar.failing() == {BY_QUOTIENT}
    with pytest.raises(bn.InvalidProof, match=BY_QUOTIENT):
        liar.evaluate()


def test_every_quotient_is_checked():
    liar = liar_over(Child.of(*true_proof(0)))
    assert len(liar.quotients) == 6
    for place in liar.quotients:
        assert any(liar.errors({place: 1})[BY_QUOTIENT])


@pytest.mark.parametrize("depth", range(3))
def test_a_committed_leaf_with_its_path_does_not_pass_at_another_position(depth):
    depths, opening = iter(range(3)), channel.Opening

    def moved(positions, places, *rest):
        return opening(positions, np.roll(places, next(depths) == depth), *rest)

    with mock.patch.object(channel, "Opening", moved), mock.patch.object(bounds, "check"):
        child = child_of(chain(system=DEEP_CHAIN))
    with pytest.raises(bn.InvalidProof, match=channel.BY_PATHS):
        judge(child)


def test_no_part_of_a_child_can_change():
    """Few queries keep it short. Every message, nonce, leaf and sibling gets a flipped bit."""
    system = with_levels(CHAIN, (7, 2, 9, 2), (4, 1, 9, 2), (2, 1, 9, 2))
    kind, statement, proof = leaf(chain(system=system))
    with mock.patch.object(bounds, "check"):
        child, unfolded = Child.of(kind, statement, proof), unfold(kind.key, statement, proof, b"")
    judge(child)
    start = DIGEST_BYTES + len(statement)
    for index in [*range(0, start, 5), *range(start, start + len(unfolded), 8)]:
        with pytest.raises(bn.InvalidProof):
            evaluate([child._replace(row=flipped(child.row, index))])


def test_the_links_of_a_node_tie_every_use_of_a_hint():
    groups = Child.of(*true_proof(1)).group, Child.of(*true_proof(0)).group
    assert_links_enforce_copies(node_for(groups).compile({}, {}))


def test_a_nodes_key_is_the_same_whether_or_not_two_kinds_share_a_system():
    weak, strong = (child_of(related(), Terms(2, bits)) for bits in (100, 128))
    copy = Kind(bn.VerifyingKey(replace(RELATED), Terms(2, 128)))
    shared, apart = (
        Node((weak.group, strong.group)),
        Node((weak.group, strong.group._replace(kind=copy))),
    )
    assert shared.key.fingerprint == apart.key.fingerprint
    assert shared.key.security == 100
    judge(weak, strong, circuit=shared)


def grinding_for_100_bits():
    grinding = bounds.grinding_for
    return mock.patch.object(bounds, "grinding_for", lambda units, _: grinding(units, 100))


def test_a_folding_that_grinds_for_100_bits_is_rejected_at_128():
    judge(child := child_of(related(), STRONGEST))
    with grinding_for_100_bits(), pytest.raises(bn.InvalidProof, match=channel.WRONG_NONCE):
        judge(child)


def test_a_child_that_grinds_for_100_bits_is_rejected_at_128():
    child_of(related(), STRONGEST)  # so that no cache holds what the patch gives
    with grinding_for_100_bits():
        child = child_of(related(), STRONGEST)
    with pytest.raises(bn.InvalidProof, match=channel.WRONG_NONCE):
        judge(child)


@pytest.mark.parametrize("name", ["nonce 0 after root 0", "nonce 0 after mu and sigma", "nonce 0"])
def test_a_nonce_with_one_bit_too_little_work_is_rejected(name):
    child = child_of(related(), STRONGEST, lies={name: idle})
    with pytest.raises(bn.InvalidProof, match=channel.WRONG_NONCE):
        judge(child)


@pytest.mark.parametrize("index", range(0, DIGEST_BYTES, 4))
def test_all_of_a_root_is_compared(index):
    child = child_of(related(), lies={"root 0": lambda _, root: flipped(root, index)})
    with pytest.raises(bn.InvalidProof, match=channel.BY_PATHS):
        judge(child)
