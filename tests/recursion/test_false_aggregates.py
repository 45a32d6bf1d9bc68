"""Aggregates that are shown for other claims, or whose tree a cheating collector has chosen."""

from dataclasses import replace
from functools import cache
from unittest import mock

import pytest

import binius_py as bn
from binius_py.api.aggregates import leaf_name, node_name
from binius_py.api.job import Job
from binius_py.api.verifying import statement_bytes
from binius_py.backends import get_host
from binius_py.files.aggregate import Aggregate
from binius_py.files.tree import Entry, Kind, Outline
from binius_py.protocol import prover
from binius_py.protocol.commitment import bounds
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import DIGEST_BYTES
from binius_py.recursion import keys
from binius_py.recursion.children import Child
from tests.recursion.liars import BY_FOLDING, BY_MASKS, BY_SETTLING, liar_over
from tests.soundness.cheating import ACCEPTED, FOR_ANOTHER
from tests.soundness.through_circuit import evaluate, proved, unchecked_child

pytestmark = pytest.mark.soundness

BY_NAME, MALFORMED = "of other statements or contexts", "tree is malformed"
CONTEXTS = [b"a", b"b", b"c"]


@bn.circuit
def successor(x: bn.Private[bn.u32]):
    return {"y": x + 1}


@bn.circuit
def double(x: bn.Private[bn.u32]):
    return {"y": x + x}


@cache
def pair(x, circuit=successor, security=100):
    return bn.prove(circuit, {"x": x}, context=CONTEXTS[x], security=security, backend="cpu")


STATEMENTS = A, B, C = [
    Job.of(successor, {"x": x}).evaluate(get_host(), False)[0] for x in range(3)
]
KEY = bn.VerifyingKey.of(successor, A)
LEAF, FALSE = Kind(KEY), replace(A, outputs={"y": A.outputs["y"] + 7})


def stated(statement):
    return statement_bytes(statement, KEY.system)


def as_aggregate(kind, statement, proof):
    return Aggregate(kind.outline, statement, proof)


@cache
def lower():
    return bn.aggregate(KEY, [pair(0), pair(1)], context=CONTEXTS[:2], backend="cpu")


@cache
def upper():
    """Of a node over A and B, and of C."""
    combined = bn.aggregate(KEY, [([A, B], lower()), pair(2)], context=CONTEXTS, backend="cpu")
    return Aggregate.from_bytes(combined)


@pytest.fixture(params=["circuit", "inner key", "own key"])
def key(request):
    own = bn.aggregate_key(KEY, STATEMENTS, upper().to_bytes())
    return {"circuit": successor, "inner key": KEY, "own key": own}[request.param]


def assert_rejected(key, statements, found, reason, context=CONTEXTS, **options):
    try:
        bn.verify_aggregate(key, statements, found.to_bytes(), context=context, **options)
    except bn.InvalidProof as refusal:
        assert reason in str(refusal)
    else:
        pytest.fail(ACCEPTED)


def renamed(statements, contexts=CONTEXTS):
    """With the name that the verifier will compute."""
    a, b, c = map(leaf_name, map(stated, statements), contexts)
    name = node_name([node_name([a, b]), c])
    return upper()._replace(statement=name + upper().statement[DIGEST_BYTES:])


def test_the_true_statements_are_accepted(key):
    assert renamed(STATEMENTS) == upper()
    bn.verify_aggregate(key, STATEMENTS, upper().to_bytes(), context=CONTEXTS)


OTHER_CLAIMS = {
    "changed in the lower node": ([FALSE, B, C], CONTEXTS),
    "changed in the upper node": ([A, B, FALSE], CONTEXTS),
    "repeated": ([A, A, C], [b"a", b"a", b"c"]),
    "moved in a node": ([B, A, C], [b"b", b"a", b"c"]),
    "moved to another node": ([A, C, B], [b"a", b"c", b"b"]),
    "for another context": (STATEMENTS, [b"a", b"b\0", b"c"]),
    "with each other's contexts": (STATEMENTS, [b"b", b"a", b"c"]),
}


