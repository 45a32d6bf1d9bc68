"""The tables of evaluate.cuh: read here as the kernel reads them, and then by the kernel."""

import numpy as np
import pytest
from hypothesis import given

from binius_py.backends import get_backend, get_host
from binius_py.core.routes import Routes
from binius_py.core.schedule import unroll
from binius_py.core.system import COUNTER, STATEMENT
from binius_py.gpu.chips import evaluate, pieces
from tests.backends.comparisons import outcome
from tests.backends.schedules import looped_programs
from tests.model.backend import ModelBackend


def pair_at(routes, route, index):
    *_, first_axis, stop_axis, row, source = route
    if first_axis == stop_axis:
        return routes.pairs[row + index].tolist()
    for count, step, other in routes.axes[first_axis:stop_axis][::-1].tolist():
        index, own = divmod(index, count)
        row, source = row + own * step, source + own * other
    return row, source


@given(looped_programs())
def test_each_piece_has_the_aligned_moves_into_its_rows(job):
    program, inputs = job
    routes, target = Routes.of(program), inputs[STATEMENT].copy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_BYTES", 4)
        cut = pieces.Pieces.of(program, unroll(program.schedule), routes, 1)
    for _, start, stop, first_task, stop_task in cut.pieces.tolist():
        for number, first_pair, stop_pair in cut.tasks[first_task:stop_task].tolist():
            _, stride, buffer, first_move, stop_move, unit, *_ = route = routes.routes[
                number
            ].tolist()
            for row, source in (pair_at(routes, route, i) for i in range(first_pair, stop_pair)):
                assert start <= row < stop
                for to, offset in routes.moves[first_move:stop_move].tolist():
                    assert (row * stride + to) % unit == (source + offset) % unit == 0
                    data = (
                        np.frombuffer(source.to_bytes(8, "little"), np.uint8)
                        if buffer == COUNTER
                        else inputs[buffer][source:]
                    )
                    target[row * stride + to :][:unit] = data[offset:][:unit]
    np.testing.assert_array_equal(target, ModelBackend().evaluate(program, inputs)[STATEMENT])


@pytest.mark.gpu
@given(looped_programs())
def test_the_device_runs_loops_lattices_and_counters(job):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate, "HOST_BYTE", 1e9)
        patch.setattr(pieces, "PIECE_BYTES", 4)
        assert evaluate._suits_device(job[0])
        assert outcome(get_backend("gpu"), *job) == outcome(get_host(), *job)
