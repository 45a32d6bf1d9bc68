"""Emits Montgomery arithmetic on LLVM's wide integers, for use in `unrolled` functions.

With R = 2^bits, the number x in memory stands for the residue x/R. The modulus is data, so one
kernel serves every odd modulus of its size.
"""

from functools import cache
from typing import Any

from llvmlite import ir

from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import U8, Index, Int, builder, i64


@cache
def constants_of(modulus: int, bits: int, *residues: int) -> bytes:
    """What `Residues` reads, with these residues for its `constant`."""
    numbers = [modulus, -pow(modulus, -1, 1 << 64) % (1 << 64)]
    numbers += [(x << bits) % modulus for x in (1, 1 << bits, *residues)]
    return b"".join(x.to_bytes(bits // 8, "little") for x in numbers)


class Residue:
    def __init__(self, field: "Residues", value: Any) -> None:
        self.field, self.value = field, value

    def __add__(self, other: "Residue") -> "Residue":
        code, wide = builder(), ir.IntType(self.value.type.width + 64)
        total = code.add(code.zext(self.value, wide), code.zext(other.value, wide))
        return Residue(self.field, _least(code, total, self.field.modulus.value))

    def __sub__(self, other: "Residue") -> "Residue":
        code, x, y = builder(), self.value, other.value
        mask = code.sext(code.icmp_unsigned("<", x, y), x.type)
        wrap = code.and_(self.field.modulus.value, mask)
        return Residue(self.field, code.add(code.sub(x, y), wrap))

    def __mul__(self, other: "Residue") -> "Residue":
        """One factor may be unreduced."""
        return self.field.multiply(self, other)

    def times(self, factor: int) -> "Residue":
        """By additions, so the factor should be small."""
        if factor <= 0:
            return self.field.raw(0) - self.times(-factor) if factor else self.field.raw(0)
        return self.times(factor - 1) + self if factor > 1 else self

    def is_zero(self) -> Any:
        return builder().icmp_unsigned("==", self.value, self.value.type(0))

    def unless(self, condition: Any, other: "Residue") -> "Residue":
        return Residue(self.field, builder().select(condition, other.value, self.value))

    def store(self, array: U8, index: Index) -> None:
        place = array + index * (self.value.type.width // 8)
        builder().store(self.value, place.to(self.value.type), align=1)


class Variable:
    """A residue that a loop changes."""

    def __init__(self, first: Residue) -> None:
        with builder().goto_entry_block():
            self.field, self.place = first.field, builder().alloca(first.value.type)
        self.set(first)

    def get(self) -> Residue:
        return Residue(self.field, builder().load(self.place))

    def set(self, x: Residue) -> None:
        builder().store(x.value, self.place)


class Residues:
    def __init__(self, constants: U8, bits: int) -> None:
        self.constants, self.type = constants, ir.IntType(bits)
        self.modulus, self.factor, self.one, self.radix = (
            self.load(constants, i) for i in range(4)
        )

    def constant(self, index: int) -> Residue:
        return self.load(self.constants, 4 + index)

    def raw(self, number: int) -> Residue:
        return Residue(self, self.type(number))

    def load(self, array: U8, index: Index) -> Residue:
        place = array + index * (self.type.width // 8)
        return Residue(self, builder().load(place.to(self.type), align=1))

    def multiply(self, x: Residue, y: Residue) -> Residue:
        """A call, since a product is long and would be slow to compile at each use."""
        module, name = builder().module, f"montgomery_product_{self.type.width}"
        if name not in module.globals:
            kind = ir.FunctionType(self.type, [self.type, self.type, U8.llvm_type])
            function = ir.Function(module, kind, name)
            function.linkage = "internal"
            function.attributes.add("noinline")
            code = ir.IRBuilder(function.append_basic_block())
            first, second, constants = function.args
            numbers = code.bitcast(constants, self.type.as_pointer())
            modulus, factor = (code.load(code.gep(numbers, [i64(i)]), align=1) for i in range(2))
            code.ret(_multiply(code, first, second, modulus, code.trunc(factor, i64)))
        arguments = x.value, y.value, self.constants.value
        return Residue(self, builder().call(module.globals[name], arguments))

    def power(self, x: Residue, exponent: U8) -> Residue:
        result, bits = Variable(self.one), self.type.width
        with repeat(Int(i64(bits))) as step:
            result.set(result.get() * result.get())
            position = bits - 1 - step
            bit = exponent[position >> 3] >> (position & 7)
            with builder().if_then(builder().trunc(bit.value, ir.IntType(1))):
                result.set(result.get() * x)
        return result.get()


def _least(code: Any, x: Any, modulus: Any) -> Any:
    """x is under twice the modulus, and has a wider type."""
    less = code.sub(x, code.zext(modulus, x.type))
    mask = code.trunc(code.ashr(less, x.type(x.type.width - 1)), modulus.type)
    return code.add(code.trunc(less, modulus.type), code.and_(modulus, mask))


def _multiply(code: Any, x: Any, y: Any, modulus: Any, factor: Any) -> Any:
    """For each word of y, adds the multiple of the modulus that clears the total's lowest word."""
    wide = ir.IntType(x.type.width + 128)

    def plus_product(total: Any, number: Any, word: Any) -> Any:
        return code.add(total, code.mul(code.zext(number, wide), code.zext(word, wide)))

    total = wide(0)
    for shift in range(0, x.type.width, 64):
        total = plus_product(total, x, code.trunc(code.lshr(y, y.type(shift)), i64))
        total = plus_product(total, modulus, code.mul(code.trunc(total, i64), factor))
        total = code.lshr(total, wide(64))
    return _least(code, total, modulus)
