"""RV32IM in Python ints. It takes instructions by name, and so shares no decoding."""

import operator
from fractions import Fraction

from tests.vm.assembler import CODE, DATA

WORD = 1 << 32


def signed(x, width=32):
    return x - (x >> width - 1 << width)


def quotient(x, y):
    return int(Fraction(x, y)) if y else -1


def remainder(x, y):
    return x - y * quotient(x, y)


ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "sll": lambda x, y: x * 2 ** (y % 32),
    "srl": lambda x, y: x // 2 ** (y % 32),
    "sra": lambda x, y: signed(x) // 2 ** (y % 32),
    "slt": lambda x, y: signed(x) < signed(y),
    "sltu": operator.lt,
    "mul": operator.mul,
    "mulh": lambda x, y: signed(x) * signed(y) // WORD,
    "mulhsu": lambda x, y: signed(x) * y // WORD,
    "mulhu": lambda x, y: x * y // WORD,
    "div": lambda x, y: quotient(signed(x), signed(y)),
    "divu": quotient,
    "rem": lambda x, y: remainder(signed(x), signed(y)),
    "remu": remainder,
}
CONDITIONS = {
    "beq": operator.eq,
    "bne": operator.ne,
    "blt": lambda x, y: signed(x) < signed(y),
    "bge": lambda x, y: signed(x) >= signed(y),
    "bltu": operator.lt,
    "bgeu": operator.ge,
}
SIZES = {"b": 1, "h": 2, "w": 4}


def run(lines, data):
    """The data, once the last line has been passed."""
    x, memory, pc = [0] * 32, bytearray(data), CODE
    while pc < CODE + 4 * len(lines):
        name, first, second, third = (*lines[(pc - CODE) // 4], 0, 0, 0)[:4]
        result, following = None, pc + 4
        if name in ARITHMETIC:
            result = ARITHMETIC[name](x[second], x[third])
        elif name.replace("i", "") in ARITHMETIC:
            result = ARITHMETIC[name.replace("i", "")](x[second], third % WORD)
        elif name in CONDITIONS:
            following = pc + third if CONDITIONS[name](x[first], x[second]) else following
        elif name in ("lui", "auipc"):
            result = second * 4096 + pc * (name == "auipc")
        elif name in ("jal", "jalr"):
            target = pc + second if name == "jal" else (x[second] + third) % WORD // 2 * 2
            result, following = following, target
        elif name != "fence":
            at, size = (x[second] + third) % WORD - DATA, SIZES[name[1]]
            if name[0] == "l":
                result = int.from_bytes(memory[at : at + size], "little", signed=name[-1] != "u")
            else:
                memory[at : at + size] = x[first].to_bytes(4, "little")[:size]
        if result is not None and first:
            x[first] = result % WORD
        pc = following
    return bytes(memory)
