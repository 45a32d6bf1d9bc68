"""Times whole proofs of look-ups, sorting, memory, sums by group and field products.

    BINIUS_THREADS=1 python -m benchmarks.gadgets [WORK ...] [--backend gpu] [--size 1048576]

Inputs are private and lie in the backend's own memory, and outputs are small. Each result is
compared with NumPy's or a loop's, each proof is verified with its key, and the committed bits are
held to a budget. A time is the least of some warm runs. `--growth` also proves a tenth of the work,
and fails if the whole takes over eleven times its time or its memory, which is what `prove` asks to
be free. `--phases` splits the time.
"""

import argparse
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np

import binius_py as bn
from binius_py.api.job import Job
from binius_py.api.resources import proving_bytes
from binius_py.cpu.runtime.threads import thread_count

RNG = np.random.default_rng(0)
GROUPS, SHOWN = 1000, 4
Column = bn.Private[Annotated[bn.u32, None]]
Elements = bn.Private[Annotated[bn.u64, None, 2]]


def words(shape: Any, below: int = 1 << 32, dtype: Any = np.uint32) -> Any:
    return RNG.integers(0, below, shape, dtype)


@bn.circuit
def reads(table: Column, index: Column) -> Any:
    return {"out": table[index][-SHOWN:]}


def reading(size: int) -> tuple[Any, Any]:
    table, index = words(size // 16), words(size, size // 16)
    return {"table": table, "index": index}, table[index[-SHOWN:]]


@bn.circuit
def sort(x: Column) -> Any:
    return {"out": bn.sort(x)[-SHOWN:]}


def sorting(size: int) -> tuple[Any, Any]:
    x = words(size)
    return {"x": x}, np.sort(x)[-SHOWN:]


def mix(address: Any, value: Any, mask: int) -> tuple[Any, Any, Any]:
    """Where to write, what to write, and where to read next."""
    total = address + value
    return total & mask, value ^ address, (total >> 16) & mask


@bn.chip
def mixer(address: bn.u32, value: bn.u32, mask: int) -> Any:
    return mix(address, value, mask)


@bn.circuit
def chain(cells: Column, steps: int) -> Any:
    memory = bn.Memory(cells)

    def step(address: Any, _: None) -> Any:
        target, value, following = mixer(address, memory.read(address), len(cells) - 1)
        memory.write(target, value)
        return following, None

    return {"out": bn.scan(step, bn.u32(0), length=steps)[0]}


def chaining(size: int) -> tuple[Any, Any]:
    cells = words(1 << size.bit_length() - 7)
    memory, address = cells.tolist(), 0
    for _ in range(size):
        target, memory[target], address = mix(address, memory[address], len(cells) - 1)
    return {"cells": cells, "steps": size}, address


@bn.circuit
def sums(group: Column, amount: Column) -> Any:
    return {"out": bn.bincount(group, amount, length=GROUPS)}


def summing(size: int) -> tuple[Any, Any]:
    group, amount, totals = words(size, GROUPS), words(size), np.zeros(GROUPS, np.uint64)
    np.add.at(totals, group, amount.astype(np.uint64))
    return {"group": group, "amount": amount}, totals


@bn.circuit
def products(x: Elements, y: Elements) -> Any:
    return {"out": bn.field_mul(x, y)[-1]}


def multiplying(size: int) -> tuple[Any, Any]:
    x, y = words((2, size, 2), 1 << 64, np.uint64)
    a, b, product = *(int.from_bytes(each[-1].tobytes(), "little") for each in (x, y)), 0
    for bit in range(128):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ (a >> 127) * (1 << 128 | 0x87)
    return {"x": x, "y": y}, np.array([product % 2**64, product >> 64], np.uint64)


class Work(NamedTuple):
    circuit: bn.Circuit
    example: Callable[[int], tuple[Any, Any]]
    budget: int  # committed bits for each of
    units: int = 1  # so many things in each unit of size


WORK = {
    "reads": Work(reads, reading, 200),
    "sort": Work(sort, sorting, 200),
    "chain": Work(chain, chaining, 300, units=2),
    "sums": Work(sums, summing, 500),
    "products": Work(products, multiplying, 384),
}


def least_ms(work: Callable[[], object], runs: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(runs):
        start = clock()
        work()
        times.append(clock() - start)
    return 1e3 * min(times)


def measure(name: str, size: int, options: Any) -> tuple[float, int]:
    """Prints a line, and gives the proof's milliseconds and bytes of memory."""
    circuit, example, budget, units = WORK[name]
    inputs, expected = example(size)
    if options.backend == "gpu":
        from binius_py.gpu.runtime.memory import upload

        inputs = {k: v if isinstance(v, int) else upload(v) for k, v in inputs.items()}
    # On one core, the processor's time does not count what other programs take.
    alone = options.backend == "cpu" and thread_count() == 1
    clock = time.process_time if alone else time.perf_counter
    marks: list[list[tuple[str, float]]] = []

    def prove() -> tuple[bn.Statement, bytes]:
        def mark(phase: str) -> None:
            marks[-1].append((phase, clock()))

        marks.append([])
        made = bn.prove(circuit, inputs, backend=options.backend, on_phase=mark)
        mark("")
        return made

    statement, proof = prove()
    if not np.array_equal(statement.outputs["out"], expected):
        raise SystemExit(f"{name} gave a wrong result")
    # Padding rows, the blinding table and the rows that show the output are not the work's.
    chips = bn.stats(circuit, inputs).chips
    own = [chip for chip in chips if chip.name not in FIXED]
    bits = sum(c.committed_bits * c.rows // (c.rows + c.padding_rows) for c in own) / (size * units)
    if bits > budget:
        raise SystemExit(f"{name} commits {bits:.0f} bits for each, and may commit {budget}")
    stored = bn.VerifyingKey.of(circuit, statement).to_bytes()
    key = bn.VerifyingKey.from_bytes(stored)
    proving = least_ms(prove, options.runs, clock)
    verifying = least_ms(lambda: bn.verify(key, statement, proof), 1 + options.runs, clock)
    room = proving_bytes(options.backend, Job.of(circuit, inputs))
    figures = bits, proving, verifying, len(proof) / 1e3, len(stored) / 1e3, room / 1e6
    print(f"{name:9}{size:10,}" + "".join(f"{each:11.1f}" for each in figures), flush=True)
    if options.phases:
        best = min(marks, key=lambda run: run[-1][1] - run[0][1])
        print("   ", ", ".join(f"{a} {1e3 * (t - s):.1f}" for (a, s), (_, t) in pairwise(best)))
    return proving, room


FIXED = ("blinding", "identity (built in)")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=list(WORK), help=", ".join(WORK))
    parser.add_argument("--backend", default="cpu", choices=["cpu", "gpu"])
    parser.add_argument("--size", type=int, default=1 << 20)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--phases", action="store_true")
    arguments = parser.parse_args()
    titles = "bits each", "prove ms", "verify ms", "proof KB", "key KB", "memory MB"
    print(f"{'':9}{'size':>10}" + "".join(f"{title:>11}" for title in titles))
    too_steep = []
    for each in arguments.work:
        tenth = measure(each, arguments.size // 10, arguments) if arguments.growth else None
        whole = measure(each, arguments.size, arguments)
        if tenth:
            slower, larger = (a / b for a, b in zip(whole, tenth, strict=True))
            print(f"    {slower:.1f} times the time, and {larger:.1f} times the memory")
            too_steep += [each] * (max(slower, larger) > 11)
    if too_steep:
        raise SystemExit(f"ten times the work takes over eleven times as much: {too_steep}")
