"""What the commands say of a RISC-V program, beyond what they say of any circuit."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeGuard

from binius_py.cli import console

if TYPE_CHECKING:
    from binius_py.frontend import Circuit
    from binius_py.vm import Program

_SHOWN_LINES = 50

Report = tuple[dict[str, Any], list[str]]


def is_program(circuit: "Circuit") -> TypeGuard["Program"]:
    """An ordinary circuit is settled without importing the machine."""
    from binius_py import vm

    return circuit.simulate is not None and isinstance(circuit, vm.Program)


def describe_run(circuit: "Circuit", values: Mapping[str, Any]) -> Report:
    """Nothing, unless the circuit is a program."""
    if not is_program(circuit):
        return {}, []
    used = circuit.usage(**values)
    needs = f"ran {used.instructions:,} instructions; a proof needs cycles={used.cycles} or more"
    document = {"instructions": used.instructions, "cycles": used.cycles}
    return document, [*_text_lines(used.output), needs]


def describe_segments(circuit: "Circuit", values: Mapping[str, Any]) -> Report:
    """What `stats` adds for a program."""
    if not is_program(circuit):
        return {}, []
    from binius_py.vm.budgets import SEGMENT_CYCLES, segments_for

    count = segments_for(values["cycles"], values.get("segment_cycles", SEGMENT_CYCLES))
    lines = [f"segments     {count:,}, each as above, and aggregated into one proof"]
    return {"segments": count}, lines if count > 1 else []


def _text_lines(output: bytes) -> Iterator[str]:
    """Only if all of it is plain text."""
    lines = output.decode(errors="surrogateescape").expandtabs().splitlines()
    if all(line.isprintable() for line in lines):
        yield from (f"  | {line}" for line in lines[:_SHOWN_LINES])
        if len(lines) > _SHOWN_LINES:
            yield f"  and {len(lines) - _SHOWN_LINES:,} more lines"


def describe_program(data: bytes) -> Report:
    from binius_py.vm import elf

    image = elf.load(data)
    segments = [
        {
            "address": s.address,
            "data_bytes": len(s.data),
            "memory_bytes": s.size,
            "access": "r" + "-w"[s.writable] + "-x"[s.executable],
        }
        for s in image.segments
    ]
    rows = [(f"{first:#010x}", *rest) for first, *rest in map(dict.values, segments)]
    lines = [f"RV32IM program, {len(data):,} bytes, which starts at {image.entry:#x}"]
    lines += console.table([("address", "bytes in the file", "in memory", "access"), *rows])
    return {
        "kind": "program",
        "bytes": len(data),
        "entry": image.entry,
        "segments": segments,
    }, lines
