"""Times binius_py.ntt, and checks every result that it times.

    python benchmarks/ntt.py gpu [--json FILE]    whole calls on CuPy arrays, waited for
    python benchmarks/ntt.py cpu [--json FILE]
    python benchmarks/ntt.py plot FILE IMAGE      time against size, from such a file

A figure is the median of warm calls, by the host's clock. Beside it is the mean of calls in a row,
with one wait at the end, which on a GPU hides Python's time behind the kernels'.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from binius_py import field as gf
from binius_py import ntt
from binius_py.core.domains import NAMES, get_field

SECONDS_PER_FIGURE = 0.05


class Bench:
    def __init__(self, backend: str) -> None:
        self.backend, self.rows = backend, dict[str, float]()
        self.place: Callable[[Any], Any] = np.asarray
        self.wait: Callable[[], None] = lambda: None
        self.copy_to: Callable[[Any, Any], None] = np.copyto
        if backend == "gpu":
            import cupy

            from binius_py.gpu.runtime import memory

            self.copy_to = memory.copy
            self.place, self.wait = cupy.asarray, cupy.cuda.get_current_stream().synchronize

    def time(self, label: str, call: Callable[[], Any], butterflies: int = 0) -> Any:
        result, times = call(), []
        self.wait()
        while len(times) < 5 or sum(times) < SECONDS_PER_FIGURE:
            start = time.perf_counter()
            call()
            self.wait()
            times.append(time.perf_counter() - start)
        self.rows[label] = ms = 1e3 * statistics.median(times)
        start = time.perf_counter()
        for _ in times:
            call()
        self.wait()
        queued = 1e3 * (time.perf_counter() - start) / len(times)
        rate = f"{butterflies / queued / 1e6:9.2f} G butterflies/s" if butterflies else ""
        print(f"{label:44}{ms:9.4f} ms, in a row{queued:9.4f} ms{rate}", flush=True)
        return result

    def encode(
        self, name: str, rows: int, log_n: int, log_inv_rate: int = 0, host: bool = False
    ) -> None:
        x = random_elements(name, rows, 1 << log_n)
        label = f"{name} {rows} x 2^{log_n}" + f" at rate 1/{1 << log_inv_rate}" * (
            log_inv_rate > 0
        )
        given = x if host else self.place(x)
        call = partial(ntt.encode, given, log_inv_rate, name, backend=self.backend)
        butterflies = rows * log_n << log_n + log_inv_rate - 1
        codeword = self.time(label + ", NumPy to NumPy" * host, call, butterflies)
        # The CPU interpolates the last row's last coset.
        values, coset = codeword[-1, -(1 << log_n) :], (1 << log_inv_rate) - 1
        message = ntt.inverse(on_host(values), name, coset=coset, backend="cpu")
        assert np.array_equal(message, x[-1]), label

    def inverse(self, name: str, log_n: int) -> None:
        x = random_elements(name, 1 << log_n)
        call = partial(ntt.inverse, self.place(x), name, backend=self.backend)
        message = self.time(f"{name} inverse 2^{log_n}", call, log_n << log_n - 1)
        assert np.array_equal(ntt.forward(on_host(message), name, backend="cpu"), x)

    def convert(self, name: str, log_n: int) -> None:
        x = random_elements(name, 1 << log_n)
        call = partial(ntt.to_monomial, self.place(x), name, backend=self.backend)
        monomial = self.time(f"{name} to_monomial 2^{log_n}", call)
        call = partial(ntt.from_monomial, monomial, name, backend=self.backend)
        assert np.array_equal(on_host(self.time(f"{name} from_monomial 2^{log_n}", call)), x)
        # Every X_i from 2 on is zero at the point 1.
        assert np.array_equal(np.bitwise_xor.reduce(on_host(monomial)), x[0] ^ x[1])

    def polymul(self, *log_degrees: int) -> None:
        a, b = (random_elements("ghash128", (1 << log) + 1) for log in log_degrees)
        b = b[::-1].copy()
        call = partial(ntt.polymul, self.place(a), self.place(b), backend=self.backend)
        label = "ghash128 polymul, degrees 2^{} and 2^{}".format(*log_degrees)
        product = on_host(self.time(label, call))
        assert value_at_a_point(product) == value_at_a_point(a) * value_at_a_point(b)

    def arithmetic(self, name: str, log_n: int) -> None:
        x, options = self.place(random_elements(name, 1 << log_n) | 1), {"backend": self.backend}
        inverse = self.time(f"{name} invert 2^{log_n}", partial(gf.invert, x, name, **options))
        call = partial(gf.multiply, x, inverse, name, **options)
        product = on_host(self.time(f"{name} multiply 2^{log_n}", call))
        assert (product == gf.from_ints(1, name)).all()

    def copy(self, log_bytes: int) -> None:
        """The floor: each byte read once and written once."""
        source, target = (self.place(np.ones(1 << log_bytes, np.uint8)) for _ in range(2))
        self.time(f"copy of 2^{log_bytes} bytes", partial(self.copy_to, target, source))


def on_host(array: Any) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.get()


def random_elements(name: str, *shape: int) -> np.ndarray:
    field = get_field(name)
    words = np.random.PCG64(1).random_raw(-(-np.prod(shape) * field.bits // 64))
    return words.view(field.dtype).reshape(*shape, *field.element_shape)


def value_at_a_point(coefficients: np.ndarray) -> gf.FieldArray:
    padding = (1 << len(coefficients).bit_length()) - len(coefficients)
    rest = gf.array(np.pad(coefficients, [(0, padding), (0, 0)]), backend="cpu")
    point = gf.array(3**80, backend="cpu")
    while len(rest) > 1:
        rest, point = rest[::2] + rest[1::2] * point, point * point
    return rest[0]


def measure(backend: str) -> dict[str, float]:
    bench, largest = Bench(backend), 28 if backend == "gpu" else 24
    for log_n in range(10, largest + 1, 2):
        bench.encode("tower32", 1, log_n)
        bench.copy(log_n + 2)
    bench.encode("tower32", 4096, 12)
    bench.inverse("tower32", 24)
    for name in NAMES:
        log_n = min(get_field(name).bits, largest - 4)
        if name != "tower32":
            bench.encode(name, 1 << largest - 4 - log_n, log_n)
    if backend == "gpu":
        bench.encode("tower32", 1, 24, 2)
        bench.encode("tower32", 1, 24, host=True)
        bench.encode("ghash128", 64, 19, 1)
        for name in ("ghash128", "tower64", "tower128"):
            bench.encode(name, 4096, 12)
    for name in ("ghash128", "tower64", "tower128"):
        bench.encode(name, 1, 22)
    log_n = 24 if backend == "gpu" else 22
    for log_degrees in (16, 16), (20, 20), (log_n - 2, 1):
        bench.polymul(*log_degrees)
    for name in ("ghash128", "tower32"):
        bench.convert(name, log_n)
    for name in ("ghash128", "tower32", "tower128"):
        bench.arithmetic(name, log_n)
    return bench.rows


def plot(rows: dict[str, float], image: Path) -> None:
    """binius-gpu's line is drawn if the file has its times, as "binius-gpu 2^10" and so on."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for legend, label, style in (
        ("binius-gpu, kernels only", lambda n: f"binius-gpu 2^{n}", "s-C1"),
        ("binius-py, whole call", lambda n: f"tower32 1 x 2^{n}", "o-C0"),
        ("memory floor: one copy", lambda n: f"copy of 2^{n + 2} bytes", "--C7"),
    ):
        if sizes := [n for n in range(40) if label(n) in rows]:
            axes.semilogy(sizes, [rows[label(n)] for n in sizes], style, label=legend)
            axes.set_xticks(sizes, [f"$2^{{{n}}}$" for n in sizes])
    axes.set(xlabel="points", ylabel="milliseconds", title="Forward additive NTT over tower32")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(image, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times binius_py.ntt.")
    commands = parser.add_subparsers(dest="command", required=True)
    for backend in ("gpu", "cpu"):
        commands.add_parser(backend).add_argument("--json", type=Path)
    plotting = commands.add_parser("plot")
    plotting.add_argument("json", type=Path)
    plotting.add_argument("image", type=Path)
    options = parser.parse_args()
    if options.command == "plot":
        plot(json.loads(options.json.read_text()), options.image)
        return
    rows = {label: round(ms, 4) for label, ms in measure(options.command).items()}
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
