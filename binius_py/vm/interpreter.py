"""The kernel that runs a program, and writes the private rows of its circuit.

- `code` has an entry for each instruction: its four words, the number of times that it has run,
  its operation, and the entry that it last jumped to.
- `cells` has each cell's value and then its stamp, in the machine's order.
- `regions` has each memory region's first number, size and first index among the cells.
- `tables` has each dear table's rows so far, its height, its row's words and its start in `trace`.
  The first is the products', and a hash's tag is its number.

`keep` is -1 to record the rows. With 0, each overwrites the last, and all times are the first.
"""

from binius_py.cpu.runtime.jit import helper, kernel
from binius_py.cpu.runtime.simd import I64, U8, U32, as_u32, scratch
from binius_py.vm import hashing
from binius_py.vm.operations import (
    FLAGS,
    HASHED,
    IMMEDIATE,
    NOWHERE,
    PC,
    READ_ONLY,
    REGISTERS,
    Flag,
    Op,
)

COUNT, OP, TARGET, ENTRY_WORDS = 4, 5, 6, 8
STEP_WORDS, PRODUCT_WORDS = 11, 5
"""A step is the first five words of its entry, a, b, what it overwrites, and the stamps of
those three. A product is its step's number, its registers, a, b, and |a| or the quotient's
magnitude. A hash is the number of its first load's step, 1, and its words.
"""

USED, HEIGHT, WIDTH, START, TABLE_FIELDS = 0, 1, 2, 3, 4

# The fields of `state`. The kernel changes those up to FAULT, which is the address that trapped.
AT, ENTRY, ROW, INSTRUCTIONS, TOUCHED, READ, FAULT = range(7)
ROWS, FIRST_WAIT, REGIONS, FIRST_ZERO, FIRST_OUTPUT, OUTPUT_BYTES, INPUT_BYTES = range(7, 14)
STATE_FIELDS = 14

# Why the kernel returns. After LOGGED the step is done, and after the others it is not begun.
STOPPED, HELD, LOGGED, NO_INSTRUCTION, NO_CELL, MISALIGNED, NOT_WRITABLE, LONG_OUTPUT = range(8)

_ONES, _SIGN = 0xFFFF_FFFF, 0x8000_0000
_BYTE_1, _SIGN_8 = Flag.BYTE_1.bit_length() - 1, Flag.SIGN_8.bit_length() - 1


@helper
def _signed(x: int, bit: int) -> int:
    return (x ^ bit) - bit


@helper
def _find_entry(code: U32, count: int, pc: int) -> int:
    low, high = 0, count - 1
    while low < high:
        middle = low + high >> 1
        if code[ENTRY_WORDS * middle + PC] < pc:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _find_cell(regions: I64, count: int, word: int) -> int:
    """Or 0. It does not branch, since programs go back and forth between regions."""
    found = 0
    for i in range(0, 3 * count, 3):
        offset = word - regions[i]
        found |= offset + regions[i + 2] & (offset - regions[i + 1] & ~offset) >> 63
    return found


@helper
def _product(row: U32, funct3: int, a: int, b: int) -> int:
    x = _signed(a, _SIGN) if 0b01010110 >> funct3 & 1 else a
    y = _signed(b, _SIGN) if 0b01010010 >> funct3 & 1 else b
    row[2], row[3], row[4] = a, b, abs(x)
    if funct3 < 4:
        return x * y >> 32 if funct3 else x * y
    if y == 0:
        return a if funct3 & 2 else -1
    row[4] = abs(x) // abs(y)
    quotient = -row[4] if x ^ y < 0 else row[4]
    return x - quotient * y if funct3 & 2 else quotient


@helper
def _hash(row: U32, tag: int, count: int, step: int, cells: U32, constants: I64) -> None:
    words = as_u32(scratch(8))
    row[0], row[1] = step - count, 1
    for i in range(count):
        row[2 + i] = words[i] = cells[2 * (HASHED + i)]
    if tag == 1:
        hashing.sha256(words, constants)
    elif tag == 2:
        hashing.keccak_f(words, constants)
    else:
        hashing.blake3_compress(words, constants)
    for i in range(count if tag == 2 else 8):
        cells[2 * (HASHED + i)] = words[i]


@helper
def _new_row(trace: U32, table: I64, keep: int) -> U32:
    table[USED] += 1
    return trace + (table[START] + table[WIDTH] * (table[USED] - 1) & keep)


