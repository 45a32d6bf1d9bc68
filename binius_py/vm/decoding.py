"""Translates RV32IM's words into the machine's own instructions, whole arrays at a time."""

from typing import Any

import numpy as np
import numpy.typing as npt

from binius_py.vm.operations import FLAGS_OF, HASH_CALLS, LINK, PRODUCT, SINK, HashCall, Op

Words = npt.NDArray[np.uint32]

OP = 4
"""A row of a listing is an instruction's four words, and then its operation."""

ECALL = 0x73
_A7 = 17
_FLAGS = np.array([FLAGS_OF[op] for op in Op], np.uint32)

# Each maps funct7 << 3 | funct3, or funct3 alone, to an operation.
_ON_REGISTERS = {0: Op.ADD, 256: Op.SUB, 2: Op.SLT, 3: Op.SLTU, 4: Op.XOR, 6: Op.OR, 7: Op.AND}
_SHIFTS = {1: Op.SLL, 5: Op.SRL, 261: Op.SRA}
_ON_IMMEDIATES = {0: Op.ADDI, 2: Op.SLTI, 3: Op.SLTIU, 4: Op.XORI, 6: Op.ORI, 7: Op.ANDI}
_BRANCHES = {0: Op.BEQ, 1: Op.BNE, 4: Op.BLT, 5: Op.BGE, 6: Op.BLTU, 7: Op.BGEU}
_LOADS = {0: Op.LB, 1: Op.LH, 2: Op.LW, 4: Op.LBU, 5: Op.LHU}
_STORES = {0: Op.SB, 1: Op.SH, 2: Op.SW}


def listing(
    pc: Any, op: Op, to: Any = 0, a: Any = 0, b: Any = 0, immediate: Any = 0, tag: Any = 0
) -> Words:
    """A row for each address. `to`, `a` and `b` are registers."""
    registers = a | b << 8 | np.where(to, to, SINK) << 16 | tag << 24
    fields = np.broadcast_arrays(pc, immediate, registers, _FLAGS[op], op)
    return np.stack(fields, -1).astype(np.uint32).reshape(-1, OP + 1)


def decode(addresses: Words, words: Words, on_call: int) -> Words:
    """The listing of those words that are instructions, in no order. `ecall` goes to `on_call`."""
    pc, word = addresses.astype(np.int64), words.view(np.int32).astype(np.int64)
    opcode, funct3 = word & 0x7F, word >> 12 & 7
    functs = word >> 22 & 0x3F8 | funct3
    rd, rs1, rs2 = word >> 7 & 31, word >> 15 & 31, word >> 20 & 31
    short, upper, sign = word >> 20, word & ~0xFFF, word >> 31
    offset = sign << 12 | word << 4 & 0x800 | word >> 20 & 0x7E0 | word >> 7 & 0x1E
    far = sign << 20 | word & 0xFF000 | word >> 9 & 0x800 | word >> 20 & 0x7FE
    found = []

    def add(chosen: Any, op: Op, **fields: Any) -> None:
        own = {name: x[chosen] if np.ndim(x) else x for name, x in fields.items()}
        found.append(listing(pc[chosen], op, **own))

    for key, op in _ON_REGISTERS.items():
        add((opcode == 0x33) & (functs == key), op, to=rd, a=rs1, b=rs2)
    for key, op in _SHIFTS.items():
        less = int(op is Op.SLL)
        add((opcode == 0x33) & (functs == key), op, to=rd, a=rs2, b=rs1, immediate=-less)
        add((opcode == 0x13) & (functs == key), op, to=rd, b=rs1, immediate=rs2 - less)
    for key, op in _ON_IMMEDIATES.items():
        immediate = ~short if op in (Op.SLTI, Op.SLTIU) else short
        add((opcode == 0x13) & (funct3 == key), op, to=rd, a=rs1, immediate=immediate)
    for key, op in _BRANCHES.items():
        add((opcode == 0x63) & (funct3 == key), op, a=rs1, b=rs2, immediate=pc + offset)
    for key, op in _LOADS.items():
        add((opcode == 0x03) & (funct3 == key), op, to=rd, a=rs1, immediate=short)
    for key, op in _STORES.items():
        add((opcode == 0x23) & (funct3 == key), op, a=rs1, b=rs2, immediate=short & ~31 | rd)
    add(
        (opcode == 0x33) & (functs >> 3 == 1), Op.PRODUCT, to=rd, a=rs1, b=rs2, tag=PRODUCT | funct3
    )
    add(opcode == 0x37, Op.ADDI, to=rd, immediate=upper)  # lui
    add(opcode == 0x17, Op.ADDI, to=rd, immediate=pc + upper)  # auipc
    add(opcode == 0x6F, Op.JUMP, to=rd, immediate=pc + far)
    add((opcode == 0x67) & (funct3 == 0), Op.JUMP, to=rd, a=rs1, immediate=short)
    add((opcode == 0x0F) & (funct3 == 0), Op.ADDI)  # fence
    add(word == ECALL, Op.ENTER, to=LINK, immediate=on_call)
    return np.concatenate(found)


def hash_calls_in(code: list[bytes]) -> tuple[HashCall, ...]:
    """Those whose `li a7, number` stands just before an `ecall`."""

    def sequence(call: HashCall) -> bytes:
        low = call.number & 0xFFF
        lui, addi = call.number - low | _A7 << 7 | 0x37, low << 20 | _A7 << 15 | _A7 << 7 | 0x13
        return np.array([lui, *([addi] if low else []), ECALL], "<u4").tobytes()

    return tuple(call for call in HASH_CALLS if any(sequence(call) in each for each in code))


def names_number(words: Words, number: int) -> bool:
    """Whether `li` loads that small number anywhere, into any register."""
    return bool((words & 0xFFFF_F07F == number << 20 | 0x13).any())
