"""Routines for the operations of `core.operations`, compiled for the sizes of their fields.

In place of instructions, `code` has a few numbers. In place of z, a routine gets `bases`, which has
the address of each buffer.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from binius_py.core.field import Indices
from binius_py.core.operations import Access, Mode, Operation, Sort, record_offsets
from binius_py.core.program import Buffer
from binius_py.cpu.chips.routines import PASSED, load_function
from binius_py.cpu.runtime.jit import helper, unrolled
from binius_py.cpu.runtime.jit.values import Index, Int, Pointer
from binius_py.cpu.runtime.simd import (
    I64,
    U8,
    U16,
    U32,
    as_elems,
    as_i64,
    as_u8,
    as_u32,
    copy_bytes,
    least,
    mul,
)

_SWAP, _ADD = int(Mode.SWAP), int(Mode.ADD)
_NUMBERS: dict[int, Any] = {1: U8, 2: U16, 4: U32, 8: I64}
_DIGIT_BITS = 11
_LOW = (1 << 32) - 1


class Prepared(NamedTuple):
    """`routine` takes multiples of `together` rows, and needs `room` bytes of slots."""

    routine: int
    code: Indices
    independent: bool  # whether such runs of rows may go to different threads
    together: int = 1
    room: int = 0


def prepare(op: Operation, number: int, buffer: Buffer) -> Prepared:
    if isinstance(op, Access):
        code = np.array([number, op.cells, op.length, op.memories, buffer.rows // op.memories])
        return Prepared(_access(int(op.mode), *op.sizes), code, op.mode is Mode.LOAD)
    if isinstance(op, Sort):
        bits = min(max(op.length.bit_length() - 1, 2), _DIGIT_BITS)
        room = 8 * (2 * op.length + (1 << bits))
        return Prepared(
            _sort(op.key_bytes, op.signed), np.array([op.length, bits]), True, op.length, room
        )
    return Prepared(load_function(_multiply), np.zeros(1, np.int64), True)


@unrolled
def _number(place: Pointer, size: int) -> Index:
    """Zero, if no integer has that size."""
    return _NUMBERS[size](place.value)[0] if size in _NUMBERS else 0


@unrolled
def _put_number(place: Pointer, size: int, value: Int) -> None:
    if size in _NUMBERS:
        _NUMBERS[size](place.value)[0] = value


def _loaded(make: Callable[..., Any]) -> Callable[..., int]:
    return cache(lambda *constants: load_function(make(*constants)))


@_loaded
def _access(mode: int, address_bytes: int, operand_bytes: int, width: int) -> Any:
    _, operand_at, old_at, stride = record_offsets((address_bytes, operand_bytes, width))

    def access(code: I64, _: U8, first: int, __: int, ___: int, count: int, bases: I64) -> int:
        length, share = code[2], code[4]
        cells, left = as_u8(bases[code[1]]), share
        if code[3] > 1:
            row = (first - bases[code[0]]) // stride
            cells, left = cells + row // share * length * width, share - row % share
        for row in range(count):
            if left == 0:
                cells, left = cells + length * width, share
            record, left = as_u8(first + row * stride), left - 1
            address = _number(record, address_bytes)
            if not 0 <= address < length:
                return row << 32
            cell = cells + address * width
            copy_bytes(record + old_at, cell, width)
            if mode == _SWAP:
                copy_bytes(cell, record + operand_at, width)
            elif mode == _ADD:
                total = _number(cell, width) + _number(record + operand_at, operand_bytes)
                _put_number(cell, width, total)
        return PASSED

    return access


@helper
def _by_digit(items: I64, spare: I64, length: int, places: I64, shift: int, bits: int) -> None:
    """Moves the items to `spare`, in the stable order of a digit."""
    mask, total = (1 << bits) - 1, 0
    for digit in range(mask + 1):
        places[digit] = 0
    for i in range(length):
        places[items[i] >> shift & mask] += 1
    for digit in range(mask + 1):
        places[digit], total = total, total + places[digit]
    for i in range(length):
        item = items[i]
        place = places[item >> shift & mask]
        spare[place], places[item >> shift & mask] = item, place + 1


@_loaded
def _sort(size: int, signed: bool) -> Any:
    """An item is four bytes of a key, above the key's row. The lowest bytes are sorted first."""
    _, sorted_at, order_at, stride = record_offsets(Sort(1, size).sizes)

    def sort(code: I64, slots: U8, first: int, _: int, __: int, count: int) -> int:
        length, bits = code[0], code[1]
        for start in range(0, count, length):
            records, items = as_u8(first + start * stride), as_i64(slots)
            spare, places = items + length, items + 2 * length
            for i in range(length):
                items[i] = i
            for at in range(0, size, 4):
                key_bits = 8 * least(size - at, 4)
                sign = 1 << key_bits - 1 if signed and at + 4 >= size else 0
                for i in range(length):
                    row = items[i] & _LOW
                    part = as_u32(records + (row * stride + at))[0] & (1 << key_bits) - 1
                    items[i] = (part ^ sign) << 32 | row
                for shift in range(32, 32 + key_bits, bits):
                    _by_digit(items, spare, length, places, shift, bits)
                    items, spare = spare, items
            for i in range(length):
                record, row = records + i * stride, items[i] & _LOW
                key = as_u8(items + i) + 4 if size <= 4 and not signed else records + row * stride
                copy_bytes(record + sorted_at, key, size)
                as_u32(record + order_at)[0] = row
        return PASSED

    return sort


def _multiply(_: I64, __: U8, first: int, stride: int, ___: int, count: int) -> int:
    for row in range(count):
        record = as_elems(first + row * stride)
        record[2] = mul(record[0], record[1])
    return PASSED
