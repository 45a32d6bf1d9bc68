"""Each way in which the device runs a chip, against the CPU."""

from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest

import binius_py as bn
from binius_py.backends import get_backend, get_host
from binius_py.core.layout import Layout
from binius_py.core.lowering import lower_evaluation, lower_trace
from binius_py.core.system import STATEMENT
from binius_py.gpu.chips import evaluate, source, trace
from binius_py.gpu.runtime import compiler, memory, modules, staging
from tests.backends.comparisons import assert_same_trace, outcome
from tests.backends.generators import (
    WIDTH_SETS,
    chain_program,
    chained,
    random_chip,
    random_program,
    random_records,
    swap_halves,
)


@pytest.fixture
def gpu():
    return get_backend("gpu")


@pytest.fixture
def eager(gpu, monkeypatch):
    """The backend, evaluating even small programs on the device."""
    monkeypatch.setattr(evaluate, "HOST_BYTE", 1e9)
    return gpu


@pytest.mark.parametrize(("widths", "arch"), [(WIDTH_SETS[-2], 75), (WIDTH_SETS[-1], 120)], ids=str)
def test_generated_kernels_compile(widths, arch):
    pytest.importorskip("nvidia.cu13")
    chip = random_chip(2, 150, widths, assertions=1)
    sources = {
        b"evaluate": [source.evaluation_source(it) for it in (lower_evaluation(chip), None)],
        b"trace": [
            source.trace_source(lower_trace(chip)),
            source.interpreter_source(max(widths)),
        ],
    }
    for kernel, texts in sources.items():
        for text in texts:
            code, log = compiler.compile_source(text, compiler.Target.best(arch))
            assert kernel in code
            assert log == ""


@pytest.mark.parametrize(
    ("nodes", "rows", "room", "expected"),
    [
        (1500, 1026, 1 << 20, "_compiled"),
        (1500, 8, 1 << 20, "_on_host"),
        (5000, 1026, 1 << 20, "_interpreted"),
        (5000, 1026, 0, "_on_host"),
        (5000, 1 << 16, 0, "_compiled"),
    ],
)
def test_a_slow_compile_is_the_last_resort_of_a_large_job(monkeypatch, nodes, rows, room, expected):
    for way in ("_compiled", "_interpreted", "_on_host"):
        monkeypatch.setattr(trace, way, lambda *_, way=way: way)
    monkeypatch.setattr(trace, "require_device", lambda: SimpleNamespace(shared_memory=room))
    chip = random_chip(1, nodes, (64,))
    assert trace._choose(chip, list(Layout.of([chip], [rows]).tables)) == expected


def test_only_the_first_long_wait_for_the_compiler_is_announced(monkeypatch, caplog):
    monkeypatch.setattr(modules, "SILENT_SECONDS", 0)
    modules._announce_once.cache_clear()
    quick, slow = Future(), Future()
    quick.set_result(b"code")
    monkeypatch.setattr(slow, "result", lambda: b"code")
    for code, announcements in ((quick, 0), (slow, 1), (slow, 1)):
        assert modules._announced(code) == b"code"
        assert caplog.text.count("still compiling") == announcements


def test_only_wide_programs_go_to_the_device():
    chip = chained(random_chip(0, 800, (32,)))
    assert evaluate._suits_device(chain_program(chip, 16, 1024))
    assert not evaluate._suits_device(chain_program(chip, 16384, 1))
    assert evaluate._suits_device(random_program(0, [chip], [9000])[0])
    hinted, _ = random_program(0, [chip], [9000, 1], hints=True)
    assert hinted.buffers[3].op is swap_halves
    assert evaluate._suits_device(hinted)
    assert not evaluate._suits_device(random_program(0, [chip], [200, 1] * 9, hints=True)[0])


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(3))
def test_the_device_stops_for_a_hint(eager, monkeypatch, seed):
    monkeypatch.setattr(evaluate, "_suits_device", lambda program: True)
    chips = [random_chip(seed, 12, (32,))]
    program, inputs = random_program(seed, chips, [300, 7, 1, 130, 640, 2], hints=True)
    assert any(callable(buffer.op) for buffer in program.buffers)
    assert not any(map(memory.on_host, eager.evaluate(program, inputs)))
    assert outcome(eager, program, inputs) == outcome(get_host(), program, inputs)


