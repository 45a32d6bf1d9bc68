"""Times whole proofs: the engine of `binius bench`."""

import time
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from binius_py.api.job import Job
from binius_py.api.proving import PHASES, prove
from binius_py.api.resources import backend_for_proving
from binius_py.api.stats import Stats
from binius_py.api.verifying import verify
from binius_py.backends import get_hardware
from binius_py.circuits.workloads import WORKLOADS
from binius_py.core.backend import Array
from binius_py.core.errors import InputError, TooLarge

MAX_SIZE = 1 << 23
"""No workload of more rows fits in one proof."""


@dataclass(frozen=True)
class Measurement:
    """Times are in seconds, and are medians of warm runs unless they are named otherwise.

    `seconds` is from inputs in the backend's memory to the proof's bytes on the host.
    """

    workload: str
    size: int
    calls: int
    backend: str
    hardware: str
    runs: int
    calls_per_second: float
    seconds: float
    least_seconds: float
    p95_seconds: float
    phase_seconds: dict[str, float]
    upload_seconds: float
    from_host_seconds: float
    first_seconds: float
    verify_seconds: float
    committed_bits: int
    peak_bytes: int
    proof_bytes: int


def measure(name: str, size: int, backend: str = "auto", runs: int = 10) -> Measurement:
    """Every proof that is timed is also verified."""
    if name not in WORKLOADS:
        raise InputError(f"{name!r} is not a workload; expected {', '.join(WORKLOADS)}")
    if size < 1 or runs < 1:
        raise InputError("the size and the number of runs must be at least 1")
    if size > MAX_SIZE:
        raise TooLarge(f"the size is past the limit of {MAX_SIZE:,}")
    workload = WORKLOADS[name]
    circuit, on_host = workload.circuit, workload.inputs(size)

    started = time.perf_counter()
    job = Job.of(circuit, on_host)
    backend = backend_for_proving(backend, job)
    meter = get_hardware(backend).meter()
    inputs = {key: meter.place(array) for key, array in on_host.items()}
    prove(circuit, inputs, backend=backend)
    first = time.perf_counter() - started
    prove(circuit, inputs, backend=backend)

    proofs: list[Any] = []

    def run(given: dict[str, Array]) -> tuple[float, list[float], int]:
        marks: list[Any] = []
        start = time.perf_counter()
        statement, proof = prove(
            circuit, given, backend=backend, on_phase=lambda phase: marks.append(meter.mark(phase))
        )
        stop = time.perf_counter()
        marks.append(meter.mark(None))
        proofs.append((statement, proof))
        return stop - start, [meter.seconds(*pair) for pair in pairwise(marks)], len(proof)

    def upload() -> float:
        start = time.perf_counter()
        for array in on_host.values():
            meter.place(array)
        return time.perf_counter() - start

    totals, phases, lengths = zip(*(run(inputs) for _ in range(runs)), strict=True)
    peak, few = meter.peak_bytes(), range(min(runs, 10))
    from_host = totals if backend == "cpu" else [run(on_host)[0] for _ in few]
    uploads = [0.0] if backend == "cpu" else [upload() for _ in few]
    verifying = []
    for statement, proof in proofs:
        started = time.perf_counter()
        verify(circuit, statement, proof)
        verifying.append(time.perf_counter() - started)

    seconds = float(np.median(totals))
    return Measurement(
        workload=name,
        size=size,
        calls=workload.calls(size),
        backend=backend,
        hardware=meter.description,
        runs=runs,
        calls_per_second=workload.calls(size) / seconds,
        seconds=seconds,
        least_seconds=min(totals),
        p95_seconds=float(np.percentile(totals, 95)),
        phase_seconds=dict(zip(PHASES, np.median(phases, axis=0).tolist(), strict=True)),
        upload_seconds=float(np.median(uploads)),
        from_host_seconds=float(np.median(from_host)),
        first_seconds=first,
        verify_seconds=float(np.median(verifying)),
        committed_bits=Stats.of(job.compiled.system, job.terms).committed_bits,
        peak_bytes=peak,
        proof_bytes=int(np.median(lengths)),
    )
