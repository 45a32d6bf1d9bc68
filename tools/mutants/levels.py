"""The check of a proof's levels, and each term of the bounds that it rests on."""

import re
from collections.abc import Iterator

from mutants import ROOT, Mutant, mutant, requirements

BOUNDS = "protocol/commitment/bounds.py"
NAMED = "tests/soundness/test_named_levels.py"
FIGURES = "tests/protocol/test_bounds.py"


def mutants() -> Iterator[Mutant]:
    yield from requirements(BOUNDS, NAMED)
    for line, limit in re.findall(r'( +\(.*, (MAX_\w+), ".*"\),\n)', (ROOT / BOUNDS).read_text()):
        yield mutant(f"no {limit} on named levels", NAMED, BOUNDS, line, "")

    yield mutant(
        "levels taken on trust", NAMED, "protocol/formats/v2.py", "bounds.check(", "print("
    )
    for name, tests, old, new in [
        ("queries that ignore the next list", NAMED, "list_size(following) if following else ", ""),
        ("a degree without the tail", NAMED, "level.dimension - 1", "2**level.log_lane_length - 1"),
        ("a radius at Johnson's own", NAMED, "** 2) // (2 * m)", "** 2) // (2 * m + 1)"),
        ("a radius of half the distance", FIGURES, "redundancy**2 - 6 * length", "redundancy**2"),
        ("a list of one", NAMED, "if not level.multiplicity:", "if True:"),
        ("a smaller fold error", FIGURES, "4 * m + 1", "2 * m + 1"),
        ("a fold without its round", FIGURES, "2 * list_size(level) + ", ""),
        ("grinding rounded down", FIGURES, "ceil_log2(units)", "units.bit_length() - 1"),
    ]:
        yield mutant(name, tests, BOUNDS, old, new)
