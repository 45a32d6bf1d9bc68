"""The tables of one proof, and where each lies in its private `trace`. Nothing here is secret."""

import math
from typing import Any

from binius_py.vm.dear import HASH_HEAD, PRODUCT_WORDS
from binius_py.vm.interpreter import STEP_WORDS
from binius_py.vm.machine import Machine, cell_count
from binius_py.vm.operations import HashCall

CYCLES_PER_PRODUCT = 6
CYCLES_PER_ZERO = 4
SALT_WORDS = 8


def output_cells(output_bytes: int) -> int:
    """The first has the length."""
    return 1 + -(-output_bytes // 4)


def table_of(call: HashCall) -> str:
    return f"hash {call.tag}"


def dear_tables(machine: Machine) -> dict[str, tuple[int, int, int]]:
    """Each one's number in the interpreter, its row's words, and the cycles that pay for a row."""
    tables = {"products": (0, PRODUCT_WORDS, CYCLES_PER_PRODUCT)} if machine.multiplies else {}
    return tables | {table_of(c): (c.tag, HASH_HEAD + c.words, c.cycles) for c in machine.hashes}


class Shape:
    """The tables that the interpreter fills come first, so their places need no output's length."""

    def __init__(self, machine: Machine, rows: int, output_bytes: int, segmented: bool) -> None:
        self.rows, self.output_bytes, self.segmented = rows, output_bytes, segmented
        self.tables: dict[str, tuple[int, ...]] = {"steps": (rows, STEP_WORDS)}
        for name, (_, words, cycles) in dear_tables(machine).items():
            self.tables[name] = -(-rows // cycles), words
        self.tables["counts"] = (len(machine.listing),)
        output = output_cells(output_bytes)
        if segmented:
            written = cell_count(machine.writable) + output
            self.tables |= {"first": (written,), "salts": (2, SALT_WORDS), "ends": (3,)}
            self.tables["output"] = (output,)
        else:
            written = cell_count([machine.registers, *machine.data]) + output
            self.tables["zeros"] = min(-(-rows // CYCLES_PER_ZERO), cell_count(machine.zeros)), 3
        self.tables |= {"last": (written,), "stamps": (written + cell_count(machine.fixed),)}
        self.starts, self.size = {}, 0
        for name, shape in self.tables.items():
            self.starts[name], self.size = self.size, self.size + math.prod(shape)

    def cut(self, trace: Any) -> dict[str, Any]:
        """Views of a NumPy array, or of words."""
        return {
            name: trace[self.starts[name] :][: math.prod(shape)].reshape(shape)
            for name, shape in self.tables.items()
        }
