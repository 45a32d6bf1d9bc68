"""RV32IM's encodings, from the tables of the RISC-V manual, and small programs made of them."""

import struct
from functools import cache

from binius_py.vm import Program
from tests.vm.test_elf import LOAD, file

CODE, CONSTANTS, DATA = 0x10000, 0x20000, 0x30000
RA, SP, T0, T1, T2, S0, S1, A0, A1, A2, A3, A4, A5, A6, A7 = 1, 2, 5, 6, 7, 8, 9, *range(10, 18)
ECALL = 0x73


def numbered(names):
    return {name: number for number, name in enumerate(names.split()) if name != "-"}


ON_REGISTERS = {
    **{name: (0, f) for name, f in numbered("add sll slt sltu xor srl or and").items()},
    **{name: (1, f) for name, f in numbered("mul mulh mulhsu mulhu div divu rem remu").items()},
    "sub": (32, 0),
    "sra": (32, 5),
}
ON_IMMEDIATES = numbered("addi - slti sltiu xori - ori andi")
SHIFTS = {"slli": (0, 1), "srli": (0, 5), "srai": (32, 5)}
LOADS, STORES = numbered("lb lh lw - lbu lhu"), numbered("sb sh sw")
BRANCHES = numbered("beq bne - - blt bge bltu bgeu")


def bits(value, high, low):
    return value >> low & (1 << high - low + 1) - 1


def encode(name, x=0, y=0, z=0):
    """Operands come as in assembly, except that an offset is always the last."""

    def word(top, rs1, funct3, rd, opcode):
        return bits(top, 11, 0) << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode

    if name in ON_REGISTERS or name in SHIFTS:
        funct7, funct3 = (ON_REGISTERS | SHIFTS)[name]
        return word(funct7 << 5 | z, y, funct3, x, 0x13 if name in SHIFTS else 0x33)
    if name in ON_IMMEDIATES:
        return word(z, y, ON_IMMEDIATES[name], x, 0x13)
    if name in LOADS:
        return word(z, y, LOADS[name], x, 0x03)
    if name in STORES:
        return word(bits(z, 11, 5) << 5 | x, y, STORES[name], bits(z, 4, 0), 0x23)
    if name in BRANCHES:
        top = bits(z, 12, 12) << 11 | bits(z, 10, 5) << 5 | y
        return word(top, x, BRANCHES[name], bits(z, 4, 1) << 1 | bits(z, 11, 11), 0x63)
    if name == "jal":
        top = bits(y, 20, 20) << 11 | bits(y, 10, 1) << 1 | bits(y, 11, 11)
        return top << 20 | bits(y, 19, 12) << 12 | x << 7 | 0x6F
    if name == "jalr":
        return word(z, y, 0, x, 0x67)
    if name in ("lui", "auipc"):
        return bits(y, 19, 0) << 12 | x << 7 | (0x37 if name == "lui" else 0x17)
    return {"ecall": ECALL, "fence": 0x0FF0000F, "word": x}[name]


def li(register, value):
    low = (value & 0xFFF ^ 0x800) - 0x800
    if value == low:
        return [("addi", register, 0, value)]
    return [("lui", register, value - low >> 12), *[("addi", register, register, low)] * (low != 0)]


def call(number, *arguments):
    """An argument of None is left as it is."""
    loads = [line for i, x in enumerate(arguments) if x is not None for line in li(A0 + i, x)]
    return [*loads, *li(A7, number), ("ecall",)]


def read(address, count):
    return call(63, 0, address, count)


def write(address, count):
    return call(64, 1, address, count)


def show(*registers):
    """Writes those registers, by way of the start of the data."""
    stores = [("sw", register, 31, 4 * i) for i, register in enumerate(registers)]
    return [*li(31, DATA), *stores, *write(DATA, 4 * len(registers))]


EXIT = call(93, 0)


def elf(lines, data=bytes(64), zeros=64, constants=b"constant", **options):
    code = struct.pack(f"<{len(lines)}I", *(encode(*line) for line in lines))
    segments = [
        (LOAD, CODE, code, len(code), 5),
        (LOAD, CONSTANTS, constants, len(constants), 4),
        (LOAD, DATA, data, len(data) + zeros, 6),
    ]
    return file(segments, entry=CODE, **options)


def program(lines, **options):
    """It exits with 0 after those lines."""
    return _program(elf([*lines, *EXIT], **options))


_program = cache(Program)
