import json
import os
import re
from pathlib import Path

import pytest

SOURCE = r"""
#include <assert.h>
#include <stdio.h>

__attribute__((noinline)) int twice(int x) {
    assert(x != 13);
    return FACTOR * x;
}

int main(void) {
    fputs("a note\x1b[2J\n", stderr);
    int result = twice(getchar());
    fwrite(&result, 4, 1, stdout);
}
"""
CLAIM = ("run.statement.json", "run.proof")


@pytest.fixture
def built(binius):
    Path("main.c").write_text(SOURCE)
    binius("build", "main.c", "-D", "FACTOR=2")
    return binius


def test_a_proof_shows_one_output_of_one_program(built):
    proved = built("prove", "main.elf", "input=@-", "cycles=1000", "-o", "run.proof", stdin=b"\x15")
    assert "a note" not in proved.output
    built("verify", "main.elf", *CLAIM, "output=0x2a000000", "cycles=1000")
    built("verify", "main.elf", *CLAIM, "output=0x2b000000", status=1)

    built("key", "main.elf", "cycles=1000", "output_bytes=4")
    built("verify", "main.key", *CLAIM, "output=0x2a000000")
    assert "only verify" in built("run", "main.key", status=2).stderr

    built("build", "main.c", "-D", "FACTOR=4", "-o", "other")
    built("verify", "other", *CLAIM, status=1)
    assert os.access("other", os.X_OK)


def test_run_shows_the_log_as_text_and_the_budget_that_prove_asks_for(built):
    ran = built("run", "main.elf", "input=0x15", "--json")
    document = json.loads(ran.stdout)
    assert ran.stderr.endswith("a note\\x1b[2J\n")
    assert ran.stderr.count("a note") == 1
    assert 0 < document["instructions"] < document["cycles"]

    refused = built("prove", "main.elf", "input=0x15", status=2).stderr
    assert f"cycles={document['cycles']}" in refused
    assert not Path("main.proof").exists()
    built("run", "main.elf", "input=0x15", f"cycles={document['cycles']}")
    built("run", "main.elf", "input=0x15", f"cycles={document['cycles'] - 1}", status=1)


def test_run_shows_output_as_lines_only_if_it_is_plain_text(binius):
    Path("cat.c").write_text(
        "#include <stdio.h>\nint main() { for (int c; (c = getchar()) != EOF;) putchar(c); }"
    )
    binius("build", "cat.c")
    assert "  | Zoë\n  | 2\n" in binius("run", "cat.elf", "input=@-", stdin="Zoë\r\n2\n").stdout
    for data in (b"a\x1b[2J", b"a\xff"):
        assert "|" not in binius("run", "cat.elf", "input=@-", stdin=data).stdout


def test_a_trap_names_its_function_only_on_request(built):
    arguments = ("prove", "main.elf", "input=0x0d", "cycles=1000")
    assert not re.search("twice|0x", built(*arguments, status=1).stderr)
    assert re.search("0x[0-9a-f]+ in 'twice'", built(*arguments, "--show-values", status=1).stderr)
    assert "main.c: assertion failed: x != 13" in built("run", *arguments[1:], status=1).stderr


def test_each_line_is_a_run(built):
    Path("jobs.jsonl").write_text('{"input": "0x15"}\n{"input": "0x0d"}\n')
    arguments = ("prove", "main.elf", "cycles=1000", "--each", "jobs.jsonl", "-o", "out")
    assert "1 proved, 0 skipped, 1 failed" in built(*arguments, status=1).stdout
    assert "0 proved, 1 skipped, 1 failed" in built(*arguments, status=1).stdout
    built("verify", "main.elf", "out/000001.statement.json", "out/000001.proof", "output=2a000000")


def test_stats_and_inspect_describe_a_program(built):
    chips = json.loads(built("stats", "main.elf", "cycles=1000", "--json").stdout)["chips"]
    assert 1000 in [chip["rows"] for chip in chips]
    segments = json.loads(built("inspect", "main.elf", "--json").stdout)["segments"]
    assert [segment["access"] for segment in segments] == ["r-x", "r--", "rw-"]


def test_a_long_run_is_one_proof_of_several_segments(built):
    sizes = ("memory=0", "stack=256")
    arguments = ("main.elf", "input=0x15", "cycles=3072", "segment_cycles=1024", *sizes)
    assert "segments     3, each as above" in built("stats", *arguments).stdout
    built("prove", *arguments, "--workers", "1", "-o", "run.proof")
    assert json.loads(built("inspect", "run.proof", "--json").stdout)["segments"] == 3
    built("key", "main.elf", CLAIM[0], *sizes)
    built("verify", "main.key", *CLAIM, "output=0x2a000000")
    built("verify", "main.key", *CLAIM, "output=0x2b000000", status=1)
    assert "aggregate" not in built("verify", "main.key", *CLAIM).stdout

    both = ("all.statements.json", "all.proof", "output=0x2a000000")
    built("aggregate", "main.key", "run.proof", "run.proof", "-o", "all.proof")
    for key in ("main.key", "all.aggregate.key"):
        assert "of 2 statements, only 1" in built("verify", key, *both).stdout
    for file in ("all.proof", "all.aggregate.key"):
        assert json.loads(built("inspect", file, "--json").stdout)["statements"] == 2


def test_a_failed_build_shows_the_line_and_keeps_the_old_file(built):
    before = Path("main.elf").read_bytes()
    Path("main.c").write_text("int main() {\n  return missing; /* \x1b[2J */\n}")
    message = built("build", "main.c", status=2).stderr
    assert "main.c:2:10: error: use of undeclared identifier 'missing'" in message
    assert "\x1b" not in message
    assert Path("main.elf").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run main.c", "main.c: this is not an ELF file.*binius build"),
        ("verify main.c a b", "not an ELF file"),
        ("run missing.elf", "No such file"),
        ("build missing.c", "No such file"),
        ("build main.c -o main.h", "named as source code"),
        ("build main.c -D 1x", "NAME=VALUE"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(binius, arguments, cause):
    Path("main.c").write_text(SOURCE)
    assert re.search(cause, binius(*arguments.split(), status=2).stderr)
