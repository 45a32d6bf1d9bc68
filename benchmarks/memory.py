"""Compares the memory that `prove` asks to be free with the most that it then takes, on the CPU.

    python -m benchmarks.memory [SHAPE ...] [--scale 0.25]

Each shape is proved in a new process, after a small proof has loaded the kernels. "compiling" is
the peak before the guard is asked. "measured" is the peak of resident memory after that, less what
was resident then. The last column has the peak of both for each committed byte. Needs Linux.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np

import binius_py as bn
from binius_py.api import resources
from binius_py.api.job import Job
from binius_py.circuits.builtins import BUILTINS
from binius_py.core import field
from binius_py.protocol.plan import plan_of

MIB = 1 << 20


@bn.chip
def mix(x: bn.u32, k: bn.u32) -> bn.u32:
    return (x + k).rotl(7) ^ (x & k)


def chained(x: Any) -> Any:
    return bn.scan(lambda last, k: (mix(last, k), None), bn.u32(1), x)[0]


def two_chips(x: Any) -> Any:
    return bn.scan(lambda last, k: (mix(mix(last, k), k) * k, None), bn.u32(1), x)[0]


def batch_of_chains(x: Any) -> Any:
    rows = x.reshape(-1, 4)
    return bn.scan(lambda last, k: (mix(last, k), None), rows[0], rows)[0]


def nested(x: Any) -> Any:
    def inner(last: Any, keys: Any) -> Any:
        return bn.scan(lambda word, k: (mix(word, k), None), last, keys)[0], None

    return bn.scan(inner, bn.u32(1), x.reshape(-1, 4))[0]


def shift_register(x: Any) -> Any:
    def step(words: Any, k: Any) -> Any:
        return bn.concatenate([words[1:], mix(words[0], k)[None]]), None

    return bn.scan(step, x[:16], x)[0]


def hinted(x: Any) -> Any:
    half = bn.hint(lambda words: words >> 1, x, dtype=bn.u32, shape=x.shape)
    bn.assert_eq(half, x >> 1)
    return mix(half, x)[0]


def gathered(x: Any) -> Any:
    y = mix(x, x)
    return mix(y, y[np.random.default_rng(0).permutation(len(x))])[0]


def transposed(x: Any) -> Any:
    y = mix(x, x)
    return mix(y, y.reshape(-1, 1024).T.reshape(-1))[0]


def unrolled(x: Any) -> Any:
    last = x[0]
    for k in x:
        last = mix(last, k)
    return last


def one_wide_row(x: Any) -> Any:
    x = x[::64]

    @bn.chip
    def products(words: Annotated[bn.u32, len(x)]) -> bn.u32:
        return (words * words[::-1]).sum().astype(bn.u32)

    return products(x)


def squared(x: Any) -> Any:
    elements = x.reshape(-1, 4).view(bn.u64)
    return bn.field_mul(elements, elements)[0]


def of_words(function: Callable[[Any], Any], count: int) -> Callable[[float], tuple[Any, Any]]:
    def traced(x: bn.Private[Annotated[bn.u32, None]]) -> Any:
        return {"y": function(x)}

    circuit = bn.circuit(traced)
    return lambda scale: (circuit, {"x": np.arange(_size(count, scale), dtype=np.uint32)})


def of_bytes(name: str, count: int) -> Callable[[float], tuple[Any, Any]]:
    return lambda scale: (BUILTINS[name], {"message": np.ones(_size(count, scale), np.uint8)})


def _size(count: int, scale: float) -> int:
    return 1024 * max(round(count * scale / 1024), 1)


SHAPES = {
    "chained": of_words(chained, 5_000_000),
    "two_chips": of_words(two_chips, 300_000),
    "batch_of_chains": of_words(batch_of_chains, 3_000_000),
    "nested": of_words(nested, 1 << 21),
    "shift_register": of_words(shift_register, 2_500_000),
    "batch": of_words(lambda x: mix(x, x)[0], 4_400_000),
    "public_outputs": of_words(lambda x: mix(x, x), 1 << 22),
    "reduced": of_words(lambda x: (x + x[::-1]).sum(), 1 << 23),
    "hinted": of_words(hinted, 1 << 21),
    "gathered": of_words(gathered, 1 << 20),
    "transposed": of_words(transposed, 1_500_000),
    "unrolled": of_words(unrolled, 1 << 15),
    "one_wide_row": of_words(one_wide_row, 1 << 17),
    "looked_up": of_words(lambda x: x[x][0], 1 << 19),
    "sorted": of_words(lambda x: bn.sort(x)[0], 1 << 20),
    "written": of_words(lambda x: bn.Memory(x).write(x, x) or x[0], 1 << 19),
    "field_products": of_words(squared, 1 << 21),
    "blake3": of_bytes("blake3", 3 << 20),
    "sha256": of_bytes("sha256", 1 << 20),
    "keccak256": of_bytes("keccak256", 1_100_000),
}


def _status(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_during(work: Callable[[], object]) -> tuple[int, int]:
    """The resident bytes before, and the most during it."""
    Path("/proc/self/clear_refs").write_text("5")
    before = _status("VmRSS")
    work()
    return before, _status("VmHWM")


def measure(name: str, scale: float) -> str:
    bn.prove(*SHAPES[name](0), backend="cpu")
    circuit, inputs = SHAPES[name](scale)
    start, compiling = peak_during(lambda: resources.proving_bytes("cpu", Job.of(circuit, inputs)))
    job = Job.of(circuit, inputs)
    predicted = resources.proving_bytes("cpu", job)
    before, peak = peak_during(lambda: bn.prove(circuit, inputs, backend="cpu"))
    committed = field.BYTES * plan_of(job.compiled.system).layout.size
    sizes = committed, compiling - start, predicted, peak - before
    ratios = predicted / max(peak - before, 1), (max(peak, compiling) - start) / committed
    return (
        f"{name:16}"
        + "".join(f"{size / MIB:11.0f}" for size in sizes)
        + "".join(f"{ratio:9.2f}" for ratio in ratios)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies each shape's size")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        print(measure(options.shapes[0], options.scale))
    else:
        sizes = "".join(
            f"{title:>11}" for title in ("committed", "compiling", "predicted", "measured")
        )
        print(f"{'MiB':16}{sizes}{'ratio':>9}{'per byte':>9}", flush=True)
        for shape in options.shapes or SHAPES:
            arguments = shape, "--scale", str(options.scale), "--here"
            subprocess.run([sys.executable, "-m", "benchmarks.memory", *arguments], check=True)
