import numpy as np
import pytest

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.system import STATEMENT
from binius_py.cpu.chips.routines import COMPILED_STEPS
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

MODEL = ModelBackend()


@pytest.mark.parametrize("widths", WIDTH_SETS, ids=str)
def test_evaluate_runs_every_operation(backend, widths):
    program, inputs = random_program(1, [random_chip(2, 150, widths)], [70, 1, 2, 9])
    assert outcome(backend, program, inputs) == outcome(MODEL, program, inputs)


@pytest.mark.parametrize("hints", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_evaluate_follows_the_schedule(backend, seed, hints):
    chips = [random_chip(k, 12, widths) for k, widths in enumerate(WIDTH_SETS[3:])]
    program, inputs = random_program(seed, chips, [3, 300, 1, 64, 5, 1, 1, 33, 129, 2], hints)
    before = {number: data.copy() for number, data in inputs.items()}
    assert outcome(backend, program, inputs) == outcome(MODEL, program, inputs)
    assert all(np.array_equal(inputs[number], before[number]) for number in before)


@pytest.mark.parametrize("lanes", [1, 40])
def test_evaluate_carries_values_along_chains(backend, lanes):
    chip = chained(random_chip(3, 30, (32,)))
    inputs = {STATEMENT: np.empty(0, np.uint8), 3: random_records(4, chip, 12 * lanes)}
    program = chain_program(chip, 12, lanes)
    assert outcome(backend, program, inputs) == outcome(MODEL, program, inputs)


@pytest.mark.parametrize("steps", [[600], [1] * 150, [20] * 20], ids=["wide", "deep", "both"])
@pytest.mark.parametrize("widths", WIDTH_SETS[-2:], ids=str)
def test_evaluate_reports_the_first_failed_assertion(backend, widths, steps):
    program, inputs = random_program(5, [random_chip(6, 10, widths, assertions=6)], steps)
    expected = outcome(MODEL, program, inputs)
    assert isinstance(expected, tuple)
    assert outcome(backend, program, inputs) == expected


@pytest.mark.parametrize("widths", WIDTH_SETS, ids=str)
def test_trace_commits_every_operation(backend, widths):
    assert_same_trace(backend, MODEL, [random_chip(2, 150, widths)], [83])


@pytest.mark.parametrize("rows", [(1, 2, 3, 5), (65, 17, 121, 1), (290, 9, 30, 128)], ids=str)
def test_trace_stacks_and_pads_tables(backend, rows):
    chips = [random_chip(k, 12, widths) for k, widths in enumerate(WIDTH_SETS[3:])]
    assert_same_trace(backend, MODEL, chips, rows, extra=37)


def test_trace_follows_first_tables_that_are_not_the_tallest(backend):
    chips = [random_chip(k, 12, widths) for k, widths in enumerate(WIDTH_SETS[3:5])]
    assert_same_trace(backend, MODEL, chips, (290, 140), first_tables={0: (5, 0), 1: (1, 7)})


def test_trace_ignores_failed_assertions(backend):
    chip = Chip((Node(Op.INPUT, 32),), outputs=(), assertions=(0,))
    assert_same_trace(backend, MODEL, [chip], [5])


@pytest.mark.parametrize("assertions", [0, 1])
@pytest.mark.parametrize("widths", WIDTH_SETS[-2:], ids=str)
def test_evaluate_runs_long_chains(backend, widths, assertions):
    chip = chained(random_chip(7, 80, widths, assertions))
    inputs = {STATEMENT: np.empty(0, np.uint8), 3: random_records(8, chip, COMPILED_STEPS)}
    program = chain_program(chip, COMPILED_STEPS)
    assert outcome(backend, program, inputs) == outcome(MODEL, program, inputs)
