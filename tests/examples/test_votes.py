import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from blake3 import blake3

import binius_py as bn

PATH = str(Path(__file__).parents[2] / "examples/votes.py")
votes = SimpleNamespace(**runpy.run_path(PATH))

SECRETS = [bytes([n]) * 32 for n in (1, 2, 3)]
OUTSIDER = bytes([4]) * 32
TREE = votes.tree_of([blake3(secret).digest() for secret in SECRETS])
NOTICE = votes.notice_of(TREE, "A new roof?")


def cast(index, choice, notice=NOTICE):
    return votes.vote(SECRETS[index], index, TREE, notice, choice)


def tally_unchecked(*ballots):
    """As from a collector who leaves nothing out."""
    published = bn.statements_to_json(statement for statement, _ in ballots)
    return votes.tally(published, bn.aggregate(votes.ballot, ballots, small=True), NOTICE)


def test_the_example_runs(backend_name, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["votes", "--members", "3", "--backend", backend_name])
    runpy.run_path(PATH, run_name="__main__")
    assert "3 members voted" in capsys.readouterr().out


def test_each_members_first_valid_ballot_counts():
    outsider = votes.vote(OUTSIDER, 3, TREE, NOTICE, "no")
    ballots = [cast(0, "yes"), outsider, cast(1, "no"), cast(0, "no"), cast(2, "yes")]
    published, combined = votes.collect(ballots, NOTICE)
    assert votes.tally(published, combined, NOTICE) == {"yes": 2, "no": 1}
    nullifiers = [blake3(NOTICE["election"], key=secret).digest() for secret in SECRETS]
    assert list(map(votes.nullifier_of, bn.statements_from_json(published))) == sorted(nullifiers)

    with pytest.raises(bn.InvalidProof, match="other statements"):
        votes.tally(published.replace('"hex": "00"', '"hex": "01"'), combined, NOTICE)


def test_a_collector_cannot_count_a_member_twice():
    with pytest.raises(bn.InvalidProof, match="voted twice"):
        tally_unchecked(cast(0, "yes"), cast(1, "no"), cast(0, "abstain"))


def test_a_collector_cannot_count_an_outsider():
    outsider = votes.vote(OUTSIDER, 3, TREE, NOTICE, "no")
    with pytest.raises(bn.InvalidProof, match=r"statement 2: .* 'root' is not the expected"):
        tally_unchecked(cast(0, "yes"), cast(1, "no"), outsider)


def test_a_collector_cannot_count_a_ballot_of_another_election():
    earlier = cast(0, "yes", votes.notice_of(TREE, "A new door?"))
    with pytest.raises(bn.InvalidProof, match=r"statement 1: .* 'election' is not the expected"):
        tally_unchecked(cast(0, "yes"), earlier, cast(1, "no"))


def test_a_ballot_has_one_of_the_choices():
    inputs = {"secret": SECRETS[0], "index": 0, "siblings": [bytes(32)], "depth": 1}
    with pytest.raises(bn.Unsatisfied):
        bn.run(votes.ballot, inputs | {"election": bytes(32), "choice": len(votes.CHOICES)})
