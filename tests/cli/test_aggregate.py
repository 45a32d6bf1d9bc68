import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py as bn
from binius_py.recursion import tree
from tests.api.circuits import mixed

ROOT = Path(__file__).parents[2]
ALL = "all.statements.json", "all.proof"


def names():
    return {str(path) for path in Path().rglob("*")}


@pytest.fixture
def each(binius):
    """Fills proofs/ with a proof for each x, and exports their key."""

    def prove(xs, *options):
        Path("jobs.jsonl").write_text("".join(f'{{"x": [{x}]}}\n' for x in xs))
        jobs = "--each", "jobs.jsonl", "--workers", "1", "-o", "proofs"
        binius("prove", "c.py:rows", "k=5,", *jobs, *options)
        binius("key", "c.py:rows", "proofs/000001.statement.json", "-o", "x.key")

    return prove


def test_a_folder_becomes_three_files_that_every_key_verifies(binius, each):
    each([1, 2])
    before = names()
    made = json.loads(binius("aggregate", "x.key", "proofs/", "-o", "all.proof", "--json").stdout)
    assert names() - before == {*ALL, "all.aggregate.key"}
    stated = [json.loads(Path(f"proofs/00000{n}.statement.json").read_text()) for n in (1, 2)]
    assert json.loads(Path(ALL[0]).read_text()) == made["statements"] == stated
    for key in ("c.py:rows", "x.key", "all.aggregate.key"):
        for statements in (ALL[0], "proofs"):
            claim = json.loads(binius("verify", key, statements, ALL[1], "k=5,", "--json").stdout)
            assert claim["valid"] and claim["statements"] == stated
        assert "statement 1" in binius("verify", key, *ALL, f"y={mixed(1, 5)},", status=1).stderr
        assert "asked for 101" in binius("verify", key, *ALL, "--security", "101", status=1).stderr
        assert "contexts" in binius("verify", key, *ALL, "--context", "c", status=1).stderr
    assert claim["identity"] == made["identity"]

    for name, facts in {
        "all.proof": ["aggregate,", "statements  2", "2 of kind 0"],
        "all.aggregate.key": ["aggregate's key,", made["identity"], "public    k: u32[1]"],
        "all.statements.json": ["2 statements", "k: u32[1] = 5"],
    }.items():
        shown = binius("inspect", name).stdout
        assert all(fact in shown for fact in facts)
        assert json.loads(binius("inspect", name, "--json").stdout)["version"] == 2
        Path("cut").write_bytes(Path(name).read_bytes()[:-9])
        binius("inspect", "cut", status=2)


def test_the_claim_is_short_and_shows_repeats_and_what_differs(binius, each):
    each([*range(20, 36), 20], "--context", "c")
    binius("aggregate", "c.py:rows", "proofs", "-o", "all.proof", "--context", "c")
    lines = binius("verify", "x.key", *ALL, "--context", "c").stdout.splitlines()
    assert lines[1] == "aggregate   of 17 statements, only 16 of them distinct"
    assert lines[-2:] == [
        "  public    k: u32[1] = 5",
        "  output    y: u32[1] takes 16 values, which --json lists",
    ]
    assert len(lines) < 10


def test_folders_proofs_and_aggregates_mix_in_the_order_given(binius, each):
    each([1, 2])
    Path("proofs/._000001.proof").write_text("what macOS leaves on a memory stick")
    binius("aggregate", "x.key", "proofs", "-o", "two.proof")
    binius("prove", "c.py:rows", "x=3,4", "k=5,5", "-o", "x=3.proof")
    binius("aggregate", "c.py:rows", "x=3.proof", "two.proof", "proofs", "-o", "all.proof")
    claim = json.loads(binius("verify", "all.aggregate.key", *ALL, "--json").stdout)
    ys = ["".join(f"{mixed(x, 5):08x}" for x in xs) for xs in ([3, 4], [1], [2], [1], [2])]
    assert [statement["outputs"]["y"]["hex"] for statement in claim["statements"]] == ys
    shown = binius("verify", "all.aggregate.key", *ALL, "rounds=1").stdout
    assert "\n1 with fingerprint" in shown and "\n4 with fingerprint" in shown


