"""The lane rounds on the short form equal those on all the weights."""

import pytest

from binius_py.core.field import ceil_log2
from binius_py.cpu.backend import CpuBackend
from binius_py.cpu.sumcheck import lanes
from tests.backends.comparisons import folds_and_rounds, random_lanes
from tests.backends.rounds import random_point
from tests.backends.test_algebra import layout_of

SHAPES = {
    "no short columns": ([(3, 2**11), (5, 2**11)], 11),
    "columns of one segment and of several": ([(3, 2**13 + 2**11), (2, 2**12), (1, 21)], 13),
    "columns of several lanes": ([(3, 2**13), (1, 30)], 11),
    "short columns across two lanes": ([(15, 2**10), (3, 512), (1, 3)], 14),
    "a short column with a map of its own": ([(9, 2**14), (1, 2**10)], 17),
    "segments of several pieces": ([(3, 2**16), (2, 5)], 16),
    "no rounds": ([(3, 2**12), (1, 40)], 14),
}


@pytest.mark.parametrize(("tables", "log_lane"), SHAPES.values(), ids=SHAPES)
def test_the_short_form_gives_the_same_rounds(monkeypatch, tables, log_lane):
    layout = layout_of(*tables)
    given = layout, random_lanes(2, layout, log_lane), random_point(1, ceil_log2(layout.size))
    monkeypatch.setattr(lanes, "SHORTENED_ELEMENTS", layout.size + 1)
    expected = folds_and_rounds(CpuBackend(), *given)
    monkeypatch.setattr(lanes, "SHORTENED_ELEMENTS", 0)
    assert lanes.short_form(layout, log_lane)
    assert folds_and_rounds(CpuBackend(), *given) == expected
