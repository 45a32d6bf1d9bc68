"""The paths that only large jobs take, at sizes that the model can check."""

import gc
import weakref

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core import timetable
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.layout import Layout
from binius_py.core.lowering import lower_evaluation
from binius_py.core.system import STATEMENT
from binius_py.cpu.chips import evaluate, routines, trace
from tests.backends.comparisons import assert_same_trace, outcome
from tests.backends.generators import (
    WIDTH_SETS,
    chain_program,
    chained,
    random_chip,
    random_program,
    random_records,
)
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


def chain_of(chip, steps):
    inputs = {STATEMENT: np.empty(0, np.uint8), 3: random_records(8, chip, steps)}
    return chain_program(chip, steps), inputs


@pytest.mark.parametrize("assertions", [0, 6])
def test_a_chains_copies_from_the_inputs_are_made_ahead(monkeypatch, assertions):
    monkeypatch.setattr(timetable, "CHAIN_STEPS", 1)
    monkeypatch.setattr(evaluate, "GRAIN_BYTES", 1)
    chip = random_chip(6, 10, assertions=assertions)
    for program, inputs in chain_of(chained(chip), 150), random_program(2, [chip], [2, 200, 1, 3]):
        assert timetable.Timetable.of(program).ahead
        assert outcome(get_host(), program, inputs) == outcome(ModelBackend(), program, inputs)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("assertions", [(), (7,)])
def test_a_chain_without_additions_is_compiled(width, assertions):
    """With AVX-512 its words are kept in vector registers."""
    nodes = (
        *[Node(Op.INPUT, width)] * 2,
        Node(Op.CONST, width, k=0x9E3779B9),
        Node(Op.XOR, width, 0, 2),
        Node(Op.ROTL, width, 3, k=7),
        Node(Op.SHR, width, 1, k=3),
        Node(Op.AND, width, 4, 5),
        Node(Op.MASK, width, 6, k=0x11100),
        Node(Op.SHL, width, 7, k=5),
        Node(Op.XOR, width, 8, 4),
    )
    job = chain_of(Chip(nodes, outputs=(9,), assertions=assertions), routines.COMPILED_STEPS)
    assert outcome(get_host(), *job) == outcome(ModelBackend(), *job)


@pytest.mark.parametrize(
    ("instructions", "steps", "pays"),
    [(2200, 17, False), (2200, 256, True), (15_000, 1026, False), (15_000, 100_000, True)],
)
def test_a_long_compile_needs_enough_steps_to_repay_it(instructions, steps, pays):
    assert routines.compiling_pays(instructions, steps) == pays


def test_a_long_compile_is_announced_unless_it_is_cached(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("BINIUS_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(routines, "QUICK_SECONDS", 0)
    chip = random_chip(9, 7)
    for _ in range(2):
        routines.load_compiled(lower_evaluation(chip), chip.digest)
    assert caplog.text.count("compiling a large chip") == 1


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
