"""Systems at the small end of every count, where a sumcheck has no rounds or one."""

from dataclasses import replace

import pytest

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link, Slot
from tests.soundness.cheating import (
    BY_MASKS,
    FOR_ANOTHER,
    Cheater,
    Forger,
    assert_rejected,
    message_names,
    verify,
)
from tests.soundness.lies import STRATEGIES
from tests.soundness.systems import Witness, bare, bit_of, commit_row, span, with_levels

BYTE = Node(Op.INPUT, 8)
XOR = Chip((BYTE, BYTE, Node(Op.XOR, 8, 0, 1)), outputs=(2,))
AND = Chip((BYTE, BYTE, Node(Op.AND, 8, 0, 1)), outputs=(2,))
ZERO = Chip((Node(Op.INPUT, 1),), outputs=(), assertions=(0,))
FALSE = Chip((Node(Op.INPUT, 1), Node(Op.CONST, 1, k=1)), outputs=(), assertions=(1,))


def shown(chip, rows=1):
    """Each row's result is public."""
    link = Link(span(FIRST_CHIP, range(rows), [2]), span(STATEMENT, range(rows), [0]))
    return bare([chip], [rows], [link], [Slot("results", 8, (rows,))])


def wrong_statement(witness):
    return replace(witness, statement=witness.statement[:-1] + b"\xff")


ONE_XOR = Witness(shown(XOR), ([0x0305],), b"\6")
TWO_XORS = Witness(shown(XOR, 2), ([0x0305, 0x0101],), b"\6\0")
ONE_AND = Witness(shown(AND), ([commit_row(AND, (3, 5))],), b"\1")
ONE_LANE = replace(ONE_AND, system=with_levels(ONE_AND.system, (11, 2, 12, 140)))
TWO_LANES = replace(ONE_AND, system=with_levels(ONE_AND.system, (10, 2, 12, 160)))
ONE_FINAL_ELEMENT = replace(
    ONE_AND, system=with_levels(ONE_AND.system, (8, 4, 12, 105), (2, 5, 12, 100), (0, 5, 12, 100))
)
WRONG_AND = ([commit_row(AND, (3, 5), bit_of(AND, 2, 7))],)

# Each with a false twin, and the number of rounds that it is here for.
CASES = {
    "one XOR": (ONE_XOR, wrong_statement(ONE_XOR), "wiring", 0),
    "two XORs": (TWO_XORS, wrong_statement(TWO_XORS), "wiring", 1),
    "one AND": (ONE_AND, Witness(ONE_AND.system, WRONG_AND, b"\x81"), "wiring", 0),
    "one bit and no link": (*(Witness(bare([ZERO], [1]), ([z],)) for z in (0, 1)), "wiring", 0),
    "one lane": (ONE_LANE, wrong_statement(ONE_LANE), "lane", 0),
    "two lanes": (TWO_LANES, wrong_statement(TWO_LANES), "lane", 1),
    "one final element": (ONE_FINAL_ELEMENT, wrong_statement(ONE_FINAL_ELEMENT), "opening 2", 0),
}


@pytest.mark.parametrize("case", CASES)
def test_the_true_statement_is_accepted(case):
    witness, _, sumcheck, rounds = CASES[case]
    assert sum(name.startswith(sumcheck) for name in message_names(witness.system)) == rounds
    verify(witness.system, witness.statement, Cheater(Forger(witness)).run())


@pytest.mark.parametrize("strategy", ["no lie", "a, s, e, y", "tail"])
@pytest.mark.parametrize("case", CASES)
def test_the_false_statement_is_rejected(case, strategy):
    lies, reason = STRATEGIES[strategy]
    Cheater(Forger(CASES[case][1]), lies).assert_caught(reason)


@pytest.mark.parametrize("bit", [0, 1])
def test_no_witness_satisfies_an_assertion_of_a_false_constant(bit):
    Cheater(Forger(Witness(bare([FALSE], [1]), ([bit],)))).assert_caught(BY_MASKS)


def test_an_empty_system_has_a_proof_that_binds_its_public_input():
    witness = Witness(bare([], [], public=[Slot("unused", 8, ())]), (), b"a")
    proof = Cheater(Forger(witness)).run()
    verify(witness.system, b"a", proof)
    assert_rejected(witness.system, b"b", proof, FOR_ANOTHER)
