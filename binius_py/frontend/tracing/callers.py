"""What the user's code does next with a value, read from its bytecode.

Python tells an object nothing when a statement throws it away, or when its length bounds a loop.
Bytecode that is not recognised here counts as harmless, so a new Python can only miss a mistake.
"""

import dis
import sys
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple

_PACKAGE = str(Path(__file__).parents[2] / "_")[:-1]
_FILLERS = ("PRECALL", "EXTENDED_ARG", "NOP")


class Instruction(NamedTuple):
    """An instruction of the user's code that is running."""

    code: CodeType
    offset: int

    def _ahead(self, count: int) -> list[dis.Instruction]:
        """This instruction, and those after it."""
        instructions, numbers = _disassemble(self.code)
        first = numbers[self.offset]
        return instructions[first : first + count]

    @property
    def lines(self) -> tuple[tuple[str, int], ...]:
        line = next(line for _, stop, line in self.code.co_lines() if self.offset < stop)
        return ((self.code.co_filename, line or self.code.co_firstlineno),)

    def discards(self) -> bool:
        """Whether it ends a statement that is only an expression, or tests a list for truth."""
        return self._ahead(1)[0].opname.endswith(("POP_TOP", "TO_BOOL", "IF_TRUE", "IF_FALSE"))

    def calls(self, name: str) -> bool:
        return _calls(_disassemble(self.code)[0], self._ahead(1)[0], name)

    def fills_unread_variable(self) -> bool:
        """Whether its value goes to a variable that nothing reads, and that does not start in _."""
        store = self._ahead(2)[-1]
        if not store.opname.startswith("STORE_FAST"):
            return False
        name = _names(store)[0]
        return not name.startswith("_") and name not in _read_variables(self.code)

    def ends_empty_range(self, value: int | tuple[int, ...]) -> bool:
        """Whether a length of 0 in its value, a length or a shape, is the stop of a `range`."""
        instructions, numbers = _disassemble(self.code)
        at = numbers[self.offset] + 1
        if isinstance(value, tuple):
            index, subscript = (*instructions[at : at + 2], instructions[-1])[:2]
            if not (_is_int(index) and _operator(subscript) == "[]"):
                return False
            value, at = dict(enumerate(value * 2, -len(value))).get(index.argval, 1), at + 2
        starts = [at]
        if instructions[at].opname in ("STORE_FAST", "STORE_DEREF"):
            name = instructions[at].argval
            uses = [i for i, each in enumerate(instructions) if each.argval == name and i != at]
            # Code that tests the variable, or sets it again, may be handling the case.
            near = [each.opname for i in uses for each in instructions[i : i + 4]]
            tested = any("JUMP_" in opname and "IF" in opname for opname in near)
            stored = any(instructions[i].opname.startswith("STORE") for i in uses)
            starts = [] if tested or stored else [i + 1 for i in uses]
        return not value and any(_is_stop(instructions, start) for start in starts)


def caller() -> Instruction | None:
    """Where the nearest code outside the package is."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return frame and Instruction(frame.f_code, frame.f_lasti)


def direct_caller() -> Instruction | None:
    """Where the method that asks was called, if that is outside the package."""
    frame = sys._getframe(2)
    inside = frame.f_code.co_filename.startswith(_PACKAGE)
    return None if inside else Instruction(frame.f_code, frame.f_lasti)


def _is_stop(instructions: list[dis.Instruction], at: int) -> bool:
    """Whether the code from here on passes the last value, or less, as the stop of `range`."""
    if _is_int(instructions[at]) and _operator(instructions[at + 1]) in ("-", "//", "*"):
        at += 2
    with_step = _is_int(instructions[at])
    call = instructions[at + with_step]
    return with_step == (call.arg == 3) and _calls(instructions, call, "range")


def _calls(instructions: list[dis.Instruction], call: dis.Instruction, name: str) -> bool:
    return call.opname.startswith("CALL") and any(
        each.argval == name and start_of(each) == start_of(call) for each in instructions
    )


def start_of(instruction: dis.Instruction) -> tuple[int | None, int | None]:
    """The line and column where its expression starts. A call starts with what it calls."""
    positions = instruction.positions or dis.Positions()
    return positions.lineno, positions.col_offset


def _is_int(instruction: dis.Instruction) -> bool:
    return (
        instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and type(instruction.argval) is int
    )


def _operator(instruction: dis.Instruction) -> str:
    return "[]" if instruction.opname == "BINARY_SUBSCR" else instruction.argrepr


@lru_cache(maxsize=1024)
def _disassemble(code: CodeType) -> tuple[list[dis.Instruction], dict[int, int]]:
    """The instructions, and the number of the one at each offset. A filler joins the next."""
    instructions: list[dis.Instruction] = []
    numbers: dict[int, int] = {}
    found = list(dis.get_instructions(code))
    ends = [each.offset for each in found[1:]] + [len(code.co_code)]
    for instruction, end in zip(found, ends, strict=True):
        numbers |= dict.fromkeys(range(instruction.offset, end, 2), len(instructions))
        if instruction.opname not in _FILLERS:
            instructions.append(instruction)
    return instructions, numbers


@lru_cache(maxsize=1024)
def _read_variables(code: CodeType) -> set[str]:
    """A variable that only gathers conditions, as in `ok &= x < 100`, is not read by that."""
    if "locals" in code.co_names:
        return set(code.co_varnames)
    read: set[str] = set()
    loaded: set[str] = set()  # since the last store
    for last, each in pairwise(_disassemble(code)[0]):
        stores = each.opname.startswith("STORE_FAST")
        if stores and _operator(last) in ("&", "|", "&=", "|="):
            loaded.discard(_names(each)[0])
        if each.opname.startswith(("STORE", "POP", "JUMP", "RETURN")):
            read, loaded = read | loaded, set()
        if "LOAD_FAST" in each.opname:
            loaded.update(_names(each)[stores:])
    return read | loaded


def _names(instruction: dis.Instruction) -> tuple[str, ...]:
    """From Python 3.13, one instruction may name two variables."""
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
