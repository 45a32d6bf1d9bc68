import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from binius_py.backends import get_host
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.sending import ProverChannel
from tests.model.host import ModelHost


@st.composite
def openings(draw):
    depth = draw(st.integers(1, 24))
    return depth, sorted(draw(st.sets(st.integers(0, 2**depth - 1), min_size=1, max_size=200)))


@given(openings())
@example((1, [0]))
@example((1, [0, 1]))
@example((3, list(range(8))))
@example((3, [0, 7]))
@example((3, [3, 4]))
def test_siblings_are_what_the_paths_need_and_do_not_pass_through(opening):
    depth, positions = opening
    found, expected = (
        host.sibling_nodes(np.array(positions), depth) for host in (get_host(), ModelHost())
    )
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("log_length", [1, 9, 24])
def test_positions_are_distinct_sorted_and_use_every_bit(log_length):
    channel = ProverChannel(FORMAT, FORMAT.transcript(), get_host())
    positions, places = channel._positions(Level(1, 0, log_length, 0, queries=200))
    assert len(places) == 200 and set(places.tolist()) == set(range(len(positions)))
    assert positions.tolist() == sorted(set(positions.tolist()))
    assert np.bitwise_or.reduce(positions) == 2**log_length - 1
    assert np.bitwise_and.reduce(positions) == 0
