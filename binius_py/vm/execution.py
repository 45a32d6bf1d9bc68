"""A program as it runs: the interpreter's arrays, and what its traps mean."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from binius_py.core.errors import TooLarge, Unsatisfied
from binius_py.core.field import Bytes, Indices
from binius_py.cpu.runtime.threads import parallel_calls, parallel_for
from binius_py.vm import dear, firmware, hashing
from binius_py.vm import interpreter as k
from binius_py.vm.decoding import Words
from binius_py.vm.elf import Image
from binius_py.vm.entries import entries_of
from binius_py.vm.machine import Machine, cell_count
from binius_py.vm.operations import HASH_CALLS, LINK, NOWHERE, PC, READ_ONLY, REGISTER_COUNT
from binius_py.vm.shape import Shape, dear_tables, output_cells

MOST_OUTPUT_BYTES = 1 << 22
"""The circuit that joins 16 segments hashes the output for each of them."""

_STEPS_PER_CALL = 1 << 25
"""Between calls of the kernel, Ctrl-C is heard."""

_STRETCH, _STEPS_PER_ENTRY = 1 << 17, 8
"""The least steps that one thread replays: in all, and for each entry of code that it must copy."""

FILLED_ROWS = 1 << 15
"""Rows of a table that take about 50 µs to fill."""

_NOTHING = np.empty(0, np.int64)

_TRAPS = {
    k.NO_INSTRUCTION: "the program reached an address that holds no RV32IM instruction",
    k.NO_CELL: "the program used an address outside its memory",
    k.MISALIGNED: "the program used a misaligned address",
    k.NOT_WRITABLE: "the program wrote to read-only memory",
}


class Snapshot(NamedTuple):
    """Between two segments. `values` are those of the writable cells, and then the output's."""

    pc: int
    values: Words


