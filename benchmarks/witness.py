"""Times witness generation: evaluating a circuit, and tracing its rows into z, a and b.

    python benchmarks/witness.py [--backend gpu] [--most BYTES]

Each figure is the median of warm runs, from inputs in the backend's own memory.
"""

import argparse
import hashlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from blake3 import blake3

from binius_py.api.job import Job
from binius_py.backends import get_backend
from binius_py.circuits.builtins import BUILTINS
from binius_py.core.layout import Layout

WORK = [
    (BUILTINS["blake3"], blake3, 1 << 14),
    (BUILTINS["blake3"], blake3, 1 << 18),
    (BUILTINS["blake3"], blake3, 1 << 24),
    (BUILTINS["sha256"], hashlib.sha256, 1 << 10),
    (BUILTINS["sha256"], hashlib.sha256, 1 << 16),
    (BUILTINS["sha256"], hashlib.sha256, 1 << 23),
]


def measure(name: str, circuit: Any, reference: Any, length: int) -> str:
    backend = get_backend(name)
    message = np.random.default_rng(0).integers(0, 256, length, np.uint8)
    digest, wait = reference(message.tobytes()).digest(), lambda: None
    if name == "gpu":
        from binius_py.gpu.runtime import driver, memory

        message, wait = memory.upload(message), driver.synchronize

    def milliseconds(work: Callable[[], object]) -> float:
        times = []
        for _ in range(7):
            start = time.perf_counter()
            work()
            wait()
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times)

    job = Job.of(circuit, {"message": message})
    statement, records = job.evaluate(backend, show_values=False)
    if bytes(statement.outputs["digest"]) != digest:
        raise SystemExit(f"{circuit.name} of {length} bytes gave a wrong digest")
    layout = Layout.of(job.compiled.system.chips, job.compiled.system.rows)
    evaluating = milliseconds(lambda: job.evaluate(backend, show_values=False))
    tracing = milliseconds(lambda: backend.trace(layout, records, layout.size))
    each = 1e6 * (evaluating + tracing) / layout.size
    return f"{circuit.name:8}{length:12,}{evaluating:13.3f}{tracing:10.3f}{each:12.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--most", type=int, default=1 << 24, help="the longest message")
    options = parser.parse_args()
    print(f"{'':8}{'bytes':>12}{'evaluate ms':>13}{'trace ms':>10}{'ns/element':>12}")
    for circuit, reference, length in WORK:
        if length <= options.most:
            print(measure(options.backend, circuit, reference, length), flush=True)