@pytest.mark.gpu
def test_no_hint_runs_on_the_device_after_a_failed_assertion(monkeypatch):
    monkeypatch.setattr(evaluate, "_suits_device", lambda program: True)

    @bn.circuit
    def halves(x: bn.Private[bn.u32]):
        bn.assert_true(x != 0)
        share = bn.hint(lambda x: 64 // int(x), x, dtype=bn.u32)
        bn.assert_eq(share * x, 64)
        return {"share": share}

    assert bn.run(halves, {"x": 4}, backend="gpu") == {"share": 16}
    with pytest.raises(bn.Unsatisfied):
        bn.run(halves, {"x": 0}, backend="gpu")


@pytest.mark.gpu
@pytest.mark.parametrize("widths", WIDTH_SETS, ids=str)
def test_evaluate_runs_every_operation(eager, widths):
    program, inputs = random_program(1, [random_chip(2, 150, widths)], [300, 1, 2, 129])
    assert not any(map(memory.on_host, eager.evaluate(program, inputs)))
    assert outcome(eager, program, inputs) == outcome(get_host(), program, inputs)


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(3))
def test_evaluate_follows_the_schedule(eager, seed):
    chips = [random_chip(k, 12, widths) for k, widths in enumerate(WIDTH_SETS[3:])]
    program, inputs = random_program(seed, chips, [3, 3000, 1, 640, 5, 1, 1, 330, 1290, 2, 700])
    assert outcome(eager, program, inputs) == outcome(get_host(), program, inputs)


@pytest.mark.gpu
@pytest.mark.parametrize(("rows", "lanes"), [(300, 1), (40, 1000), (3, 300_000)])
def test_steps_of_one_launch_wait_for_each_other(eager, rows, lanes):
    chip = chained(random_chip(3, 30, (32,)))
    inputs = {STATEMENT: np.empty(0, np.uint8), 3: random_records(4, chip, rows * lanes)}
    program = chain_program(chip, rows, lanes)
    assert outcome(eager, program, inputs) == outcome(get_host(), program, inputs)


@pytest.mark.gpu
@pytest.mark.parametrize("offset", [0, 1])
def test_evaluate_takes_device_arrays_and_copies_only_unaligned_ones(eager, offset):
    chip = chained(random_chip(3, 30, (32,)))
    program, data = chain_program(chip, 2, 200), random_records(4, chip, 400)
    inputs = {STATEMENT: np.empty(0, np.uint8), 3: data}
    there = {**inputs, 3: memory.upload(np.append(data[:offset], data))[offset:]}
    assert outcome(eager, program, there) == outcome(get_host(), program, inputs)
    assert (eager.evaluate(program, there)[3] is there[3]) == (offset == 0)


@pytest.mark.gpu
def test_a_long_chain_is_run_on_the_host_and_its_records_are_uploaded(gpu):
    chip = chained(random_chip(3, 30, (32,)))
    rows = 1 + staging.CHUNK_BYTES // chip.record_size
    job = (
        chain_program(chip, rows),
        {STATEMENT: np.empty(0, "u1"), 3: random_records(4, chip, rows)},
    )
    assert not memory.on_host(gpu.evaluate(*job)[2])
    assert outcome(gpu, *job) == outcome(get_host(), *job)


@pytest.mark.gpu
def test_evaluate_reports_the_first_failed_assertion(eager):
    program, inputs = random_program(5, [random_chip(6, 10, assertions=6)], [200, 600])
    expected = outcome(get_host(), program, inputs)
    assert isinstance(expected, tuple)
    assert outcome(eager, program, inputs) == expected


@pytest.mark.gpu
@pytest.mark.parametrize("compiled_nodes", [10**6, 0], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("widths", WIDTH_SETS, ids=str)
def test_trace_commits_every_operation(gpu, monkeypatch, widths, compiled_nodes):
    monkeypatch.setattr(trace, "COMPILED_NODES", compiled_nodes)
    monkeypatch.setattr(trace, "COMPILED_ELEMENTS", 0)
    assert_same_trace(gpu, get_host(), [random_chip(2, 150, widths)], [211])


@pytest.mark.gpu
def test_trace_mixes_compiled_interpreted_and_host_chips(gpu):
    sizes, rows = (20, 200, 1500, 9000), (3, 9001, 43, 147)
    chips = [random_chip(k, size, (32,)) for k, size in enumerate(sizes)]
    assert_same_trace(gpu, get_host(), chips, rows, extra=1000)


@pytest.mark.gpu
def test_trace_writes_past_four_gibibytes(gpu):
    chip = random_chip(0, 300, (64,))
    layout = Layout.of([chip], [2**28 // chip.columns + 5])
    if memory.available() < 4 * 16 * layout.size + chip.record_size * layout.tables[0].height * 2:
        pytest.skip("too little device memory")
    record = random_records(0, chip, 1)
    records = memory.zeros((layout.tables[0].last_row + 1) * chip.record_size, np.uint8)
    memory.copy(records[-len(record) :], record)
    table, alone = layout.tables[-1], Layout.of([chip], [1])
    stacks = gpu.trace(layout, [records], layout.size)
    for got, want in zip(stacks, get_host().trace(alone, [record], alone.size), strict=True):
        last_table = gpu.download(got[table.start :]).reshape(chip.columns, -1, 2)
        np.testing.assert_array_equal(last_table[:, -1], want)