class Execution:
    """`cells` has a row for each cell: its value and its stamp."""

    def __init__(
        self,
        machine: Machine,
        data: Bytes,
        symbols: Image | None = None,
        log: Callable[[bytes], None] | None = None,
    ) -> None:
        """With `symbols`, errors show values, and name its functions. `log` gets descriptor 2."""
        self.machine, self.data, self._symbols, self._log = machine, data, symbols, log
        self.regions = [*machine.writable, *machine.fixed]
        self.starts = np.cumsum([0, *(region.size for region in self.regions)])
        self.first_zero = cell_count([machine.registers, *machine.data])
        self.first_fixed, self.first_output = cell_count(machine.writable), int(self.starts[-1])
        # Pages that the program never touches are never made.
        self.cells = np.zeros((self.first_output + output_cells(MOST_OUTPUT_BYTES), 2), np.uint32)
        places = list(zip(self.regions, self.starts.tolist(), strict=False))
        for region, start in places:
            if region.values is not None:
                self.cells[start : start + region.size, 0] = region.values
        self.cells[self.first_fixed : self.first_output, 1] = READ_ONLY
        self._regions = np.array([(r.first, r.size, start) for r, start in places[1:]], np.int64)

        self._entries = entries_of(machine)
        self.code = self._entries.code.copy()
        self.tables = np.zeros((1 + len(HASH_CALLS), dear.TABLE_FIELDS), np.int64)
        self.state = np.zeros(k.STATE_FIELDS, np.int64)
        self.state[k.ENTRY] = self._entries.at(firmware.START)
        self.state[k.FIRST_WAIT] = self._entries.first_wait
        self.state[k.REGIONS], self.state[k.INPUT_BYTES] = len(self._regions), len(data)
        self.state[k.FIRST_ZERO], self.state[k.FIRST_OUTPUT] = self.first_zero, self.first_output
        self.state[k.OUTPUT_BYTES] = MOST_OUTPUT_BYTES

    @property
    def pc(self) -> int:
        return int(self.code[self.state[k.ENTRY], PC])

    @property
    def instructions(self) -> int:
        """So far, and without the firmware's."""
        return int(self.code[self.code[:, PC] % 2 == 0, k.COUNT].sum())

    @property
    def halted(self) -> bool:
        return self.pc == self.machine.firmware.halt

    @property
    def output(self) -> Bytes:
        """Once it has halted."""
        length = int(self.cells[self.first_output, 0])
        words = self.cells[self.first_output + 1 :][: output_cells(length) - 1, 0]
        return words.copy().view(np.uint8)[:length]

    def listed(self, column: int, stop: int, output_bytes: int) -> Words:
        """The values or the stamps of the cells under `stop`, and then of the output's."""
        output = self.cells[self.first_output :][: output_cells(output_bytes)]
        return np.concatenate([self.cells[:stop, column], output[:, column]])

    def snapshot(self, output_bytes: int) -> Snapshot:
        return Snapshot(self.pc, self.listed(0, self.first_fixed, output_bytes))

    def restore(self, snapshot: Snapshot, input_bytes: int) -> None:
        """The data must be what the program has yet to read, as far as it will."""
        written, output = np.split(snapshot.values, [self.first_fixed])
        self.cells[: len(written), 0] = written
        self.cells[self.first_output :][: len(output), 0] = output
        self.state[k.ENTRY], self.state[k.INPUT_BYTES] = self._entries.at(snapshot.pc), input_bytes

    def advance(self, rows: int, limited: bool) -> int:
        """Takes up to so many steps, records nothing, and says how many it took. If `limited`, it
        stops where a proof of that height must.
        """
        self._begin(rows)
        for number, words, cycles in dear_tables(self.machine).values():
            self.tables[number] = 0, -(-rows // cycles) if limited else rows, words, 0
        self._run(k.Mode.RUN, rows, np.empty(1, np.uint32), _NOTHING)
        return int(self.state[k.ROW])

    def record(self, shape: Shape, trace: Words) -> Words:
        """Fills the steps and the dear tables, and gives the zero cells that were used. Once the
        program halts or a table is full, the other steps wait.
        """
        self._begin(shape.rows)
        tables, touched = shape.cut(trace), np.empty(shape.rows + 1, np.uint32)
        for name, (number, words, _) in dear_tables(self.machine).items():
            self.tables[number] = 0, len(tables[name]), words, shape.starts[name]
        parallel_calls(self._replays(trace, touched))
        for name, (number, _, _) in dear_tables(self.machine).items():
            idle = tables[name][self.tables[number, dear.USED] :]
            parallel_for(_clear, len(idle), FILLED_ROWS, idle)
        tables["counts"][:] = self.code[self._entries.listed, k.COUNT]
        self.cells[NOWHERE, 1] = 0  # advice took only its own tokens
        return touched[: self.state[k.TOUCHED]]

    def _begin(self, rows: int) -> None:
        self.state[k.ROW], self.state[k.ROWS] = 0, rows

    def _replays(self, trace: Words, touched: Words) -> Iterator[Callable[[], None]]:
        """Leads the run a stretch at a time, and gives for each a call that writes its rows.
        Writing takes several times as long as leading, and any thread can do it.
        """
        state = self.state
        while (first := int(state[k.ROW])) < state[k.ROWS]:
            stop = min(first + self._stretch(), int(state[k.ROWS]))
            seen, state[k.SEEN] = np.empty(stop - first, np.int64), 0
            own = state, self.code, self.cells[: REGISTER_COUNT + 1], self.tables
            before = [array.copy() for array in own]
            self._run(k.Mode.LEAD, stop, touched, seen)
            k.stamp_registers(len(self.code), self.code, self.cells)
            yield partial(self._replay, int(state[k.ROW]), before, trace, seen)
            if state[k.ROW] < stop:
                state[k.ENTRY] = self._entries.at(self.pc, waiting=True)

    def _stretch(self) -> int:
        return max(_STRETCH, _STEPS_PER_ENTRY * len(self.code))

    def _replay(self, stop: int, before: list[Any], trace: Words, seen: Indices) -> None:
        shared = self._regions, self.data, trace, _NOTHING, seen, hashing.CONSTANTS
        while k.interpreter(k.Mode.REPLAY)(stop, *before, *shared) == k.LOGGED:
            pass

    def _run(self, mode: k.Mode, last: int, touched: Words, seen: Indices) -> None:
        """Up to row `last`, unless it is held."""
        state, status, spare = self.state, k.STOPPED, np.empty(64, np.uint32)
        own = state, self.code, self.cells, self.tables
        shared = self._regions, self.data, spare, touched, seen, hashing.CONSTANTS
        while status != k.HELD and state[k.ROW] < last:
            stop = min(last, int(state[k.ROW]) + _STEPS_PER_CALL)
            status = k.interpreter(mode)(stop, *own, *shared)
            if status == k.LOGGED and self._log:
                self._log(self._bytes_at(*self.cells[[firmware.A1, firmware.A2], 0].tolist()))
            elif status == k.LONG_OUTPUT:
                raise TooLarge(f"the output is past the limit of {MOST_OUTPUT_BYTES:,} bytes")
            elif status in _TRAPS:
                raise self._trapped(status)

    def _bytes_at(self, address: int, count: int) -> bytes:
        """Those of them that are in memory."""
        pieces = []
        for first, size, start in sorted(self._regions.tolist()):
            low, high = max(address - 4 * first, 0), min(address + count - 4 * first, 4 * size)
            if low < high:
                words = self.cells[start + low // 4 : start + -(-high // 4), 0]
                pieces.append(words.tobytes()[low % 4 :][: high - low])
        return b"".join(pieces)

    def _trapped(self, status: int) -> Unsatisfied:
        if self.pc == self.machine.firmware.failed:
            value = f"the status is {self.cells[firmware.A0, 0].view(np.int32)}"
            return self.failure("the program exited with another status than 0", value)
        value = "" if status == k.NO_INSTRUCTION else f"the address is {self.state[k.FAULT]:#x}"
        return self.failure(_TRAPS[status], value)

    def failure(self, message: str, value: str = "") -> Unsatisfied:
        """Where a program stops depends on its input, so that is shown only on request."""
        if not self._symbols:
            return Unsatisfied(f"{message}; ask to show values to see where")
        pc = self.pc if self.pc % 2 == 0 else int(self.cells[LINK, 0]) - 4
        pc = self._symbols.entry if pc < 0 else pc
        name = self._symbols.function_at(pc)
        place = f"at {pc:#x}" + (f" in {name!r}" if name else "")
        return Unsatisfied(f"{message}, {place}" + (f": {value}" if value else ""))


def _clear(start: int, stop: int, rows: Words) -> None:
    rows[start:stop] = 0
