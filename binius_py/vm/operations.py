"""The machine's own instructions, into which RV32IM and the system calls are translated.

An instruction is four words: its address, an immediate, its registers and its flags. Each one reads
`a` from a register, reads `b` from a register or from memory, and writes a register or memory.
The step's chip sees only the flags, and the interpreter only the operation.
"""

from enum import IntEnum, IntFlag, auto
from typing import NamedTuple

PC, IMMEDIATE, REGISTERS, FLAGS = range(4)
"""The registers' word has a byte for each of the three, and then the tag."""

REGISTER_COUNT = 128
SINK, LINK = 32, 33
"""What is written to x0 goes to the sink. The link has the address after the last `ecall`."""
IDLE = 63
"""What a waiting step writes zero to, so that it changes nothing."""
HASHED = 64
"""The first of the registers that a hash function works on."""
NOWHERE = 127
"""The register that advice is read from."""

# The two high bits of a cell's number. Memory has zeros there, and then the word's address.
OUTPUT_CELLS, REGISTER_CELLS = 1 << 30, 2 << 30
NO_CELL = (1 << 32) - 1
"""No step can name a number whose two high bits are both set."""
READ_ONLY = 1 << 31
"""In a cell's stamp."""

PRODUCT = 8
"""In a tag: the table of products does the work, and the low bits are funct3."""


class Flag(IntFlag):
    SECOND = auto()  # the adder takes b, and not the immediate
    SUBTRACT = auto()  # it complements b, and takes a carry
    SIGNED = auto()  # its comparison is signed
    SUM = auto()  # the result is the XOR of the terms that these four choose
    AND = auto()
    XOR = auto()
    LESS = auto()
    IF_EQUAL = auto()  # go to the immediate, if an odd number of these three hold
    IF_LESS = auto()
    ALWAYS = auto()
    JUMP = auto()  # go to the sum, made even. The result is the following address
    ENTER = auto()  # make that odd, as only the firmware's addresses are
    SHIFT = auto()  # b by the sum
    LEFT = auto()
    LOAD = auto()
    STORE = auto()
    OUTPUT = auto()  # the store goes to the output
    BYTE_0 = auto()  # the bytes of the word that is moved
    BYTE_1 = auto()
    BYTES_2_3 = auto()
    SIGN_8 = auto()  # the bit that fills the rest of the result
    SIGN_16 = auto()
    SIGN_32 = auto()
    ADVICE = auto()  # b is whatever the prover says


class Op(IntEnum):
    ADD, ADDI, SUB, AND, ANDI, OR, ORI, XOR, XORI, SLT, SLTI, SLTU, SLTIU = range(13)
    SLL, SRL, SRA, BEQ, BNE, BLT, BGE, BLTU, BGEU, JUMP, ENTER, PRODUCT = range(13, 25)
    LB, LBU, LH, LHU, LW, SB, SH, SW = range(25, 33)
    INPUT_LENGTH, INPUT_BYTE, INPUT_WORD, OUTPUT_BYTE, OUTPUT_WORD = range(33, 38)
    LOG, RESERVE, HASH, HALT, WAIT, MISSING = range(38, 44)


_COMPARE = Flag.SECOND | Flag.SUBTRACT
_HALF = Flag.BYTE_0 | Flag.BYTE_1
_WORD = _HALF | Flag.BYTES_2_3
_NOTHING = Flag(0)

FLAGS_OF = {
    Op.ADD: Flag.SECOND | Flag.SUM,
    Op.ADDI: Flag.SUM,
    Op.SUB: _COMPARE | Flag.SUM,
    Op.AND: Flag.SECOND | Flag.AND,
    Op.ANDI: Flag.AND,
    Op.OR: Flag.SECOND | Flag.AND | Flag.XOR,
    Op.ORI: Flag.AND | Flag.XOR,
    Op.XOR: Flag.SECOND | Flag.XOR,
    Op.XORI: Flag.XOR,
    Op.SLT: _COMPARE | Flag.SIGNED | Flag.LESS,
    Op.SLTI: Flag.SUBTRACT | Flag.SIGNED | Flag.LESS,  # the immediate is complemented
    Op.SLTU: _COMPARE | Flag.LESS,
    Op.SLTIU: Flag.SUBTRACT | Flag.LESS,
    Op.SLL: Flag.SHIFT | Flag.LEFT,  # the sum is one less than the amount
    Op.SRL: Flag.SHIFT,
    Op.SRA: Flag.SHIFT | Flag.SIGN_32,
    Op.BEQ: _COMPARE | Flag.IF_EQUAL,
    Op.BNE: _COMPARE | Flag.IF_EQUAL | Flag.ALWAYS,
    Op.BLT: _COMPARE | Flag.SIGNED | Flag.IF_LESS,
    Op.BGE: _COMPARE | Flag.SIGNED | Flag.IF_LESS | Flag.ALWAYS,
    Op.BLTU: _COMPARE | Flag.IF_LESS,
    Op.BGEU: _COMPARE | Flag.IF_LESS | Flag.ALWAYS,
    Op.JUMP: Flag.JUMP | Flag.SUM,
    Op.ENTER: Flag.JUMP | Flag.SUM | Flag.ENTER,
    Op.LB: Flag.LOAD | Flag.BYTE_0 | Flag.SIGN_8,
    Op.LBU: Flag.LOAD | Flag.BYTE_0,
    Op.LH: Flag.LOAD | _HALF | Flag.SIGN_16,
    Op.LHU: Flag.LOAD | _HALF,
    Op.LW: Flag.LOAD | _WORD,
    Op.SB: Flag.STORE | Flag.BYTE_0,
    Op.SH: Flag.STORE | _HALF,
    Op.SW: Flag.STORE | _WORD,
    Op.PRODUCT: _NOTHING,
    Op.INPUT_LENGTH: Flag.ADVICE | Flag.SECOND | Flag.SUM,
    Op.INPUT_BYTE: Flag.ADVICE | Flag.STORE | Flag.BYTE_0,
    Op.INPUT_WORD: Flag.ADVICE | Flag.STORE | _WORD,
    Op.OUTPUT_BYTE: Flag.OUTPUT | Flag.STORE | Flag.BYTE_0,
    Op.OUTPUT_WORD: Flag.OUTPUT | Flag.STORE | _WORD,
    Op.LOG: _NOTHING,  # the interpreter shows b bytes from address a
    Op.RESERVE: _NOTHING,  # it waits here, unless the hash call in the immediate fits
    Op.HASH: _NOTHING,  # it computes that hash
    Op.HALT: Flag.ALWAYS,
    Op.WAIT: Flag.ALWAYS,
    Op.MISSING: _NOTHING,  # only the interpreter has it, where there is no instruction
}


class HashCall(NamedTuple):
    """It loads `state` words from a0 and `block` words from a1, and stores the new state."""

    number: int
    tag: int
    state: int
    block: int
    cycles: int
    """Of the budget, for each row of its table."""

    @property
    def words(self) -> int:
        return self.state + self.block


SHA256 = HashCall(0x10000, 1, 8, 16, 128)
KECCAK = HashCall(0x10001, 2, 50, 0, 256)
BLAKE3 = HashCall(0x10002, 3, 8, 20, 128)
HASH_CALLS = SHA256, KECCAK, BLAKE3
