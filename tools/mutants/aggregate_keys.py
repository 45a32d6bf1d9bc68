"""What an aggregate's key may not take from the prover's statements."""

from collections.abc import Iterator

from mutants import Mutant, mutant

TESTS, KEYS = "tests/recursion/test_aggregating.py", "binius_py/recursion/keys.py"


def mutants() -> Iterator[Mutant]:
    for name, old, new in (
        ("any value of a given constant", "require(stated == value,", "require(True,"),
        ("any shape", "check_shapes(circuit.parameters, statement, pinned)", "pass"),
        ("a demanded constant", "if isinstance(circuit, Definition):", "if False:"),
    ):
        yield mutant(f"an aggregate's key takes {name}", TESTS, KEYS, old, new)
