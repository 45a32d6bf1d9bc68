"""Removes each check, coefficient and mask of the protocol in turn. Some test must fail for each.

    python tools/mutate.py [--circuit] [a module of tools/mutants, or part of a mutant's name ...]

A mutant changes the prover along with the verifier, so honest proofs still pass: only an attack can
tell. Each runs in a copy of the tree. The exit status is 0 if every mutant was caught.

With --circuit, it runs the mutants of the protocol that change a node's circuit, and that circuit
alone judges the proofs.
"""

import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from mutants import ROOT, Mutant
from mutants.protocol import REFERENCE

COPIED = ("binius_py", "gpu", "protocol", "tests", "examples", "benchmarks", "web")

HONEST = "tests/soundness/test_honest_prover.py"
FORGERY = "the verifier accepted a false proof"
CAUGHT, MISSED, NATIVE = "caught", "MISSED", "native"
NO_VERIFIER = ("protocol/formats/v1", "protocol/formats/v2_key")
"""Version 1 is never aggregated, and a key is read and hashed before any circuit is traced."""


@contextmanager
def copy_of_tree() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        for name in COPIED:
            shutil.copytree(ROOT / name, tree / name, symlinks=True)
        shutil.copy(ROOT / "pyproject.toml", tree)
        yield tree


@cache
def fingerprint_of_a_node(tree: Path) -> str:
    code = "from tests.soundness import through_circuit as t; print(t.fingerprint_of_a_node())"
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, cwd=tree, capture_output=True, text=True).stdout


def in_circuit(mutant: Mutant) -> Mutant:
    """If no attack tells, the verifier in web/ must refuse a proof that the circuit accepts."""
    tests = [test for test in mutant.tests if test.startswith("tests/soundness/")]
    return mutant._replace(tests=(*tests, REFERENCE))


def run(mutant: Mutant, tree: Path, circuit: bool) -> tuple[str, str]:
    """Whether an attack caught the mutant, and how."""
    for file, old, new in mutant.edits:
        source = (tree / file).read_text()
        if old not in source:
            return MISSED, f"out of date: {file} does not have {old!r}"
        (tree / file).write_text(source.replace(old, new))
    if circuit and fingerprint_of_a_node(tree) == fingerprint_of_a_node(ROOT):
        return NATIVE, "a node's circuit is the same"
    # The other verifiers would refuse the honest proofs of a mutant that they do not share.
    judges = "circuit" if circuit else "sample" if file.startswith("web/") else "python"
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", f"--judges={judges}"]
    command += [HONEST, *mutant.tests]
    environment = {**os.environ, "COLUMNS": "400"}
    output = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    if output.returncode == 0:
        return MISSED, "every test passed"
    failure = re.search(r"^FAILED (\S+?)::(.*?)(?: - (.*))?$", output.stdout, re.MULTILINE)
    if not failure or failure[1] == HONEST:
        return MISSED, f"it breaks honest proofs: {output.stdout[-300:]}"
    return CAUGHT, failure[2] + (" (forged)" if FORGERY in (failure[3] or "") else "")


def chosen(patterns: list[str], circuit: bool) -> list[Mutant]:
    mutants = [
        mutant
        for _, subject, _ in pkgutil.iter_modules([str(ROOT / "tools/mutants")])
        for mutant in importlib.import_module(f"mutants.{subject}").mutants()
        if any(part in mutant.name or part == subject for part in patterns or [""])
    ]
    if not circuit:
        return mutants
    return [
        in_circuit(mutant)
        for mutant in mutants
        if (file := mutant.edits[0][0]).startswith("protocol/") and not file.startswith(NO_VERIFIER)
    ]


def run_all(mutants: list[Mutant], circuit: bool) -> int:
    outcomes: Counter[str] = Counter()
    for mutant in mutants:
        with copy_of_tree() as tree:
            outcome, how = run(mutant, tree, circuit)
        outcomes[outcome] += 1
        print(f"{outcome}  {mutant.name}: {how}", flush=True)
    print(f"{outcomes[CAUGHT]} of {outcomes[CAUGHT] + outcomes[MISSED]} mutants caught")
    return int(outcomes[MISSED] > 0 or not outcomes[CAUGHT])


def main(arguments: list[str]) -> int:
    circuit = "--circuit" in arguments
    mutants = chosen([each for each in arguments if each != "--circuit"], circuit)
    tests = sorted({HONEST, *(test for mutant in mutants for test in mutant.tests)})
    command = [sys.executable, "-m", "pytest", "-xq", *["--judges=circuit"] * circuit, *tests]
    with copy_of_tree() as tree:
        if subprocess.run(command, cwd=tree).returncode:
            print("the tests fail with no mutant, so they would seem to catch every one")
            return 1
    return run_all(mutants, circuit)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
