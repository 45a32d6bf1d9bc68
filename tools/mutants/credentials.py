"""The examples that prove an age from an SD-JWT and from a driving licence."""

import ast
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant

CHECKS = ("assert_true", "assert_contains", "ecdsa_verify")


def mutants() -> Iterator[Mutant]:
    for name in ("sd_jwt_age", "mdoc_age"):
        file, tests = f"examples/{name}.py", f"tests/examples/test_{name}.py"
        source = (ROOT / file).read_text()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(CHECKS):
                check = ast.get_source_segment(source, node) or ""
                # A condition that nothing reads is an error, so the arguments are kept.
                kept = f"_ = {ast.unparse(node.args[0])}"
                yield mutant(f"{name} checks {ast.unparse(node.args[0])}", tests, file, check, kept)
