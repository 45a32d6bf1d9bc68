"""The paths that only large jobs take, at sizes that the model can check."""

import gc
import weakref

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.layout import Layout
from binius_py.cpu.chips import evaluate, trace
from tests.backends.comparisons import assert_same_trace, outcome
from tests.backends.generators import WIDTH_SETS, random_chip, random_program
from tests.model.backend import ModelBackend


@pytest.mark.parametrize("assertions", [0, 6])
def test_steps_are_shared_among_threads(monkeypatch, assertions):
    monkeypatch.setattr(evaluate, "GRAIN", 1)
    monkeypatch.setattr(evaluate, "UNINTERRUPTED_STEPS", 2)
    chip = random_chip(6, 10, assertions=assertions)
    program, inputs = random_program(2, [chip], [2, 1, 500, 300, 3, 1, 1, 200], hints=True)
    assert outcome(get_host(), program, inputs) == outcome(ModelBackend(), program, inputs)


@pytest.mark.parametrize("widths", WIDTH_SETS[-2:], ids=str)
def test_columns_are_streamed_by_several_threads(monkeypatch, widths):
    monkeypatch.setattr(trace, "CACHED_ELEMENTS", 0)
    monkeypatch.setattr(trace, "GRAIN", 1)
    assert_same_trace(get_host(), ModelBackend(), [random_chip(0, 30, widths)], [379])


def test_an_input_of_the_wrong_size_is_refused():
    program, inputs = random_program(0, [random_chip(0, 5)], [3])
    with pytest.raises(ValueError, match="buffer 3 has 4096 bytes, not 4095"):
        get_host().evaluate(program, {**inputs, 3: np.zeros(4095, np.uint8)})


def test_plans_do_not_keep_a_chip_alive():
    chip = random_chip(0, 5)
    program, inputs = random_program(0, [chip], [3])
    layout = Layout.of([chip], [3])
    get_host().trace(layout, get_host().evaluate(program, inputs)[2:3], layout.size)
    alive = weakref.ref(chip)
    del chip, program, layout
    gc.collect()
    assert alive() is None
