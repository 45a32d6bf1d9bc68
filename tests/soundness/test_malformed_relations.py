"""Shuffles and products that a key must not hold, or that a version 1 proof must not show."""

from dataclasses import replace

import pytest

from binius_py.core.errors import InputError, TooLarge
from binius_py.core.rows import Lattice
from binius_py.core.system import COUNTER, FIRST_CHIP, Product, Shuffle
from binius_py.core.validation import validate
from binius_py.protocol.formats.base import Terms
from tests.soundness.cheating import Cheater, Forger
from tests.soundness.related import LEFT, PRODUCTS, RELATED, ROWS, related
from tests.soundness.systems import span

WORD, ELEMENT = span(FIRST_CHIP, [0], LEFT), span(FIRST_CHIP + 1, [0], range(16))


def shuffled(left, right):
    return replace(RELATED, shuffles=(Shuffle(tuple(left), tuple(right)),))


def multiplied(*spans):
    return replace(RELATED, products=(Product(*spans),))


MALFORMED = {
    "a row past the last": (shuffled([WORD], [span(FIRST_CHIP, [ROWS], LEFT)]), "out of range"),
    "a byte past the record": (shuffled([span(FIRST_CHIP, [0], range(9, 17))], [WORD]), "range"),
    "a public side": (shuffled([WORD], [span(COUNTER, [0], LEFT)]), "public bytes"),
    "sides of two widths": (shuffled([WORD], [ELEMENT]), "differ in bytes"),
    "a side of two widths": (shuffled([WORD, ELEMENT], [WORD, WORD]), "differ in bytes"),
    "a longer side": (shuffled([WORD], [WORD, WORD]), "differ in rows"),
    "no rows": (shuffled([], []), "have none"),
    "a product past the last row": (
        multiplied(ELEMENT, ELEMENT, span(FIRST_CHIP + 1, [PRODUCTS], range(16))),
        "out of range",
    ),
    "a product of words": (multiplied(WORD, WORD, WORD), "not of field elements"),
    "a narrow result": (multiplied(ELEMENT, ELEMENT, WORD), "differ in bytes"),
    "a longer factor": (
        multiplied(ELEMENT, span(FIRST_CHIP + 1, [0, 1], range(16)), ELEMENT),
        "differ in rows",
    ),
}


def test_the_well_formed_system_passes():
    validate(RELATED)


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_relation_is_refused(name):
    system, defect = MALFORMED[name]
    with pytest.raises(InputError, match=defect):
        validate(system)


def test_a_small_key_cannot_ask_for_long_work_on_a_relation():
    listed = replace(ELEMENT, rows=Lattice(0, ((1 << 30, 0), (2, 1))))
    for system in (shuffled([listed], [listed]), multiplied(listed, listed, listed)):
        with pytest.raises(TooLarge, match="steps"):
            validate(system)


def test_a_version_1_proof_cannot_show_a_relation():
    for dropped in ("shuffles", "products"):
        witness = related(system=replace(RELATED, links=(), **{dropped: ()}))
        Cheater(Forger(witness), terms=Terms(1)).assert_caught("a version 1 proof cannot")
