"""`prove_many` moves a long run of small proofs to worker processes."""

import itertools
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import binius_py as bn
from binius_py.api import resources
from binius_py.api.proving import Order
from binius_py.cpu.runtime import room
from binius_py.scale import local, pool, processes, worker
from tests.api.circuits import mixed, rows

MOST_TASKS = 20_000


@pytest.fixture(autouse=True)
def here(monkeypatch, no_workers):
    """The orders that this process proves itself."""
    orders, real = [], Order.prove

    def prove(order, *options):
        orders.append(order)
        return real(order, *options)

    monkeypatch.setattr(processes, "SHORT_RUN", 0)
    monkeypatch.setattr(Order, "prove", prove)
    return orders


def workers():
    children = (c for c in psutil.Process().children() if c.status() != "zombie")
    return [c for c in children if worker.__name__ in " ".join(c.cmdline())]


@contextmanager
def warmed_up(here, circuit, tasks, backend="cpu"):
    """The results that follow a worker's first."""
    tasks = itertools.islice(tasks, MOST_TASKS)
    results = bn.prove_many(circuit, tasks, backend=backend, workers=2)
    try:
        proved = (result for result in results if result.error is None)
        next(count for count, _ in enumerate(proved, 1) if count > len(here))
        here.clear()
        yield results
    finally:
        results.close()


def test_workers_prove_in_order_and_a_false_statement_fails_alone(here, backend_name):
    def task(index):
        return {"x": [11 + index % 4] * (1 + index % 3), "k": index}

    tasks = (bn.Task(task(index), b"%d" % index) for index in itertools.count())
    with warmed_up(here, rows, tasks, backend_name) as results:
        later, started = list(itertools.islice(results, 40)), workers()
    assert len(started) == 2
    assert not here
    for index, result in enumerate(later, later[0].index):
        if 13 in (xs := task(index)["x"]):
            assert isinstance(result.error, bn.Unsatisfied)
        else:
            expect = {"y": [mixed(x, index) for x in xs]}
            bn.verify(rows, *result, expect=expect, context=b"%d" % index)


def test_the_last_tasks_need_not_fill_a_batch(here):
    going = [True]
    tasks = itertools.takewhile(lambda _: going, itertools.repeat({"x": 1, "k": 1}))
    with warmed_up(here, rows, tasks) as results:
        next(results)
        going.clear()
        rest = list(results)
    assert rest
    assert not here
    bn.verify(rows, *rest[-1])


def test_a_killed_workers_tasks_are_run_again(here, caplog):
    with warmed_up(here, rows, itertools.repeat({"x": 1, "k": 1})) as results:
        workers()[0].kill()
        later = list(itertools.islice(results, 60))
    for result in later:
        bn.verify(rows, *result)
    assert here
    assert "the workers failed" in caplog.text


def test_what_a_worker_raises_is_logged_and_the_caller_takes_over(here, caplog, monkeypatch):
    with warmed_up(here, rows, itertools.repeat({"x": 1, "k": 1})) as results:
        monkeypatch.setattr(worker, "_pack_system", lambda _: (b"",))
        later = list(itertools.islice(results, 60))
    for result in later:
        bn.verify(rows, *result)
    assert "EOFError: Ran out of input" in caplog.text


def test_a_short_run_starts_no_process(monkeypatch):
    monkeypatch.setattr(processes, "SHORT_RUN", 3)
    tasks = [{"x": 1, "k": 1}] * (local.FEW + 4)
    counts = [len(workers()) for _ in bn.prove_many(rows, tasks, workers=2)]
    assert counts == [0] * (local.FEW + 3) + [2]


def test_many_calls_with_few_tasks_start_no_process():
    for _ in range(3):
        list(bn.prove_many(rows, [{"x": 1, "k": 1}] * local.FEW))
    assert not workers()


def left_idle(here):
    with warmed_up(here, rows, itertools.repeat({"x": 1, "k": 1})):
        return workers()


