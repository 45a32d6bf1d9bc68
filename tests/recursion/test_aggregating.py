"""Aggregates from Python, as their users make and check them."""

import itertools
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from binius_py.files.tree import MAX_STATEMENTS
from binius_py.recursion import aggregating, node, tree
from tests.api.circuits import demanding, mixed, rows
from tests.circuits.samples import samples

ROOT = Path(__file__).parents[2]
KEY = bn.VerifyingKey.of(rows, {"x": (1,), "k": (1,)})


@cache
def pair(n, width=1, **options):
    return bn.prove(rows, {"x": [100 + n] * width, "k": [n] * width}, **options)


def pairs(count):
    return [pair(n) for n in range(count)]


def joined(given, key=rows, **options):
    """The statements and their aggregate, which is itself a pair."""
    listed = [s for stated, _ in given for s in (stated if isinstance(stated, list) else [stated])]
    return listed, bn.aggregate(key, given, **options)


@cache
def of(count):
    return joined(pairs(count))


def own_key(statements, combined, *constants, key=rows):
    made = bn.aggregate_key(key, statements, combined, *constants)
    return bn.AggregateKey.from_bytes(made.to_bytes())


@pytest.fixture
def no_proving(monkeypatch):
    """Call it once the inputs are made."""
    return lambda: monkeypatch.setattr(tree, "prove_many", None)


@pytest.mark.parametrize("count", [1, 2, 17])
def test_the_circuit_its_key_and_the_aggregates_key_all_verify(count):
    statements, combined = of(count)
    expect = [{"k": [n], "y": [mixed(100 + n, n)]} for n in range(count)]
    key = own_key(statements, combined)
    assert (key.statements, key.security) == (count, 100)
    assert [inner.identity for inner in key.inner] == [KEY.identity]
    assert key.identity == bn.aggregate_key(KEY, statements, combined).identity
    false = [*statements[:-1], pair(99)[0]]
    for each in (rows, KEY, key):
        bn.verify_aggregate(each, statements, combined, expect=expect)
        with pytest.raises(bn.InvalidProof, match="other statements"):
            bn.verify_aggregate(each, false, combined)
        with pytest.raises(bn.InvalidProof, match=f"of {count} statements, not {count + 1}"):
            bn.verify_aggregate(each, [*statements, statements[0]], combined)


def test_a_key_serves_every_aggregate_of_its_tree_and_no_other():
    key = own_key(*of(2))
    bn.verify_aggregate(key, *joined([pair(5), pair(6)], KEY))
    with pytest.raises(bn.InvalidProof, match="with 2 statements where the aggregate has 1:"):
        bn.verify_aggregate(key, *of(1))


def test_aggregates_are_aggregated_with_each_other_and_with_proofs():
    statements, combined = joined([of(2), pair(7), of(1)])
    expect = [{"k": [n]} for n in (0, 1, 7, 0)]
    bn.verify_aggregate(own_key(statements, combined), statements, combined, expect=expect)


def test_small_gives_a_shorter_aggregate_and_so_does_aggregating_one_again():
    for statements, combined in (joined(pairs(2), small=True), joined([of(2)])):
        assert len(combined) < 0.7 * len(of(2)[1])
        bn.verify_aggregate(KEY, statements, combined)


def test_levels_and_shapes_may_differ():
    given = [pair(0), pair(1, small=True), pair(2, width=2)]
    assert len(given[1][1]) < len(given[0][1])
    statements, combined = joined(given)
    key = own_key(statements, combined)
    assert len(key.inner) == 2
    for each in (rows, key):
        bn.verify_aggregate(each, statements, combined)
        with pytest.raises(bn.InvalidProof, match=r"statement 2: .* shape \(2,\), not \(1,\)"):
            bn.verify_aggregate(each, statements, combined, shapes={"x": (1,)})
    with pytest.raises(bn.InvalidProof, match=r"proof 2: .* for other sizes"):
        bn.aggregate(KEY, given)


