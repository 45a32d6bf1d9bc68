"""Installs the project as users do, and runs it from a folder of theirs.

The dependencies come from this environment, so nothing is downloaded.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py as bn

ROOT = Path(__file__).parents[1]
FILES = ("pyproject.toml", "README.md", "LICENSE")
PIP = (sys.executable, "-m", "pip")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sources(root):
    walk = os.walk(root / "binius_py", followlinks=True)
    paths = [Path(folder, name).relative_to(root) for folder, _, names in walk for name in names]
    return {path for path in paths if path.suffix in (".py", ".cu", ".cuh", ".c", ".h", ".ld")}


def wheel(source):
    """From a clone without symbolic links, as Git makes on Windows."""
    for name in ("gpu", "protocol"):
        (source / "binius_py" / name).unlink()
        (source / "binius_py" / name).write_text(f"../{name}")
    run(*PIP, "wheel", *OFFLINE, ".", cwd=source)
    return next(source.glob("*.whl"))


def git_url(source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "all", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_proves_beside_a_users_own_protocol_and_gpu(package, tmp_path):
    source, site, folder = (tmp_path / name for name in ("source", "site", "folder"))
    for name in ("binius_py", "gpu", "protocol"):
        shutil.copytree(ROOT / name, source / name, True, shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, source)
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, package(source))

    assert sources(site) == sources(ROOT)
    assert (site / "binius_py/py.typed").exists()
    assert list(site.glob("*.dist-info/licenses/LICENSE"))
    assert not (site / "gpu").exists()
    assert not (site / "protocol").exists()

    folder.mkdir()
    for name in ("protocol.py", "gpu.py"):
        (folder / name).write_text("raise SystemExit('the wrong module')")
    (folder / "file").write_bytes(b"abc")
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)}}
    digest = hashlib.sha256(b"abc").hexdigest()
    run(sys.executable, "-m", "binius_py", "prove", "sha256", "message=@file", **options)
    files = "sha256.statement.json", "sha256.proof"
    assert bn.__version__ in run(site / "bin/binius", "--version", **options)
    assert digest in run(site / "bin/binius", "verify", "sha256", *files, **options)
