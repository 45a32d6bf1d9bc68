"""Times the verifier as circuits grow, and on the largest false statements for the built-ins.

    python -m benchmarks.verifying sizes [--backend gpu] [--most BYTES]
    python -m benchmarks.verifying false [NAME ...]

A first verification, which compiles the circuit, is timed in a new process with warm kernels.
"""

import argparse
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any
from unittest import mock

import numpy as np

import binius_py as bn
from benchmarks.memory import peak_during
from binius_py.circuits.builtins import BUILTINS
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.formats.versions import fingerprint
from binius_py.protocol.plan import plan_of
from binius_py.protocol.prover import choose_levels

LONGEST_FILE = 1 << 22
"""Reading a longer statement would take more than the refusal does."""


@bn.circuit
def total(message: bn.Private[Annotated[bn.u8, None]]) -> dict[str, Any]:
    x, y = message.view(bn.u32).reshape(2, -1)
    return {"total": (x + y).sum()}


CIRCUITS = BUILTINS | {"total": total}


def in_new_process(work: Any, *args: Any) -> Any:
    warm = bn.prove(total, {"message": bytes(64)}, backend="cpu")
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, verify_times, ("total", *warm)) as pool:
        return pool.submit(work, *args).result()


def verify_times(name: str, statement: bn.Statement, proof: bytes) -> tuple[float, float]:
    """The first, and the least of some more."""
    times = []
    for _ in range(10):
        start = time.perf_counter()
        bn.verify(CIRCUITS[name], statement, proof)
        times.append(time.perf_counter() - start)
    return times[0], min(times[1:])


def sizes(backend: str, most: int) -> None:
    print(
        f"{'':8}{'bytes':>12}{'first ms':>10}{'again ms':>10}{'key bytes':>11}{'proof bytes':>13}"
    )
    hashed = [(name, 1 << n) for name in ("sha256", "blake3") for n in (16, 21, 26)]
    for name, length in [*hashed, ("total", 1 << 16), ("total", 1 << 25)]:
        if length <= most:
            message = np.random.default_rng(0).integers(0, 256, length, np.uint8)
            statement, proof = bn.prove(CIRCUITS[name], {"message": message}, backend=backend)
            first, again = in_new_process(verify_times, name, statement, proof)
            key = bn.VerifyingKey.of(CIRCUITS[name], statement).to_bytes()
            times = f"{1e3 * first:10.1f}{1e3 * again:10.2f}"
            print(f"{name:8}{length:12,}{times}{len(key):11,}{len(proof):13,}", flush=True)


def large_statements(circuit: bn.Circuit) -> Iterator[bn.Statement]:
    """Short files that name large shapes: long rows, many rows, and many axes. Public inputs stay
    small, since the file holds them.
    """
    odd = [(1 << n) - 1 for n in range(2, 33, 3)]
    choices = [((), n) for n in odd] + [((n,), 65) for n in odd] + [((n, n), n) for n in odd[:4]]
    choices += [((3,) * 14, 65), *(((), 1 << n) for n in (16, 22, 26))]
    for leading, length in choices:
        private, public, constants = {}, {}, {}
        for parameter in circuit.parameters:
            name, kind, pattern = parameter.name, parameter.kind, parameter.shape
            if kind == "constant":
                is_depth = circuit.name == "merkle_root"
                constants[name] = length.bit_length() - 1 if is_depth else length
                continue
            free = ((), 3) if kind == "public" else (leading, length)
            parts = [free[0] if n is ... else (free[1] if n is None else n,) for n in pattern]
            shape = sum(parts, ())
            if kind == "public":
                public[name] = np.zeros(shape, parameter.word.dtype)
            else:
                private[name] = shape
        yield bn.Statement("0" * 64, constants, private, public, {})


def refuse(circuit: bn.Circuit, statement: bn.Statement) -> None:
    """If the circuit compiles, the statement gets its fingerprint, and the proof has fit levels and
    then zeros. Nonces go unchecked, since a dishonest prover could find them.
    """
    try:
        system = circuit.system(statement.shapes, statement.constants)
        terms = Terms.of(circuit, system.interface, statement.version, statement.security)
        digest = fingerprint(system, terms).hex()
        levels = choose_levels(plan_of(system), terms)
    except (bn.CircuitError, bn.InputError):
        return
    if system.interface.statement_size > LONGEST_FILE:
        return
    outputs = {s.name: np.zeros(s.shape, s.word.dtype) for s in system.interface.outputs}
    statement = replace(statement, fingerprint=digest, outputs=outputs)
    proof = FORMAT.header + FORMAT.write_levels(levels) + bytes(1 << 19)
    with mock.patch.object(VerifierChannel, "_work"), suppress(bn.InvalidProof):
        bn.verify(
            circuit, statement, proof, expect=outputs | statement.public | statement.constants
        )
        raise SystemExit(f"{circuit.name} accepted a false statement")


def refusal_cost(name: str) -> str:
    circuit, times = BUILTINS[name], []

    def refuse_all() -> None:
        for statement in {s.to_json(): s for s in large_statements(circuit)}.values():
            start = time.process_time()
            refuse(circuit, statement)
            times.append((time.process_time() - start, str(statement.shapes)))

    before, peak = peak_during(refuse_all)
    seconds, shapes = max(times)
    return f"{name:18}{seconds:7.2f} s{(peak - before) / 1e6:7.0f} MB  {shapes[:70]}"


def false(names: list[str]) -> None:
    for name in names or BUILTINS:
        print(in_new_process(refusal_cost, name), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["sizes", "false"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--most", type=int, default=1 << 26, help="the longest message")
    options = parser.parse_args()
    if options.what == "sizes":
        sizes(options.backend, options.most)
    else:
        false(options.names)
