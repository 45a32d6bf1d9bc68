"""The protocol's checks, coefficients, bindings and masks."""

import re
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant, requirements

WITNESSES, LIES, BYTES, TRANSCRIPT, HIDING = (
    f"tests/soundness/test_{topic}.py"
    for topic in ("false_witnesses", "lying_provers", "proof_bytes", "transcript", "zero_knowledge")
)
GRINDING = "tests/soundness/test_grinding.py"
MALFORMED = "tests/soundness/test_malformed_relations.py"
TABLE_RANK = f"{HIDING}::test_one_bit_of_each_word_of_the_table_covers_a_b_e_and_its_own_s"
REFERENCE = "tests/soundness/test_second_verifier.py::test_it_accepts_the_real_provers_proof"
STRONGEST, LISTS = f"{REFERENCE}[three levels at 128 bits]", f"{REFERENCE}[a list at 121 bits]"
SWITCH = "masks.channel.batch(field.BITS)"
QUERIES = "self.format.query_coefficients(self, len(positions), places)"
WORD_QUERIES = "self.batch(level.queries)"
SEEDS = "tests/protocol/test_prover.py"


def source(module: str) -> str:
    (path,) = (ROOT / "protocol").rglob(f"{module}.py")
    return path.relative_to(ROOT).as_posix()


def changed(name: str, tests: str, module: str, old: str, new: str) -> Mutant:
    return mutant(name, tests, source(module), old, new)


def twinned(native: Mutant, module: str, old: str, new: str) -> Mutant:
    """For a step that a node's circuit has its own code for: the same change to that."""
    twin = mutant("", "", f"binius_py/recursion/{module}.py", old, new)
    return native._replace(edits=native.edits + twin.edits)


def checks_and_claims() -> Iterator[Mutant]:
    for module in ("zerocheck", "lincheck", "lanes"):
        old, new = "masks.assert_zero(", "(lambda claim: masks.assert_zero(masks.scale(0, claim)))("
        yield changed(f"no final check of the {module}", WITNESSES, module, old, new)

    use = "    on_bits = host.outer("
    for name, change in [
        ("no claim on a", "on_claims[:1] = 0 * on_claims[:1]"),
        ("no claim on b", "on_claims[1:2] = 0 * on_claims[:1]"),
        ("no claim on the links", "on_claims[2:] = 0 * on_claims[:1]"),
        ("one coefficient for a and b", "on_claims[1:2] = on_claims[:1]"),
        ("no assertions", "on_assertions = [0 * each for each in on_assertions]"),
        (
            "one coefficient for a chip's assertions",
            "on_assertions = [each[np.zeros(len(each), int)] for each in on_assertions]",
        ),
        (
            "the same coefficients for two tables' assertions",
            "on_assertions = [field.to_array(3 + 2**64 * i for i in range(len(each))) "
            "for each in on_assertions]",
        ),
    ]:
        yield changed(name, WITNESSES, "lincheck", use, f"    {change}\n{{}}")

    yield Mutant(
        "no claim on z",
        (WITNESSES,),
        (
            (source("lanes"), "factored.across[:, None]", "factored.across[:, None] * 0"),
            (source("prover"), "level, witness.value,", "level, masks.scale(0, witness.value),"),
            (source("verifier"), "[witness, switch]", "[switch]"),
        ),
    )
    yield changed("no claim on the s_v", WITNESSES, "ring_switch", SWITCH, "{} * 0")

    for name, dropped in [("first", 0), ("middle", 1), ("last", 2)]:
        counted = 'next(vars(self).setdefault("opened", iter(range(99))))'
        new = f"{{}} * ({counted} != {dropped})"
        native = changed(f"no claims from the {name} queries", LIES, "channel", QUERIES, new)
        yield twinned(native, "channel", WORD_QUERIES, new)


