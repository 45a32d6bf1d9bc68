"""The kernel that runs a program, and can write the private rows of its circuit.

- `code` has an entry for each instruction: its four words, the number of times that it has run,
  its operation, the entry that it jumps to, and the stamp of its latest `a` if the registers have
  yet to get that. The next instruction has the next entry.
- `cells` has each cell's value and then its stamp, in the machine's order.
- `regions` has each memory region's first number, size and first index among the cells.
- `tables` has each dear table's rows so far, its height, its row's words and its start in `trace`.
  The first is the products', and a hash's tag is its number.
- `seen` has the value and the stamp of each memory cell that a step uses, step after step.
"""

from enum import Enum, auto
from functools import cache
from typing import Any

from binius_py.cpu.runtime.jit import brief_kernel, helper, kernel
from binius_py.cpu.runtime.simd import I64, U8, U32, as_elems, as_i64, as_u8, as_u32, greatest
from binius_py.vm.dear import HEIGHT, TABLE_FIELDS, USED, WIDTH, hash_call, new_row, product, signed
from binius_py.vm.operations import (
    FLAGS,
    IMMEDIATE,
    NOWHERE,
    PC,
    READ_ONLY,
    REGISTER_COUNT,
    REGISTERS,
    Flag,
    Op,
)

COUNT, OP, TARGET, LATEST, ENTRY_WORDS = range(4, 9)
STEP_WORDS = 11
"""The first five of its entry; a, b and what it overwrites; and the stamps of those three."""

# The fields of `state`. The kernel changes those up to FAULT, which is the address that trapped.
ENTRY, ROW, TOUCHED, READ, SEEN, FAULT = range(6)
ROWS, FIRST_WAIT, REGIONS, FIRST_ZERO, FIRST_OUTPUT, OUTPUT_BYTES, INPUT_BYTES = range(6, 13)
STATE_FIELDS = 13

# Why the kernel returns. After LOGGED the step is done, and after the others it is not begun.
STOPPED, HELD, LOGGED, NO_INSTRUCTION, NO_CELL, MISALIGNED, NOT_WRITABLE, LONG_OUTPUT = range(8)

_LOAD, _STORE = Flag.LOAD.value, Flag.STORE.value
_ONES, _SIGN = 0xFFFF_FFFF, 0x8000_0000
_BYTE_1, _SIGN_8 = Flag.BYTE_1.bit_length() - 1, Flag.SIGN_8.bit_length() - 1


class Mode(Enum):
    RUN = auto()
    """Stamps only show which cells have been used."""
    LEAD = auto()
    """It stamps memory, and fills `seen` and `touched`. `stamp_registers` does the rest."""
    REPLAY = auto()
    """It writes the rows of steps that were led. `cells` has only the registers, and one more for
    what it takes from `seen`."""


@helper
def _rank(pc: int) -> int:
    return pc >> 2 | (pc & 3) << 30


@helper
def _find_entry(code: U32, first_wait: int, pc: int) -> int:
    """The entry before the waits is for any address that has none."""
    low, high = 0, first_wait - 1
    while low < high:
        middle = low + high >> 1
        if _rank(code[ENTRY_WORDS * middle + PC]) < _rank(pc):
            low = middle + 1
        else:
            high = middle
    if code[ENTRY_WORDS * low + PC] != pc:
        low = first_wait - 1
        code[ENTRY_WORDS * low + PC] = pc
    return low


@helper
def _find_cell(regions: I64, count: int, word: int) -> int:
    """Or 0."""
    for i in range(0, 3 * count, 3):
        if word - regions[i] & _ONES < regions[i + 1]:
            return word - regions[i] + regions[i + 2]
    return 0


