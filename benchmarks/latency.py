"""Times small proofs, whose cost is mostly fixed, and proofs that have many sumcheck rounds.

    BINIUS_THREADS=1 python -m benchmarks.latency [--backend gpu] [--log-rows 20] [--seconds 1]

Each time is of one whole call of `prove` or `verify`, the least and the median of those that fit
in the seconds. Every proof that is timed is verified.
"""

import argparse
import statistics
import time
from itertools import chain

import numpy as np

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS

RANDOM = np.random.default_rng(0)


@bn.circuit
def shuffled(xs: bn.Private[bn.u64], ys: bn.Private[bn.u64]):
    bn.assert_permutation(xs, ys)


def cases(log_rows):
    """A label, a circuit and its inputs."""
    for name, size in [("sha256", 32), ("sha256", 1024), ("blake3", 1024), ("keccak256", 1024)]:
        yield f"{name} of {size:,} bytes", BUILTINS[name], {"message": RANDOM.bytes(size)}
    for rows in (1 << 6, 1 << log_rows):
        words = RANDOM.integers(2**64, size=rows, dtype=np.uint64)
        yield f"a shuffle of {rows:,} rows", shuffled, {"xs": words, "ys": np.sort(words)}


def milliseconds(function, arguments):
    """The least and the median time of the calls, as two cells; and the calls' results."""
    times, results = [], []
    for each in arguments:
        start = time.perf_counter()
        results.append(function(*each))
        times.append(1000 * (time.perf_counter() - start))
    return f"{min(times):.2f} | {statistics.median(times):.2f}", results


def for_seconds(seconds, *arguments):
    end = time.perf_counter() + seconds
    yield arguments
    while time.perf_counter() < end:
        yield arguments


def row(circuit, inputs, backend, seconds):
    shapes = {name: x.shape for name, x in inputs.items() if isinstance(x, np.ndarray)}

    def prove():
        return bn.prove(circuit, inputs, backend=backend)

    def verify(statement, proof):
        bn.verify(circuit, statement, proof, shapes=shapes)

    verify(*prove())
    proving, proved = milliseconds(prove, for_seconds(seconds))
    verifying, _ = milliseconds(verify, chain(proved, for_seconds(seconds, *proved[0])))
    return f"{proving} | {verifying} | {statistics.mean(len(p) for _, p in proved) / 1000:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--log-rows", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1)
    options = parser.parse_args()
    print("| Statement | Prove, least ms | Median | Verify, least ms | Median | KB |")
    print("|---|--:|--:|--:|--:|--:|")
    for label, circuit, inputs in cases(options.log_rows):
        print(f"| {label} | {row(circuit, inputs, options.backend, options.seconds)} |", flush=True)
