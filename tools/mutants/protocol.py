"""The protocol's checks, coefficients, bindings and masks."""

import re
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant, requirements

WITNESSES, LIES, BYTES, TRANSCRIPT, HIDING = (
    f"tests/soundness/test_{topic}.py"
    for topic in ("false_witnesses", "lying_provers", "proof_bytes", "transcript", "zero_knowledge")
)
TABLE_RANK = f"{HIDING}::test_one_bit_of_each_word_of_the_table_covers_a_b_e_and_its_own_s"
SEEDS = "tests/protocol/test_prover.py"


def source(module: str) -> str:
    (path,) = (ROOT / "protocol").rglob(f"{module}.py")
    return path.relative_to(ROOT).as_posix()


def checks_and_claims() -> Iterator[Mutant]:
    for i, name in enumerate(("zerocheck", "lincheck", "lane rounds")):
        without = f"np.stack([form * (i != {i}) for i, form in enumerate(checks)], axis=1)"
        old = "np.stack(checks, axis=1)"
        yield mutant(
            f"no final check of the {name}",
            WITNESSES,
            "protocol/reductions/unveil.py",
            old,
            without,
        )

    batch = "on_a, on_b, on_links = channel.point(3)"
    for name, change in [
        ("no claim on a", "on_a = 0"),
        ("no claim on b", "on_b = 0"),
        ("no claim on the links", "on_links = 0"),
        ("one coefficient for a and b", "on_b = on_a"),
    ]:
        yield mutant(name, WITNESSES, "protocol/reductions/lincheck.py", batch, f"{{}}; {change}")

    assertions = "channel.challenges(len(chip.assertions))"
    fixed = "field.to_array(3 + 2**64 * i for i in range(len(chip.assertions)))"
    for name, new in [
        ("no assertions", "{} * 0"),
        ("one coefficient for a chip's assertions", "{}[:1].repeat(len(chip.assertions), 0)"),
        ("the same coefficients for two tables' assertions", fixed),
    ]:
        yield mutant(name, WITNESSES, "protocol/reductions/lincheck.py", assertions, new)

    yield Mutant(
        "no claim on z",
        (WITNESSES,),
        (
            ("protocol/prover.py", "across[:, None], lane_sums", "across[:, None] * 0, lane_sums"),
            ("protocol/prover.py", "reduce(z_claim, lane", "reduce(z_claim * 0, lane"),
            ("protocol/verifier.py", "reduce(z_claim ^ ", "reduce("),
            ("protocol/verifier.py", " ^ of_z_claim", ""),
        ),
    )
    switch = "channel.challenges(field.BITS)"
    yield mutant(
        "no claim on the s_v", WITNESSES, "protocol/reductions/ring_switch.py", switch, "{} * 0"
    )

    queries = "channel.challenges(len(positions))"
    for name, kept in [
        ("first", "level is not levels[0]"),
        ("middle", "level is levels[0] or not following"),
        ("last", "bool(following)"),
    ]:
        new = f"{{}} * ({kept})"
        yield mutant(
            f"no claims from the {name} queries",
            LIES,
            "protocol/commitment/ligerito.py",
            queries,
            new,
        )


def challenges() -> Iterator[Mutant]:
    ones = "[1 for _ in {}]"
    array_of_ones = "{} * 0 ^ np.array([1, 0], np.uint64)"
    point = "channel.point(ceil_log2(layout.size))"
    yield Mutant(
        "t = 1",
        (WITNESSES,),
        tuple(
            (f"protocol/{side}.py", point, ones.format(point)) for side in ("prover", "verifier")
        ),
    )
    identity = "field.to_array([1] + [0] * 127)"
    for name, tests, file, old, new in [
        ("equal pairs", WITNESSES, "wiring", "channel.point(ceil_log2(len(ports.left)))", ones),
        (
            "equal elements of a port",
            WITNESSES,
            "wiring",
            "channel.challenges(-(-longest // field.BYTES))",
            array_of_ones,
        ),
        ("φ is the identity", WITNESSES, "ring_switch", "channel.challenges(field.BITS)", identity),
        ("equal final checks", LIES, "unveil", "channel.challenges(len(checks))", array_of_ones),
        ("β = 1", LIES, "unveil", "beta = channel.challenge()", "{} * 0 + 1"),
        (
            "equal queries",
            LIES,
            "ligerito",
            "channel.challenges(len(positions))",
            "{}[:1].repeat(len(positions), 0)",
        ),
        ("queries in one half", LIES, "transcript", "(1 << log_length) - 1", "{} >> 1"),
        (
            "one bit less work",
            LIES,
            "queries",
            "% (1 << level.grinding)",
            "% (1 << level.grinding - 1)",
        ),
    ]:
        yield mutant(name, tests, source(file), old, new)


def bindings() -> Iterator[Mutant]:
    parts = [
        "HEADER",
        "context",
        "plan_of(system).parameters.encode()",
        "system.digest",
        "statement",
    ]
    for part in parts:
        rest = ", ".join(other for other in parts if other != part)
        yield mutant(
            f"preamble without {part}", TRANSCRIPT, "protocol/plan.py", ", ".join(parts), rest
        )

    for name, old, new in [
        ("messages not absorbed", "self.transcript.absorb(data)", "pass"),
        ("messages without lengths", ' + len(data).to_bytes(8, "little")', ""),
        (
            "challenges not absorbed",
            'self._hasher.update(b"C" + count.to_bytes(8, "little"))',
            "pass",
        ),
    ]:
        yield mutant(name, TRANSCRIPT, "protocol/transcript.py", old, new)

    system = "binius_py/core/system.py"
    for line in re.findall(r"^ +(absorb\(.*)$", (ROOT / system).read_text(), re.MULTILINE):
        yield mutant(f"digest without {line}", TRANSCRIPT, system, line, "pass")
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
        ("a table of 128 rows", TABLE_RANK, "blinding", "ROWS = 256", "ROWS = 128"),
        ("a = b in the table", TABLE_RANK, "blinding", "Op.AND, 64, 0, 6", "Op.AND, 64, 6, 6"),
        ("g = 0", HIDING, "blinding", "backend.fill_random(lane, ", "lane[:] = 0; bytes("),
        ("tails of zeros", HIDING, "blinding", "level.tail, 2).copy()", "level.tail, 2) * 0"),
        ("one stream for all masks", HIDING, "blinding", "blake3(label, ", "blake3("),
        ("a shorter tail", HIDING, "commitment/levels", "self.queries + 1 + self.keys", "{} - 1"),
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
    yield from requirements("protocol/**/*.py", BYTES, LIES)
    yield from requirements("binius_py/algebra/*.py", "tests/algebra/test_blocks.py")
    for group in (checks_and_claims, challenges, bindings, masks):
        yield from group()
