"""Times one proof of a batch of SLH-DSA-SHA2-128s signatures, from inputs on the host to its bytes.

    python -m benchmarks.slh_dsa --backend gpu --count 512

The batch repeats the examples' four stored signatures. The circuit does the same work for any.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

import binius_py as bn
from examples.slh_dsa_batch import all_signed, read_key, read_signature

INPUTS = Path(__file__).parents[1] / "examples/inputs"


def batch(count):
    paths = sorted(INPUTS.glob("slh_dsa/*.pem"))
    keys = [list(read_key(path)) for path in paths]
    signatures = [list(read_signature(path.with_suffix(".sig"))) for path in paths]
    rows = np.arange(count) % len(paths)
    return {
        "keys": np.array(keys, np.uint8)[rows],
        "message": (INPUTS / "letter.txt").read_bytes(),
        "signatures": np.array(signatures, np.uint8)[rows],
    }


def timed_proof(inputs, backend):
    marks = []
    start = time.perf_counter()
    proved = bn.prove(
        all_signed,
        inputs,
        backend=backend,
        on_phase=lambda phase: marks.append((phase, time.perf_counter())),
    )
    end = time.perf_counter()
    phases = [f"{a} {1e3 * (t - s):.1f}" for (a, s), (_, t) in pairwise([*marks, ("", end)])]
    return end - start, phases, proved


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu", choices=["cpu", "gpu"])
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    inputs, count = batch(options.count), options.count
    runs = [timed_proof(inputs, options.backend) for _ in range(1 + options.runs)]
    seconds, phases, (statement, proof) = min(runs, key=lambda run: run[0])
    public = {name: inputs[name] for name in all_signed.demands}
    start = time.perf_counter()
    bn.verify(all_signed, statement, proof, expect=public)
    verifying = time.perf_counter() - start
    bits = bn.stats(all_signed, inputs).committed_bits
    print("Phases, ms:", ", ".join(phases))
    print(f"{bits / count / 1e6:.1f} Mbit each, {len(proof) / 1e3:.0f} KB in all")
    print(f"Proving takes {1e3 * seconds:.0f} ms, and verifying {1e3 * verifying:.0f} ms")
    print(f"{count / seconds:,.0f} signatures a second")
