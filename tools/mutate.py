"""Removes each check, coefficient and mask of the protocol in turn. Some test must fail for each.

    python tools/mutate.py [a module of tools/mutants, or part of a mutant's name ...]

A mutant changes the prover along with the verifier, so honest proofs still pass: only an attack can
tell. Each runs in a copy of the tree. The exit status is 0 if every mutant was caught.
"""

import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mutants import ROOT, Mutant

COPIED = ("binius_py", "gpu", "protocol", "tests", "examples", "web")

HONEST = "tests/soundness/test_honest_prover.py"
FORGERY = "the verifier accepted a false proof"


def run(mutant: Mutant, tree: Path) -> tuple[bool, str]:
    """Whether an attack caught the mutant, and how."""
    for file, old, new in mutant.edits:
        source = (tree / file).read_text()
        if old not in source:
            return False, f"out of date: {file} does not have {old!r}"
        (tree / file).write_text(source.replace(old, new))
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", HONEST, *mutant.tests]
    environment = {**os.environ, "COLUMNS": "400"}
    output = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    if output.returncode == 0:
        return False, "every test passed"
    failure = re.search(r"^FAILED (\S+?)::(.*?)(?: - (.*))?$", output.stdout, re.MULTILINE)
    if not failure or failure[1] == HONEST:
        return False, f"it breaks honest proofs: {output.stdout[-300:]}"
    return True, failure[2] + (" (forged)" if FORGERY in (failure[3] or "") else "")


def main(patterns: list[str]) -> int:
    mutants = [
        mutant
        for _, subject, _ in pkgutil.iter_modules([str(ROOT / "tools/mutants")])
        for mutant in importlib.import_module(f"mutants.{subject}").mutants()
        if any(part in mutant.name or part == subject for part in patterns or [""])
    ]
    tests = sorted({HONEST, *(test for mutant in mutants for test in mutant.tests)})
    if subprocess.run([sys.executable, "-m", "pytest", "-xq", *tests], cwd=ROOT).returncode:
        print("the tests fail with no mutant, so they would seem to catch every one")
        return 1
    missed = 0
    for mutant in mutants:
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(folder)
            for name in COPIED:
                shutil.copytree(ROOT / name, tree / name, symlinks=True)
            shutil.copy(ROOT / "pyproject.toml", tree)
            caught, how = run(mutant, tree)
        missed += not caught
        print(f"{'caught' if caught else 'MISSED'}  {mutant.name}: {how}", flush=True)
    print(f"{len(mutants) - missed} of {len(mutants)} mutants caught")
    return int(missed > 0 or not mutants)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
