"""The compiler's thresholds. Each is part of format 1, so a stored fingerprint must notice it."""

from collections.abc import Iterator

from mutants import Mutant, mutant

TESTS = "tests/fixtures/test_fingerprints.py"

# A shift binds less tightly than a sum, so a power of two moves by XOR and OR.
THRESHOLDS = {
    "tracing/calls.py": [
        ("WIDE = 256", "- 1", "+ 1"),
        ("_MOST_LANES = 16", "// 2", "* 2"),
        ("% BITS) > lanes * bits", "// 2", "* 2"),
    ],
    "tracing/products.py": [
        ("2 * g.support[y].bit_count() <= width", "- 1", "+ 2"),
        ("for v in (x, y)) <= width", "- 1", "+ 4"),
        ("min(left + 5", "- 1", "+ 1"),
        ("max(gates.narrowest(g, x, y), 8", "* 2"),
    ],
    "tracing/gates.py": [(">> width // 2", "- 1")],
    "language/arrays.py": [("OWN_CHIP = 1 << 14", "^ 0x7FFF", "| 1")],
    "linking/addresses.py": [
        ("SMALL = 1 << 12", "^ 0x1FFF", "| 1"),
        ("_DEEPEST = 16", "- 1", "+ 1"),
        ("_SLICED = 64", "- 1", "+ 1"),
        ("if size <= 256", "- 1", "+ 1"),
    ],
    "linking/blocks.py": [
        ("_NEAR = 16", "- 1", "+ 1"),
        ("_PATTERNS = 8", "- 1", "+ 1"),
        ("_CHUNK = 1 << 21", "^ 0x3FFFFF", "| 16"),
    ],
}


def mutants() -> Iterator[Mutant]:
    for file, thresholds in THRESHOLDS.items():
        for old, *moves in thresholds:
            for move in moves:
                path = f"binius_py/frontend/{file}"
                yield mutant(f"{old} {move}", TESTS, path, old, f"{old} {move}")
