"""The version 1 keys that built-in circuits ship."""

from collections.abc import Iterator

from mutants import Mutant, mutant

STORED = "tests/fixtures/test_stored_files.py"


def mutants() -> Iterator[Mutant]:
    yield mutant(
        "a copied built-in without its version 1 key",
        STORED,
        "binius_py/frontend/language/circuits.py",
        "return type(self), (",
        "return Circuit, (",
    )
