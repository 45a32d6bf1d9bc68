"""The checks of the verifier in web/, found in its source so that a new one cannot be missed."""

import re
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant

KEYS, STATEMENTS, VERDICTS, AGGREGATES, CHAINS = (
    f"tests/web/test_{topic}.py"
    for topic in ("keys", "statements", "verdicts", "aggregates", "chains")
)
LEVELS, LIES, BYTES, GRINDING = (
    f"tests/soundness/test_{topic}.py"
    for topic in ("named_levels", "lying_provers", "proof_bytes", "grinding")
)
TESTS = {
    "index": (KEYS, STATEMENTS, VERDICTS, AGGREGATES),
    "src/aggregate": (CHAINS, AGGREGATES),
    "src/chain": (CHAINS,),
    **{f"src/{name}": (KEYS,) for name in ("base", "chips", "key", "layout", "spans")},
    **{f"src/{name}": (STATEMENTS, VERDICTS, CHAINS) for name in ("json", "statement", "words")},
    "src/commitment": (LEVELS, LIES),
    "src/protocol": (LIES, BYTES),
    "src/transcript": (GRINDING,),
}
CHECK = re.compile(r"(?<!function )\b(check|need|wellFormed|limit)\((?=(.*))")


def mutants() -> Iterator[Mutant]:
    for name, tests in TESTS.items():
        file = f"web/{name}.js"
        source = (ROOT / file).read_text("utf-8")
        for found in CHECK.finditer(source):
            # The whole file is the old text, since one line may come twice.
            changed = f"{source[: found.start()]}void ({source[found.end() :]}"
            yield Mutant(
                f"{file} has {found[1]}({found[2][:60]}", tests, ((file, source, changed),)
            )
    for name, tests, file, old, new in [
        ("no next list", LEVELS, "commitment", "(bounds[depth + 1]?.L ?? 1n)", "1n"),
        ("one bit less work", GRINDING, "transcript", "<< (32 - bits)", "<< (bits > 4) {}"),
        ("segments of any kind", CHAINS, "chain", "leaf === key.leaf", "true"),
        ("any expected shape", VERDICTS, "statement", "agree(given, words) &&", "given &&"),
        ("any type", STATEMENTS, "statement", "(!typed ||", "(true ||"),
        ("more names", STATEMENTS, "statement", "given.size === key[section].length && ", ""),
    ]:
        yield mutant(f"web: {name}", tests, f"web/src/{file}.js", old, new)