@kernel
def interpret(
    stop: int,
    keep: int,
    state: I64,
    code: U32,
    cells: U32,
    regions: I64,
    tables: I64,
    data: U8,
    trace: U32,
    touched: U32,
    constants: I64,
) -> int:
    """Runs up to row `stop`. `touched` gets the index of each zero cell as it is first used."""
    pc, index, row, own, new = (
        state[AT],
        state[ENTRY],
        state[ROW],
        state[INSTRUCTIONS],
        state[TOUCHED],
    )
    region_count, first_zero, status = state[REGIONS], state[FIRST_ZERO], STOPPED
    last = code + ENTRY_WORDS * index
    while row < stop:
        entry = code + ENTRY_WORDS * index
        if entry[PC] != pc:
            last[TARGET] = index = _find_entry(code, state[FIRST_WAIT], pc)
            entry = code + ENTRY_WORDS * index
            if entry[PC] != pc:
                status = NO_INSTRUCTION
                break
        op, immediate, registers = entry[OP], entry[IMMEDIATE], entry[REGISTERS]
        first, second, third = registers & 255, registers >> 8 & 127, registers >> 16 & 255
        a, b, c = cells[2 * first], cells[2 * second], 0
        step, following, taken = row & keep, pc + 4 & _ONES, False
        total = a + immediate & _ONES

        if op == Op.ADDI:
            c = total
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
            c = b << (total + 1 & 31)
        elif op == Op.SRL:
            c = b >> (total & 31)
        elif op == Op.SRA:
            c = _signed(b, _SIGN) >> (total & 31)
        elif op == Op.BEQ:
            taken = a == b
        elif op == Op.BNE:
            taken = a != b
        elif op == Op.BLT:
            taken = a ^ _SIGN < b ^ _SIGN
        elif op == Op.BGE:
            taken = a ^ _SIGN >= b ^ _SIGN
        elif op == Op.BLTU:
            taken = a < b
        elif op == Op.BGEU:
            taken = a >= b
        elif op == Op.JUMP or op == Op.ENTER:
            c, following = following, total & ~1 | (op == Op.ENTER)
        elif op == Op.PRODUCT:
            if tables[USED] == tables[HEIGHT]:
                status = HELD
                break
            product = _new_row(trace, tables, keep)
            product[0], product[1] = step, registers
            c = _product(product, registers >> 24 & 7, a, b)
        elif op <= Op.OUTPUT_WORD and op != Op.INPUT_LENGTH:
            flags = entry[FLAGS]
            odd = flags >> _BYTE_1 & 3
            cell = _find_cell(regions, region_count, total >> 2)
            if op >= Op.OUTPUT_BYTE:
                cell = state[FIRST_OUTPUT] + (total >> 2)
                if total >= 4 + state[OUTPUT_BYTES]:
                    status = LONG_OUTPUT
                    break
            stamp = cells[2 * cell + 1]
            if cell == 0 or total & odd or (op >= Op.SB and stamp >= READ_ONLY):
                status = NO_CELL if cell == 0 else MISALIGNED if total & odd else NOT_WRITABLE
                state[FAULT] = total
                break
            touched[new & keep] = cell
            new += (stamp == 0) & (cell >= first_zero) & (op < Op.OUTPUT_BYTE)
            shift, ones = 8 * (total & 3), (256 << 8 * odd) - 1
            if op < Op.SB:
                second, b = cell, cells[2 * cell]
                c = _signed(
                    b >> shift & ones, (flags >> _SIGN_8 & 1) << 7 | (flags >> _SIGN_8 & 2) << 14
                )
            else:
                if op == Op.INPUT_BYTE or op == Op.INPUT_WORD:
                    b = as_u32(data + state[READ])[0] if odd else data[state[READ]]
                    state[READ] += odd + 1
                third, c = cell, cells[2 * cell] & ~(ones << shift) | (b & ones) << shift
        elif op == Op.INPUT_LENGTH:
            c = b = state[INPUT_BYTES]
        elif op == Op.RESERVE:
            table = tables + TABLE_FIELDS * immediate
            if table[USED] == table[HEIGHT] or row + table[WIDTH] > state[ROWS]:
                status = HELD
                break
        elif op == Op.HASH:
            table = tables + TABLE_FIELDS * immediate
            _hash(_new_row(trace, table, keep), immediate, table[WIDTH] - 2, step, cells, constants)
        elif op == Op.LOG:
            status, stop = LOGGED, 0
        elif op == Op.WAIT:
            entry[TARGET], taken = index, True
        else:
            status = HELD
            break

        out, now = trace + STEP_WORDS * step, 4 * step
        for i in range(COUNT + 1):
            out[i] = entry[i]
        entry[COUNT] += 1
        out[5], out[6], out[7] = a, b, cells[2 * third]
        out[8], cells[2 * first + 1] = cells[2 * first + 1], now + 1
        if registers >> 8 & 255 == NOWHERE:
            out[9] = now + 2
        else:
            out[9] = stamp = cells[2 * second + 1]
            cells[2 * second + 1] = stamp & READ_ONLY | now + 2
        out[10], cells[2 * third + 1] = cells[2 * third + 1], now + 3
        cells[2 * third] = c

        row, own, last = row + 1, own + (~pc & 1), entry
        following = immediate if taken else following
        index = index + 1 if following == pc + 4 else entry[TARGET]
        pc = following
    state[AT], state[ENTRY], state[ROW], state[INSTRUCTIONS], state[TOUCHED] = (
        pc,
        index,
        row,
        own,
        new,
    )
    return status
