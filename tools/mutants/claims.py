"""The checks that tie a proof to its statement, its key and what the caller expects."""

from collections.abc import Iterator

from mutants import Mutant, requirements

TESTS = (
    "tests/soundness/test_statements_and_keys.py",
    "tests/scale/test_bundle.py",
    "tests/files/test_key.py",
    "tests/api/test_proving.py",
)


def mutants() -> Iterator[Mutant]:
    for pattern in ("api/*.py", "files/*.py", "scale/bundle.py", "core/validation.py"):
        yield from requirements(f"binius_py/{pattern}", *TESTS)
