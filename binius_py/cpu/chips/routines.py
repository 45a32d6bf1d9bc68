"""Routines: machine code that runs a chip on a block of rows, and that kernels call by address.

A routine gives PASSED, or row << 32 | assertion for the first failure. Its arguments are integers:

    code, slots      the addresses of an interpreter's instructions, and of room for their slots
    records, stride  the address of the block's first record, and a record's size
    last, count      row i, under `count`, reads record min(i, last)
    z, a, b, height  the addresses of the block's first row in column 0, and a column's elements
    stream           nonzero to write the columns past the caches, in which case they are aligned
"""

import logging
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir

from binius_py.core.lowering import LOAD_BITS, NONE, STORE_BITS, Code, Listing
from binius_py.cpu.runtime.jit import native, unrolled
from binius_py.cpu.runtime.jit.decorators import name_of
from binius_py.cpu.runtime.jit.entry import define_entry
from binius_py.cpu.runtime.jit.forms import current_form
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

QUICK_SECONDS = 1.0
"""A compile of up to this length is always worth it, since the code is kept on disk. A longer one
must be repaid within `REPAYING_RUNS` runs, and is announced."""

REPAYING_RUNS = 10
COMPILED_STEPS = 256
_MOST_INSTRUCTIONS = 20_000
_INTERPRETED_SECONDS = 1.5e-9  # for one instruction on one row

_log = logging.getLogger("binius_py")


@unrolled
def run_routine(address: Index, *arguments: Index | Pointer) -> Int:
    code = builder()
    numbers = [
        code.ptrtoint(argument.value, i64) if isinstance(argument, Pointer) else integer(argument)
        for argument in arguments
    ]
    return Int(code.call(code.inttoptr(integer(address), _SIGNATURE.as_pointer()), numbers))


def load_routine(
    module: str, name: str, emit: Callable[..., object], called: Iterable[str] = ()
) -> int:
    """The address of the routine that `emit` writes, given its arguments. See `native.load`.

    `called` has the modules that the routine calls into, once `emit` has run.
    """

    def build(symbol: str) -> list[Any]:
        routine = ir.Function(ir.Module(), _SIGNATURE, "routine")
        routine.attributes.add("nounwind")
        with emitting(ir.IRBuilder(routine.append_basic_block())):
            emit(*map(Int, routine.args))
        define_entry(routine.module, symbol, [], lambda: Int(builder().ptrtoint(routine, i64)))
        return [*called, routine.module]

    address: int = native.load(module, name, build)()
    return address


def load_function(function: Callable[..., int]) -> int:
    """A routine from a function that is written as a kernel is. It takes the first arguments."""

    called: list[str] = []

    def emit(*arguments: Int) -> None:
        from binius_py.cpu.runtime.jit.lowering import lower_function

        kinds, body, modules = lower_function(function)
        values = [
            x if kind is Int else kind(builder().inttoptr(x.value, kind.llvm_type))
            for kind, x in zip(kinds, arguments, strict=False)
        ]
        builder().ret(integer(body(*values)))
        called.extend(modules)

    return load_routine(function.__module__, name_of(function), emit, called)


def compile_seconds(instructions: int) -> float:
    """LLVM's time on straight-line code grows faster than its length."""
    return 70e-6 * instructions * (1 + instructions / 4500)


def compiling_pays(instructions: int, steps: int) -> bool:
    """For a chip that each run applies so many times, one row after another."""
    if steps < COMPILED_STEPS or instructions > _MOST_INSTRUCTIONS:
        return False
    saved = REPAYING_RUNS * steps * instructions * _INTERPRETED_SECONDS
    return compile_seconds(instructions) <= max(QUICK_SECONDS, saved)


def load_compiled(listing: Listing, digest: bytes) -> int:
    """A routine of straight-line code for one row of a chip's evaluation."""

    def emit(code: Int, slots: Int, record: Int, *unused: Int) -> None:
        if (seconds := compile_seconds(len(listing))) > QUICK_SECONDS:
            _log.warning("compiling a large chip for about %.0f s; later runs reuse it", seconds)
        word, registers = ir.IntType(listing.lane), _Registers(listing)
        values: dict[int, Any] = {NONE: None}
        failure = word(PASSED)
        for index, (op, operands, k) in enumerate(listing.instructions()):
            x, y, w = (values[operand] for operand in operands)
            if op in LOAD_BITS:
                loaded = read(record + k, ir.IntType(LOAD_BITS[op]))
                values[index] = registers.hold(builder().zext(loaded, word))
            elif op in STORE_BITS:
                write(record + k, builder().trunc(registers.word(x), ir.IntType(STORE_BITS[op])))
            elif op == Code.CHECK:
                failure = first_failure(failure, registers.word(x), word(k))
            else:
                values[index] = compute(op, x, y, w, registers.constant(k))
        builder().ret(builder().sext(failure, i64))

    return load_routine(__name__, f"chip_{digest.hex()}", emit)


class _Registers:
    """Whether a row's words are kept in vector registers. With AVX-512 those are twice as many,
    and one instruction does any logic on three words. Additions gain from neither.
    """

    def __init__(self, listing: Listing) -> None:
        in_vectors = current_form().has("avx512vl") and not np.any(listing.codes == Code.ADD)
        self._word = ir.IntType(listing.lane)
        self._vector = ir.VectorType(self._word, 128 // listing.lane) if in_vectors else None

    def constant(self, k: int) -> Any:
        return self._vector([k] * self._vector.count) if self._vector else self._word(k)

    def hold(self, word: Any) -> Any:
        return builder().insert_element(self.constant(0), word, i64(0)) if self._vector else word

    def word(self, held: Any) -> Any:
        return builder().extract_element(held, i64(0)) if self._vector else held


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
