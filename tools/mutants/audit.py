"""The checks that leave a prover no choice that the author or the verifier did not grant."""

from collections.abc import Iterator

from mutants import Mutant, mutant

# A name, a test file, a source file, and an edit to it.
_EDITS = (
    (
        "a version 1 key drops its shuffles",
        "files/test_key",
        "files/key_v1",
        "system.shuffles or system.products",
        "system.products",
    ),
    (
        "a version 1 key drops its products",
        "files/test_key",
        "files/key_v1",
        "system.shuffles or system.products",
        "system.shuffles",
    ),
    (
        "no jobs delete every proof",
        "cli/test_each",
        "cli/each",
        "not lines and folder.lines()",
        "False",
    ),
    (
        "verify lets a prover replace a default",
        "files/test_shapes",
        "api/expecting",
        'check_defaults(circuit.parameters, statement, expect, "expect")',
        "pass",
    ),
    (
        "a key lets a prover replace a default",
        "files/test_shapes",
        "files/key",
        'check_defaults(parameters, statement, constants, "constants")',
        "pass",
    ),
    (
        "a key adopts the halves of a message",
        "files/test_shapes",
        "files/key",
        "check_layouts(parameters, statement, shapes)",
        "pass",
    ),
    (
        "a short input cuts a zip with a list",
        "frontend/test_empty_inputs",
        "frontend/language/emptiness",
        "self._require_length(self._longest_sequence())",
        "pass",
    ),
    (
        "no shape counts as free for an empty loop",
        "frontend/test_empty_inputs",
        "frontend/language/emptiness",
        "bool(marks and current().free_marks)",
        "False",
    ),
)


def mutants() -> Iterator[Mutant]:
    for name, tests, file, old, new in _EDITS:
        yield mutant(name, f"tests/{tests}.py", f"binius_py/{file}.py", old, new)
