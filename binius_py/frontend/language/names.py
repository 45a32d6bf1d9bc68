"""The variables that a function's code reads while it is traced.

A hint's function runs when proving, on the state as it is then. So what it reads, which may be a
whole database, cannot make a trace stale.
"""

import dis
from functools import lru_cache
from itertools import dropwhile
from types import CodeType
from typing import NamedTuple

from binius_py.frontend.tracing.callers import start_of

_GLOBAL = ("LOAD_GLOBAL", "STORE_GLOBAL", "LOAD_NAME")
_BEFORE_A_FUNCTION = ("PUSH_NULL", "EXTENDED_ARG", "BUILD_TUPLE")


class Names(NamedTuple):
    globals: frozenset[str]
    read: frozenset[str]  # variables of any kind, but for those that only name a hint's function
    imports: frozenset[str]
    attributes: frozenset[str]  # and every string, for `getattr`


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> Names:
    """What the code names, with the functions that are defined inside it."""
    instructions = [i for i in dis.get_instructions(code) if not _passes_a_cell(i, code)]
    hinted = _hints_functions(instructions)
    loads = [i.argval for i in instructions if "LOAD_" in i.opname and i.offset not in hinted]
    read = {name for load in loads for name in (load if type(load) is tuple else [load])}
    own = Names(
        frozenset(i.argval for i in instructions if i.opname in _GLOBAL),
        frozenset(name for name in read if isinstance(name, str)),
        frozenset(i.argval for i in instructions if i.opname == "IMPORT_NAME"),
        frozenset(name for name in code.co_names + code.co_consts if isinstance(name, str)),
    )
    only_hints = {name for name in hinted.values() if name not in read}
    inner = [
        names_in(each)
        for each in read
        if isinstance(each, CodeType) and each.co_name not in only_hints
    ]
    return Names(*(frozenset().union(*sets) for sets in zip(own, *inner, strict=True)))


def _hints_functions(instructions: list[dis.Instruction]) -> dict[int, object]:
    """The loads, by offset, of names and lambdas that are the whole first argument of `hint`."""
    found = {}
    for at, instruction in enumerate(instructions):
        if instruction.argval == "hint" and instruction.opname != "LOAD_CONST":
            after = dropwhile(lambda i: i.opname in _BEFORE_A_FUNCTION, instructions[at + 1 :])
            first = next(after)
            # A call or an attribute of it would start where it does, and end later.
            spans = {i.positions for i in instructions if start_of(i) == start_of(first)}
            if len(spans) == 1 and None not in start_of(first) and "LOAD_" in first.opname:
                found[first.offset] = first.argval
    return found


def _passes_a_cell(instruction: dis.Instruction, code: CodeType) -> bool:
    """Making a closure reads none of its variables."""
    loads = instruction.opname.startswith(("LOAD_CLOSURE", "LOAD_FAST"))
    return loads and instruction.argval in code.co_cellvars + code.co_freevars
