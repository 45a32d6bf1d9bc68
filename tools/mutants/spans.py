"""The checks on spans, and the closed forms of their sums."""

from collections.abc import Iterator

from mutants import Mutant, mutant, requirements

SUMS = "tests/protocol/test_span_sums.py"
LIMITS = "tests/core/test_validation.py"


def mutants() -> Iterator[Mutant]:
    yield from requirements("binius_py/core/span_format.py", "tests/core/test_span_format.py")
    for name, tests, file, old, new in [
        ("any work", LIMITS, "core/validation", "limits.SPAN_STEPS", "1 << 99"),
        ("any span's rows", LIMITS, "core/validation", "limits.LINKED_ROWS,", "1 << 99,"),
        ("any first tables", LIMITS, "core/validation", "<= MOST_FIRST_TABLES", "<= 99"),
        ("tables of no rows", LIMITS, "core/validation", "taken < system", "taken <= system"),
        ("any ports", LIMITS, "core/ports", "size, limits.LINKED_ROWS", "size, 1 << 99"),
        ("any pairs", LIMITS, "core/ports", "count, limits.LINKED_ROWS", "count, 1 << 99"),
        ("a falling run cut late", SUMS, "core/runs", " + (stride < 0)", ""),
        ("inner tables missed", SUMS, "core/runs", "high - low > 1", "False"),
        ("no carries down", SUMS, "cpu/sumcheck/span_sums", "+ odd * bit", "+ (odd & 1) * bit"),
        ("a run from zero", SUMS, "cpu/sumcheck/span_sums", "(bit, first >> j,", "(bit, 0,"),
        ("a stop that wraps", SUMS, "cpu/sumcheck/span_sums", "u_variables + 1", "u_variables"),
    ]:
        yield mutant(f"spans: {name}", tests, f"binius_py/{file}.py", old, new)