def test_the_next_call_has_the_same_workers_at_once(here):
    started = left_idle(here)
    for result in bn.prove_many(rows, [{"x": 2, "k": 1}] * 20, backend="cpu", workers=2):
        bn.verify(rows, *result, expect={"y": mixed(2, 1)})
    assert len(here) == local.FEW
    assert workers() == started


def test_workers_end_once_they_have_been_idle_but_never_during_a_call(here, monkeypatch, caplog):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    with warmed_up(here, rows, itertools.repeat({"x": 1, "k": 1})) as results:
        list(bn.prove_many(rows, [{"x": 1, "k": 1}] * 8, backend="cpu", workers=2))
        assert not pool.get_pool().stop_if_idle()
        list(itertools.islice(results, 40))
        started = workers()
    assert len(started) == 2 and not caplog.text
    assert not psutil.wait_procs(started, timeout=30)[1]


def test_a_worker_that_died_while_idle_is_replaced(here, caplog):
    (dead := left_idle(here)[0]).kill()
    while dead.status() != "zombie":
        time.sleep(0.01)
    here.clear()
    assert len(left_idle(here)) == 2 and not caplog.text


def test_idle_workers_give_way_to_a_job_that_needs_their_memory(here, monkeypatch):
    left_idle(here)
    monkeypatch.setattr(resources, "proving_bytes", lambda *_: 1 << 30)
    monkeypatch.setattr(room, "_room", lambda: 0 if workers() else 1 << 30)
    bn.verify(rows, *bn.prove(rows, {"x": 1, "k": 1}, backend="cpu"))
    assert not workers()


def test_no_more_workers_start_than_memory_holds(monkeypatch):
    monkeypatch.setattr(processes, "thread_count", lambda: 8)
    monkeypatch.setattr("binius_py.cpu.runtime.hardware.free_memory", lambda: 7 << 30)
    calls = [(processes.Topic("large", "cpu", 1 << 30), os.getpid)]
    assert list(processes.spread(calls, 1, None)) == [os.getpid()]
    assert len(workers()) == 3


def test_hints_run_in_the_caller_once_each_and_in_order(here):
    salts = itertools.count(1)

    @bn.circuit
    def salted(x: bn.Private[bn.u32]):
        salt = bn.hint(lambda _: next(salts), x, dtype=bn.u32)
        bn.assert_true(salt != 0)
        return {"salt": salt}

    with warmed_up(here, salted, itertools.repeat({"x": 1})) as results:
        for result in itertools.islice(results, 40):
            bn.verify(salted, *result, expect={"salt": result.index + 1})
    assert not here


SCRIPT = f"""
import os, sys
import binius_py as bn
from binius_py.api.proving import Order

print("once", flush=True)
here, real = [], Order.prove

def prove(order):
    here.append(0)
    return real(order)

Order.prove = prove

@bn.circuit
def plus(x: bn.Private[bn.u32]):
    return {{"y": x + 1}}

for result in bn.prove_many(plus, [{{"x": 1}}] * {MOST_TASKS}, backend="cpu", workers=2):
    if result.index > len(here):
        if not os.fork():
            sys.exit(0)
        print("forked", os.wait()[1])
        break

left_open = bn.prove_many(plus, [{{"x": 1}}] * 100, backend="cpu")
for _ in range(10):
    next(left_open)
"""


def test_a_script_needs_no_main_guard_may_fork_and_may_run_from_any_folder(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (folder := tmp_path / "elsewhere").mkdir()
    (folder / "pickle.py").write_text("raise SystemExit")
    environment = os.environ | {
        "PYTHONPATH": str(Path(bn.__file__).parents[1]),
        "BINIUS_THREADS": "2",
    }
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, tmp_path / "script.py"], timeout=120, **options)
    assert done.stdout.split() == ["once", "forked", "0"], done.stderr
