"""The interpreter's work for the *dear* instructions, which have tables of their own."""

from binius_py.cpu.runtime.jit import helper
from binius_py.cpu.runtime.simd import I64, U32, as_u32, scratch
from binius_py.vm import hashing
from binius_py.vm.operations import HASHED, KECCAK, SHA256

USED, HEIGHT, WIDTH, START, TABLE_FIELDS = range(5)

PRODUCT_WORDS = 5
"""Its step's number, its registers, a, b, and the magnitude of a or of the quotient."""

HASH_HEAD = 2
"""A hash's row is the number of its first load's step, a 1, and then the words that it takes."""

_SIGN = 1 << 31
_SHA256, _KECCAK = SHA256.tag, KECCAK.tag
# Bit funct3 says whether the operand is signed.
_SIGNED_A, _SIGNED_B = 0b01010110, 0b01010010


@helper
def signed(x: int, sign_bit: int) -> int:
    return (x ^ sign_bit) - sign_bit


@helper
def new_row(trace: U32, table: I64, recording: bool) -> U32:
    table[USED] += 1
    return trace + (table[START] + table[WIDTH] * (table[USED] - 1) if recording else 0)


@helper
def product(row: U32, step: int, registers: int, a: int, b: int) -> int:
    funct3 = registers >> 24 & 7
    x = signed(a, _SIGN) if _SIGNED_A >> funct3 & 1 else a
    y = signed(b, _SIGN) if _SIGNED_B >> funct3 & 1 else b
    row[0], row[1], row[2], row[3], row[4] = step, registers, a, b, abs(x)
    if funct3 < 4:
        return x * y >> 32 if funct3 else x * y
    if y == 0:
        return a if funct3 & 2 else -1
    row[4] = abs(x) // abs(y)
    quotient = -row[4] if x ^ y < 0 else row[4]
    return x - quotient * y if funct3 & 2 else quotient


@helper
def hash_call(row: U32, step: int, tag: int, width: int, cells: U32, constants: I64) -> None:
    """`step` is the one after the loads."""
    words, count = as_u32(scratch(8)), width - HASH_HEAD
    row[0], row[1] = step - count, 1
    for i in range(count):
        row[HASH_HEAD + i] = words[i] = cells[2 * (HASHED + i)]
    if tag == _SHA256:
        hashing.sha256(words, constants)
    elif tag == _KECCAK:
        hashing.keccak_f(words, constants)
    else:
        hashing.blake3_compress(words, constants)
    for i in range(count if tag == _KECCAK else 8):
        cells[2 * (HASHED + i)] = words[i]
