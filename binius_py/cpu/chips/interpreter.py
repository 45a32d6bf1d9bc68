"""Routines that interpret a listing, so that a chip needs no compiling.

A slot holds one value of every row of the block: 256 bytes, or 512 with AVX-512 and enough rows.
Then choosing an instruction costs little beside doing it, and the live values of a hash function
still fit the first cache. There is also a routine for a single row, whose slots are words.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from binius_py.core.bytecode import END, INSTRUCTION, Bytecode
from binius_py.core.field import BITS, BYTES
from binius_py.core.lowering import LOAD_BITS, NONE, STORE_BITS, Code, Listing
from binius_py.cpu.chips.routines import PASSED, compute, first_failure, load_routine, read, write
from binius_py.cpu.runtime.jit.forms import current_form
from binius_py.cpu.runtime.jit.loops import repeat
from binius_py.cpu.runtime.jit.values import VECTOR_BYTES, Int, builder, i32, i64, pick
from binius_py.cpu.runtime.simd import MANY_STREAMS, REGISTER_LANES, least

NARROW_SLOT = 256
WIDE_SLOT = 512 if current_form().has("avx512f") else NARROW_SLOT
"""A slot must fit in the registers."""

HELD, UNSTORED = 32, 64
"""Added to the code of a computation whose x is the result before it, and so still in registers;
and of one whose result is read only in that way."""


class Machine(NamedTuple):
    """A routine for up to `block_rows` rows, which needs `room` bytes for its slots."""

    routine: int
    block_rows: int
    room: int


class Interpreted:
    """A listing ready for the routines."""

    def __init__(self, listing: Listing) -> None:
        bytecode = Bytecode(listing)
        self.instructions, self.lane = bytecode.instructions, bytecode.lane
        self.address, self._slots = self.instructions.ctypes.data, bytecode.slots
        _hold_results(self.instructions[:-1], listing)

    def machine(self, rows: int) -> Machine:
        """The one that suits runs of so many rows."""
        size = self.lane // 8
        if rows > 1:
            size = WIDE_SLOT if rows * size >= WIDE_SLOT else NARROW_SLOT
        block_rows = 8 * size // self.lane
        return Machine(_load(self.lane, block_rows), block_rows, self._slots * size)


def _hold_results(instructions: np.ndarray, listing: Listing) -> None:
    """Sets the flags, which spare a chain of instructions its trips through the slots."""
    operands, before = listing.operands.copy(), np.arange(len(listing)) - 1
    computes = listing.codes < Code.LOAD8
    follows = computes & computes[before] & (before >= 0)
    # Every computation on two values is commutative.
    swapped = follows & (operands[:, 1] == before)
    operands[swapped, :2] = operands[swapped, 1::-1]
    x, y = instructions["x"], instructions["y"]
    x[swapped], y[swapped] = y[swapped], x[swapped]
    held = follows & (operands[:, 0] == before)
    operands[held, 0] = NONE
    instructions["op"][held] += HELD
    instructions["op"][computes & ~np.isin(before + 1, operands)] += UNSTORED


@cache
def _load(lane: int, rows: int) -> int:
    return load_routine(__name__, f"interpret_{rows}x{lane}", partial(_Interpreter, lane, rows))


class _Interpreter:
    """Emits the routine for one shape of slot."""

    def __init__(self, lane: int, rows: int, start: Int, *arguments: Int) -> None:
        self.slots, self.records, self.stride, self.last, count, *rest = arguments
        *self.stacks, self.height, self.stream = rest
        self.rows, self.count = rows, count if rows > 1 else Int(i64(1))
        self.word, self.word_size = ir.IntType(lane), lane // 8
        self.vector = ir.VectorType(self.word, rows) if rows > 1 else self.word

        code = builder()
        self.cursor, self.failures = code.alloca(i64), code.alloca(self.vector)
        self.held = code.alloca(self.vector)
        code.store(start.value, self.cursor)
        code.store(self.splat(Int(i64(PASSED))), self.failures)
        top, unknown = code.append_basic_block(), code.append_basic_block()
        ir.IRBuilder(unknown).unreachable()
        code.branch(top)
        code.position_at_end(top)
        self.here = Int(code.load(self.cursor))
        self.advance(1)
        switch = code.switch(self.field("op").value, unknown)
        for op in Code:
            if (LOAD_BITS | STORE_BITS).get(op, 0) > lane:
                continue
            for flags in (0, HELD, UNSTORED, HELD | UNSTORED) if op < Code.LOAD8 else (0,):
                code.position_at_end(code.append_basic_block())
                switch.add_case(op + flags, code.block)
                self.execute(op, flags)
                code.branch(top)
        code.position_at_end(code.append_basic_block())
        switch.add_case(END, code.block)
        self.report()

    def advance(self, count: int) -> None:
        builder().store((self.here + count * INSTRUCTION.itemsize).value, self.cursor)

    def field(self, name: str, ahead: int = 0) -> Int:
        assert INSTRUCTION.fields is not None
        kind, offset = INSTRUCTION.fields[name][:2]
        value = read(
            self.here + (ahead * INSTRUCTION.itemsize + offset), ir.IntType(8 * kind.itemsize)
        )
        return Int(builder().zext(value, i64))

    def slot(self, name: str, ahead: int = 0) -> Int:
        return self.slots + self.field(name, ahead) * (self.rows * self.word_size)

    def splat(self, number: Int) -> Any:
        word = builder().trunc(number.value, self.word)
        if self.rows == 1:
            return word
        first = builder().insert_element(self.vector(ir.Undefined), word, i32(0))
        return pick(first, first, [0] * self.rows)

    def execute(self, op: Code, flags: int) -> None:
        code, k, out, x = builder(), self.field("k"), self.slot("out"), self.slot("x")
        if op in LOAD_BITS:
            with repeat(self.count) as row:
                source = self.records + k + least(row, self.last) * self.stride
                word = code.zext(read(source, ir.IntType(LOAD_BITS[op])), self.word)
                write(out + row * self.word_size, word)
        elif op in STORE_BITS:
            with repeat(self.count) as row:
                word = read(x + row * self.word_size, ir.IntType(STORE_BITS[op]))
                write(self.records + k + row * self.stride, word)
        elif op == Code.CHECK:
            so_far = code.load(self.failures)
            code.store(first_failure(so_far, read(x, self.vector), self.splat(k)), self.failures)
        elif op == Code.COLUMN:
            self.write_column(k * self.height)
        else:
            first = code.load(self.held) if flags & HELD else read(x, self.vector)
            y = read(self.slot("y"), self.vector)
            w = read(self.slot("k"), self.vector) if op == Code.CARRY else None
            result = compute(op, first, y, w, self.splat(k))
            code.store(result, self.held)
            if not flags & UNSTORED:
                write(out, result)

    def write_column(self, start: Int) -> None:
        code, parts = builder(), BITS // self.word.width
        sides = [[self.slot(name, part) for part in range(parts)] for name in "xy"]
        targets = [stack + start * BYTES for stack in self.stacks]
        self.advance(parts)

        def write_rows(count: Int, rows: int, stream: bool = False) -> None:
            in_turn = stream and not MANY_STREAMS
            for stacks in [[0], [1], [2]] if in_turn else [[0, 1, 2]]:
                with repeat(count) as index:
                    a, b = (self.interleave(slots, index * rows, rows) for slots in sides)
                    values = code.and_(a, b), a, b
                    for k in stacks:
                        target = targets[k] + index * (rows * BYTES)
                        store = write(target, values[k], VECTOR_BYTES**stream)
                        if stream:
                            store.set_metadata("nontemporal", code.module.add_metadata([i32(1)]))

        if self.rows == 1:
            return write_rows(self.count, 1)
        size = REGISTER_LANES * BYTES
        vector_rows = size // self.word_size
        vectors = Int(i64(self.rows // vector_rows))
        with code.if_else(code.icmp_signed("<", self.count.value, i64(self.rows))) as (part, whole):
            with part:
                write_rows(self.count, 1)
            with whole, code.if_else(code.icmp_signed("!=", self.stream.value, i64(0))) as ways:
                for way, stream in zip(ways, (True, False), strict=True):
                    with way:
                        write_rows(vectors, vector_rows, stream)

    def interleave(self, slots: list[Int], row: Int, rows: int) -> Any:
        """The elements of `rows` rows, from a slot for each of their lanes."""
        kind = ir.VectorType(self.word, rows)
        vectors = [read(slot + row * self.word_size, kind) for slot in slots]
        while len(vectors) > 1:
            order = np.arange(2 * vectors[0].type.count).reshape(2, rows, -1).swapaxes(0, 1)
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [pick(x, y, order.ravel().tolist()) for x, y in pairs]
        return vectors[0]

    def report(self) -> None:
        code = builder()
        write(self.slots, code.load(self.failures))
        with repeat(self.count) as row:
            assertion = Int(code.sext(read(self.slots + row * self.word_size, self.word), i64))
            with code.if_then(code.icmp_signed("!=", assertion.value, i64(PASSED))):
                code.ret((row << 32 | assertion).value)
        code.ret(i64(PASSED))