def test_a_bundle_is_aggregated_alone(binius, each):
    each([1])
    binius("prove", "c.py:rows", "x=1,2,3,4,5", "k=6,7,8,9,10", "--parts", "3", "-o", "b.proof")
    assert "alone" in binius("aggregate", "c.py:rows", "b.proof", "proofs", status=2).stderr
    binius("aggregate", "c.py:rows", "b.proof", "-o", "all.proof")
    assert "aggregated bundle" in binius("inspect", "all.proof").stdout
    for key in ("c.py:rows", "all.aggregate.key"):
        claim = "verify", key, "all.statement.json", "all.proof"
        binius(*claim, "--bundle", "k=6,7,8,9,10")
        binius(*claim, "--bundle", "k=6,7,8,9,11", status=1)
        assert "use --bundle" in binius(*claim, status=1).stderr


def test_the_prover_chooses_no_demanded_constant_of_the_key(binius):
    binius("prove", "c.py:demanding", "x=1", "rounds=3", "-o", "a.proof")
    command = "aggregate", "c.py:demanding", "a.proof", "-o", "all.proof"
    assert "rounds=... on the command line" in binius(*command, status=2).stderr
    assert "a.proof: the statement's 'rounds' is 3" in binius(*command, "rounds=4", status=1).stderr
    binius(*command, "rounds=3")
    binius("verify", "all.aggregate.key", "a.statement.json", "all.proof", "y=4")


def test_a_bad_input_is_named_before_any_proving_and_nothing_is_written(binius, each, monkeypatch):
    each([1, 2, 3])
    monkeypatch.setattr(tree, "prove_many", None)
    Path("empty").mkdir()
    Path("taken.aggregate.key").mkdir()
    before, second = names(), Path("proofs/000002.proof")

    def refusal(*arguments, status=2):
        return binius("aggregate", "x.key", *arguments, status=status).stderr

    assert "holds no proofs" in refusal("empty")
    assert "name only the proofs" in refusal("proofs/000001.statement.json")
    assert "is an input" in refusal(str(second), "-o", str(second))
    assert "its own folder's proofs" in refusal("proofs", "-o", "proofs/all.proof")
    assert "not a regular file" in refusal("proofs", "-o", "taken.proof")
    second.write_bytes(Path("proofs/000003.proof").read_bytes())
    assert f"invalid: {second}: " in refusal("proofs", status=1)
    assert names() == before
    second.unlink()
    assert f"{second}: No such file" in refusal("proofs")
    Path("proofs/000001.statement.json").write_text("{")
    assert "000001.statement.json: the statement is not JSON" in refusal("proofs")
    old = str(ROOT / "tests/fixtures/v1/sha256.proof")
    assert "prove it again" in binius("aggregate", "sha256", old, status=1).stderr


def test_a_file_in_the_wrong_place_gets_advice(binius, each):
    each([1, 2])
    binius("aggregate", "x.key", "proofs", "-o", "all.proof")
    one, own = ("proofs/000001.statement.json", "proofs/000001.proof"), "all.aggregate.key"
    for advice, status, *arguments in [
        ("can only verify", 2, "aggregate", own, "proofs"),
        ("can only verify", 2, "prove", own),
        ("a single proof, not an aggregate", 1, "verify", own, *one),
        ("a single proof, not an aggregate", 1, "verify", "x.key", "proofs", one[1]),
        ("goes with an aggregate", 2, "verify", "x.key", ALL[0], one[1]),
        ("of 2 statements, not 1", 1, "verify", "x.key", one[0], ALL[1]),
    ]:
        assert advice in binius(*arguments, status=status).stderr
    Path(ALL[0]).write_text(Path(ALL[0]).read_text() + " " * 100_000)
    assert "past the limit" in binius("verify", own, *ALL, status=2).stderr


# The process is killed as it starts on the second node.
KILLED = """
import os, signal
from binius_py import cli
from binius_py.recursion import tree

proving = tree.prove_many

def once(*arguments, **options):
    tree.prove_many = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
    return proving(*arguments, **options)

tree.prove_many = once
cli.main()
"""


def test_a_killed_run_resumes_and_removes_only_its_own_files(binius, each, monkeypatch):
    each([1, 2])
    command = "aggregate", "x.key", "proofs", "--small", "-o", "all.proof"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    killed = subprocess.run([sys.executable, "-c", KILLED, *command], env=environment)
    assert killed.returncode == -signal.SIGKILL
    assert [path.name for path in Path().glob("all.*")] == ["all.nodes"]
    Path("all.nodes/my.node").write_text("mine")

    proved = []

    def counting(circuit, tasks, **options):
        proved.extend(tasks := list(tasks))
        return bn.prove_many(circuit, tasks, **options)

    monkeypatch.setattr(tree, "prove_many", counting)
    binius(*command)
    assert len(proved) == 1
    assert os.listdir("all.nodes") == ["my.node"]
    binius("verify", "all.aggregate.key", *ALL)
