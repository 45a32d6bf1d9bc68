"""Times proofs at each level, beside their sizes.

    python benchmarks/levels.py [--backend gpu] [--workload blake3] [--size 262144] [--runs 9]

The levels take turns, so that a change in the machine's speed moves them all. Each figure is the
median of warm runs, from inputs in the backend's own memory. Every proof is verified.
"""

import argparse
import statistics
import time

import binius_py as bn
from binius_py.backends import get_hardware
from binius_py.circuits.workloads import WORKLOADS

LEVELS = {
    "default": {},
    "small": {"small": True},
    "128 bits": {"security": 128},
    "128 bits, small": {"security": 128, "small": True},
}


def main(backend: str, name: str, size: int, runs: int) -> None:
    circuit, meter = WORKLOADS[name].circuit, get_hardware(backend).meter()
    inputs = {key: meter.place(array) for key, array in WORKLOADS[name].inputs(size).items()}
    found: dict[str, list[tuple[float, float, int]]] = {level: [] for level in LEVELS}
    for _ in range(1 + runs):
        for level, options in LEVELS.items():
            start = time.perf_counter()
            statement, proof = bn.prove(circuit, inputs, backend=backend, **options)
            proved = time.perf_counter()
            bn.verify(circuit, statement, proof, security=options.get("security", 100))
            found[level].append((proved - start, time.perf_counter() - proved, len(proof)))

    bits = bn.stats(circuit, inputs).committed_bits
    print(f"{size:,} of {name}, {bits:,} committed bits, on {meter.description}")
    print(f"{'':16}{'prove ms':>10}{'ratio':>7}{'verify ms':>11}{'bytes':>10}")
    default = statistics.median(proving for proving, _, _ in found["default"][1:])
    for level, rows in found.items():
        proving, verifying, length = map(statistics.median, zip(*rows[1:], strict=True))
        times = f"{1e3 * proving:10.2f}{proving / default:7.2f}{1e3 * verifying:11.2f}"
        print(f"{level:16}{times}{length:10,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--workload", default="blake3", choices=WORKLOADS)
    parser.add_argument("--size", type=int, default=1 << 18)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    main(options.backend, options.workload, options.size, options.runs)