def challenges() -> Iterator[Mutant]:
    ones = "[1 for _ in {}]"
    array_of_ones = "{} * 0 ^ field.POWERS_OF_X[0]"
    identity = "{} * 0 ^ field.to_array([1] + [0] * 127)"
    for name, tests, module, old, new in [
        ("t = 1", WITNESSES, "zerocheck", "channel.point(ceil_log2(layout.size))", ones),
        ("equal pairs", WITNESSES, "wiring", "channel.point(ceil_log2(ports.links.count))", ones),
        (
            "equal elements of a port",
            WITNESSES,
            "wiring",
            "channel.batch(ports.longest, compared)",
            array_of_ones,
        ),
        ("φ is the identity", WITNESSES, "ring_switch", SWITCH, identity),
        (
            "equal final checks",
            LIES,
            "unveil",
            "masks.channel.batch(len(masks.checks))",
            array_of_ones,
        ),
        ("β = 1", LIES, "unveil", "channel.challenge(2, bounds.fold_error(level))", "{} * 0 ^ 1"),
        (
            "no limit on a prover's work",
            GRINDING,
            "sending",
            "if bits > MAX_GRINDING:",
            "if not (bits := bits % MAX_GRINDING):",
        ),
        ("a batch that starts at 1", TRANSCRIPT, "v2", "initial=1", "initial=0"),
        (
            "no coefficient for a repeated query",
            TRANSCRIPT,
            "v2",
            "channel.host.add_at(",
            "np.ndarray.__setitem__(",
        ),
    ]:
        yield changed(name, tests, module, old, new)

    native = changed("equal queries", LIES, "v2", "channel.batch(len(places))", "{}[0 * places]")
    yield twinned(native, "channel", WORD_QUERIES, "{}[[0] * level.queries]")
    mask = "(1 << level.log_length) - 1"
    native = changed("queries in one half", LIES, "channel", mask, "{} >> 1")
    yield twinned(native, "channel", "draws.view(u32).T", f"{{}} & {mask} >> 1")
    less = "(1 << bits - (bits > 4))"
    native = changed("one bit less work", GRINDING, "channel", "% (1 << bits)", f"% {less}")
    yield twinned(native, "channel", "(1 << bits)", less)


def grinding() -> Iterator[Mutant]:
    """Both sides grind less, so only a verifier that was written apart can tell."""
    for name, module, old, new in [
        ("no grinding but the queries'", "v2", "bounds.grinding_for(error, security)", "0"),
        ("no grinding for a point", "channel", "(variables, variables)", "(variables, 1)"),
        ("no grinding for a batch", "v2", "variables * degree", "degree"),
        ("no grinding for a round", "declaration", "degree: int = 2", "degree: int = 1"),
        ("no grinding for the lanes' folds", "lanes", "fold=bounds.fold_error(level)", "fold=0"),
        ("no grinding for β's fold", "unveil", "(2, bounds.fold_error(level))", "(2, 0)"),
        ("no grinding for later folds", "ligerito", "fold=bounds.fold_error(following)", "fold=0"),
        ("no grinding before queries", "channel", "self._grind(level.grinding)", "pass"),
    ]:
        yield changed(name, STRONGEST, module, old, new)
    yield changed("no grinding for a list", LISTS, "channel", "degree * self.candidates", "degree")


