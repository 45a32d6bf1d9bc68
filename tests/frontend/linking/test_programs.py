"""The benchmark's programs, at sizes at which the linker's own thresholds make it use lattices."""

import numpy as np
import pytest

import binius_py as bn
from benchmarks.programs import PROGRAMS
from binius_py.api.job import Job
from binius_py.core.rows import Lattice
from tests.soundness.compiled import assert_links_enforce_copies


@pytest.mark.parametrize("name", PROGRAMS)
def test_links_enforce_the_copies_that_give_the_right_outputs(name):
    circuit, case, size = PROGRAMS[name]
    inputs, expected, _ = case(size // 7 if name == "sudoku" else size // 15)
    compiled = Job.of(circuit, inputs).compiled
    assert any(isinstance(link.left.rows, Lattice) for link in compiled.system.links)
    assert_links_enforce_copies(compiled)
    outputs = bn.run(circuit, inputs, backend="cpu")
    assert all(np.array_equal(outputs[key], value) for key, value in expected.items())
