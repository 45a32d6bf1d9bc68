"""What the user's code does next with a value, read from its bytecode.

Python tells an object nothing when a statement throws it away, or when its length bounds a loop.
Bytecode that is not recognised here counts as harmless, so a new Python can only miss a mistake.
"""

import dis
import sys
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple

_PACKAGE = str(Path(__file__).parents[2] / "_")[:-1]
_FILLERS = ("PRECALL", "EXTENDED_ARG", "NOP")


class Point(NamedTuple):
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
        """Whether it ends a statement that is only an expression."""
        return self._ahead(1)[0].opname == "POP_TOP"

    def fills_unread_variable(self) -> bool:
        """Whether its value goes to a variable that nothing reads, and that does not start in _."""
        store = self._ahead(2)[-1]
        if not store.opname.startswith("STORE_FAST"):
            return False
        name = _names(store)[0]
        return not name.startswith("_") and name not in _read_variables(self.code)

    def bounds_loop(self) -> bool:
        """Whether its value, or an item of it, is the stop in `for i in range(...)`."""
        after = self._ahead(7)[1:]
        names = [each.opname.replace("LOAD_SMALL_INT", "LOAD_CONST") for each in after]
        if names[:1] == ["LOAD_CONST"] and names[1].startswith("BINARY_"):
            subscript = names[1] == "BINARY_SUBSCR" or after[1].argrepr == "[]"
            if subscript or after[1].argrepr in ("-", "//"):
                after, names = after[2:], names[2:]
        with_step = names[:3] == ["LOAD_CONST", "CALL", "GET_ITER"] and after[1].arg == 3
        return "range" in self.code.co_names and (with_step or names[:2] == ["CALL", "GET_ITER"])


def caller() -> Point | None:
    """Where the nearest code outside the package is."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return frame and Point(frame.f_code, frame.f_lasti)


def direct_caller() -> Point | None:
    """Where the method that asks was called, if that is outside the package."""
    frame = sys._getframe(2)
    inside = frame.f_code.co_filename.startswith(_PACKAGE)
    return None if inside else Point(frame.f_code, frame.f_lasti)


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
    if "locals" in code.co_names:
        return set(code.co_varnames)
    loads = (each for each in _disassemble(code)[0] if "LOAD_FAST" in each.opname)
    return {name for each in loads for name in _names(each)[each.opname.startswith("STORE") :]}


def _names(instruction: dis.Instruction) -> tuple[str, ...]:
    """From Python 3.13, one instruction may name two variables."""
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
