import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py
from binius_py.protocol.commitment import levels
from binius_py.protocol.formats.versions import FORMATS

MESSAGE = b"attack at dawn\n"
DIGEST = hashlib.sha256(MESSAGE).hexdigest()
FILES = ("m.statement.json", "m.proof")


@pytest.fixture
def proved(binius):
    Path("m.txt").write_bytes(MESSAGE)
    return binius("prove", "sha256", "message=@m.txt", "-o", "m.proof")


def listing():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_file_is_proved_and_its_claim_printed(binius, proved):
    printed = binius("verify", "sha256", *FILES).stdout
    assert DIGEST in proved.stdout and DIGEST in printed and "[15]" in printed
    assert all(MESSAGE not in Path(name).read_bytes() for name in FILES)


def test_verify_exits_1_on_a_false_claim(binius, proved):
    binius("verify", "sha256", *FILES, f"digest= 0X{DIGEST.upper()} ")
    assert "'digest'" in binius("verify", "sha256", *FILES, f"digest=0x{'0' * 64}", status=1).stderr
    binius("verify", "sha256", *FILES, "--context", "other", status=1)
    assert "another circuit" in binius("verify", "blake3", *FILES, status=1).stderr
    for damaged in (b"", Path("m.proof").read_bytes()[:-1], bytes(2 << 20)):
        Path("bad.proof").write_bytes(damaged)
        result = binius("verify", "sha256", FILES[0], "bad.proof", "--json", status=1)
        assert json.loads(result.stdout)["valid"] is False


@pytest.mark.parametrize(
    "arguments, reason",
    [
        (("prove", "sha256", "message=@absent"), "absent: No such file"),
        (("prove", "sha256", "mesage=@m.txt"), "'mesage' is not an input of sha256"),
        (("prove", "sha256"), "needs the input 'message'"),
        (("prove", "sha256", "hunter2"), "name=value"),
        (("prove", "sha255"), "neither a built-in"),
        (("prove", "c.py:absent"), "its circuits are: rows"),
        (("prove", "absent.py:x"), "No such file"),
        (("prove", "sha256", "message=@m.txt", "-o", "m.txt"), "is an input"),
        (("prove", "c.py:rows", "x=1", "k=1", "-o", "./c.py"), "is an input"),
        (("prove", "sha256", "message=@m.statement.json", "-o", "m.proof"), "is an input"),
        (("prove", "sha256", "message=@m.txt", "-o", "no/m.proof"), "directory does not exist"),
        (("prove", "sha256", "message=@m.txt", "-o", "."), "not a regular file"),
        (("prove", "sha256", "message=@m.txt", "--backend", "tpu"), "'tpu'"),
        (("prove", "sha256", "message=@m.txt", "-o", "-"), "not to standard output"),
        (("prove", "sha256", "message=@~nobody-at-all/m"), "No such file"),
        (("prove", "sha256", "message=@a\0b"), "does not name a file"),
        (("prove", "sha256", "--each", "m.txt", "-o", "m.proof"), "not a directory"),
        (("prove", "sha256", "--each", "m.txt", "--show-values"), "for one job"),
        (("verify", "sha256", "m.proof", "m.statement.json"), "not JSON"),
        (("verify", "sha256", *FILES, "--shape", "message=1x5"), "--shape name=20,32"),
        (("verify", "sha256", *FILES, "--shape", "digest=32"), "'digest' is not an input"),
        (("verify", "sha256", *FILES, "diget=0xab"), "'diget' is not in the statement"),
        (("verify", "absent.bin", *FILES), "absent.bin: No such file"),
        (("key", "sha256"), "name a statement"),
        (("inspect", "m.txt"), "no proof or key"),
    ],
)
def test_bad_usage_gets_one_line_and_changes_no_file(binius, proved, arguments, reason):
    before = listing()
    result = binius(*arguments, status=2)
    assert reason in result.stderr and result.stderr.count("\n") == 1
    assert "hunter2" not in result.output
    assert listing() == before


def test_a_link_to_an_input_is_refused_as_an_output(binius, proved):
    os.link("m.txt", "hard")
    os.symlink("m.txt", "soft")
    for name in ("hard", "soft"):
        binius("prove", "sha256", "message=@m.txt", "-o", name, status=2)
    assert Path("m.txt").read_bytes() == MESSAGE


def test_an_output_that_cannot_be_written_is_refused_before_the_work(binius, monkeypatch):
    arguments = ("prove", "c.py:rows", "x=13", "k=1")
    os.symlink("loop", "loop")
    assert "not a regular file" in binius(*arguments, "-o", "loop", status=2).stderr
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "read-only" in binius(*arguments, status=2).stderr


def test_a_failed_run_keeps_the_old_files(binius, proved, monkeypatch):
    before = listing()
    assert "c.py" in binius("prove", "c.py:rows", "x=13", "k=1", "-o", "m.proof", status=1).stderr

    def fill_the_disk(path, data, write=Path.write_bytes):
        write(path, data[:10])
        if data.startswith(b"{"):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert (
        "No space" in binius("prove", "c.py:rows", "x=1", "k=1", "-o", "m.proof", status=2).stderr
    )
    assert listing() == before


def test_a_key_verifies_without_the_circuits_file(binius):
    binius("prove", "c.py:rows", "x=1,2", "k=3")
    made = json.loads(binius("key", "c.py:rows", "rows.statement.json", "--json").stdout)
    Path("c.py").unlink()
    printed = binius("verify", "rows.key", "rows.statement.json", "rows.proof", "k=3").stdout
    assert made["fingerprint"] in printed and made["identity"] in printed
    for name, kind in (
        ("rows.key", "key"),
        ("rows.proof", "proof"),
        ("rows.statement.json", "statement"),
    ):
        assert binius("inspect", name).stdout.startswith(f"{kind}, format version 2")
        assert json.loads(binius("inspect", name, "--json").stdout)["kind"] == kind


