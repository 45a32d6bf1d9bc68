"""Times a proof on the GPU: the whole, and each phase with its kernels.

    python -m benchmarks.kernels blake3 262144          # a workload of `binius bench`, and its size
    python -m benchmarks.kernels sha256 8000000 --hash  # a built-in hash, and its message's bytes

A workload's inputs are on the device, and a message is on the host. The whole proof, its phases and
its kernels are timed in separate runs, the last two by CUDA events. A kernel's time includes the
launch if the device was idle. All times are medians, in milliseconds.
"""

import argparse
import statistics
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise
from unittest.mock import patch

import cupy
import numpy as np

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from binius_py.circuits.workloads import WORKLOADS
from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import GpuKernel


def phase_times(prove):
    """A phase ends when the device has finished it, or when the host has if that is later."""
    marks = []

    def mark(phase):
        marks.append((phase, cupy.cuda.Event()))
        marks[-1][1].record()

    prove(on_phase=mark)
    mark(None)
    marks[-1][1].synchronize()
    pairs = pairwise(marks)
    return {phase: cupy.cuda.get_elapsed_time(start, stop) for (phase, start), (_, stop) in pairs}


def kernel_times(prove):
    """By phase and name."""
    phases, launches, launch = [], [], GpuKernel.__call__

    def timed(kernel, *args, **options):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        launch(kernel, *args, **options)
        stop.record()
        launches.append((phases[-1], kernel.name, start, stop))

    with patch.object(GpuKernel, "__call__", timed):
        prove(on_phase=phases.append)
    launches[-1][-1].synchronize()
    times = Counter()
    for phase, name, start, stop in launches:
        times[phase, name] += cupy.cuda.get_elapsed_time(start, stop)
    return times


def whole_time(prove):
    start = time.perf_counter()
    prove()
    return {"whole": 1000 * (time.perf_counter() - start)}


def medians(measure, prove, runs):
    samples = defaultdict(list)
    for _ in range(runs):
        for key, milliseconds in measure(prove).items():
            samples[key].append(milliseconds)
    return {key: statistics.median(values) for key, values in samples.items()}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("size", type=int)
    parser.add_argument("--hash", action="store_true")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args(arguments)
    if options.hash:
        circuit = BUILTINS[options.name]
        inputs = {"message": np.random.default_rng(0).integers(256, size=options.size, dtype="u1")}
    else:
        circuit, on_host = WORKLOADS[options.name].circuit, WORKLOADS[options.name].inputs
        inputs = {name: memory.upload(array) for name, array in on_host(options.size).items()}
    prove = partial(bn.prove, circuit, inputs, backend="gpu")
    bn.verify(circuit, *prove())

    whole, phases, kernels = (
        medians(measure, prove, options.runs) for measure in (whole_time, phase_times, kernel_times)
    )
    print("| Phase | Time | In kernels | Largest kernels |\n|---|--:|--:|---|")
    for phase, milliseconds in phases.items():
        own = Counter({name: spent for (where, name), spent in kernels.items() if where == phase})
        largest = ", ".join(f"{name} {spent:.2f}" for name, spent in own.most_common(4))
        print(f"| {phase} | {milliseconds:.2f} | {own.total():.2f} | {largest} |")
    print(f"| Whole proof | {whole['whole']:.2f} | {sum(kernels.values()):.2f} | |")


if __name__ == "__main__":
    main()
