"""Times web/cli.js as a whole process, from Node's start to its verdict.

    python -m benchmarks.web [sha256] [credential] [aggregate] [--proofs 1024] [--runs 9]

Each time is the least of the runs, and every run must exit with 0.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import binius_py as bn
from benchmarks.credentials import EXAMPLES, sd_jwt
from binius_py.circuits.builtins import BUILTINS

COMMAND = Path(__file__).parents[1] / "web/cli.js"
SHA256 = BUILTINS["sha256"]


def single(circuit, inputs):
    """The key, the statement, the proof and the expected values."""
    statement, proof = bn.prove(circuit, inputs)
    key = bn.VerifyingKey.of(circuit, statement)
    expect = {name: statement.public[name].tolist() for name in key.demands}
    return key, statement.to_json(), proof, expect


def sha256(_):
    return single(SHA256, {"message": bytes(1024)})


def credential(_):
    circuit, public, read = sd_jwt()
    return single(circuit, public | read())


def aggregate(count):
    pairs = [bn.prove(SHA256, {"message": i.to_bytes(1024)}) for i in range(count)]
    statements, combined = [statement for statement, _ in pairs], bn.aggregate(SHA256, pairs)
    key = bn.aggregate_key(SHA256, statements, combined)
    return key, bn.statements_to_json(statements), combined, {}


def report(name: str, options: argparse.Namespace, folder: Path) -> None:
    key, statement, proof, expect = CASES[name](options.proofs)
    files = {"key": key.to_bytes(), "statement": statement.encode(), "proof": proof}
    for file, data in (files | {"expect": json.dumps(expect).encode()}).items():
        (folder / file).write_bytes(data)
    command, times = ["node", COMMAND, *files, "--expect", "expect"], []
    for _ in range(options.runs):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    sizes = f"{len(files['key']) / 1e3:,.0f} | {len(proof) / 1e3:,.0f}"
    print(f"| {name} | {sizes} | {1e3 * min(times):,.0f} |", flush=True)


CASES = {"sha256": sha256, "credential": credential, "aggregate": aggregate}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--proofs", type=int, default=1024, help="in the aggregate")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    sys.path.append(str(EXAMPLES))
    print("| Proof | Key, KB | Proof, KB | ms |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        for each in arguments.cases:
            report(each, arguments, Path(temporary))
