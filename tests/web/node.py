"""The verifier in web/, in one Node process that lasts for the whole run."""

import atexit
import base64
import json
import os
import shutil
import subprocess
import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import binius_py as bn

WEB = Path(__file__).parents[2] / "web"
_TURN = threading.Lock()


def available(found, what):
    """With BINIUS_REQUIRE_WEB set, nothing may be missing."""
    if not found and os.environ.get("BINIUS_REQUIRE_WEB"):
        pytest.exit(f"the tests of web/ need {what}", returncode=1)
    return bool(found)


@cache
def have_node():
    found = shutil.which("node") and (WEB / "node_modules").exists()
    return available(found, "Node, and `npm install` in web/")


needs_node = pytest.mark.skipif(not have_node(), reason="needs Node, and `npm install` in web/")


class Answer(NamedTuple):
    verdict: str
    """Either ok, InvalidProof or InputError."""
    value: Any
    """The result, or the error's message."""


@cache
def _process():
    command = ["node", Path(__file__).with_name("driver.mjs")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.terminate)
    return process


def _encoded(value):
    if isinstance(value, dict):
        return {name: _encoded(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_encoded(each) for each in value]
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    return {"$integer": str(value)} if isinstance(value, int) and abs(value) >= 2**53 else value


def _decoded(value):
    return int(value["$integer"]) if "$integer" in value else value


def javascript(*request):
    """Makes one of driver.mjs's calls."""
    with _TURN:
        process = _process()
        process.stdin.write(json.dumps(_encoded(request)).encode() + b"\n")
        process.stdin.flush()
        answer = Answer(*json.loads(process.stdout.readline(), object_hook=_decoded))
    assert answer.verdict != "fault", answer.value
    return answer


def python(call, *arguments, **options):
    try:
        return Answer("ok", call(*arguments, **options))
    except bn.InvalidProof as error:
        return Answer("InvalidProof", str(error))
    except bn.InputError as error:
        return Answer("InputError", str(error))


def agreed(key, statement, proof, **options):
    """Gives three files' bytes to both verifiers. Returns JavaScript's answer."""

    def verify():
        read = bn.VerifyingKey.from_bytes(key)
        bn.verify(read, read.read_statement(statement), proof, **options)

    ours, theirs = javascript("verify", key, statement, proof, options), python(verify)
    assert ours.verdict == theirs.verdict, (ours, theirs)
    return ours


def files_of(circuit, inputs, **options):
    statement, proof = bn.prove(circuit, inputs, backend="cpu", **options)
    key = bn.VerifyingKey.of(circuit, statement, statement.constants, shapes=statement.shapes)
    return key.to_bytes(), statement.to_json().encode(), proof