def test_an_aggregate_has_the_security_of_its_weakest_proof():
    strong = joined([pair(0, security=128)] * 2)
    assert own_key(*strong).security == 128
    bn.verify_aggregate(rows, *strong, security=128)
    statements, combined = joined([strong, pair(1, security=110)])
    key = own_key(statements, combined)
    assert key.security == 110
    for each in (rows, key):
        bn.verify_aggregate(each, statements, combined, security=110)
        with pytest.raises(bn.InvalidProof, match="110 bits of security, and you asked for 111"):
            bn.verify_aggregate(each, statements, combined, security=111)


def test_one_expectation_holds_for_every_statement():
    bn.verify_aggregate(KEY, *of(2), expect={"rounds": 1})
    with pytest.raises(bn.InvalidProof, match=r"statement 1: .* 'k' is not the expected"):
        bn.verify_aggregate(KEY, *of(2), expect={"k": [0]})
    with pytest.raises(bn.InputError, match="`expect` has 1 entries, and there are 2"):
        bn.verify_aggregate(KEY, *of(2), expect=[{}])


def test_each_statement_has_its_context():
    given = [pair(0, context=b"a"), pair(1, context=b"b")]
    statements, combined = joined(given, context=[b"a", b"b"])
    bn.verify_aggregate(KEY, statements, combined, context=[b"a", b"b"])
    for context in (b"", b"a", [b"b", b"a"]):
        with pytest.raises(bn.InvalidProof, match="contexts"):
            bn.verify_aggregate(KEY, statements, combined, context=context)
    with pytest.raises(bn.InvalidProof, match="proof 1"):
        bn.aggregate(KEY, given, context=b"a")


def test_a_demanded_constant_is_the_verifiers_to_give_even_through_a_key():
    statements, combined = joined([bn.prove(demanding, {"x": 1, "rounds": 3})] * 2, demanding)
    bn.verify_aggregate(demanding, statements, combined, expect={"rounds": 3})
    for call in (bn.verify_aggregate, bn.aggregate_key):
        with pytest.raises(bn.InputError, match="depends on 'rounds'"):
            call(demanding, statements, combined)
    with pytest.raises(bn.InvalidProof, match="'rounds' is 3, not 4"):
        bn.aggregate_key(demanding, statements, combined, [{"rounds": 3}, {"rounds": 4}])
    key = own_key(statements, combined, {"rounds": 3}, key=demanding)
    bn.verify_aggregate(key, statements, combined, expect={"y": 4})


def test_a_key_takes_no_shape_from_the_prover_that_verify_would_refuse():
    statements, combined = joined([bn.prove(demanding, {"x": [1, 2], "rounds": 3})], demanding)
    with pytest.raises(bn.InvalidProof, match="bare Private"):
        bn.aggregate_key(demanding, statements, combined, {"rounds": 3})
    key = bn.aggregate_key(demanding, statements, combined, {"rounds": 3}, shapes={"x": (2,)})
    bn.verify_aggregate(key, statements, combined, expect={"y": [4, 5]})


@pytest.mark.parametrize("name", ["keccak256", "merkle_membership", "rsa2048"])
def test_a_built_in_is_aggregated_and_its_demands_stay(name):
    circuit = BUILTINS[name]
    statement, proof = bn.prove(circuit, samples()[name])
    statements, combined = joined([(statement, proof)] * 2, circuit)
    key = bn.aggregate_key(circuit, statements, combined, statement.constants)
    bn.verify_aggregate(key, statements, combined, expect={**statement.public, **statement.outputs})
    assert (
        key.inner[0].demands == bn.VerifyingKey.of(circuit, statement, statement.constants).demands
    )


def test_a_demanded_output_must_be_expected_with_every_kind_of_key():
    @bn.circuit(demand=["y"])
    def square(x: bn.Private[bn.u32]):
        return {"y": x * x}

    statements, combined = joined([bn.prove(square, {"x": 3})] * 2, square)
    key = own_key(statements, combined, key=square)
    for each in (square, key.inner[0], key):
        bn.verify_aggregate(each, statements, combined, expect={"y": 9})
        with pytest.raises(bn.InputError, match="depends on 'y'"):
            bn.verify_aggregate(each, statements, combined, expect=[{"y": 9}, {}])


