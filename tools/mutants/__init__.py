"""The mutants, by subject. Each module has a function `mutants` that yields its own."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CHECKS = ("require", "_require", "require_of_key", "channel.assert_zero")


class Mutant(NamedTuple):
    """Each edit is a file, some text that it has, and what replaces that text everywhere."""

    name: str
    tests: tuple[str, ...]
    edits: tuple[tuple[str, str, str], ...]


def mutant(name: str, tests: str, file: str, old: str, new: str) -> Mutant:
    """In `new`, {} stands for the old text."""
    return Mutant(name, (tests,), ((file, old, new.replace("{}", old)),))


def requirements(pattern: str, *tests: str) -> Iterator[Mutant]:
    """Every check in those files, found in the source, so that a new one cannot be missed."""
    for path in sorted(ROOT.glob(pattern)):
        source, file = path.read_text(), path.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in CHECKS:
                edit = (file, ast.get_source_segment(source, node) or "", "pass")
                yield Mutant(f"{path.stem} requires {ast.unparse(node.args[0])}", tests, (edit,))
