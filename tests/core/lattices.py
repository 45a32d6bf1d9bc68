"""Rows for hypothesis to draw."""

import numpy as np
from hypothesis import strategies as st

from binius_py.core.rows import Lattice, RowList, Rows

STRIDES = st.one_of(st.integers(-4, 4), st.integers(-40, 40), st.integers(0, 8).map((1).__lshift__))


class Streamed(Rows):
    def __init__(self, rows):
        self.rows = rows

    def __len__(self):
        return len(self.rows)

    def chunks(self):
        return self.rows.chunks()


@st.composite
def lattices(draw, height, strides=STRIDES):
    """At most 300 rows, all under the height."""
    axes, room = [], height - 1
    for most in (4, 3, 25)[draw(st.integers(0, 3)) :][::-1]:
        stride = draw(strides)
        count = min(draw(st.integers(1, most) | st.just(most)), 1 + room // max(abs(stride), 1))
        axes.insert(0, (count, stride))
        room -= (count - 1) * abs(stride)
    below = sum(min((count - 1) * stride, 0) for count, stride in axes)
    return Lattice(draw(st.integers(0, room) | st.just(room)) - below, tuple(axes))


def row_lists(height):
    lists = st.lists(st.integers(0, height - 1), min_size=1, max_size=20)
    return lists.map(lambda numbers: RowList(np.array(numbers)))


def any_rows(height):
    regular = lattices(height)
    return st.one_of(regular, regular, row_lists(height), regular.map(Streamed))
