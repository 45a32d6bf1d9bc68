"""What only a real process shows: its streams, its terminal and its signals."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import binius_py

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and a shell")

COMMAND = (sys.executable, "-m", "binius_py")


@pytest.fixture(autouse=True)
def importable(binius, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(binius_py.__file__).parents[1]))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.mark.parametrize(
    "line, status",
    [
        ("stats c.py:rows x=1 k=1 >&- 2>&-", 0),
        ("stats sha256 message=@- <&-", 2),
        ("circuits >/dev/full", 2),
        ("run c.py:rows x=13 k=1 2>/dev/full", 1),
        ("key c.py:demanding s.json rounds=1 -o é.key", 0),
    ],
)
def test_odd_streams_get_no_traceback(binius, monkeypatch, line, status):
    binius("prove", "c.py:demanding", "x=1", "rounds=1", "-o", "s")
    Path("s.statement.json").rename("s.json")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *COMMAND], capture_output=True)
    assert done.returncode == status and b"Traceback" not in done.stderr


def test_a_closed_pipe_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "circuits"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_does_not_wait_for_a_running_job():
    Path("slow.py").write_text(
        "import time, binius_py as bn\n"
        "@bn.circuit(batch=True)\n"
        "def f(x: bn.Private[bn.u8]):\n"
        "    print('started', flush=True)\n"
        "    time.sleep(600)\n"
    )
    arguments = [*COMMAND, "prove", "slow.py:f", "x=1,2", "--parts", "2"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert not list(Path().glob("f.*"))


def on_a_terminal(*arguments):
    ours, theirs = os.openpty()
    shown = b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    return shown


def test_progress_shows_on_a_terminal_but_never_among_json():
    Path("jobs").write_text('{"x": 1, "k": 2}')
    assert b"proving" in on_a_terminal("prove", "c.py:rows", "--each", "jobs")
    shown = on_a_terminal("prove", "c.py:rows", "--each", "jobs", "--json")
    assert json.loads(shown)["status"] == "skipped"
