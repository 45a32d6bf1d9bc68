"""Programs for hypothesis to draw: nested loops that fill one buffer from lattices and lists."""

import numpy as np
from hypothesis import strategies as st

from binius_py.core.program import Buffer, Copy, Program
from binius_py.core.rows import Lattice, RowList
from binius_py.core.schedule import Loop, Step
from binius_py.core.system import COUNTER, STATEMENT, Span
from tests.core.lattices import lattices
from tests.model.spans import listed

SOURCE, SOURCE_ROWS, FIELD_BYTES = 2, 3000, 16

shapes = st.recursive(
    st.integers(1, 9),
    lambda inner: st.tuples(st.lists(inner, min_size=1, max_size=4), st.integers(1, 4)),
    max_leaves=8,
)
"""A step's height, or a loop's body and length."""


def laid_out(body, buffer, first=0):
    """The steps and loops, which take the buffer's rows from `first` on; and the row after them."""
    steps = []
    for item in body:
        if isinstance(item, int):
            steps.append(Step(buffer, first, first + item))
            first += item
        else:
            inner, stop = laid_out(item[0], buffer, first)
            steps.append(Loop(inner, item[1], {buffer: stop - first}))
            first += item[1] * (stop - first)
    return tuple(steps), first


@st.composite
def looped_programs(draw):
    """The program and its inputs. Each copy has bytes of its own in the statement's rows."""
    schedule, height = laid_out(draw(st.lists(shapes, min_size=1, max_size=3)), STATEMENT)
    copies, scale = [], draw(st.sampled_from([1, 4, 16]))
    for field in range(3):
        target = draw(lattices(height))
        rows = listed(target)
        if len(set(rows)) < len(rows) or draw(st.integers(0, 3)) == 0:
            target = RowList(np.array(sorted(set(rows))))
        counts = [count for count, _ in getattr(target, "axes", [(len(target), 0)])]
        axes = tuple((count, draw(st.integers(-3, 3))) for count in draw(st.permutations(counts)))
        source = Lattice(SOURCE_ROWS // 2, axes)
        length = draw(st.sampled_from([1, 2, 4, 7, 8, 16]))
        into = Span(STATEMENT, target, FIELD_BYTES * field + np.arange(length))
        if draw(st.booleans()):
            copies.append(Copy(into, Span(SOURCE, source, np.arange(length))))
        else:
            numbers = Lattice(0x0807060504030201, axes)
            copies.append(Copy(into, Span(COUNTER, numbers, np.arange(length) % 8)))
    buffers = Buffer(0), Buffer(height, 3 * FIELD_BYTES), Buffer(SOURCE_ROWS, scale)
    rng = np.random.default_rng(0)
    inputs = {
        n: rng.integers(256, size=buffers[n].rows * buffers[n].stride, dtype=np.uint8)
        for n in (STATEMENT, SOURCE)
    }
    return Program(buffers, tuple(copies), schedule, b""), inputs
