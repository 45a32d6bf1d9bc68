"""A private matrix of bytes times a private vector, with sums of 32 bits.

    BINIUS_THREADS=1 python benchmarks/matrix.py [--rows 256 2560] [--unsigned] [--runs 9]

The matrix has 256 columns. Times are the least of the runs, and verifying is with the key.
"""

import argparse
import time
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

import binius_py as bn

COLUMNS = 256
MOST_BITS = 160  # for each product


def layer(byte: Any, wide: Any) -> bn.Circuit:
    @bn.circuit
    def product(
        a: bn.Private[Annotated[byte, None, COLUMNS]], x: bn.Private[Annotated[byte, COLUMNS]]
    ):
        return {"y": a.astype(wide) @ x.astype(wide)}

    return product


def least_ms(function: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def measure(circuit: bn.Circuit, dtype: Any, rows: int, runs: int, backend: str) -> str:
    rng = np.random.default_rng(0)
    a, x = (rng.integers(256, size=n).astype(dtype) for n in ((rows, COLUMNS), COLUMNS))
    inputs = {"a": a, "x": x}
    statement, proof = bn.prove(circuit, inputs, backend=backend)
    data = bn.VerifyingKey.of(circuit, statement).to_bytes()
    key = bn.VerifyingKey.from_bytes(data)
    bn.verify(key, statement, proof, expect={"y": a.astype(int) @ x.astype(int)})
    bits = bn.stats(circuit, inputs).committed_bits / a.size
    if bits > MOST_BITS:
        raise SystemExit(f"a product commits {bits:.1f} bits, which is over {MOST_BITS}")
    proving = least_ms(lambda: bn.prove(circuit, inputs, backend=backend), runs)
    verifying = least_ms(lambda: bn.verify(key, statement, proof), runs)
    return (
        f"{rows:6,} rows: {bits:.1f} bits a product, proved in {proving:.1f} ms, verified in "
        f"{verifying:.1f} ms, proof {len(proof) / 1000:.0f} KB, key {len(data) / 1000:.0f} KB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[256, 2560])
    parser.add_argument("--unsigned", action="store_true")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    types = (bn.u8, bn.u32) if options.unsigned else (bn.i8, bn.i32)
    for count in options.rows:
        print(measure(layer(*types), types[0].word.dtype, count, options.runs, options.backend))
