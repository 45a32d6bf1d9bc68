"""Ed25519 signatures, and the points under them."""

from collections.abc import Iterator

from mutants import Mutant, mutant

TESTS = "tests/circuits/signatures/test_ed25519.py"
POINTS, SIGNATURE = "curves/edwards", "signatures/ed25519"


def mutants() -> Iterator[Mutant]:
    for name, file, old, new in [
        ("a y past the prime", POINTS, "bigint.less(y, P)", "y[0] == y[0]"),
        ("an x past the prime", POINTS, "bigint.less(root, P)", "root[0] == root[0]"),
        ("an x of either sign", POINTS, "last_byte.bit(7)", "root[0].bit(0)"),
        ("an x off the curve", POINTS, "assert_eq(square, wanted", "assert_eq(square, square"),
        ("any doubled point", POINTS, "check_totals(doubled,", "len(doubled) or {}"),
        ("any sum of points", POINTS, "check_totals(sums,", "len(sums) or {}"),
        ("a denominator of 0", SIGNATURE, "bigint.less(0, v)", "v[0] == v[0]"),
        ("any fraction", SIGNATURE, "assert_eq(product, signed", "assert_eq(product, product"),
        ("an S past the order", SIGNATURE, "bigint.less(s, ORDER)", "s[0] == s[0]"),
        ("a key of small order", SIGNATURE, "~edwards.has_small_order(pair[1])", "s[0] == s[0]"),
        ("any last total", SIGNATURE, "edwards.has_small_order(total)", "total == total"),
    ]:
        yield mutant(name, TESTS, f"binius_py/circuits/{file}.py", old, new)
