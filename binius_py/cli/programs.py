"""What the commands say of a RISC-V program, beyond what they say of any circuit."""

from collections.abc import Iterator, Mapping
from typing import Any

from binius_py.cli import console
from binius_py.core.definition import Definition

_SHOWN_LINES = 50

Report = tuple[dict[str, Any], list[str]]


def describe_run(circuit: Definition, values: Mapping[str, Any]) -> Report:
    """Nothing, unless the circuit is a program."""
    from binius_py.vm import Program

    if not isinstance(circuit, Program):
        return {}, []
    used = circuit.usage(**{name: value for name, value in values.items() if name != "cycles"})
    needs = f"ran {used.instructions:,} instructions; a proof needs cycles={used.cycles} or more"
    document = {"instructions": used.instructions, "cycles": used.cycles}
    return document, [*_text_lines(used.output), needs]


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