def test_a_level_goes_from_the_prover_to_the_key_and_the_verifier(binius):
    files = "rows.statement.json", "rows.proof"
    binius("prove", "c.py:rows", "x=1", "k=3")
    assert "100 bits" in binius("verify", "c.py:rows", *files, "--security=128", status=1).stderr
    binius("key", "c.py:rows", files[0], "--security=128")
    binius("verify", "rows.key", *files, status=1)
    binius("prove", "c.py:rows", "x=1", "k=3", "--security=128", "--small")
    assert "128 bits" in binius("verify", "rows.key", *files, "--security=128").stdout
    for name in ("rows.key", *files):
        assert "128 bits" in binius("inspect", name).stdout
    assert "128 bits" in binius("stats", "c.py:rows", "x=1", "k=3", "--security=128").stdout


@pytest.mark.parametrize("queries, bits", [(0, 0), (512, 128)])
def test_a_proof_is_described_with_no_more_bits_than_a_proof_can_have(binius, queries, bits):
    named = [levels.Level(2, 4, 8, 0, 0, queries, 3)] * 2
    Path("odd.proof").write_bytes(FORMATS[2].header + levels.encode(named))
    assert json.loads(binius("inspect", "odd.proof", "--json").stdout)["security_bits"] == bits


def test_a_key_refuses_a_long_statement_unread(binius):
    binius("prove", "c.py:rows", "x=1", "k=3")
    binius("key", "c.py:rows", "rows.statement.json")
    Path("junk.json").write_text("[]," * 100_000)
    assert (
        "for this key" in binius("verify", "rows.key", "junk.json", "rows.proof", status=2).stderr
    )


def test_a_bundle_needs_the_verifiers_consent(binius):
    binius("prove", "c.py:rows", "x=1,2,3", "k=4,5,6", "--parts", "2")
    arguments = ("verify", "c.py:rows", "rows.statement.json", "rows.proof", "k=4,5,6")
    assert "--bundle" in binius(*arguments, status=1).stderr
    binius(*arguments, "--bundle")
    assert len(json.loads(binius("inspect", "rows.proof", "--json").stdout)["parts"]) == 2


def write_circuit(body):
    Path("f.py").write_text(
        f"import binius_py as bn\n@bn.circuit\ndef f(x: bn.Private[bn.u8]):\n    {body}\n"
    )


@pytest.mark.parametrize(
    "body, reason",
    [("typo", "NameError"), ("bool(x)", "words have no value"), ("raise SystemExit", "SystemExit")],
)
def test_a_mistake_in_a_circuits_file_is_shown_at_its_line(binius, body, reason):
    write_circuit(body)
    assert f"f.py:4: {reason}" in binius("run", "f.py:f", "x=1", status=2).stderr


def test_a_file_that_exits_as_it_loads_verifies_nothing(binius, proved):
    Path("f.py").write_text("import sys; sys.exit(0)")
    binius("verify", "f.py:f", *FILES, status=2)


def test_what_a_circuit_prints_stays_out_of_the_json(binius):
    write_circuit("print('tracing')")
    result = binius("run", "f.py:f", "x=1", "--json")
    assert json.loads(result.stdout) == {"outputs": {}} and "tracing" in result.stderr


def test_a_fault_is_not_taken_for_an_invalid_proof(binius, proved, monkeypatch):
    monkeypatch.setattr(binius_py, "verify", lambda *_, **__: 1 // 0)
    assert "Traceback" in binius("verify", "sha256", *FILES, status=2).stderr


def test_names_from_a_file_cannot_steer_the_terminal(binius, proved):
    text = Path(FILES[0]).read_text().replace("digest", "\\u001b[2J\\nvalid")
    Path("odd.json").write_text(text)
    printed = binius("inspect", "odd.json").stdout
    assert "\\x1b[2J\\nvalid" in printed and "\x1b" not in printed


def test_the_catalog_stats_and_info_print_text_and_json(binius, proved):
    assert "message: u8[...,n]" in binius("circuits").stdout
    assert (
        json.loads(binius("circuits", "--json").stdout)["sha256"]["inputs"][0]["name"] == "message"
    )
    assert "security" in binius("stats", "sha256", "message=@m.txt").stdout
    assert json.loads(binius("stats", "sha256", "message=@m.txt", "--json").stdout)["chips"]
    assert json.loads(binius("info", "--json").stdout)["cpu"]["form"] in binius("info").stdout


def test_help_loads_no_heavy_library_and_a_users_protocol_module_is_harmless(binius, proved):
    Path("protocol.py").write_text("raise SystemExit(9)")
    Path("gpu.py").write_text("raise SystemExit(9)")
    environment = {**os.environ, "PYTHONPATH": str(Path(binius_py.__file__).parents[1])}

    def imports(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "binius_py", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert "\x1b" not in done.stderr and "\r" not in done.stderr
        return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

    assert not imports("--help") & {"numpy", "numba", "cupy"}
    assert not imports("verify", "sha256", *FILES) & {"cupy", "distributed"}


def test_a_proof_that_went_wrong_is_not_saved(binius, monkeypatch):
    monkeypatch.setattr("binius_py.cpu.backend.CpuBackend.grind", lambda *_: 2**63)
    result = binius("prove", "sha256", "message=0x61", "--backend", "cpu", status=2)
    assert "not valid" in result.stderr
    assert not list(Path().glob("sha256.*"))
