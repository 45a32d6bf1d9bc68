"""Runs a function of private arrays, and checks that its witness meets the whole system."""

from collections import Counter

import numpy as np

import binius_py as bn
from binius_py.api.job import Job
from binius_py.backends import get_host
from binius_py.core.system import FIRST_CHIP
from tests.frontend.harness import circuit_of, compile_for, run
from tests.model.field import mul
from tests.soundness.compiled import assert_links_enforce_copies

RNG = np.random.default_rng(15)


def random(shape, dtype=np.uint32, below=None):
    if dtype is bool:
        return RNG.integers(0, 2, shape).astype(bool)
    least, most = (0, below - 1) if below else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return RNG.integers(least, most, shape, dtype, endpoint=True)


def words_like(array):
    return bn.u1 if array.dtype == bool else getattr(bn, f"{array.dtype.kind}{8 * array.itemsize}")


def of_arrays(function, *arrays):
    """The circuit, and its inputs."""
    inputs = {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}
    return circuit_of(function, **{name: words_like(x) for name, x in inputs.items()}), inputs


def strings(system, records, *spans):
    found = []
    for span in spans:
        chip = span.buffer - FIRST_CHIP
        rows = records[chip].reshape(system.rows[chip], -1)[span.rows.listed()]
        found += [int.from_bytes(row.tobytes(), "little") for row in rows[:, span.offsets]]
    return found


def results(function, *arrays):
    circuit, inputs = of_arrays(function, *arrays)
    compiled = compile_for(circuit, **inputs)
    assert_links_enforce_copies(compiled)
    run(circuit, **inputs)
    statement, records = Job.of(circuit, inputs).evaluate(get_host(), show_values=False)
    system = compiled.system
    for shuffle in system.shuffles:
        left, right = (strings(system, records, *side) for side in (shuffle.left, shuffle.right))
        assert Counter(left) == Counter(right)
    for product in system.products:
        a, b, c = (strings(system, records, span) for span in product)
        assert list(map(mul, a, b)) == c
    return list(statement.outputs.values())


def system_of(function, *arrays):
    circuit, inputs = of_arrays(function, *arrays)
    return compile_for(circuit, **inputs).system


def bits_of(function, *arrays):
    """Committed by the rows of chips, in whole columns."""
    system = system_of(function, *arrays)
    return sum(
        128 * chip.columns * rows for chip, rows in zip(system.chips, system.rows, strict=True)
    )


def refusal(function, *arrays):
    try:
        bn.run(*of_arrays(function, *arrays))
    except bn.Unsatisfied as error:
        return str(error)
    raise AssertionError("the circuit was satisfied")


def at(function, lines_down=0):
    """Where a message says that the function is."""
    return f"{function.__code__.co_filename}:{function.__code__.co_firstlineno + lines_down}"
