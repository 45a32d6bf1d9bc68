"""Times aggregating proofs of SHA-256 of 1 KiB, and verifying the result.

    python -m benchmarks.aggregation [--backend gpu] [--counts 2 16 1024] [--security 100 128]

Set BINIUS_THREADS=1 for one core. A time is of one whole call of `aggregate`, which includes
verifying the inner proofs and making the witness from them. The first call compiles the nodes'
circuits, and any kernels that are not cached. The warm time is the least of the later calls.
The largest count is also aggregated with `small=True`. The last row joins two aggregates, each of
two aggregates of two proofs, as a node high in a binary tree does. Every aggregate is verified,
with each digest expected, by its own key as read from bytes.
"""

import argparse
import hashlib
import os
import time
from functools import partial

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS

SHA256, MESSAGE_BYTES = BUILTINS["sha256"], 1024
HEADING = (
    "Proofs",
    "Bits",
    "First, ms",
    "Warm, ms",
    "Bytes",
    "Key's bytes",
    "Reading the key, ms",
    "Verifying first, ms",
    "Verifying warm, ms",
)


def timed(call, runs):
    """Every result, the first call's milliseconds, and the least of the others'."""
    results, times = [], []
    for _ in range(1 + runs):
        start = time.perf_counter()
        results.append(call())
        times.append(1e3 * (time.perf_counter() - start))
    return results, times[0], min(times[1:])


def measure(key, pairs, statements, expect, runs, **options):
    aggregates, first, warm = timed(partial(bn.aggregate, key, pairs, **options), runs)
    data = bn.aggregate_key(key, statements, aggregates[0]).to_bytes()
    (*_, own), _, reading = timed(partial(bn.AggregateKey.from_bytes, data), 1)
    verify = partial(bn.verify_aggregate, own, statements, expect=expect, security=key.security)
    _, *verifying = timed(partial(verify, aggregates[0]), 5)
    for combined in aggregates[1:]:
        verify(combined)
    return first, warm, max(map(len, aggregates)), len(data), reading, *verifying


def halves(key, pairs):
    """The two children of the top of a binary tree."""
    if len(pairs) == 2:
        return pairs
    parts = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    return [([each for each, _ in part], bn.aggregate(key, halves(key, part))) for part in parts]


def cases(key, pairs, counts):
    for count in counts:
        yield f"{count:,} to 1", pairs[:count], count, False
    yield f"{max(counts):,} to 1, small", pairs[: max(counts)], max(counts), True
    yield "2 aggregates to 1", halves(key, pairs[:8]), 8, False


def main(backend, counts, security, runs, workers):
    print("|", " | ".join(HEADING), "|\n|---|" + "--:|" * (len(HEADING) - 1))
    messages = [os.urandom(MESSAGE_BYTES) for _ in range(max(*counts, 8))]
    expect = [{"digest": hashlib.sha256(message).digest()} for message in messages]
    for bits in security:
        key = bn.VerifyingKey.of(SHA256, {"message": (MESSAGE_BYTES,)}, security=bits)
        tasks = ({"message": message} for message in messages)
        pairs = [tuple(each) for each in bn.prove_many(SHA256, tasks, backend="cpu", security=bits)]
        statements = [statement for statement, _ in pairs]
        for name, given, count, small in cases(key, pairs, counts):
            options = {"backend": backend, "workers": workers, "small": small}
            figures = measure(key, given, statements[:count], expect[:count], runs, **options)
            cells = " | ".join(f"{figure:,.0f}" for figure in figures)
            print(f"| {name} | {bits} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--counts", type=int, nargs="+", default=[2, 16, 1024])
    parser.add_argument("--security", type=int, nargs="+", default=[100, 128])
    parser.add_argument("--runs", type=int, default=3, help="warm calls, at least 1")
    parser.add_argument("--workers", type=int)
    main(**vars(parser.parse_args()))
