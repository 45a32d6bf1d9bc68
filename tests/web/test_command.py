"""web/cli.js prints what `binius verify` prints, and exits as it does."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from binius_py.cli import app
from binius_py.cli.literals import parse_words
from binius_py.core.word_types import TYPE_OF_NAME
from binius_py.files.statement import words_to_hex
from tests.web.node import WEB, files_of, javascript, needs_node, python
from tests.web.test_aggregates import three

pytestmark = needs_node

FILES, DEMANDED = "x.key x.statement.json x.proof", "k=-2 --context é"
STEERING = "\x1b[2J\u202e\n"


@bn.circuit(demand="k")
def shown(x: bn.Private[Annotated[bn.u8, 2, 100]], k: bn.Public[bn.i16], n: int = 3):
    return {"y": x, "z": x[:, :3].astype(bn.i16) * k, STEERING: x[0].astype(bn.u32) + n}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path, x = tmp_path_factory.mktemp("files"), np.arange(200).reshape(2, 100)
    contents = files_of(shown, {"x": x, "k": -2}, context="é".encode())
    for name, data in zip(FILES.split(), contents, strict=True):
        (path / name).write_bytes(data)
    (path / "long.proof").write_bytes(contents[2] + bytes(1 << 20))
    (path / "values").mkdir()
    (path / "values/y").write_bytes(bytes(range(200)))
    (path / "values/all.json").write_text('{"y": "@y", "n": 3, "z": "z.npy"}', "utf-16")
    np.save(path / "values/z.npy", np.asfortranarray(x[:, :3] * -2, ">i8"))
    np.save(path / "floats.npy", x[:, :3] * -2.0)
    key, statements, combined = three()
    (path / "proofs").mkdir()
    for name, data in {
        "all.key": key,
        "all.json": json.dumps(statements).encode(),
        "all.proof": combined,
        "proofs/a.statement.json": json.dumps(statements[0]).encode(),
        "proofs/a-2.statements.json": json.dumps(statements[1:]).encode(),
    }.items():
        (path / name).write_bytes(data)
    return path


def run(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (f"{FILES} {DEMANDED}", 0),
        (f"{FILES} {DEMANDED} --expect values/all.json --security 100 --json", 0),
        (f"{FILES} {DEMANDED} y=@-", 1),
        (f"{FILES} {DEMANDED} n=4 --json", 1),
        (f"{FILES} {DEMANDED} --security 128", 1),
        (f"{FILES} k=-2", 1),
        (f"x.key x.statement.json long.proof {DEMANDED}", 1),
        (f"{FILES} --context é --json", 2),
        (f"{FILES} {DEMANDED} k=-2", 2),
        (f"{FILES} {DEMANDED} m=1", 2),
        (f"{FILES} {DEMANDED} 7", 2),
        (f"{FILES} {DEMANDED} z=@-", 2),
        (f"{FILES} {DEMANDED} z=floats.npy", 2),
        (f"{FILES} {DEMANDED} --security high", 2),
        (f"{FILES} {DEMANDED} --unknown", 2),
        (f"x.key x.statement.json missing.proof {DEMANDED}", 2),
        (f"x.key x.proof x.proof {DEMANDED}", 2),
        ("x.key x.statement.json", 2),
        ("all.key all.json all.proof k=0", 0),
        ("all.key proofs all.proof k=0 --json", 0),
        ("all.key all.json all.proof k=1", 1),
        ("all.key x.statement.json all.proof k=0", 1),
        ("all.key all.json all.proof", 2),
        ("all.key values all.proof k=0", 2),
    ],
)
def test_the_status_and_the_output_are_pythons(folder, monkeypatch, arguments, status):
    monkeypatch.chdir(folder)
    given = "a" * (6 if "z=@-" in arguments else 200)
    ours = run("node", WEB / "cli.js", *arguments.split(), input=given)
    theirs = CliRunner().invoke(app, ["verify", *arguments.split()], input=given)
    assert (ours.returncode, theirs.exit_code) == (status, status), ours.stderr
    assert "    at " not in ours.stderr
    if "--json" not in arguments:
        assert ours.stdout == theirs.stdout.replace("\\n", "\\x0a")
    else:
        first, second = (json.loads(each.stdout) for each in (ours, theirs))
        assert first.keys() == second.keys() and first | {"error": 0} == second | {"error": 0}


PIECES = st.sampled_from([*"0123af,-+ []", "0x", "00", "ff", "80", "0X1", ".5", '"', "12" * 12])


@settings(max_examples=1000)
@given(
    st.lists(PIECES, max_size=6).map("".join),
    st.sampled_from(["u1", "u8", "i8", "u16", "i16", "u64"]),
    st.sampled_from([(), (), (1,), (2,), (12,), (2, 1)]),
)
def test_a_typed_value_means_what_it_does_to_python(text, kind, shape):
    ours = javascript("words", text, {"name": "v", "type": kind, "shape": shape})
    theirs = python(parse_words, "v", text, TYPE_OF_NAME[kind], shape)
    assert ours.verdict == theirs.verdict, (ours, theirs)
    if ours.verdict == "ok":
        words = theirs.value
        assert ours.value == {"type": kind, "shape": [*words.shape], "hex": words_to_hex(words)}


def test_the_packed_package_works_from_another_folder(folder, tmp_path):
    npm, options = shutil.which("npm"), {"cwd": tmp_path, "check": True}
    archive = run(npm, "pack", "--offline", WEB, **options).stdout.split()[-1]
    (tmp_path / "package.json").write_text("{}")
    run(npm, "install", "--offline", archive, **options)
    files = [str(folder / name) for name in FILES.split()]
    command = tmp_path / "node_modules/.bin/binius-verify"
    assert run(command, *files, *DEMANDED.split(), **options).stdout.startswith("valid")
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ verify }} from "binius-verify";
        const files = {json.dumps(files)}.map((path) => readFileSync(path));
        console.log(verify(...files, {{ expect: {{ k: -2 }}, context: "é" }}).outputs.z.words[1]);
    """
    assert run("node", "--input-type=module", "-e", script, **options).stdout == "-2\n"
    manual = (WEB.parent / "docs/web.md").read_text("utf-8").split("```js")[1].split("```")[0]
    hashed = files_of(BUILTINS["sha256"], {"message": b"abc"})
    for name, data in zip(FILES.replace("x.", "abc.").split(), hashed, strict=True):
        (tmp_path / name).write_bytes(data)
    assert "[ 3 ]" in run("node", "--input-type=module", "-e", manual, **options).stdout
    installed = Path(tmp_path, "node_modules/binius-verify")
    assert all((installed / name).exists() for name in ("index.d.ts", "index.html", "LICENSE"))


def test_a_missing_dependency_gives_no_verdict(folder, tmp_path):
    shutil.copytree(WEB, tmp_path / "web", ignore=shutil.ignore_patterns("node_modules"))
    result = run("node", tmp_path / "web/cli.js", *FILES.split(), cwd=folder)
    assert result.returncode == 2 and "npm install" in result.stderr
