"""On a real scheduler and worker processes, all bound to 127.0.0.1."""

import asyncio
import json
import os
import random
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from typer.testing import CliRunner

import binius_py as bn
from binius_py.cli import app
from tests.api.circuits import mixed, rows

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("binius_py.scale.cluster")
addresses = pytest.importorskip("binius_py.scale.addresses")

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


def test_a_loopback_scheduler_with_a_remote_worker_is_refused(local, monkeypatch):
    listed = {"address": "tcp://127.0.0.1:1", "workers": {"tcp://192.0.2.1:1": {}}}
    monkeypatch.setattr(cluster.Client, "scheduler_info", lambda *_, **__: listed)
    monkeypatch.setattr(cluster.Client, "run", None)  # so that nothing can be sent there
    with pytest.raises(bn.InputError, match=r"192\.0\.2\.1"):
        prove_one(local.scheduler_address)


def prove_one(address, **options):
    (result,) = bn.prove_many(rows, [{"x": 1, "k": 2}], scheduler=address, **options)
    return result


def test_exit_in_a_hint_fails_one_task_and_no_worker(local):
    def stop(x):
        return sys.exit(f"bad {x}") if x > 9 else x

    @bn.circuit
    def quits(x: bn.Private[bn.u32]):
        bn.assert_eq(bn.hint(stop, x, dtype=bn.u32), x)

    before = set(local.scheduler.workers)
    bad, good = bn.prove_many(quits, [{"x": SECRET}, {"x": 1}], scheduler=local.scheduler_address)
    assert isinstance(bad.error, bn.CircuitError) and bad.error.__context__ is None
    bn.verify(quits, *good)
    assert set(local.scheduler.workers) == before
    assert str(SECRET) not in f"{bad.error} {local.get_logs()}"


@pytest.mark.parametrize("checked", [True, False], ids=["at the start", "joined since"])
def test_a_worker_on_another_python_is_refused(local, monkeypatch, checked):
    monkeypatch.setattr(cluster, "_PYTHON", "3.99.0")
    if checked:
        monkeypatch.setattr(cluster.Client, "submit", None)
    else:
        monkeypatch.setattr(cluster.Connection, "_check_workers", lambda *_: None)
    with pytest.raises(bn.BackendUnavailable, match=r"worker .*has Python 3.* has 3\.99\.0"):
        prove_one(local.scheduler_address)


@contextmanager
def node(folder, package, *arguments):
    """A Dask process that logs to a file. For it, importing binius_py runs the source `package`."""
    (folder / "binius_py.py").write_text(package)
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stderr=log) as it:
        try:
            yield
        finally:
            it.kill()


MISSING = "raise ModuleNotFoundError('binius_py')"


@pytest.mark.parametrize(
    ("package", "fault"),
    [
        (MISSING, "the worker .* cannot import binius-py: install"),
        ("__version__ = '0.1.0'", "the worker .* has binius-py 0.1.0: install"),
        (f"__version__ = {bn.__version__!r}", "a worker cannot load binius-py: No module named"),
    ],
)
def test_a_worker_that_joins_late_without_this_release_is_named(tmp_path, package, fault):
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty, ExitStack() as stack:
        address = empty.scheduler_address

        def tasks():
            yield {"x": int.from_bytes(b"WXYZ", "little"), "k": 1}
            stack.enter_context(node(tmp_path, package, "worker", address, "--no-nanny"))

        with pytest.raises(bn.BackendUnavailable, match=fault):
            list(bn.prove_many(rows, tasks(), scheduler=address))
    log = (tmp_path / "log").read_text()
    assert "WXYZ" not in log and "Failed to deserialize" not in log


def test_a_scheduler_needs_only_dask(tmp_path):
    port = distributed.utils.open_port("127.0.0.1")
    address = f"tcp://127.0.0.1:{port}"

    async def prove_with_a_worker():
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "death_timeout": 60}
        async with distributed.Worker(address, nthreads=1, **options):
            return await asyncio.to_thread(prove_one, address)

    with node(tmp_path, MISSING, "scheduler", "--port", str(port)):
        bn.verify(rows, *asyncio.run(prove_with_a_worker()), expect={"y": mixed(1, 2)})


@pytest.fixture(scope="module")
def secure():
    tls = distributed.Security.temporary()
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tls://", security=tls, **LOOPBACK
    ) as started:
        yield started


def test_proving_over_tls(secure):
    result = prove_one(secure.scheduler_address, tls=secure.security)
    bn.verify(rows, *result, expect={"y": mixed(1, 2)})


def test_each_mistake_with_tls_is_named_before_dask_connects(local, secure, monkeypatch, tmp_path):
    ours, other = secure.security, distributed.Security.temporary()
    encrypted, plain = secure.scheduler_address, local.scheduler_address

    def mix(authority, certificate, key):
        return {
            "tls_ca_file": authority.tls_ca_file,
            "tls_client_cert": certificate.tls_client_cert,
            "tls_client_key": key.tls_client_key,
        }

    monkeypatch.setattr(cluster, "Client", None)
    for address, tls, fault in [
        (encrypted, None, "TLS needs an authority's file"),
        (encrypted, other, "does not vouch for its certificate"),
        (encrypted, mix(ours, other, other), "does not accept our certificate"),
        (encrypted, mix(ours, ours, other), "a certificate and its key, in PEM"),
        (encrypted, {**mix(ours, ours, ours), "tls_ca_file": f"{tmp_path}/none"}, "No such file"),
        (encrypted.replace("tls:", "tcp:"), ours, "must start with tls://"),
        (plain.replace("tcp:", "tls:"), ours, "may not use TLS"),
    ]:
        with pytest.raises(bn.BackendUnavailable, match=f"^cannot reach .*{fault}.*$"):
            prove_one(address, tls=tls)
    monkeypatch.setattr(addresses, "PATIENCE_SECONDS", 0.2)
    with pytest.raises(bn.BackendUnavailable, match="if it uses TLS, write tls://"):
        prove_one(encrypted.replace("tls:", "tcp:"))
    with socket.socket() as deaf, pytest.raises(bn.BackendUnavailable, match="cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        prove_one(f"127.0.0.1:{deaf.getsockname()[1]}")