@cache
def interpreter(mode: Mode) -> Any:
    """Unless it replays, each row of a table overwrites the last, at the start of `trace`."""
    leading, replaying = mode is Mode.LEAD, mode is Mode.REPLAY

    def interpret(
        stop: int,
        state: I64,
        code: U32,
        cells: U32,
        tables: I64,
        regions: I64,
        data: U8,
        trace: U32,
        touched: U32,
        seen: I64,
        constants: I64,
    ) -> int:
        """Runs up to row `stop`. `touched` gets the index of each zero cell as it is first used."""
        index, row, used, status = state[ENTRY], state[ROW], state[SEEN], STOPPED
        while row < stop:
            entry = code + ENTRY_WORDS * index
            op, immediate, registers = entry[OP], entry[IMMEDIATE], as_u8(entry + REGISTERS)
            first, second, third = registers[0], registers[1], registers[2]
            a, b, c = cells[2 * first], cells[2 * second], 0
            following, now = index + 1, 4 * row if leading or replaying else 0

            if op == Op.ADDI:
                c = a + immediate
            elif op == Op.ADD:
                c = a + b
            elif op == Op.SUB:
                c = a - b
            elif op == Op.AND:
                c = a & b
            elif op == Op.ANDI:
                c = a & immediate
            elif op == Op.OR:
                c = a | b
            elif op == Op.ORI:
                c = a | immediate
            elif op == Op.XOR:
                c = a ^ b
            elif op == Op.XORI:
                c = a ^ immediate
            elif op == Op.SLT:
                c = a ^ _SIGN < b ^ _SIGN
            elif op == Op.SLTI:
                c = a ^ _SIGN < immediate ^ _ONES ^ _SIGN
            elif op == Op.SLTU:
                c = a < b
            elif op == Op.SLTIU:
                c = a < immediate ^ _ONES
            elif op == Op.SLL:
                c = b << (a + immediate + 1 & 31)
            elif op == Op.SRL:
                c = b >> (a + immediate & 31)
            elif op == Op.SRA:
                c = signed(b, _SIGN) >> (a + immediate & 31)
            elif op == Op.BEQ:
                following = entry[TARGET] if a == b else following
            elif op == Op.BNE:
                following = entry[TARGET] if a != b else following
            elif op == Op.BLT:
                following = entry[TARGET] if a ^ _SIGN < b ^ _SIGN else following
            elif op == Op.BGE:
                following = entry[TARGET] if a ^ _SIGN >= b ^ _SIGN else following
            elif op == Op.BLTU:
                following = entry[TARGET] if a < b else following
            elif op == Op.BGEU:
                following = entry[TARGET] if a >= b else following
            elif op == Op.JUMP or op == Op.ENTER:
                c, pc = entry[PC] + 4, a + immediate & _ONES - 1 | (op == Op.ENTER)
                if code[ENTRY_WORDS * entry[TARGET] + PC] != pc:
                    entry[TARGET] = _find_entry(code, state[FIRST_WAIT], pc)
                following = entry[TARGET]
            elif op == Op.PRODUCT:
                if tables[USED] == tables[HEIGHT]:
                    status = HELD
                    break
                c = product(new_row(trace, tables, replaying), row, entry[REGISTERS], a, b)
            elif op == Op.INPUT_LENGTH:
                c = b = state[INPUT_BYTES]
                cells[2 * NOWHERE + 1] = now + 2
            elif op == Op.RESERVE:
                table = tables + TABLE_FIELDS * immediate
                if table[USED] == table[HEIGHT] or row + table[WIDTH] > state[ROWS]:
                    status = HELD
                    break
            elif op == Op.HASH:
                table = tables + TABLE_FIELDS * immediate
                own = new_row(trace, table, replaying)
                hash_call(own, row, immediate, table[WIDTH], cells, constants)
            elif op == Op.LOG:
                status, stop = LOGGED, 0
            elif op == Op.WAIT:
                following = index
            elif op == Op.HALT or op == Op.MISSING:
                status = HELD if op == Op.HALT else NO_INSTRUCTION
                break
            else:
                address, flags = a + immediate & _ONES, entry[FLAGS]
                odd = flags >> _BYTE_1 & 3  # the bits that an aligned address lacks
                if replaying:
                    cell = REGISTER_COUNT
                    as_i64(cells)[cell], used = seen[used], used + 1
                elif op < Op.OUTPUT_BYTE:
                    cell = _find_cell(regions, state[REGIONS], address >> 2)
                elif address < 4 + state[OUTPUT_BYTES]:
                    cell = state[FIRST_OUTPUT] + (address >> 2)
                else:
                    status = LONG_OUTPUT
                    break
                stamp = cells[2 * cell + 1]
                if cell == 0 or address & odd or (stamp >= READ_ONLY and op >= Op.SB):
                    status = NO_CELL if cell == 0 else MISALIGNED if address & odd else NOT_WRITABLE
                    state[FAULT] = address
                    break
                if leading:
                    seen[used], used = stamp << 32 | cells[2 * cell], used + 1
                    cells[2 * cell + 1] = stamp & READ_ONLY | now + 2 + (op >= Op.SB)
                if not replaying and stamp == 0 and state[FIRST_ZERO] <= cell < state[FIRST_OUTPUT]:
                    touched[state[TOUCHED] if leading else 0] = cell
                    state[TOUCHED] += 1
                    if not leading:
                        cells[2 * cell + 1] = 1
                shift, ones = 8 * (address & 3), (256 << 8 * odd) - 1
                if op == Op.LW:
                    second, b = cell, cells[2 * cell]
                    c = b
                elif op < Op.SB:
                    second, b = cell, cells[2 * cell]
                    c = signed(b >> shift & ones, (flags >> _SIGN_8 & 3 != 0) << 7 + 8 * odd)
                else:
                    if op == Op.INPUT_BYTE or op == Op.INPUT_WORD:
                        b = as_u32(data + state[READ])[0] if odd else data[state[READ]]
                        state[READ] += odd + 1
                        cells[2 * NOWHERE + 1] = now + 2
                    third, c = cell, cells[2 * cell] & ~(ones << shift) | (b & ones) << shift

            if leading:
                entry[LATEST] = now + 1
            if replaying:
                out = trace + STEP_WORDS * row
                as_elems(out)[0], out[COUNT] = as_elems(entry)[0], entry[COUNT]
                out[5], out[6], out[7] = a, b, cells[2 * third]
                out[8], cells[2 * first + 1] = cells[2 * first + 1], now + 1
                out[9], cells[2 * second + 1] = cells[2 * second + 1], now + 2
                out[10], cells[2 * third + 1] = cells[2 * third + 1], now + 3
            entry[COUNT] += 1
            cells[2 * third], index, row = c, following, row + 1
        state[ENTRY], state[ROW], state[SEEN] = index, row, used
        return status

    return kernel(interpret)


@brief_kernel
def stamp_registers(count: int, code: U32, cells: U32) -> None:
    """After leading, which would take half as long again if each step did this."""
    for index in range(count):
        entry = code + ENTRY_WORDS * index
        if entry[LATEST]:
            registers, flags = as_u8(entry + REGISTERS), entry[FLAGS]
            for access in range(3):
                if not flags & (_LOAD * (access == 1) | _STORE * (access == 2)):
                    stamp = cells + (2 * registers[access] + 1)
                    stamp[0] = greatest(stamp[0], entry[LATEST] + access)
            entry[LATEST] = 0
