"""Honest proofs about spans of every form. A wrong sum over any span would reject one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import binius_py as bn
from binius_py.backends import get_host
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import (
    CONSTANTS,
    COUNTER,
    FIRST_CHIP,
    Interface,
    Link,
    Shuffle,
    Span,
    System,
)
from binius_py.protocol import prover
from tests.core.lattices import lattices, row_lists
from tests.web.node import javascript, needs_node

pytestmark = needs_node

ROWS, HUGE = 45_000, 2**63 - 2**20
CHIP = Chip((Node(Op.INPUT, 64),) * 4, ())
NUMBER, SHIFTED, SAME = np.arange(8), np.arange(8, 16), np.arange(16, 32)
"""A row has its own number, that plus HUGE, and bytes that all rows share."""
NUMBERS = np.arange(ROWS, dtype=np.uint64)
RECORDS = np.stack([NUMBERS, NUMBERS + np.uint64(HUGE), 0 * NUMBERS + 5, 0 * NUMBERS + 7], axis=1)


def mapped(rows, scale, shift=0):
    if isinstance(rows, RowList):
        return RowList(rows.listed() * scale + shift)
    return Lattice(rows.start * scale + shift, tuple((n, s * scale) for n, s in rows.axes))


def links_of(rows):
    wide = np.concatenate([SAME, NUMBER, SHIFTED])
    return [
        Link(Span(FIRST_CHIP, rows, NUMBER), Span(COUNTER, rows, NUMBER)),
        Link(
            Span(FIRST_CHIP, rows, SHIFTED[::-1]),
            Span(COUNTER, mapped(rows, 1, HUGE), NUMBER[::-1]),
        ),
        Link(Span(FIRST_CHIP, rows, wide[:21]), Span(CONSTANTS, mapped(rows, 32), wide[:21])),
        Link(Span(FIRST_CHIP, mapped(rows, -1, ROWS - 1), SAME), Span(FIRST_CHIP, rows, SAME)),
    ]


def assert_accepted(all_rows, first_tables=()):
    sides = (tuple(Span(FIRST_CHIP, rows, at) for rows in all_rows) for at in (NUMBER, NUMBER))
    system = System(
        Interface((), (), (), ()),
        (CHIP,),
        (ROWS,),
        tuple(link for rows in all_rows for link in links_of(rows)),
        RECORDS.tobytes(),
        shuffles=(Shuffle(next(sides), next(sides)[::-1]),),
        first_tables={0: first_tables},
    )
    proof = prover.prove(system, b"", [RECORDS.view(np.uint8).reshape(-1).copy()], get_host())
    key = bn.VerifyingKey(system).to_bytes()
    assert javascript("proof", key, b"", proof, b"", False) == ("ok", None)


@pytest.mark.parametrize("first_tables", [(), (0, 9)], ids=str)
@pytest.mark.parametrize(
    "rows",
    [
        Lattice(0, ((ROWS, 1),)),
        Lattice(ROWS - 1, ((ROWS - 2, -1),)),
        Lattice(5, ((3, 1), (7001, 6))),
        Lattice(ROWS - 9, ((2, 1), (11000, -4))),
        Lattice(3, ((3, 20000), (5000, 0))),
        Lattice(1, ((3000, 13), (3, 2), (2, 0))),
        Lattice(0, ((40, 0), (30, 1), (20, 2000))),
    ],
    ids=str,
)
def test_long_runs_are_summed_right(rows, first_tables):
    assert_accepted([Lattice(77), rows], first_tables)


@settings(max_examples=10)
@given(st.lists(lattices(ROWS) | row_lists(ROWS), min_size=4, max_size=12))
def test_short_runs_and_lists_are_summed_right(all_rows):
    assert_accepted(all_rows)
