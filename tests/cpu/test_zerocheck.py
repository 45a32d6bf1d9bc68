"""The lanes' sums from the grid's corners equal those from a pass over the lanes."""

import pytest

from binius_py.core.field import ceil_log2
from binius_py.cpu.backend import CpuBackend
from binius_py.cpu.sumcheck import zerocheck
from tests.backends.comparisons import sums_and_rounds
from tests.backends.rounds import random_point
from tests.model.field import random_elements


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("words", "log_lane"), [(1024, 10), (5000, 11), (150_001, 14), (700, 10)])
def test_the_grid_gives_the_lanes_sums(monkeypatch, use_threads, threads, words, log_lane):
    use_threads(threads)
    a, b = random_elements(1, words), random_elements(2, words)
    given = CpuBackend(), a, b, log_lane, random_point(3, ceil_log2(words))
    expected = sums_and_rounds(*given)
    monkeypatch.setattr(zerocheck, "LONG_LANE", 1 << log_lane)
    assert sums_and_rounds(*given) == expected