def test_a_bundle_of_unequal_parts_becomes_one_proof():
    inputs = {"x": [1, 2, 3, 4, 5], "k": [6, 7, 8, 9, 10]}
    statement, bundle = bn.prove_bundle(rows, inputs, 3, context=b"c")
    combined = bn.aggregate_bundle(rows, statement, bundle, context=b"c")
    key = bn.aggregate_key(rows, statement, combined, shapes={"x": (5,)})
    options = {"expect": {"y": list(map(mixed, *inputs.values()))}, "context": b"c"}
    false = replace(statement, outputs={"y": statement.outputs["y"][::-1]})
    for each in (rows, bn.AggregateKey.from_bytes(key.to_bytes())):
        bn.verify_bundle(each, statement, combined, **options)
        for stated, context in ((false, b"c"), (statement, b"")):
            with pytest.raises(bn.InvalidProof, match="other statements or contexts"):
                bn.verify_bundle(each, stated, combined, context=context)
    with pytest.raises(bn.InvalidProof, match="only one proof"):
        bn.verify_bundle(rows, statement, combined[:-4] + b"\1\0\0\0x", **options)
    with pytest.raises(bn.InvalidProof, match="not aggregated"):
        bn.verify_bundle(key, statement, bundle, **options)
    with pytest.raises(bn.InvalidProof, match=r"shape \(5,\), not \(4,\)"):
        bn.aggregate_key(rows, statement, combined, shapes={"x": (4,)})
    with pytest.raises(bn.InputError, match="aggregated already"):
        bn.aggregate_bundle(rows, statement, combined, context=b"c")
    with pytest.raises(bn.InvalidProof, match="part 2: "):
        bn.aggregate_bundle(rows, statement, bundle[:-40] + bytes(40), context=b"c")
    with pytest.raises(bn.InvalidProof, match="with `aggregate_bundle`"):
        bn.aggregate(rows, [(statement, bundle)])


def test_an_invalid_proof_is_named_before_any_proving(no_proving, tmp_path):
    given = [pair(0), of(2), (pair(1)[0], pair(2)[1])]
    no_proving()
    with pytest.raises(bn.InvalidProof, match="proof 2: "):
        bn.aggregate(KEY, given, resume=tmp_path / "nodes")
    with pytest.raises(bn.InvalidProof, match=r"proof 1: .* another order"):
        bn.aggregate(KEY, [pair(0), (of(2)[0][::-1], of(2)[1])])
    assert not list(tmp_path.iterdir())


def test_a_proof_of_version_1_is_refused():
    stem = ROOT / "tests/fixtures/v1/sha256"
    statement = bn.Statement.from_json(stem.with_suffix(".statement.json").read_bytes())
    with pytest.raises(bn.InvalidProof, match=r"proof 0: only .* version 2 .* prove it again"):
        bn.aggregate(BUILTINS["sha256"], [(statement, stem.with_suffix(".proof").read_bytes())])


def test_what_is_in_the_wrong_place_gets_advice():
    (statement, proof), (statements, combined) = pair(0), of(1)
    key, published = own_key(statements, combined), bn.statements_to_json(statements)
    for advice, call, *arguments in [
        ("with `verify_aggregate`", bn.verify, KEY, statement, combined),
        ("with `verify_aggregate`", bn.verify, key, statements, combined),
        ("is for `verify_aggregate`", bn.verify, key, statement, proof),
        ("`verify` checks it", bn.verify_aggregate, KEY, statement, proof),
        ("can only verify", bn.aggregate, key, [of(1)]),
        ("can only verify", bn.aggregate_key, key, statements, combined),
        ("with the list of its statements", bn.aggregate, KEY, [(statement, combined)]),
        ("not with a list", bn.aggregate, KEY, [([statement], proof)]),
        ("`AggregateKey.from_bytes`", bn.VerifyingKey.from_bytes, key.to_bytes()),
        ("`VerifyingKey.from_bytes`", bn.AggregateKey.from_bytes, KEY.to_bytes()),
        ("`statements_from_json`", bn.Statement.from_json, published),
    ]:
        with pytest.raises((bn.InvalidProof, bn.InputError), match=advice):
            call(*arguments)


