"""The checks that tie a proof to its statement, its key and what the caller expects."""

from collections.abc import Iterator

from mutants import Mutant, mutant, requirements
from mutants.recursion import OF_AGGREGATES

TESTS = (
    "tests/soundness/test_statements_and_keys.py",
    "tests/scale/test_bundle.py",
    "tests/files/test_key.py",
    "tests/core/test_validation.py",
    "tests/core/test_interfaces.py",
    "tests/soundness/test_malformed_relations.py",
    "tests/files/test_shapes.py",
    "tests/api/test_proving.py",
    "tests/api/test_security.py",
    "tests/recursion/test_aggregating.py",
)

# The checks that are no call of `require`: a name, a test file, a source file, and an edit to it.
_EDITS = (
    (
        "the rest of a hashed array is free",
        "soundness/test_circuit_checks",
        "circuits/hashes/messages",
        "if not ignore_rest:",
        "if False:",
    ),
    (
        "any circuit verifies a bundle",
        "scale/test_bundle",
        "api/bundles",
        "circuit.check_batch(part.statement.shapes, part.statement.constants)",
        "pass",
    ),
    (
        "every key is a batch",
        "scale/test_bundle",
        "files/key",
        "circuit.check_batch(shapes, constants)",
        "pass",
    ),
    (
        "a key adopts any shape",
        "files/test_shapes",
        "files/key",
        "check_shapes(parameters, statement, shapes)",
        "pass",
    ),
    (
        "a key adopts a demanded constant",
        "files/test_key",
        "files/key",
        "p.name not in constants",
        "False",
    ),
    ("a key's identity is its fingerprint's", "files/test_key", "files/key", " + rest", ""),
    (
        "a key's own hash is not checked",
        "files/test_key",
        "files/key",
        "rest != key._trailer",
        "False",
    ),
    (
        "a key reads a statement of any length",
        "files/test_key",
        "files/key",
        "len(data), self.most_statement_bytes",
        "0, 0",
    ),
    (
        "a fingerprint leaves out the demands",
        "files/test_key",
        "protocol/formats/v2",
        "v2_key.write(system, terms)",
        "v2_key.write(system, terms._replace(demands=()))",
    ),
    (
        "a fingerprint leaves out the security",
        "api/test_security",
        "protocol/formats/v2",
        "v2_key.write(system, terms)",
        "v2_key.write(system, terms._replace(security=100))",
    ),
    (
        "an expected output pins an input",
        "files/test_shapes",
        "api/expecting",
        "check_shapes(circuit.parameters, statement, pinned)",
        "check_shapes([p for p in circuit.parameters if p.name not in expect], statement, pinned)",
    ),
)


def mutants() -> Iterator[Mutant]:
    for pattern in ("api/*.py", "files/*.py", "core/validation.py"):
        found = requirements(f"binius_py/{pattern}", *TESTS)
        yield from (each for each in found if each.edits[0][0] not in OF_AGGREGATES)
    for name, tests, file, old, new in _EDITS:
        yield mutant(name, f"tests/{tests}.py", f"binius_py/{file}.py", old, new)
