"""The gadgets: look-ups, memory, sums by group, sorting and field products."""

from collections.abc import Iterator

from mutants import Mutant, mutant

CHEATS = "tests/soundness/test_gadgets.py"
BATCHES = "tests/frontend/gadgets/test_in_batches.py"
HINTS = "tests/frontend/test_chip_hints.py"
NEXT = "gates.add(g, stamp[0], g.const(8 * STAMP_BYTES, 1))"
EARLIER = "gates.less(g, stamp[0], next[0])"


def mutants() -> Iterator[Mutant]:
    for name, file, old, new in [
        ("no shuffle of states", "tables", "shuffle(self.scope, taken, given)", "pass"),
        ("a count that stays", "tables", NEXT, "stamp[0]"),
        ("a count of one bit", "tables", NEXT, "g.xor(stamp[0], g.const(32, 1))"),
        ("a count of one byte", "tables", NEXT, "g.mask({}, 255)"),
        ("any time", "tables", EARLIER, "g.const(1, 1)"),
        ("an access's own time", "tables", EARLIER, "gates.at_least(g, next[0], stamp[0])"),
        ("states with no address", "tables", '("use", "index", *', '("use", *'),
        ("states of any table", "tables", '("use", "index", *', '("index", *'),
        ("states with no value", "tables", "values[i : i + 1]", "()"),
        (
            "addresses cut short",
            "tables",
            "scope.widened(index, bytes_for(length))",
            "addresses.listed({})[..., : bytes_for(length)]",
        ),
        ("sums with no count", "tables", "**_table_read(g, stamp)", '"next": stamp'),
        ("any counts", "tables", "defer(scope, _prove_counts, BIT,", "(BIT,"),
        ("any number of accesses", "tables", "limits.ACCESSES", "1 << 99"),
        ("any order", "orders", "_less(g, following, own)", "g.const(1, 0)"),
        ("ties in any order", "orders", "_less(g, following, own)", "_less(g, next_key, ordered)"),
        ("no sign", "orders", "1 << width - 1", "0"),
        (
            "any sorted words",
            "orders",
            "shuffle(scope, held.spans(*left), held.spans(*right))",
            "0",
        ),
        ("any origins", "orders", '[*left, "row"], [*right, "origin"]', "left, right"),
        ("lines that mix", "orders", '["use", "key"], ["use", "ordered"]', '["key"], ["ordered"]'),
        ("any permutation", "orders", "defer(scope, _prove_permuted, word, xs, ys)", "pass"),
        ("conditions as bytes", "relations", "word.width == 1", "False"),
        ("any product", "field_products", "scope.trace.products +=", "_ ="),
    ]:
        yield mutant(f"memory: {name}", CHEATS, f"binius_py/frontend/gadgets/{file}.py", old, new)
    for name, tests, file, old, new in [
        (
            "unproved words that differ",
            HINTS,
            "linking/linker",
            "uses.setdefault(copy.source, []).append(self._by_byte(copy))",
            "kind is Kind.UNPROVED or {}",
        ),
        ("a hint's checks count", HINTS, "tracing/calls", "with self.discarding():", "if True:"),
        ("rows that gadgets check", BATCHES, "tracing/symbols", "checks and self.repeats", "False"),
        (
            "forgotten writes",
            BATCHES,
            "language/memory",
            "[self._summary, places, data]",
            "[places, data]",
        ),
    ]:
        yield mutant(f"memory: {name}", tests, f"binius_py/frontend/{file}.py", old, new)
