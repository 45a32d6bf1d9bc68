"""Times the bit fold and the linear map on tensor cores, on look-up tables, and on both at once.

    python benchmarks/bit_matrix.py [ELEMENTS]

The default is the witness of 2^18 BLAKE3 compressions. The tables need 128 KiB of shared memory.
"""

import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cupy
import numpy as np

from binius_py.gpu.runtime import memory
from binius_py.gpu.runtime.modules import Module

THREADS = 512
PERIOD = 256


def milliseconds(launch: Callable[[], None]) -> float:
    events = [cupy.cuda.Event() for _ in range(12)]
    for event in events:
        launch()
        event.record()
    events[-1].synchronize()
    return statistics.median(map(cupy.cuda.get_elapsed_time, events, events[1:]))


def bits_of(elements: np.ndarray) -> np.ndarray:
    return np.unpackbits(elements.view(np.uint8), axis=-1, bitorder="little").astype(np.int64)


def main(count: int) -> None:
    rng = np.random.default_rng(0)
    host_words = rng.integers(0, 2**64, (2 * count, 2), np.uint64)
    host_images = rng.integers(0, 2**64, (256, 2), np.uint64)
    words, images = memory.upload(host_words), memory.upload(host_images)
    out, checked = memory.elements(count), 32 * 128

    # The expected last results, as products of matrices of bits.
    cubes = bits_of(host_words[-2 * checked :]).reshape(-1, 256, 4, 32).transpose(0, 3, 2, 1)
    folded = (cubes @ bits_of(host_images) & 1).reshape(-1, 128)
    inputs = bits_of(host_words[np.arange(count - checked, count) % PERIOD])
    mapped = inputs @ bits_of(host_images[:128]) & 1
    jobs = (
        ("fold", 128 << 10, (2 * count // 256, images), folded),
        ("map", 64 << 10, (count, PERIOD, images), mapped),
    )

    source = Path(__file__).with_suffix(".cu").read_text("utf-8")
    modules = {tables: Module(f"#define TABLES {tables}\n{source}") for tables in (0, 2, 4, 6, 8)}
    for module in modules.values():
        module.prefetch()
    for tables, module in modules.items():
        times = []
        for name, shared, args, expected in jobs:
            kernel, shared = module[name], shared if tables else 0
            blocks = kernel.resident_blocks(THREADS, shared)
            memory.fill(out, 0)
            time = milliseconds(partial(kernel, blocks, THREADS, out, words, *args, shared=shared))
            np.testing.assert_array_equal(bits_of(memory.download(out[-checked:])), expected)
            times.append(f"{name} {time:.3f} ms")
        print(f"{tables} of 8 warps on tables:", ", ".join(times))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 91 << 18)
