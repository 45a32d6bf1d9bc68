"""Loops and lattices run as their lists would, with tables that do not follow their lengths."""

import dataclasses
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binius_py.backends import get_host
from binius_py.core.program import Buffer, Copy, Program
from binius_py.core.rows import Lattice
from binius_py.core.schedule import counted, find_row, unroll
from binius_py.core.system import COUNTER, STATEMENT, Span
from binius_py.core.timetable import Timetable
from binius_py.cpu.chips import evaluate
from tests.backends.comparisons import outcome
from tests.backends.generators import chain_program, chained, random_chip
from tests.backends.schedules import laid_out, looped_programs, shapes
from tests.model.backend import ModelBackend


@settings(max_examples=200)
@given(looped_programs(), st.sampled_from([1, 3, 4096]))
def test_loops_and_lattices_run_as_the_model_lists_them(job, uninterrupted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate, "UNINTERRUPTED_STEPS", uninterrupted)
        assert outcome(get_host(), *job) == outcome(ModelBackend(), *job)


@given(looped_programs())
def test_a_hint_in_loops_gets_each_step_once_filled_and_in_order(job):
    def seen_by(backend):
        (program, inputs), seen = job, []
        none, target, source = program.buffers
        hinted = dataclasses.replace(target, op=lambda records: seen.append(records.tobytes()))
        backend.evaluate(dataclasses.replace(program, buffers=(none, hinted, source)), inputs)
        return seen

    seen = seen_by(get_host())
    assert len(seen) == len(unroll(job[0].schedule))
    assert seen == seen_by(ModelBackend())


def test_a_long_chain_has_a_small_timetable():
    program = chain_program(chained(random_chip(3, 30, (32,))), 1 << 24, 3)
    tracemalloc.start()
    try:
        Timetable.of(program)
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()


def test_each_step_of_a_long_body_has_only_its_own_tasks():
    schedule, height = laid_out([([1] * 50, 20)], STATEMENT)
    spans = [
        [Span(b, Lattice(k, ((20, 50),)), np.arange(1)) for b in (STATEMENT, COUNTER)]
        for k in range(50)
    ]
    program = Program((Buffer(0), Buffer(height)), tuple(Copy(*s) for s in spans), schedule, b"")
    assert len(Timetable.of(program).tasks) == 50


@given(st.lists(shapes, min_size=1, max_size=3))
def test_each_row_is_found_in_its_round_of_its_step(body):
    schedule, height = laid_out(body, 2)
    repeats, expected, visits = dict(counted(schedule)), [], Counter()
    for _, start, stop in unroll(schedule).tolist():
        step = find_row(schedule, 2, start).step
        assert step.stop - step.start == stop - start
        expected += [(step, row, visits[step], repeats[step]) for row in range(stop - start)]
        visits[step] += 1
    assert visits == repeats
    assert [find_row(schedule, 2, row) for row in range(height + 1)] == [*expected, None]
