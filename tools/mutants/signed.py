"""The checks on signs, slices and matrix products."""

from collections.abc import Iterator

from mutants import Mutant, mutant

SLICES, WORDS = "frontend/language/slices", "frontend/language/words"

# By the file of tests: a name, a module, some of its text, and what replaces that.
EDITS = {
    "soundness/test_signed_words": [
        ("an index is not negative", SLICES, "apply(check_sign, (index,), ())", "pass"),
        (
            "a slice is in range",
            SLICES,
            "return gates.assert_set(g, fits,",
            "return () and (g, fits,",
        ),
        ("a slice's last start", SLICES, "g.width[start], last)", "g.width[start], last + 1)"),
        ("a comparison knows the sign", "frontend/tracing/signs", "gates.less: less,", ""),
        ("a fingerprint has the signs", "protocol/formats/v2_key", "* slot.signed", "* 0"),
        ("a key's types exist", "core/validation", "slot.word in WORD_TYPES", "True"),
        (
            "version 1 has no signed circuit",
            "frontend/language/circuits",
            "slot.signed for",
            "0 for",
        ),
        ("version 1 has no signed statement", "files/statement", 'kind == "i"', 'kind == "f"'),
        (
            "a statement has the circuit's signs",
            "api/verifying",
            "(array.dtype, array.shape)",
            "(declared.get(name, [0])[0], array.shape)",
        ),
    ],
    "frontend/test_slices": [
        ("a slice's index counts up", SLICES, "== 1).all()", "> 0).all()"),
        ("a slice's offset is one word", SLICES, "offset.shape[-1:] not in ((), (1,))", "False"),
        ("a slice's index may wrap", SLICES, "len(rows) >> index.width", "False"),
    ],
    "frontend/test_matrices": [
        (
            "a matrix product needs words",
            "frontend/language/matrices",
            "not x.shape[-1]:",
            "False:",
        ),
        ("joined words extend one type", "frontend/language/arrays", "None if others else ", ""),
        ("zeros do not extend a sign", WORDS, "signed or not self._extends.signed", "True"),
        ("version 1 keeps its products", WORDS, "traced_version() == 1", "False"),
        ("version 1 keeps its look-ups", SLICES, "traced_version() == 1", "False"),
        ("versions share no trace", "frontend/language/caches", "traced_version(), ", ""),
    ],
    "frontend/test_signed": [
        ("a constant fits its sign", "frontend/language/arrays", " - cls.signed", ""),
        (
            "a carry needs unsigned words",
            "frontend/language/functions",
            "operands[0].signed",
            "False",
        ),
    ],
}


def mutants() -> Iterator[Mutant]:
    for tests, edits in EDITS.items():
        for name, module, old, new in edits:
            package = "" if module.startswith("protocol") else "binius_py/"
            yield mutant(name, f"tests/{tests}.py", f"{package}{module}.py", old, new)
