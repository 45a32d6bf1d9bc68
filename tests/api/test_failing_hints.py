"""Nothing that a hint raises or warns of shows a private value, unless values are asked for."""

import sys
import threading
import traceback
import warnings

import numpy as np
import pytest
from typer.testing import CliRunner

import binius_py as bn
from binius_py.cli import app

SECRET = 987654321


def throw(kind):
    def function(x):
        raise kind(int(x))

    return function


def result_that_raises(x):
    class Lazy:
        def __array__(self, dtype=None, copy=None):
            raise KeyError(int(x))

    return Lazy()


def in_a_group(x):
    raise BaseExceptionGroup("several", [SystemExit(int(x))]) from ValueError(int(x))


KINDS = (KeyError, GeneratorExit, StopIteration, bn.InputError, bn.CircuitError, bn.Unsatisfied)
FAILURES = {
    **{kind.__name__: throw(kind) for kind in KINDS},
    "memory": lambda x: np.zeros((int(x), 2**28), np.uint8),
    "exit": lambda x: sys.exit(f"bad {x}"),
    "result": result_that_raises,
}


def circuit_with(function):
    @bn.circuit
    def guessing(x: bn.Private[bn.u32]):
        bn.assert_eq(bn.hint(lambda x: function(x) if x > 100 else x, x, dtype=bn.u32), x)

    return guessing


def text_of(error):
    return "".join(traceback.format_exception(error))


@pytest.mark.parametrize("function", [*FAILURES.values(), in_a_group], ids=[*FAILURES, "group"])
def test_what_a_hint_raises_shows_only_on_request(function):
    circuit, inputs = circuit_with(function), {"x": SECRET}
    with pytest.raises(bn.CircuitError, match=r"the hint at .*test_failing.* raised") as caught:
        bn.prove(circuit, inputs)
    assert str(SECRET) not in text_of(caught.value)
    assert caught.value.__context__ is None and caught.value.__cause__ is None
    with pytest.raises(bn.CircuitError) as caught:
        bn.run(circuit, inputs, show_values=True)
    assert str(SECRET) in text_of(caught.value)


def test_the_shape_of_a_wrong_result_shows_only_on_request():
    circuit = circuit_with(lambda x: np.zeros(x, np.uint8))
    with pytest.raises(bn.CircuitError, match=r"must have shape \(\)$"):
        bn.run(circuit, {"x": 4321})
    with pytest.raises(bn.CircuitError, match="4321"):
        bn.run(circuit, {"x": 4321}, show_values=True)


def test_a_hint_must_return_a_result_for_each_type():
    @bn.circuit
    def pair(x: bn.Private[bn.u8]):
        bn.assert_eq(*bn.hint(lambda x: x, x, dtype=(bn.u8, bn.u8)))

    with pytest.raises(bn.CircuitError, match="as many results"):
        bn.run(pair, {"x": 1})


def test_ctrl_c_in_a_hints_handler_stops_the_run_and_carries_nothing():
    def interrupted(x):
        try:
            raise KeyError(int(x))
        finally:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        list(bn.prove_many(circuit_with(interrupted), [{"x": SECRET}]))
    assert str(SECRET) not in text_of(caught.value)


@pytest.mark.parametrize("shown", [False, True])
def test_a_hints_warnings_show_only_on_request_and_other_threads_keep_theirs(shown):
    inside, warned = threading.Event(), threading.Event()

    def noisy(x):
        warnings.warn(f"{x}", stacklevel=1)
        inside.set()
        warned.wait(30)
        return x

    def bystander():
        inside.wait(30)
        warnings.warn("beside", stacklevel=1)
        warned.set()

    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        threading.Thread(target=bystander).start()
        bn.run(circuit_with(noisy), {"x": SECRET}, show_values=shown)
        warnings.warn("after", stacklevel=1)
    assert [str(w.message) for w in seen] == [str(SECRET)] * shown + ["beside", "after"]


@pytest.mark.parametrize("workers", [1, None])
def test_exit_in_a_hint_fails_one_task_of_many(workers):
    circuit = circuit_with(FAILURES["exit"])
    bad, good = bn.prove_many(circuit, [{"x": SECRET}, {"x": 1}], workers=workers)
    assert isinstance(bad.error, bn.CircuitError) and str(SECRET) not in text_of(bad.error)
    bn.verify(circuit, *good)


def test_exit_in_a_hint_fails_one_line_of_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import sys, binius_py as bn\n"
        "@bn.circuit\ndef quits(x: bn.Private[bn.u32]):\n"
        "    bn.assert_eq(bn.hint(lambda x: sys.exit(f'{x}') if x > 9 else x, x, dtype=bn.u32), x)"
    )
    (tmp_path / "jobs.jsonl").write_text(f'{{"x": {SECRET}}}\n{{"x": 5}}\n')
    arguments = ["prove", f"{tmp_path}/mine.py:quits", "--each", f"{tmp_path}/jobs.jsonl"]
    done = CliRunner().invoke(app, [*arguments, "-o", f"{tmp_path}/out"])
    assert done.exit_code == 1 and "1 proved, 0 skipped, 1 failed" in done.output
    assert str(SECRET) not in done.output
