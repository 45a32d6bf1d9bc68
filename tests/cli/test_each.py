import json
from pathlib import Path

from tests.api.circuits import mixed


def prove_each(binius, text, *options, status=0):
    Path("jobs.jsonl").write_bytes(text.encode())
    arguments = ("prove", "c.py:rows", "k=5", "--each", "jobs.jsonl", "-o", "out", "--json")
    lines = binius(*arguments, *options, status=status).stdout.splitlines()
    return {entry["line"]: entry["status"] for entry in map(json.loads, lines)}


def test_a_bad_job_fails_alone(binius):
    text = '\ufeff{"x": 1}\r\n{"x": 13}\r\n\r\n{"x": \r\n{"x": 2}\r{"x": 2, "k": 1}'
    statuses = prove_each(binius, text, status=1)
    assert statuses == {1: "proved", 2: "failed", 4: "failed", 5: "proved", 6: "failed"}
    assert (
        sorted(path.name[:6] for path in Path("out").glob("0*")) == ["000001"] * 2 + ["000005"] * 2
    )
    binius(
        "verify", "c.py:rows", "out/000005.statement.json", "out/000005.proof", f"y={mixed(2, 5)}"
    )


def test_a_rerun_skips_only_what_is_really_done(binius):
    prove_each(binius, '{"x": 1}\n{"x": 2}\n{"x": 3}\n')
    Path("out/000003.proof").write_bytes(Path("out/000003.proof").read_bytes()[:-1])
    edited = '{"x": 1}\n{"x": 22}\n{"x": 3}\n{"x": 4}\n'
    assert prove_each(binius, edited) == {1: "skipped", 2: "proved", 3: "proved", 4: "proved"}
    assert set(prove_each(binius, edited, "--context", "new").values()) == {"proved"}


def test_the_number_of_workers_can_be_chosen(binius):
    assert prove_each(binius, '{"x": 1}\n', "--workers", "1") == {1: "proved"}
    refused = binius("prove", "c.py:rows", "--each", "jobs.jsonl", "--workers", "0", status=2)
    assert "at least one worker" in refused.stderr


def names():
    return sorted(path.name for path in Path("out").glob("[0-9]*"))


def test_a_line_that_now_fails_or_is_gone_leaves_no_proof(binius):
    prove_each(binius, "".join(f'{{"x": {x}}}\n' for x in range(5)))
    statuses = prove_each(binius, '{"x": 13}\n{"x": 1}\n{"x": \n\n', status=1)
    assert statuses == {1: "failed", 2: "skipped", 3: "failed"}
    assert names() == ["000002.proof", "000002.statement.json"]


def test_an_empty_file_of_jobs_deletes_nothing(binius):
    assert prove_each(binius, "") == {}
    prove_each(binius, '{"x": 1}\n')
    Path("jobs.jsonl").write_text("\n")
    refused = binius("prove", "c.py:rows", "--each", "jobs.jsonl", "-o", "out", status=2)
    assert "has no jobs" in refused.stderr
    assert names() == ["000001.proof", "000001.statement.json"]


def test_a_file_that_it_did_not_write_is_never_deleted(binius):
    prove_each(binius, '{"x": 1}\n{"x": 2}\n')
    binius("prove", "c.py:rows", "x=1", "k=5", "-o", "out/20240101.proof")
    binius("prove", "c.py:rows", "x=7", "k=5", "-o", "out/000002.proof")
    before = names()
    prove_each(binius, '{"x": 1}\n{"x": 13}\n', status=1)
    assert names() == before
