"""The kernel cache, as fresh processes see it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py
from binius_py.cpu.runtime.jit.forms import supported_forms

PROGRAM = """
import logging, sys
from binius_py.cpu.runtime.jit import kernel
from binius_py.cpu.settings import STEP

@kernel
def advance(x: int) -> int:
    return x + STEP

logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
{before_the_call}
print(advance(41), "numba" in sys.modules)
"""
COMPILED, LOADED = "compiling __main__.advance\n42 True\n", "42 False\n"


class Install:
    """A copy of the compiler, with a kernel that imports a constant from the package."""

    def __init__(self, root, before_the_call=""):
        self.root, self.cache = root, root / "cache"
        self.settings = root / "binius_py/cpu/settings.py"
        for part in ("core", "cpu/runtime/jit"):
            shutil.copytree(Path(binius_py.__file__).parent / part, root / "binius_py" / part)
        for package in ("binius_py", "binius_py/cpu"):
            (root / package / "__init__.py").touch()
        self.settings.write_text("STEP = 1")
        (root / "program.py").write_text(PROGRAM.format(before_the_call=before_the_call))

    def start(self, **variables):
        environment = {**os.environ, "BINIUS_CACHE_DIR": str(self.cache), **variables}
        command = [sys.executable, self.root / "program.py"]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    def run(self, **variables):
        return self.start(**variables).communicate()[0]

    def entries(self):
        return list((self.cache / "cpu").iterdir())


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("first"))
    assert install.run() == COMPILED
    return install


@pytest.fixture
def warm(first, tmp_path):
    """Another install, at another path, with a copy of the first's cache."""
    install = Install(tmp_path)
    shutil.copytree(first.cache, install.cache)
    return install


def test_a_warm_process_needs_no_numba_and_ignores_unrelated_edits(warm):
    (warm.root / "binius_py/core/chip.py").write_text("")
    assert warm.run() == LOADED


def test_nothing_is_written_in_the_install(tmp_path):
    install = Install(tmp_path / "install")
    install.cache, before = tmp_path / "elsewhere", set(install.root.rglob("*"))
    assert install.run(PYTHONDONTWRITEBYTECODE="1") == COMPILED
    assert set(install.root.rglob("*")) == before
    assert len(install.entries()) == 1


def test_an_upgrade_of_an_imported_module_recompiles(warm):
    warm.settings.write_text("STEP = 10")
    assert warm.run() == COMPILED.replace("42", "51")


def test_an_upgrade_under_a_running_process_leaves_no_stale_entry(tmp_path):
    upgrade = "open(sys.path[0] + '/binius_py/cpu/settings.py', 'w').write('STEP = 10')"
    install = Install(tmp_path, upgrade)
    assert install.run() == COMPILED
    assert install.run() == COMPILED.replace("42", "51")


@pytest.mark.parametrize("damage", [lambda data: data[:20], lambda data: data[:-1] + b"?"])
def test_a_damaged_entry_is_replaced(warm, damage):
    (entry,) = warm.entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (warm.run(), warm.run()) == (COMPILED, LOADED)


def test_a_cache_that_cannot_be_written_is_done_without(warm):
    assert warm.run(BINIUS_CACHE_DIR=str(warm.settings / "below a file")) == COMPILED


def test_two_processes_fill_one_cache_at_once(tmp_path):
    install = Install(tmp_path)
    processes = [install.start(), install.start()]
    assert {process.communicate()[0] for process in processes} <= {COMPILED, LOADED}
    assert len(install.entries()) == 1
    assert install.run() == LOADED


def test_another_cpu_gets_its_own_entry(tmp_path):
    if len(forms := supported_forms()) == 1:
        pytest.skip("this CPU has one form")
    install = Install(tmp_path)
    for form in (forms[0], forms[-1]):
        assert install.run(BINIUS_CPU_FORM=form.name) == COMPILED
    assert len(install.entries()) == 2
