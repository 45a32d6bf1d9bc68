"""Times binius_py.blocks on data that is already on the backend, and verifies each proof.

python benchmarks/blocks.py --backend gpu --variables 24
"""

import argparse
import statistics
import time

import numpy as np

from binius_py import blocks


def timed(label, runs, call):
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    print(f"{label:28}{1000 * statistics.median(times[1:]):10.2f} ms", flush=True)
    return result


def with_proof(step, *arguments, **options):
    prover = blocks.Prover(b"benchmark")
    return step(prover, *arguments, **options), prover.proof()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu", choices=["cpu", "gpu"])
    parser.add_argument("--variables", type=int, default=24)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    backend, variables, runs = options.backend, options.variables, options.runs
    factors = list(np.random.PCG64(1).random_raw(6 << variables).reshape(3, -1, 2))
    if backend == "gpu":
        import cupy

        factors = [cupy.asarray(factor) for factor in factors]

    for degree in (1, 2, 3):
        reduction, proof = timed(
            f"sumcheck of {degree} factors",
            runs,
            lambda d=degree: with_proof(blocks.prove_sumcheck, factors[:d], backend=backend),
        )
        with blocks.Verifier(b"benchmark", proof) as verifier:
            assert blocks.verify_sumcheck(verifier, reduction.total, degree, variables) == reduction
        point = reduction.point
        assert reduction.values == [
            blocks.evaluate(f, point, backend=backend) for f in factors[:degree]
        ]

    value = timed("evaluate", runs, lambda: blocks.evaluate(factors[0], point, backend=backend))
    committed = timed("commit", runs, lambda: blocks.commit(factors[0], backend=backend))
    _, proof = timed("open", runs, lambda: with_proof(blocks.prove_evaluation, committed, point))
    with blocks.Verifier(b"benchmark", proof) as verifier:
        blocks.verify_evaluation(verifier, committed.root, point, value)
    print(f"an opening has {len(proof):,} bytes")


if __name__ == "__main__":
    main()
