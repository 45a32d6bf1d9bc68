"""Times tracing, the first proof and its verification, for circuits that strain the frontend.

    python benchmarks/tracing.py [NAME ...]

Each circuit runs once on the CPU, in one process. Run it twice for times with kernels cached.
"""

import operator
import random
import sys
import time
from typing import Any

import numpy as np

import binius_py as bn
from binius_py.circuits import blake3, sha512

OPERATORS = (operator.add, operator.sub, operator.xor, operator.and_, operator.or_)


@bn.circuit
def flat(x: bn.Private[bn.u32]) -> dict[str, Any]:
    """100,000 random operations on single words, with no chips."""
    rng, words = random.Random(0), list(x)
    for _ in range(100_000):
        a, b = rng.choices(words[-64:], k=2)
        kind = rng.randrange(len(OPERATORS) + 2)
        if kind < len(OPERATORS):
            words.append(OPERATORS[kind](a, b if rng.random() < 0.8 else rng.getrandbits(32)))
        else:
            shift = rng.choice([bn.u32.rotl, operator.lshift, operator.rshift])
            words.append(shift(a, rng.randrange(1, 32)))
    return {"y": bn.stack(words[-8:])}


@bn.circuit
def hints(x: bn.Private[bn.u32]) -> dict[str, Any]:
    """2,000 separate hints."""
    total = x[0]
    for word in x:
        half = bn.hint(lambda v: v // 2, total, dtype=bn.u32)
        bn.assert_eq(half, total >> 1)
        total = half + word
    return {"y": total}


@bn.circuit
def shuffled(x: bn.Private[bn.u32]) -> dict[str, Any]:
    """2^20 words, wired by a random permutation."""
    y = x + 1
    return {"y": (y[np.random.default_rng(0).permutation(len(x))] & y).xor()}


@bn.circuit
def sha512_64k(x: bn.Private[bn.u8]) -> dict[str, Any]:
    """SHA-512 of 64 KiB."""
    return {"y": sha512(x)}


@bn.circuit
def blake3_16m(x: bn.Private[bn.u8]) -> dict[str, Any]:
    """BLAKE3 of 16 MiB."""
    return {"y": blake3(x)}


LENGTHS = {sha512_64k: 1 << 16, blake3_16m: 1 << 24, flat: 64, hints: 2000, shuffled: 1 << 20}


def main(names: list[str]) -> None:
    print(f"{'circuit':12} {'trace':>8} {'prove':>8} {'verify':>8} {'chips':>6} {'links':>6}")
    for circuit, length in LENGTHS.items():
        if names and circuit.name not in names:
            continue
        width = circuit.parameters[0].width
        x = np.random.default_rng(0).integers(2**width, size=length, dtype=f"u{width // 8}")
        times = [time.perf_counter()]
        system = circuit.compile({"x": x.shape}, {}).system
        times.append(time.perf_counter())
        statement, proof = bn.prove(circuit, {"x": x}, backend="cpu")
        times.append(time.perf_counter())
        bn.verify(circuit, statement, proof, shapes={"x": x.shape})
        times.append(time.perf_counter())
        seconds = " ".join(f"{t:7.3f}s" for t in np.diff(times))
        print(f"{circuit.name:12} {seconds} {len(system.chips):6} {len(system.links):6}")


if __name__ == "__main__":
    main(sys.argv[1:])
