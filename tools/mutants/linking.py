"""The linker's ties and constants. Without any of these, a prover could choose a byte freely."""

from collections.abc import Iterator

from mutants import Mutant, mutant

TESTS = "tests/frontend/linking"

EDITS = [
    ("a broadcast secret is tied", "layers", " or len(moving) < len(axes)", ""),
    ("a secret that is listed twice is tied", "layers", "table.repeats or ", ""),
    ("uses in different layers are tied", "layers", "layers[index + 1 :]", "[]"),
    ("a use goes on to later layers", "ties", "layer is not layers[-1]", "False"),
    ("uses in one row are tied", "ties", "if own and moved.any()", "if False"),
    ("a counter stays above zero", "constants", "high < 0 or ", ""),
    ("a counter's runs are cut", "constants", "stops.update(", "set().update("),
    ("joined transfers have the same starts", "linker", "(g.starts - origin).tobytes(), ", ""),
]


def mutants() -> Iterator[Mutant]:
    for name, module, old, new in EDITS:
        yield mutant(name, TESTS, f"binius_py/frontend/linking/{module}.py", old, new)
