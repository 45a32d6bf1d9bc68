"""What zero knowledge costs. It has no switch, so this times the steps that exist only for it.

    python benchmarks/zero_knowledge.py [--backend gpu] [--size 262144] [--runs 5]

Those are drawing the blinding, the claims on masked messages, the step out of zero knowledge, and
the extra lane and the tails in the commitment. On a GPU each is waited for, so nothing overlaps it.
"""

import argparse
import statistics
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import binius_py as bn
from binius_py.backends import get_backend
from binius_py.circuits.workloads import WORKLOADS
from binius_py.protocol.blinding import Blinding
from binius_py.protocol.masks import Masks
from binius_py.protocol.reductions import unveil

STEPS = {
    "blinding": [(Blinding, "records"), (Blinding, "fill_lane"), (Blinding, "tails")],
    "masked claims": [(Masks, "reduce")],
    "unveiling": [(unveil, "prove")],
}


def main(name: str, size: int, runs: int) -> None:
    backend, wait = get_backend(name), lambda: None
    circuit, inputs = WORKLOADS["blake3"].circuit, WORKLOADS["blake3"].inputs(size)
    if name == "gpu":
        from binius_py.gpu.runtime import driver, memory

        inputs, wait = {key: memory.upload(x) for key, x in inputs.items()}, driver.synchronize
    spent: Counter[str] = Counter()

    def timed(label, function, sign=1):
        def call(*args, **options):
            wait()
            start = time.perf_counter()
            result = function(*args, **options)
            wait()
            spent[label] += sign * (time.perf_counter() - start)
            return result

        return call

    plain_commit = backend.commit

    def commit(lanes, log_inv_rate, tails=None):
        if tails is None:
            return plain_commit(lanes, log_inv_rate)
        timed("commitment", plain_commit, -1)(lanes[:-1], log_inv_rate)
        return timed("commitment", plain_commit)(lanes, log_inv_rate, tails)

    samples = []
    for _ in range(1 + runs):
        spent.clear()
        with ExitStack() as patches:
            patches.enter_context(patch.object(backend, "commit", commit))
            for label, steps in STEPS.items():
                for owner, step in steps:
                    patches.enter_context(
                        patch.object(owner, step, timed(label, getattr(owner, step)))
                    )
            bn.prove(circuit, inputs, backend=name)
        bn.verify(circuit, *timed("whole proof", bn.prove)(circuit, inputs, backend=name))
        samples.append(dict(spent))

    medians = {label: statistics.median(run[label] for run in samples[1:]) for label in spent}
    whole = medians.pop("whole proof")
    for label, seconds in {**medians, "all four": sum(medians.values()), "proof": whole}.items():
        print(f"{label:18}{1000 * seconds:9.2f} ms{seconds / whole:8.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--size", type=int, default=1 << 18, help="BLAKE3 compressions")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    main(options.backend, options.size, options.runs)
