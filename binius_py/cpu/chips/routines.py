"""Routines: machine code that runs a chip on a block of rows, and that kernels call by address.

A routine gives PASSED, or row << 32 | assertion for the first failure. Its arguments are integers:

    code, slots      the addresses of an interpreter's instructions, and of room for their slots
    records, stride  the address of the block's first record, and a record's size
    last, count      row i, under `count`, reads record min(i, last)
    z, a, b, height  the addresses of the block's first row in column 0, and a column's elements
    stream           nonzero to write the columns past the caches, in which case they are aligned
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from binius_py.core.lowering import LOAD_BITS, NONE, STORE_BITS, Code, Listing
from binius_py.cpu.runtime.jit import native, unrolled
from binius_py.cpu.runtime.jit.entry import define_entry
from binius_py.cpu.runtime.jit.values import (
    Index,
    Int,
    Pointer,
    builder,
    call,
    emitting,
    i64,
    integer,
)

PASSED = -1
_SIGNATURE = ir.FunctionType(i64, [i64] * 11)


@unrolled
def run_routine(address: Index, *arguments: Index | Pointer) -> Int:
    code = builder()
    numbers = [
        code.ptrtoint(argument.value, i64) if isinstance(argument, Pointer) else integer(argument)
        for argument in arguments
    ]
    return Int(code.call(code.inttoptr(integer(address), _SIGNATURE.as_pointer()), numbers))


def load_routine(module: str, name: str, emit: Callable[..., object]) -> int:
    """The address of the routine that `emit` writes, given its arguments. See `native.load`."""

    def build(symbol: str) -> list[Any]:
        routine = ir.Function(ir.Module(), _SIGNATURE, "routine")
        routine.attributes.add("nounwind")
        with emitting(ir.IRBuilder(routine.append_basic_block())):
            emit(*map(Int, routine.args))
        define_entry(routine.module, symbol, [], lambda: Int(builder().ptrtoint(routine, i64)))
        return [routine.module]

    address: int = native.load(module, name, build)()
    return address


def load_compiled(listing: Listing, digest: bytes) -> int:
    """A routine of straight-line code for one row of a chip's evaluation."""

    def emit(code: Int, slots: Int, record: Int, *unused: Int) -> None:
        word = ir.IntType(listing.lane)
        values: dict[int, Any] = {NONE: None}
        failure = word(PASSED)
        for index, (op, operands, k) in enumerate(listing.instructions()):
            x, y, w = (values[operand] for operand in operands)
            if op in LOAD_BITS:
                values[index] = builder().zext(read(record + k, ir.IntType(LOAD_BITS[op])), word)
            elif op in STORE_BITS:
                write(record + k, builder().trunc(x, ir.IntType(STORE_BITS[op])))
            elif op == Code.CHECK:
                failure = first_failure(failure, x, word(k))
            else:
                values[index] = compute(op, x, y, w, word(k))
        builder().ret(builder().sext(failure, i64))

    return load_routine(__name__, f"chip_{digest.hex()}", emit)


def read(address: Int, kind: Any) -> Any:
    return builder().load(builder().inttoptr(address.value, kind.as_pointer()), align=1)


def write(address: Int, value: Any, align: int = 1) -> Any:
    return builder().store(value, builder().inttoptr(address.value, value.type.as_pointer()), align)


def first_failure(so_far: Any, word: Any, assertion: Any) -> Any:
    code = builder()
    earlier = code.select(code.icmp_unsigned("<", assertion, so_far), assertion, so_far)
    return code.select(code.icmp_unsigned("!=", word, word.type(None)), earlier, so_far)


def compute(op: Code, x: Any, y: Any, w: Any, k: Any) -> Any:
    """The value of an instruction that touches no memory, on words or on vectors of them."""
    code = builder()
    match op:
        case Code.CONST:
            return k
        case Code.XOR:
            return code.xor(x, y)
        case Code.AND:
            return code.and_(x, y)
        case Code.ADD:
            return code.add(x, y)
        case Code.CARRY:
            carries = code.or_(code.and_(x, y), code.and_(code.or_(x, y), code.not_(w)))
            return code.zext(code.icmp_signed("<", carries, x.type(None)), x.type)
        case Code.MASK:
            return code.and_(x, k)
        case Code.SHL:
            return code.shl(x, k)
        case Code.SHR:
            return code.lshr(x, k)
        case Code.ROTL:
            vector = isinstance(x.type, ir.VectorType)
            suffix = f"v{x.type.count}{x.type.element}" if vector else x.type
            return call(f"llvm.fshl.{suffix}", x.type, x, x, k)
        case Code.NEGATE:
            return code.sub(x.type(None), x)
