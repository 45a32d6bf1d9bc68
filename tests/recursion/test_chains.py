"""Statements that stand for several leaves."""

from dataclasses import replace

import pytest

import binius_py as bn
from binius_py.files.aggregate import Aggregate
from binius_py.files.tree import Group, Kind
from tests.recursion import chains
from tests.recursion.chains import ZERO, J, K, forged, mixed, pair, run, segment, whole

pytestmark = pytest.mark.soundness


def test_chains_count_as_one_statement_each_in_any_round():
    key, statements, combined = mixed()
    assert key.statements == 3 and combined.endswith(J + K)
    bn.verify_aggregate(key, statements, combined, expect=[{"before": x} for x in (0, 0, 1)])
    again = bn.aggregate(segment, [(whole(1), run(1, K)[1]), (statements, combined)], backend="cpu")
    bn.verify_aggregate(segment, [whole(1), *statements], again)
    with pytest.raises(bn.InvalidProof, match="this is an aggregate"):
        bn.verify(segment, whole(), combined)


def test_one_chain_aggregated_again_is_still_its_statements_proof():
    first = bn.VerifyingKey.from_bytes(run()[0].to_bytes())
    again = bn.aggregate(first, [(whole(), run()[1])], backend="cpu")
    second = bn.VerifyingKey.from_bytes(bn.aggregate_key(first, [whole()], again).to_bytes())
    assert second.identity == bn.aggregate_key(segment, [whole()], again).identity
    for key in (segment, second):
        bn.verify(key, whole(), again)
    bn.verify_aggregate(first, [whole()], again)
    with pytest.raises(bn.InvalidProof, match="another tree"):
        bn.verify(first, whole(), again)


@pytest.mark.parametrize("joints", chains.FALSE_JOINTS.values(), ids=list(chains.FALSE_JOINTS))
def test_the_joints_cannot_change(joints):
    key, statements, combined = mixed()
    for each in (key, segment):
        with pytest.raises(bn.InvalidProof):
            bn.verify_aggregate(each, statements, combined[:-64] + joints)


def test_segments_without_joints_are_no_statements():
    (key, proof), segments = run(), [pair(ZERO, J)[0], pair(J, ZERO)[0]]
    with pytest.raises(bn.InvalidProof, match="on its own"):
        bn.verify_aggregate(segment, segments, proof[:-32])
    for each in (key, segment):
        with pytest.raises(bn.InvalidProof, match="number of joints"):
            bn.verify_aggregate(each, [whole()] * 2, proof[:-32])
    with pytest.raises(bn.InvalidProof, match="on its own"):
        bn.verify(segment, *pair(ZERO, J))
    with pytest.raises(bn.InvalidProof, match="on its own"):
        bn.aggregate(segment, [pair(ZERO, J)], backend="cpu")


def test_a_joint_does_not_hide_a_plain_statement():
    plain = pair(ZERO, ZERO, segments=0)
    key, combined = forged([plain] * 2, [J])
    with pytest.raises(bn.InvalidProof, match="number of joints"):
        bn.verify_aggregate(key, [plain[0]], combined)
    with pytest.raises(bn.InvalidProof, match="not a binius-py proof"):
        bn.verify(segment, plain[0], combined)


@pytest.mark.parametrize(
    "ends",
    [(K, J, J, ZERO), (ZERO, J, J, K), (ZERO, J, K, ZERO)],
    ids=["starts late", "ends early", "has a gap"],
)
def test_a_chain_that_is_not_whole_is_invalid(ends):
    _, proof = forged([pair(*ends[:2]), pair(*ends[2:])], [J])
    with pytest.raises(bn.InvalidProof, match="other statements"):
        bn.verify(segment, whole(), proof)


def test_a_chain_cannot_run_on_into_its_neighbour():
    key, combined = forged([pair(ZERO, J), pair(J, K), pair(K, J), pair(J, ZERO)], [J, J])
    with pytest.raises(bn.InvalidProof, match="other statements"):
        bn.verify_aggregate(key, [whole()] * 2, combined)


def test_one_chain_has_the_security_that_it_states():
    key, statement, proof = chains.under_an_idle_node(100)
    bn.verify_aggregate(key, [statement], proof)
    key, statement, proof = chains.under_an_idle_node(101)
    with pytest.raises(bn.InvalidProof, match="only 100 bits"):
        bn.verify(bn.VerifyingKey.from_bytes(key.to_bytes()), statement, proof)


@pytest.mark.parametrize("name", chains.BROKEN_KEYS)
def test_a_key_with_a_broken_chain_is_refused(name):
    make, reason = chains.BROKEN_KEYS[name]
    with pytest.raises(bn.InputError, match=reason):
        bn.AggregateKey.from_bytes(make().to_bytes())


def test_the_joints_are_fewer_than_the_leaves_and_than_a_limit():
    top = run()[0].top
    with pytest.raises(bn.InvalidProof, match="too many joints"):
        Aggregate.from_bytes(Aggregate(top.outline, b"", b"", (J, J)).to_bytes())
    for security in range(101, 105):
        key = replace(top.key, terms=top.key.terms._replace(security=security))
        top = Kind(key, (Group(top, 16, top.groups[0].levels),))
    most = Aggregate(top.outline, b"", b"", (J,) * 16384)
    assert Aggregate.from_bytes(most.to_bytes()) == most
    with pytest.raises(bn.InvalidProof, match="too many joints"):
        Aggregate.from_bytes(most.to_bytes() + J)
