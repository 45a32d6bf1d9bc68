"""What `binius verify` and `binius key` take from the prover, and what they show."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

import binius_py as bn
from binius_py import cli
from binius_py.cli.console import printable

SOURCE = """
from typing import Annotated
import binius_py as bn

@bn.circuit
def bare(x: bn.Private[bn.u32]):
    return {"y": x + 1}

@bn.circuit
def echo(x: bn.Private[Annotated[bn.u8, ..., None]]):
    return {"y": x}

@bn.circuit(demand=["k"])
def grid(x: bn.Private[Annotated[bn.u8, 2, 2]], k: bn.Public[bn.u8]):
    return {"y": x ^ k}
"""
FILES = ("p.statement.json", "p.proof")


@pytest.fixture
def prove(binius):
    Path("f.py").write_text(SOURCE)
    return lambda *arguments: binius("prove", *arguments, "-o", "p.proof")


def test_two_halves_do_not_pass_for_a_whole_input(binius, prove):
    Path("order.txt").write_bytes(b"\xaa\xbb\xcc\xdd")
    prove("hmac_sha256", "key=0x01", 'message=["0xaabb", "0xccdd"]')
    arguments = ("verify", "hmac_sha256", *FILES, "message=@order.txt")
    assert "has shape (2, 2), not (4,)" in binius(*arguments, status=1).stderr
    binius(*arguments, "--shape", "message=2,2")


def test_two_halves_do_not_pass_for_a_whole_output(binius, prove):
    prove("f.py:echo", "x=[[1,2],[3,4]]")
    assert "nested lists" in binius("verify", "f.py:echo", *FILES, "y=0x01020304", status=1).stderr
    binius("verify", "f.py:echo", *FILES, "y=0x0102,0x0304")


def test_flat_hex_fills_a_shape_that_the_circuit_or_the_key_fixes(binius, prove):
    prove("f.py:grid", "x=0x01020304", "k=0")
    binius("key", "f.py:grid", "--shape", "k=")
    for target in ("f.py:grid", "grid.key"):
        binius("verify", target, *FILES, "k=0", "y=0x01020304")
        binius("verify", target, *FILES, "k=0", "y=0x01020305", status=1)


def test_a_bare_inputs_shape_comes_from_the_verifier(binius, prove):
    prove("f.py:bare", "x=1,2")
    assert "--shape x=2" in binius("verify", "f.py:bare", *FILES, status=1).stderr
    assert "--shape x=2" in binius("key", "f.py:bare", FILES[0], status=2).stderr
    binius("verify", "f.py:bare", *FILES, "--shape", "x=2")
    binius("key", "f.py:bare", FILES[0], "--shape", "x=(2,)")
    binius("verify", "bare.key", *FILES)


def test_a_keys_demanded_constant_comes_from_the_caller(binius, prove):
    prove("hash_chain", f"seed={'ab' * 32}", "length=0")
    assert "length=..." in binius("key", "hash_chain", FILES[0], status=2).stderr
    assert "length = 2" in binius("key", "hash_chain", FILES[0], "length=2").stdout
    binius("verify", "hash_chain.key", *FILES, status=1)


def test_a_key_with_its_demands_blanked_shows_as_another(binius, prove):
    prove("f.py:grid", "x=0x01020304", "k=0")
    identity = json.loads(binius("key", "f.py:grid", FILES[0], "--json").stdout)["identity"]
    shown = binius("inspect", "grid.key").stdout
    assert len(identity) == 64 and identity in shown and "demands     'k'" in shown
    assert identity in binius("verify", "grid.key", *FILES, "k=0").stdout
    key = bn.VerifyingKey.from_bytes(Path("grid.key").read_bytes())
    Path("blank.key").write_bytes(replace(key, terms=key.terms._replace(demands=())).to_bytes())
    assert identity not in binius("inspect", "blank.key").stdout
    binius("verify", "blank.key", *FILES, status=1)


def test_what_is_cut_in_print_has_a_hash_of_it_all(binius, prove):
    Path("long").write_bytes(data := bytes(range(256)))
    prove("f.py:echo", "x=@long")
    assert hashlib.sha256(data).hexdigest() in binius("verify", "f.py:echo", *FILES).stdout
    assert hashlib.sha256(b"a" * 3000).hexdigest() in printable("a" * 3000)


def test_arguments_are_not_expanded_on_windows(monkeypatch):
    calls = []
    monkeypatch.setattr(cli, "app", lambda **options: calls.append(options))
    cli.main()
    assert calls[0]["windows_expand_args"] is False


def test_stats_put_the_dearest_chip_first_and_say_where_it_is(binius):
    arguments = ("stats", "sha256_prefix", f"message={'ab' * 1000}", "length=1")
    chips = json.loads(binius(*arguments, "--json").stdout)["chips"]
    costs = [chip["committed_bits"] for chip in chips]
    assert costs == sorted(costs, reverse=True) and chips[0]["name"] == "sha256_compress"
    file, line = chips[0]["file"], chips[0]["line"]
    assert "def sha256_compress" in "".join(Path(file).read_text().splitlines()[line - 1 :][:2])
    assert f"{file}:{line}" in binius(*arguments).stdout
