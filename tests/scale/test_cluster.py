"""On a real scheduler and worker processes, all bound to 127.0.0.1."""

import json
import os
import random
import secrets
import signal
import time

import numpy as np
import pytest
from typer.testing import CliRunner

import binius_py as bn
from binius_py.cli import app
from tests.api.circuits import mixed, rows

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("binius_py.scale.cluster")

SECRET = 987654321
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture(scope="module")
def local():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started:
        yield started


def test_a_killed_workers_jobs_are_run_again(local, tmp_path):
    marker, traced = tmp_path / "killed", tmp_path / "traced"

    def die_once(x):
        if x == SECRET + 9 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.02)
        return x

    @bn.circuit
    def fragile(x: bn.Private[bn.u32]):
        with traced.open("a") as log:
            print(os.getpid(), file=log)
        bn.assert_eq(bn.hint(die_once, x, dtype=bn.u32, shape=()), x)
        bn.assert_true(x != SECRET + 2)
        return {"y": x & 0xF}

    tasks = [{"x": SECRET + i} for i in range(24)]
    results = list(bn.prove_many(fragile, tasks, scheduler=local.scheduler_address))
    assert marker.exists()
    workers = traced.read_text().split()
    assert 2 <= len(workers) == len(set(workers)), "each worker compiles once"
    assert isinstance(results.pop(2).error, bn.Unsatisfied)
    for result in results:
        bn.verify(fragile, *result, expect={"y": (SECRET + result.index) & 0xF})
    assert str(SECRET)[:7] not in str(local.get_logs())


def test_workers_need_no_copy_of_the_circuits_file(local, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import binius_py as bn\n"
        "@bn.chip\ndef twice(x: bn.u8) -> bn.u8:\n    return x + x\n"
        "@bn.circuit\ndef double(x: bn.Private[bn.u8]):\n    return {'y': twice(x)}\n"
    )
    (tmp_path / "jobs.jsonl").write_text('{"x": 4}\n{"x": 5}\n')
    arguments = ["prove", f"{tmp_path}/mine.py:double", "--each", f"{tmp_path}/jobs.jsonl"]
    arguments += ["--scheduler", local.scheduler_address, "-o", f"{tmp_path}/out"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    saved = json.loads((tmp_path / "out/000002.statement.json").read_text())
    assert saved["outputs"]["y"]["hex"] == "0a"


def test_a_module_that_the_workers_lack_is_named(local, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def twice(x):\n    return x + x\n")
    monkeypatch.syspath_prepend(tmp_path)
    from only_here import twice

    @bn.circuit
    def double(x: bn.Private[bn.u8]):
        return {"y": twice(x)}

    with pytest.raises(bn.BackendUnavailable, match=r"worker lacks .*only_here"):
        list(bn.prove_many(double, [{"x": 1}], scheduler=local.scheduler_address))


def salted(draw):
    @bn.circuit
    def salt(x: bn.Private[bn.u32]):
        drawn = bn.hint(lambda _: 1 + draw(31), x, dtype=bn.u32)
        bn.assert_true(drawn != 0)
        return {"salt": drawn}

    return salt


@pytest.mark.parametrize(
    "draw", [random.getrandbits, np.random.default_rng().integers, np.random.randint]
)
def test_no_random_generator_is_copied_to_the_workers(local, draw):
    with pytest.raises(bn.CircuitError, match="random generator"):
        list(bn.prove_many(salted(draw), [{"x": 1}], scheduler=local.scheduler_address))


def test_workers_can_draw_from_the_system(local):
    tasks, address = [{"x": 1}] * 6, local.scheduler_address
    results = bn.prove_many(salted(secrets.randbits), tasks, scheduler=address)
    assert len({int(statement.outputs["salt"]) for statement, _ in results}) == 6


def test_an_empty_cluster_and_a_lost_scheduler_are_reported(caplog):
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty:

        def tasks():
            yield {"x": 1, "k": 1}
            empty.close()

        with pytest.raises(bn.BackendUnavailable, match="lost the scheduler"):
            list(bn.prove_many(rows, tasks(), scheduler=empty.scheduler_address))
    assert "no workers" in caplog.text


def test_a_bundles_parts_spread_over_workers(local):
    inputs = {"x": [1, 2, 3], "k": [4, 5, 6]}
    statement, bundle = bn.prove_bundle(rows, inputs, 3, scheduler=local.scheduler_address)
    bn.verify_bundle(rows, statement, bundle, expect={"y": list(map(mixed, *inputs.values()))})


@pytest.mark.parametrize(
    "address", ["tcp://scheduler.invalid:8786", "192.0.2.1:8786", "ws://127.0.0.1.invalid:1"]
)
def test_secrets_never_leave_loopback_without_tls(address, monkeypatch):
    monkeypatch.setattr(cluster, "Client", None)  # so that nothing can connect
    with pytest.raises(bn.InputError, match="tls://"):
        bn.prove_many(rows, [], scheduler=address)


def test_a_loopback_scheduler_with_a_remote_worker_is_refused(monkeypatch):
    class Client:
        def __init__(self, *_, **__):
            self.close = lambda: None

        def scheduler_info(self, n_workers):
            return {"address": "tcp://127.0.0.1:1", "workers": {"tcp://192.0.2.1:1": {}}}

    monkeypatch.setattr(cluster, "Client", Client)
    with pytest.raises(bn.InputError, match=r"192\.0\.2\.1"):
        list(bn.prove_many(rows, [{"x": 1, "k": 1}], scheduler="127.0.0.1:1"))


def test_proving_over_tls():
    security = distributed.Security.temporary()
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tls://", security=security, **LOOPBACK
    ) as secure:
        address = secure.scheduler_address
        (result,) = bn.prove_many(rows, [{"x": 1, "k": 2}], scheduler=address, security=security)
    bn.verify(rows, *result, expect={"y": mixed(1, 2)})
