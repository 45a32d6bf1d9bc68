"""Times the RISC-V machine, from an ELF file and its input to a proof, execution included.

    python -m benchmarks.machine [NAME ...] [--instructions 4194304] [--backend gpu] [--runs 3]
    python -m benchmarks.machine program.elf --input input.bin

A name is one of the programs in benchmarks/guests, which gets an input of about that many
instructions, and whose output is compared with Python's. The budget is the least that fits. A rate
counts the program's own instructions. The first proof compiles the circuit, and the other times are
the least of warm runs. Every proof is verified, with the key.
"""

import argparse
import time
from pathlib import Path

import binius_py as bn
from benchmarks.guests import WORKLOADS, source
from binius_py.vm import Program, build

COLUMNS = (
    *("Program", "Instructions", "Budget", "Segments", "First proof, s", "Prove, ms"),
    *("Million a second", "Verify, ms", "KB"),
)


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def measure(program, given, expected, settings, backend, runs):
    used = program.usage(given, **settings)
    inputs = {"input": given, "cycles": used.cycles, **settings}
    first, (statement, proof) = timed(bn.prove, program, inputs, backend=backend)
    warm = [timed(bn.prove, program, inputs, backend=backend) for _ in range(runs)]
    key = bn.VerifyingKey.of(program, statement, statement.constants)
    expect = {"output": expected or used.output}
    claims = [(statement, proof), *(claim for _, claim in warm)]
    verifying = min(timed(bn.verify, key, *claim, expect=expect)[0] for claim in claims)
    proving = min((seconds for seconds, _ in warm), default=first)
    return (
        *(program.name, f"{used.instructions:,}", f"{used.cycles:,}"),
        *(f"{statement.constants['segments']:,}", f"{first:.2f}", f"{1000 * proving:,.1f}"),
        f"{used.instructions / proving / 1e6:.2f}",
        *(f"{1000 * verifying:.1f}", f"{len(proof) / 1000:.0f}"),
    )


def case(name, options):
    """The program, its input, and the output if Python knows it."""
    if name in WORKLOADS:
        return Program(build([source(name)]), name), *WORKLOADS[name](options.instructions)
    return Program.from_file(name), options.input.read_bytes() if options.input else b"", None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--instructions", type=int, default=1 << 22)
    parser.add_argument("--input", type=Path)
    parser.add_argument("--memory", type=int)
    parser.add_argument("--segment-cycles", type=int)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    chosen = {name: getattr(options, name) for name in ("memory", "segment_cycles")}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    print("|", " | ".join(COLUMNS), "|")
    print("|---|" + "--:|" * (len(COLUMNS) - 1))
    for name in options.programs:
        cells = measure(*case(name, options), chosen, options.backend, options.runs)
        print("|", " | ".join(cells), "|", flush=True)
