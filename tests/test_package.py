"""What importing the package loads, and from where."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py as bn

ROOT = Path(__file__).parents[1]
FROM_PYTHON = """
import binius_py as bn
key, statement, proof = (open(name, "rb").read() for name in sys.argv[1:])
bn.verify(bn.VerifyingKey.from_bytes(key), bn.Statement.from_json(statement), proof)
bn.verify_bundle, bn.InvalidProof
"""
FROM_THE_COMMAND = """
from binius_py.cli import app
assert not app(["verify", *sys.argv[1:]], standalone_mode=False)
"""


def python(code, *arguments, folder):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_public_name_has_a_home():
    assert [name for name in bn.__all__ if not hasattr(bn, name)] == []


@pytest.mark.parametrize("code", [FROM_PYTHON, FROM_THE_COMMAND], ids=["python", "command"])
def test_verifying_with_a_key_loads_no_frontend_and_no_job(code):
    names = [f"tests/fixtures/v1/merkle_membership.{x}" for x in ("key", "statement.json", "proof")]
    loaded = python(f"import sys{code}print(*sys.modules)", *names, folder=ROOT).split()
    assert "binius_py.api.verifying" in loaded
    unwanted = {f"binius_py.{name}" for name in ("frontend", "circuits", "api.job", "scale")}
    assert not unwanted.intersection(loaded)


def test_a_clone_without_symbolic_links_is_imported_from_its_root(tmp_path):
    skipped = shutil.ignore_patterns("__pycache__", "gpu", "protocol")
    for name in ("binius_py", "gpu", "protocol"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=skipped)
    for name in ("gpu", "protocol"):
        (tmp_path / "binius_py" / name).write_text(f"../{name}")
    code = "from binius_py import gpu, protocol, verify; print(gpu.__file__, protocol.__file__)"
    printed = python(code, folder=tmp_path)
    assert all(str(tmp_path / name / "__init__.py") in printed for name in ("gpu", "protocol"))