@pytest.mark.parametrize("claim", OTHER_CLAIMS)
def test_other_statements_fail_by_the_name_or_else_by_the_proof(key, claim):
    statements, contexts = OTHER_CLAIMS[claim]
    assert_rejected(key, statements, upper(), BY_NAME, contexts)
    assert_rejected(key, statements, renamed(statements, contexts), FOR_ANOTHER, contexts)


@pytest.mark.parametrize("statements", [[], [A, B], [A, B, C, FALSE]], ids=len)
def test_a_statement_can_be_neither_dropped_nor_added(key, statements):
    assert_rejected(key, statements, upper(), "is of 3 statements", b"")


def test_a_statement_must_name_its_leafs_key(key):
    statements = [A, replace(B, fingerprint=pair(1, double)[0].fingerprint), C]
    assert_rejected(key, statements, upper(), "is not the circuit's")


def test_what_is_expected_is_checked_for_each_statement(key):
    assert_rejected(key, STATEMENTS, upper(), "statement 2", expect=[{"y": y} for y in (1, 2, 4)])


def test_a_node_rejects_a_proof_for_another_key_or_context():
    assert stated(pair(1, double)[0]) == stated(B)
    for (_, proof), context in [(pair(1, double), b"b"), (pair(1), b"a")]:
        with pytest.raises(bn.InvalidProof, match=FOR_ANOTHER):
            evaluate([unchecked_child(LEAF, stated(B), proof, context)])


def test_an_aggregate_for_another_key_does_not_pass_under_this_ones_outline():
    found = Aggregate.from_bytes(bn.aggregate(double, [pair(1, double)], context=b"b"))
    ours = Aggregate.from_bytes(bn.aggregate(successor, [pair(1)], context=b"b"))
    assert_rejected(successor, [B], found, "of proofs for another key", b"b")
    assert_rejected(successor, [B], found._replace(outline=ours.outline), FOR_ANOTHER, b"b")

    leaf, (fingerprint, _) = ours.outline.entries[0], found.outline.entries[1]
    mixed = Outline((leaf, ours.outline.entries[1]._replace(fingerprint=fingerprint)))
    assert_rejected(successor, [B], found._replace(outline=mixed), "this release's circuits", b"b")


def test_a_height_cannot_be_left_out(key):
    """The lower node's proof for the upper one's; and a tree that has all three as children."""
    below = Aggregate.from_bytes(lower())
    assert_rejected(key, STATEMENTS, upper()._replace(proof=below.proof), "")
    assert_rejected(key, STATEMENTS, below._replace(outline=upper().outline), BY_NAME)
    leaf, (fingerprint, ((_, _, levels),)), _ = upper().outline.entries
    flat = Outline((leaf, Entry(fingerprint, ((0, 3, levels),))))
    assert_rejected(key, STATEMENTS, upper()._replace(outline=flat), "key")


def test_an_own_key_takes_no_other_outline():
    own = bn.aggregate_key(KEY, STATEMENTS, upper().to_bytes())
    *rest, top = upper().outline.entries
    other = upper()._replace(outline=Outline((*rest, top._replace(fingerprint="00" * 32))))
    assert_rejected(own, STATEMENTS, other, "another tree")


