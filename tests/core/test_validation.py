"""Lattices and counters are checked, and their cost is bounded, with none of their rows listed."""

from dataclasses import replace

import numpy as np
import pytest

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.errors import InputError, TooLarge
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports
from binius_py.core.rows import Lattice
from binius_py.core.system import CONSTANTS, COUNTER, FIRST_CHIP, Interface, Link, Span, System
from binius_py.core.validation import validate

CHIP, HEIGHT = Chip((Node(Op.INPUT, 64),), ()), 1 << 26
WHOLE = Lattice(0, ((HEIGHT, 1),))


def system(buffer, rows, offset=0, left=None, copies=1):
    left = left or Lattice(0, tuple((count, 0) for count, _ in rows.axes))
    link = Link(Span(FIRST_CHIP, left, np.arange(1)), Span(buffer, rows, np.array([offset])))
    return System(Interface((), (), (), ()), (CHIP,), (HEIGHT,), (link,) * copies, bytes(100))


@pytest.mark.parametrize(
    ("buffer", "rows", "offset"),
    [
        (FIRST_CHIP, WHOLE, 7),
        (FIRST_CHIP, Lattice(HEIGHT - 1, ((1 << 13, -1), (1 << 13, -1 << 13))), 0),
        (CONSTANTS, Lattice(90, ((1 << 36, 0),)), 9),
        (COUNTER, Lattice(2**63 - 1, ((1 << 36, -3),)), 7),
    ],
)
def test_spans_at_the_edge_of_their_buffers_pass(buffer, rows, offset, monkeypatch):
    monkeypatch.delattr(Lattice, "_between")
    validate(system(buffer, rows, offset))


@pytest.mark.parametrize(
    ("buffer", "rows", "offset", "defect"),
    [
        (FIRST_CHIP, Lattice(1, ((HEIGHT, 1),)), 0, "out of range"),
        (FIRST_CHIP, Lattice(8, ((10, -1),)), 0, "out of range"),
        (FIRST_CHIP, Lattice(0, ((5, 1 << 62),)), 0, "out of range"),
        (FIRST_CHIP, Lattice(0, ((1, -1 << 63),)), 0, "stride"),
        (FIRST_CHIP, Lattice(0, ((-2, 0), (-2, 0))), 0, "empty"),
        (FIRST_CHIP, Lattice(0, ((1, 0),) * 37), 0, "axes"),
        (FIRST_CHIP, Lattice(0, ((1 << 32, 0),) * 2), 0, "linked rows"),
        (CONSTANTS, Lattice(90, ((9, 0),)), 10, "out of range"),
        (COUNTER, Lattice(2**63 - 1, ((2, 1),)), 0, "out of range"),
        (COUNTER, Lattice(0, ((2, 1),)), 8, "out of range"),
        (COUNTER - 1, Lattice(0), 0, "no buffer"),
    ],
)
def test_spans_past_the_edge_are_refused(buffer, rows, offset, defect):
    with pytest.raises((InputError, TooLarge), match=defect):
        validate(system(buffer, rows, offset))


@pytest.mark.parametrize(
    ("buffer", "axes"),
    [
        (FIRST_CHIP, tuple((2, k) for k in range(30))),
        (FIRST_CHIP, ((1 << 30, 0), (64, 1))),
        (FIRST_CHIP, ((1 << 16, 1), (1 << 16, 1001))),
        (CONSTANTS, ((1 << 24, 0), (100, 1))),
        (COUNTER, ((1 << 36, 1001),)),
        (COUNTER, ((1 << 20, 1), (1 << 16, 1))),
    ],
)
def test_a_small_key_cannot_ask_for_long_work(buffer, axes):
    count = np.prod([count for count, _ in axes]).item()
    with pytest.raises(TooLarge, match="steps"):
        validate(system(buffer, Lattice(0, axes), left=Lattice(0, ((count, 0),))))


def test_the_work_of_all_links_counts_together():
    rows = Lattice(0, tuple((2, k) for k in range(20)))
    validate(system(FIRST_CHIP, rows))
    with pytest.raises(TooLarge, match="steps"):
        validate(system(FIRST_CHIP, rows, copies=200))


@pytest.mark.parametrize(
    ("first_tables", "defect"),
    [((1, 2, 3), "too many"), ((26,), "no rows"), ((25, 25), "no rows"), ((2**63,), "no rows")],
)
def test_first_tables_must_be_few_and_leave_a_row(first_tables, defect):
    validate(replace(system(FIRST_CHIP, WHOLE), first_tables={0: (25, 24)}))
    with pytest.raises(InputError, match=defect):
        validate(replace(system(FIRST_CHIP, WHOLE), first_tables={0: first_tables}))


def test_too_many_pairs_or_ports_are_refused():
    layout = Layout.of((CHIP,), (HEIGHT,))
    with pytest.raises(TooLarge, match="linked rows"):
        Ports.of(layout, system(FIRST_CHIP, WHOLE, copies=1025).links)
    spans = [Span(FIRST_CHIP, Lattice(0), np.zeros(n, np.int64)) for n in range(1, 1026)]
    with pytest.raises(TooLarge, match="values of ports"):
        Ports.of(layout, [Link(span, span) for span in spans])