def bindings() -> Iterator[Mutant]:
    for module, parts in [
        ("v1", ["self.header", "context", "v1_levels.encode(levels)", "fingerprint", "statement"]),
        ("v2", ["self.header", "fingerprint", "digests", "codec.encode(levels)"]),
    ]:
        for part in parts:
            rest = ", ".join(other for other in parts if other != part)
            yield changed(f"{module} without {part}", TRANSCRIPT, module, ", ".join(parts), rest)

    for name, module, old, new in [
        ("v2 forgets its state", "v2", "output[:DIGEST_BYTES], b", "self._state, b"),
        ("v2 absorbs nothing", "v2", "self._pending += data", "pass"),
        ("v1 without lengths", "v1", ' + len(data).to_bytes(8, "little")', ""),
        (
            "v1 forgets squeezes",
            "v1",
            'self._hasher.update(b"C" + count.to_bytes(8, "little"))',
            "pass",
        ),
    ]:
        yield changed(name, TRANSCRIPT, module, old, new)

    empty = "bn.broadcast_to(blake3(contexts[:, :0]), contexts.shape)"
    for part, halves in [
        ("statement", f"{empty}, contexts"),
        ("context", f"digests[:, :DIGEST_BYTES], {empty}"),
    ]:
        native = changed(f"v2 without the {part}", TRANSCRIPT, "v2", f"blake3({part})", "blake3()")
        new = f"fingerprint), bn.concatenate([{halves}], -1))"
        yield twinned(native, "node", "fingerprint), digests)", new)

    system = source("v1")
    for line in re.findall(r"^ +(absorb\(.*)$", (ROOT / system).read_text(), re.MULTILINE):
        yield mutant(f"digest without {line}", TRANSCRIPT, system, line, "pass")
    yield changed("digest without the constants", TRANSCRIPT, "v1", "else [constants]", "else []")
    yield changed("digest without rows", TRANSCRIPT, "v1", "span.rows.chunks()", "()")
    key = (ROOT / source("v2_key")).read_text().partition("def _count")[0]
    for line in re.findall(r"^ +(yield .*)$", key, re.MULTILINE):
        yield changed(f"fingerprint without {line}", TRANSCRIPT, "v2_key", line, "pass")
    for name, old, new in [
        ("counts", "np.array(counts, np.uint64).tobytes()", ""),
        ("nodes", "hasher.update(self.code.tobytes())", "pass"),
        ("outputs", "self.outputs + self.assertions", "self.assertions"),
        ("assertions", "self.outputs + self.assertions", "self.outputs"),
    ]:
        yield mutant(f"chip digest without {name}", TRANSCRIPT, "binius_py/core/chip.py", old, new)


def masks() -> Iterator[Mutant]:
    for name, tests, file, old, new in [
        ("a table of zeros", HIDING, "blinding", "np.uint8).copy()", "np.uint8) * 0"),
        ("a table of 128 rows", TABLE_RANK, "plan", "ROWS = 256", "ROWS = 128"),
        ("a = b in the table", TABLE_RANK, "plan", "Op.AND, 64, 0, 6", "Op.AND, 64, 6, 6"),
        ("g = 0", HIDING, "blinding", "backend.fill_random(lane, ", "lane[:] = 0; bytes("),
        ("tails of zeros", HIDING, "blinding", "level.tail, 2).copy()", "level.tail, 2) * 0"),
        ("one stream for all masks", HIDING, "blinding", "blake3(label, ", "blake3("),
        ("a shorter tail", HIDING, "commitment/levels", "self.queries + 1 + self.masks", "{} - 1"),
        ("a fixed seed", HIDING, "prover", "secrets.token_bytes(", "bytes("),
        ("a seed without the preamble", SEEDS, "blinding", "seed, *preamble, ", "seed, "),
        (
            "a seed without the witness",
            SEEDS,
            "blinding",
            ", *_input_bytes(chips, records, backend)",
            "",
        ),
    ]:
        yield mutant(name, tests, source(file), old, new)


def mutants() -> Iterator[Mutant]:
    for pattern in ("protocol/*.py", "protocol/formats/v[1e]*.py", "protocol/*/[lu]*.py"):
        yield from requirements(pattern, MALFORMED, GRINDING, BYTES, LIES)
    yield from requirements(source("v2_key"), "tests/files/test_key.py")
    yield from requirements("binius_py/algebra/*.py", "tests/algebra/test_blocks.py")
    for group in (checks_and_claims, challenges, grinding, bindings, masks):
        yield from group()
