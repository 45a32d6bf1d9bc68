import itertools
import threading

import numpy as np
import pytest

import binius_py as bn
from binius_py.api import job
from binius_py.api.proving import prove_job
from binius_py.scale import local
from tests.api.circuits import mixed, rows


def test_results_come_in_order_and_a_false_statement_fails_alone(backend_name):
    tasks = [{"x": x, "k": 1} for x in range(10, 30)]
    results = list(bn.prove_many(rows, tasks, backend=backend_name, context=b"batch"))
    assert [result.index for result in results] == list(range(20))
    with pytest.raises(bn.Unsatisfied):
        _, _ = results[3]
    del results[3], tasks[3]
    for task, (statement, proof) in zip(tasks, results, strict=True):
        bn.verify(rows, statement, proof, expect={"y": mixed(task["x"], 1)}, context=b"batch")


def test_a_task_can_have_its_own_context():
    ((statement, proof),) = bn.prove_many(rows, [bn.Task({"x": 1, "k": 1}, b"own")])
    bn.verify(rows, statement, proof, context=b"own")


def test_tasks_are_read_only_a_few_ahead():
    counter = itertools.count(100)
    results = bn.prove_many(rows, ({"x": x, "k": 1} for x in counter), workers=2)
    assert next(results).error is None
    assert next(counter) <= 110


@pytest.mark.parametrize("small", [0, local.SMALL_ELEMENTS])
def test_a_buffer_can_be_filled_again_for_the_next_task(monkeypatch, small):
    monkeypatch.setattr(local, "SMALL_ELEMENTS", small)
    buffer, context = np.zeros(1, np.uint32), bytearray(1)

    def tasks():
        for x in range(100, 110):
            buffer[0] = context[0] = x
            yield bn.Task({"x": buffer, "k": 1}, context)

    for x, result in zip(range(100, 110), bn.prove_many(rows, tasks()), strict=True):
        bn.verify(rows, *result, expect={"y": [mixed(x, 1)]}, context=bytes([x]))


def test_results_come_before_the_error_that_stops_the_tasks(monkeypatch):
    def tasks():
        yield from [{"x": 1, "k": 1}] * 2
        raise OSError("unreadable")

    monkeypatch.setattr(local, "SMALL_ELEMENTS", 0)
    results = bn.prove_many(rows, tasks())
    assert [next(results).error, next(results).error] == [None, None]
    with pytest.raises(OSError, match="unreadable"):
        next(results)


def test_one_mapping_is_not_taken_for_many():
    with pytest.raises(TypeError, match="list"):
        bn.prove_many(rows, {"x": 1, "k": 1})


def test_tls_settings_are_not_taken_for_a_security_level():
    with pytest.raises(TypeError, match="`tls=`"):
        bn.prove_many(rows, [], scheduler="tls://127.0.0.1:1", security=object())


@pytest.mark.parametrize(("small", "workers"), [(0, None), (1 << 20, None), (0, 1)])
def test_each_input_is_converted_once(monkeypatch, small, workers):
    names, convert = [], job._words
    monkeypatch.setattr(local, "SMALL_ELEMENTS", small)
    monkeypatch.setattr(job, "_words", lambda name, *it: names.append(name) or convert(name, *it))
    (result,) = bn.prove_many(rows, [{"x": 1, "k": 1}], workers=workers)
    assert (result.error, names) == (None, ["x", "k"])


def test_a_malformed_task_fails_alone():
    bad, good = bn.prove_many(rows, [{"x": 1.5, "k": 1}, {"x": 1, "k": 1}])
    assert isinstance(bad.error, bn.InputError)
    bn.verify(rows, *good)


def test_a_large_task_that_fits_only_alone_is_tried_again(monkeypatch):
    def crowded(job):
        if threading.current_thread() is not threading.main_thread():
            raise bn.OutOfMemory
        return prove_job(job)

    monkeypatch.setattr(local, "SMALL_ELEMENTS", 0)
    monkeypatch.setattr(local, "prove_job", crowded)
    (result,) = bn.prove_many(rows, [{"x": 1, "k": 1}])
    bn.verify(rows, *result)