def test_what_is_past_a_limit_is_refused_before_any_proving(no_proving, monkeypatch):
    many, (statements, combined) = [pair(0), pair(1, small=True)] * 20, of(2)
    no_proving()
    with pytest.raises(bn.InputError, match="no proofs"):
        bn.aggregate(KEY, [])
    with pytest.raises(bn.TooLarge, match="side by side"):
        bn.aggregate(KEY, [*many[:16], *many[1:17], *pairs(16)])
    with pytest.raises(bn.InvalidProof, match="at most 2,097,152 bytes"):
        bn.verify_aggregate(KEY, statements, combined + bytes(1 << 21))
    with pytest.raises(bn.TooLarge, match="statements in one aggregate"):
        bn.aggregate(KEY, [(statements * (MAX_STATEMENTS // 2), combined), pair(0)])
    monkeypatch.setattr(aggregating, "MAX_STATEMENTS", 100)
    with pytest.raises(bn.TooLarge, match="statements in one aggregate"):
        bn.aggregate(KEY, itertools.repeat(pair(0)))


def test_a_second_call_proves_only_the_nodes_that_are_missing_or_damaged(tmp_path):
    first = bn.aggregate(KEY, pairs(17), resume=tmp_path)
    assert bn.aggregate(KEY, pairs(17), resume=tmp_path) == first
    saved = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (top,) = (path for path, data in saved.items() if data[-100:] in first)
    (lower,) = saved.keys() - {top}
    for damaged in (saved[top][:-1], saved[lower]):
        top.write_bytes(damaged)
        again = bn.aggregate(KEY, pairs(17), resume=tmp_path)
        assert again != first and lower.read_bytes() == saved[lower]
        bn.verify_aggregate(KEY, of(17)[0], again)


def test_local_workers_and_a_cluster_make_the_same_tree():
    distributed = pytest.importorskip("distributed")
    from tests.scale.test_cluster import LOOPBACK

    local = joined(pairs(32), KEY, workers=2)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        remote = joined(pairs(32), KEY, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 3
    key = own_key(*local)
    bn.verify_aggregate(key, *local)
    bn.verify_aggregate(key, *remote)


def test_an_aggregates_key_needs_no_frontend(tmp_path):
    statements, combined = of(17)
    (tmp_path / "k.key").write_bytes(own_key(statements, combined).to_bytes())
    (tmp_path / "s.json").write_text(bn.statements_to_json(statements))
    (tmp_path / "a.proof").write_bytes(combined)
    command = [sys.executable, "-X", "importtime", "-m", "binius_py", "verify"]
    command += [tmp_path / name for name in ("k.key", "s.json", "a.proof")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "of 17 statements" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "binius_py.files.tree" in loaded
    for name in ("frontend", "circuits", "scale", "recursion", "protocol.prover"):
        assert not any(module.startswith(f"binius_py.{name}") for module in loaded)


def test_an_aggregates_key_outlives_the_circuit_of_its_nodes(monkeypatch):
    (statements, combined), key = of(2), own_key(*of(2))

    class Changed(node.Node):
        def _verify(self, children):
            bn.assert_eq(children[0] & children[1], children[1] & children[0] & children[0])
            return super()._verify(children) | {"more": children[2] * 0}

    monkeypatch.setattr(node, "_node", lambda children: Changed(children.groups))
    with pytest.raises(bn.InvalidProof, match="verify it with its own key"):
        bn.verify_aggregate(KEY, statements, combined)
    bn.verify_aggregate(key, statements, combined)