def test_a_false_leaf_behind_two_lying_nodes_is_rejected_by_the_last_verifier():
    _, records = Job.of(successor, {"x": 0}).evaluate(get_host(), False)
    forged = prover.prove(KEY.system, stated(FALSE), records, get_host(), b"a")
    children = (
        unchecked_child(LEAF, stated(FALSE), forged, b"a"),
        Child.of(LEAF, stated(B), pair(1)[1], b"b"),
    )
    liar = liar_over(*children)
    liar.solve(BY_MASKS, liar.sums[0], 0)
    liar.solve(BY_FOLDING, liar.values[0])
    liar = liar_over(Child.of(*liar.prove()), Child.of(LEAF, stated(C), pair(2)[1], b"c"))
    liar.solve(BY_FOLDING, liar.values[0])
    found = as_aggregate(*liar.prove())
    for key in (successor, bn.aggregate_key(KEY, STATEMENTS, upper().to_bytes())):
        assert_rejected(key, [FALSE, B, C], found, BY_SETTLING)
    with pytest.raises(bn.InvalidProof, match=f"proof 0: {BY_SETTLING}"):
        bn.aggregate(KEY, [([FALSE, B, C], found.to_bytes())], context=CONTEXTS)


@pytest.mark.parametrize("change", [{"queries": 2}, {"grinding": 0}], ids=str)
def test_a_true_node_over_weak_levels_is_rejected(change):
    first, *later = prover.choose_levels(plan_of(KEY.system), KEY.terms)
    levels = replace(first, **change), *later
    _, records = Job.of(successor, {"x": 0}).evaluate(get_host(), False)
    proof = prover.prove(KEY.system, stated(A), records, get_host(), levels=levels)
    with mock.patch.object(bounds, "check"):
        child = Child.of(LEAF, stated(A), proof)
    found = as_aggregate(*proved(*evaluate([child])))
    assert_rejected(successor, [A], found, "fewer than 100 bits", b"")


def test_an_aggregate_is_as_weak_as_its_weakest_proof():
    pairs, contexts = [pair(0, security=128), pair(1)], CONTEXTS[:2]
    statements = [statement for statement, _ in pairs]
    combined = bn.aggregate(successor, pairs, context=contexts, backend="cpu")
    bn.verify_aggregate(successor, statements, combined, context=contexts)
    found = Aggregate.from_bytes(combined)
    assert_rejected(successor, statements, found, "bits", contexts, security=101)


def test_a_key_with_a_weak_node_over_strong_proofs_is_weak():
    statement, proof = pair(0, security=128)
    leaf = Kind(bn.VerifyingKey.of(successor, statement))
    kind, *rest = evaluate([Child.of(leaf, stated(statement), proof, b"a")])
    weak = Kind(replace(kind.key, terms=KEY.terms), kind.groups)
    found = as_aggregate(*proved(weak, *rest))
    bn.verify_aggregate(bn.AggregateKey(weak), [statement], found.to_bytes(), context=b"a")
    assert_rejected(bn.AggregateKey(weak), [statement], found, "has 100 bits", b"a", security=128)
    assert_rejected(successor, [statement], found, "this release's circuits", b"a")


def test_a_tree_with_more_leaves_than_statements_is_not_compiled():
    *rest, (fingerprint, ((child, _, levels), _)) = upper().outline.entries
    found = upper()._replace(outline=Outline((*rest, Entry(fingerprint, ((child, 16, levels),)))))
    with mock.patch.object(keys, "node_for", side_effect=AssertionError):
        assert_rejected(successor, STATEMENTS, found, "is of 32 statements")


def test_a_kind_cannot_be_listed_twice():
    leaf, (_, ((_, _, levels),)) = Aggregate.from_bytes(lower()).outline.entries
    children = [Child.of(LEAF, stated(pair(x)[0]), pair(x)[1], CONTEXTS[x]) for x in range(2)]
    found = as_aggregate(*proved(*evaluate(children, keys.node_for((children[0].group,) * 2))))
    bn.verify_aggregate(successor, [A, B], found.to_bytes(), context=CONTEXTS[:2])
    top = Entry(found.outline.entries[-1].fingerprint, ((0, 1, levels), (1, 1, levels)))
    twice = found._replace(outline=Outline((leaf, leaf, top)))
    assert_rejected(successor, [A, B], twice, MALFORMED, CONTEXTS[:2])
