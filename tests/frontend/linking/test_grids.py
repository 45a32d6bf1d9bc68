"""Cutting, folding and ordering grids, against lists of their points."""

from itertools import product
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from binius_py.core import rows
from binius_py.frontend.linking import grids
from binius_py.frontend.linking.cutting import cut, in_order
from binius_py.frontend.linking.folding import find_lattices, simplest
from binius_py.frontend.linking.grids import Axis, Grid

pairs = st.tuples(st.integers(-40, 40), st.integers(-40, 40))
some_grids = st.builds(
    lambda points, axes: Grid(tuple(np.array(points).T), tuple(axes)),
    st.lists(pairs, min_size=1, max_size=4),
    st.lists(st.builds(Axis, st.integers(2, 12), pairs), max_size=3),
)
thresholds = st.sampled_from([2, 9, 256])


def copies(grid):
    """Each listed point's lattice, as an array of points."""
    indexes = np.array(list(product(*(range(axis.length) for axis in grid.axes))), int)
    steps = np.array([axis.steps for axis in grid.axes], int).reshape(-1, 2)
    return [point + indexes @ steps for point in np.array(grid.points).T]


def points(found):
    return sorted(
        tuple(point) for grid in found for each in copies(grid) for point in each.tolist()
    )


@given(some_grids, st.lists(st.integers(0, 99), max_size=4), st.integers(1, 100), thresholds)
def test_no_copy_of_a_cut_grid_passes_an_edge(grid, edges, period, few):
    edges = np.unique(np.array(edges, int) % period)
    with mock.patch.object(grids, "FEW", few):
        parts = cut([grid], edges, period)
    assert points(parts) == points([grid])
    for part in parts:
        quotients = part.mapped(lambda row, start: (row, start // period))
        for each, expected in zip(copies(part), copies(quotients), strict=True):
            assert len(set(edges.searchsorted(each[:, 1] % period, "right"))) == 1
            assert np.array_equal(each[:, 1] // period, expected[:, 1])


@given(st.lists(some_grids, min_size=1, max_size=3), thresholds)
def test_folding_keeps_the_points(some, few):
    whole = grids.joined([grid.listed() for grid in some])
    with mock.patch.object(grids, "FEW", few):
        assert points(find_lattices(whole)) == points(simplest(some)) == points(some)


def test_folding_finds_a_pattern_that_repeats():
    numbers = (np.arange(5000)[:, None] * 40 + [0, 3, 4, 11, 17]).ravel()
    assert sum(len(grid.starts) for grid in find_lattices(Grid((numbers, 2 * numbers)))) < 10


@given(st.lists(some_grids, min_size=1, max_size=3), thresholds)
def test_points_come_in_the_order_of_their_rows(some, few):
    spread = [grid.mapped(lambda row, start: (row, start, start)) for grid in some]
    with mock.patch.object(grids, "FEW", few), mock.patch.object(rows, "CHUNK", 500):
        found = [point for part in in_order(spread) for point in zip(*part.points[:2], strict=True)]
    assert found == points(some)
