"""Runs the manual's code as it is written. .ci/run does the README's lines that install."""

import json
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import binius_py as bn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def pages_with(language, pages=PAGES):
    having = [page for page in pages if blocks(page, language)]
    return pytest.mark.parametrize("page", having, ids=lambda page: page.name)


@pages_with("python")
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    if source := blocks(page, "c"):
        monkeypatch.chdir(tmp_path)
        Path("main.c").write_text(source[0])
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    runpy.run_path(str(tmp_path / "page.py"))


@pages_with("json")
def test_a_pages_statements_can_be_read(page):
    for text in blocks(page, "json"):
        text = text.replace("<64 hex digits>", "0" * 64)
        assert json.loads(bn.Statement.from_json(text).to_json()) == json.loads(text)


@pytest.fixture
def users_folder(tmp_path):
    """The files and the programs that the manual's commands take for granted."""
    security = pytest.importorskip("distributed").Security.temporary()
    files = {
        "secret.json": json.dumps({"leaf": "ab" * 32, "index": 5, "siblings": ["cd" * 32] * 20}),
        "jobs.jsonl": '{"message": "@secret.json"}\n',
        "mine.py": blocks(ROOT / "docs/tutorial.md", "python")[0].rsplit("\n", 3)[0],
        "main.c": blocks(ROOT / "docs/programs.md", "c")[0],
        "ca.pem": security.tls_ca_file,
        "node.pem": security.tls_client_cert,
        "node.key": security.tls_client_key,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pages_with("sh", PAGES[1:])
def test_a_pages_commands_succeed(page, users_folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = f"""
        binius() {{ "{sys.executable}" -m binius_py "$@"; }}
        dask() {{ "{sys.executable}" -m dask "$@"; }}
        my-vault() {{ cat secret.json; }}
        SCHEDULER=tls://127.0.0.1:{port}
        {"".join(blocks(page, "sh"))}
    """
    log = users_folder / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=users_folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(240) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)  # a cluster that the page started


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
