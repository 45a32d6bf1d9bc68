"""`Program`: an ELF file as a circuit."""

import codecs
import functools
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from binius_py.core import limits
from binius_py.core.errors import InputError
from binius_py.core.text import escaped
from binius_py.core.values import as_bytes, input_words
from binius_py.core.word_types import BYTE
from binius_py.files.chain import is_chain
from binius_py.files.key import VerifyingKey
from binius_py.files.shapes import Shapes
from binius_py.frontend import Circuit, Compiled, Private, u8, u32
from binius_py.vm import budgets, elf, segments
from binius_py.vm.budgets import SEGMENT_CYCLES
from binius_py.vm.circuit import prove_run
from binius_py.vm.execution import MOST_OUTPUT_BYTES, Execution
from binius_py.vm.joining import Segments, chain_key
from binius_py.vm.machine import MEMORY, STACK, Machine
from binius_py.vm.shape import Shape
from binius_py.vm.witness import output_words, whole_trace


class Usage(NamedTuple):
    instructions: int
    """The program's own, without those that serve its calls."""
    cycles: int
    """The least budget that fits, as every larger one does."""
    output: bytes


class Program(Circuit):
    """A static RV32IM executable. A proof shows that, on some private `input`, it wrote `output`
    and exited with 0.

    `cycles` is the public budget. `memory` and `stack` are bytes. A budget of more than twice
    `segment_cycles` is proved in segments of that many.
    """

    def __init__(self, data: bytes, name: str = "program") -> None:
        self._data = as_bytes("ELF file", data)
        self._image = elf.load(self._data)
        super().__init__(_circuit_of(self._image), prepare=self._prepare, simulate=self._simulate)
        self.name = name

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> "Program":
        with open(path, "rb") as file:
            return cls(file.read(elf.MAX_BYTES + 1), Path(path).stem)

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self._data, self.name)

    def usage(
        self,
        input: Any = b"",
        *,
        cycles: int = 0,
        memory: int = MEMORY,
        stack: int = STACK,
        segment_cycles: int = SEGMENT_CYCLES,
        show_values: bool = False,
    ) -> Usage:
        """Runs the program to find what it needs. `cycles` can only raise the bound on that run."""
        start = self._starter(input_words("input", input, BYTE), memory, stack, show_values)
        run, needed = budgets.least_budget(start, segment_cycles, cycles)
        return Usage(run.instructions, needed, run.output.tobytes())

    def compile(self, shapes: Shapes, constants: Mapping[str, int]) -> Compiled:
        """The private shape follows from the constants, and may be left out."""
        names = [p.name for p in self.parameters if p.kind == "constant"]
        values = {"memory": MEMORY, "stack": STACK, **constants}
        if "cycles" in values:
            values.setdefault("segments", budgets.segments_for(values["cycles"], SEGMENT_CYCLES))
        if missing := [name for name in names if name not in values]:
            raise InputError(f"a program's circuit needs the constant {missing[0]!r}")
        _, shape = _shaped(self._image, *(values[name] for name in names))
        if shapes.get("trace", (shape.size,)) != (shape.size,):
            raise InputError(f"the trace of this program must have the shape ({shape.size},)")
        return super().compile({**shapes, "trace": (shape.size,)}, values)

    def whole_key(self, key: VerifyingKey) -> VerifyingKey:
        return chain_key(key) if is_chain(key.system.interface) else key

    def _starter(
        self, data: Any, memory: int, stack: int, show_values: bool
    ) -> Callable[..., Execution]:
        limits.check(data.size, (1 << 32) - 1, "bytes of input")
        machine = _machine(self._image, memory, stack)
        return functools.partial(
            Execution, machine, data.ravel(), self._image if show_values else None
        )

    def _prepare(
        self,
        input: Private[u8] = b"",  # type: ignore[assignment]
        cycles: int = 0,
        memory: int = MEMORY,
        stack: int = STACK,
        segment_cycles: int = SEGMENT_CYCLES,
        *,
        show_values: bool,
    ) -> Any:
        start = self._starter(input, memory, stack, show_values)
        if not cycles:
            _, needed = budgets.least_budget(start, segment_cycles)
            raise InputError(
                f"this run needs a budget of at least cycles={needed}. The budget that you give "
                "will be public, so choose one that fits every input that you mean to hide among"
            )
        count = budgets.segments_for(cycles, segment_cycles)
        constants = {"cycles": cycles, "segments": count, "memory": memory, "stack": stack}
        if count > 1:
            return self._chain(start, constants, segment_cycles)
        run = start()
        found = whole_trace(run, budgets.rows_for(cycles, count))
        if found is None:
            raise budgets.spent(run, cycles)
        return {"trace": found[0], "output_bytes": found[1], **constants}

    def _chain(self, start: budgets.Start, constants: dict[str, int], rows: int) -> Segments:
        budgets.rows_for(constants["cycles"], constants["segments"])  # before the long run
        run = start()
        budgets.run_segments(run, constants["cycles"], rows, constants["segments"])
        constants, output = {**constants, "output_bytes": len(run.output)}, output_words(run)
        _, shape = _shaped(self._image, **constants)

        def tasks() -> Iterator[dict[str, Any]]:
            return segments.tasks(start(), shape, output, constants)

        return Segments({}, constants, {"output": run.output}, _Segment(self), tasks)

    def _simulate(
        self,
        input: Any,
        cycles: int,
        memory: int,
        stack: int,
        segment_cycles: int,
        show_values: bool,
    ) -> dict[str, Any]:
        run = self._starter(input, memory, stack, show_values)(_logger())
        budgets.require_fit(run, cycles, segment_cycles)
        return {"output": run.output}


class _Segment(Circuit):
    """The program's circuit, whose arguments are the state that a segment starts from."""

    def __init__(self, program: Program) -> None:
        prepare = segments.preparer(functools.partial(_shaped, program._image))
        super().__init__(program.function, prepare=prepare)
        self._program = program

    def __reduce__(self) -> tuple[Any, ...]:
        return _Segment, (self._program,)

    def compile(self, shapes: Shapes, constants: Mapping[str, int]) -> Compiled:
        return self._program.compile(shapes, constants)


_machine = functools.lru_cache(8)(Machine)


def _shaped(
    image: elf.Image, cycles: int, segments: int, output_bytes: int, memory: int, stack: int
) -> tuple[Machine, Shape]:
    if not 0 <= output_bytes <= MOST_OUTPUT_BYTES:
        raise InputError(f"a program's output has from 0 to {MOST_OUTPUT_BYTES:,} bytes")
    machine, rows = _machine(image, memory, stack), budgets.rows_for(cycles, segments)
    return machine, Shape(machine, rows, output_bytes, segmented=segments > 1)


def _circuit_of(image: elf.Image) -> Callable[..., Any]:
    def program(
        trace: Private[Annotated[u32, None]],
        cycles: int,
        segments: int,
        output_bytes: int,
        memory: int = MEMORY,
        stack: int = STACK,
    ) -> dict[str, Any]:
        return prove_run(*_shaped(image, cycles, segments, output_bytes, memory, stack), trace)

    return program


def _logger() -> Callable[[bytes], None]:
    """Shows descriptor 2 as text, which cannot steer a terminal."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def log(data: bytes) -> None:
        sys.stderr.write(escaped(decoder.decode(data), kept="\n\t"))

    return log
