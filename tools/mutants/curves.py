"""Each assertion of the prime fields, the curves and ECDSA."""

import ast
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant

FIELDS, CURVES = "tests/circuits/test_prime_field.py", "tests/circuits/test_curves.py"
SIGNATURES = "tests/circuits/test_signatures.py"
POINTS = "binius_py/circuits/curves/points.py"
CHECKS = ("bn.assert_true", "bn.assert_eq", "points.assert_on_curve", "check_residue")


def mutants() -> Iterator[Mutant]:
    for file, *tests in [
        ("binius_py/circuits/prime_field.py", FIELDS, CURVES),
        (POINTS, CURVES),
        ("binius_py/circuits/curves/walks.py", CURVES),
        ("binius_py/circuits/curves/multiples.py", CURVES),
        ("binius_py/circuits/signatures/ecdsa.py", SIGNATURES),
    ]:
        source = (ROOT / file).read_text()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in CHECKS:
                edit = (file, ast.get_source_segment(source, node) or "", "pass")
                yield Mutant(f"curves without {ast.unparse(node)}", tuple(tests), (edit,))

    for name, old, new in [
        ("an unreduced point", 'curve.field.checked(point, "a coordinate")', "point"),
        ("an unreduced x to lift", 'field.checked(x, "a coordinate")', "x"),
        ("an unreduced root", 'field.checked(root, "a coordinate")', "root"),
        ("infinity as a key", " & u1(or_infinity)", ""),
        ("infinity with any x", "point.ravel(), 0", "point[1], 0"),
    ]:
        yield mutant(name, CURVES, POINTS, old, new)
