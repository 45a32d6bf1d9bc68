"""The checks, made while tracing, that keep a circuit to what its author wrote."""

from collections.abc import Iterator

from mutants import Mutant, mutant

# By the file of tests: a name, a module, some of its text, and what replaces that.
EDITS = {
    "empty_inputs": [
        ("an assertion needs words", "language/functions", "0 in operand.shape", "False"),
        ("a loop needs rows", "language/arrays", "could_be_emptied(self._marks)", "False"),
        ("a range needs rows", "language/emptiness", "point.ends_empty_range(value)", "False"),
        ("a scan needs rows", "language/scans", "not length and marks_of(inputs)", "False"),
        ("a reduction needs rows", "language/reductions", "words.shape[axis] == 0", "False"),
        ("a chip needs rows", "language/chips", " or marks_of(arguments):", ":"),
        ("a statement needs words", "language/circuits", "not scope.recording.steps", "False"),
        ("a zip loses no rows", "language/emptiness", "short.free & ~long.free", "False"),
    ],
    "dropped_checks": [
        ("a lazy loop runs", "language/emptiness", "now.discards()", "False"),
        ("a message is a str", "language/functions", "not isinstance(message, str)", "False"),
        ("a condition is not discarded", "language/conditions", "now.discards()", "False"),
        (
            "a stored condition is read",
            "language/conditions",
            "made.fills_unread_variable()",
            "False",
        ),
    ],
    "hints": [
        ("a circuit checks its hints", "language/circuits", "trace.marks.require_checked()", ""),
        ("a published word is checked", "tracing/marks", "mark & published", "False"),
        ("a chip checks each result", "tracing/routines", "len(loose) == array.size > 0", "False"),
        ("a chip hands on its hints", "language/chips", "marks.new(result)", "0"),
        (
            "a chip's results keep their marks apart",
            "language/chips",
            "for number in flow:",
            "for number in range(len(origins)):",
        ),
    ],
    "python_state": [
        ("a cached trace is fresh", "language/caches", " or entry.state.changed()", ""),
        ("a chip's trace is fresh", "language/chips", " and not last.state.changed()", ""),
        ("a batch has one state", "language/chips", "math.prod(batch) > 1", "False"),
        ("a scan has one state", "language/scans", "length > 1 and", "False and"),
        (
            "a retraced chip keeps its wires",
            "language/chips",
            "if last and traced",
            "if 0 and traced",
        ),
    ],
    "batches": [
        ("a batch is declared", "language/circuits", "not self.batch", "False"),
        (
            "rows' outputs match",
            "language/batches",
            "not np.array_equal(outputs",
            "0 and max(outputs",
        ),
        (
            "rows' assertions match",
            "language/batches",
            "not np.array_equal(found",
            "0 and max(found",
        ),
        ("rows' constants match", "language/batches", "whole.constants == one.constants", "True"),
        ("rows' work matches", "language/batches", "whole.counts != Counter(expected)", "False"),
    ],
}


def mutants() -> Iterator[Mutant]:
    for tests, edits in EDITS.items():
        for name, module, old, new in edits:
            file = f"binius_py/frontend/{module}.py"
            yield mutant(name, f"tests/frontend/test_{tests}.py", file, old, new)
    yield mutant(
        "a bundle's whole is a batch",
        "tests/scale/test_bundle.py",
        "binius_py/api/bundles.py",
        "circuit.check_batch(statement.shapes, statement.constants)",
        "pass",
    )
