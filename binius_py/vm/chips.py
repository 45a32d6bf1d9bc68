"""The machine's chips. docs/machine.md says why they are enough.

A cell's *token* is its number, its value and its stamp. An instruction's is its four words and a
count. Each chip returns the tokens that it takes, and then those that it gives.
"""

from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.hashes.blake3 import blake3_compress
from binius_py.circuits.hashes.keccak import keccak_f
from binius_py.circuits.hashes.sha2 import sha256_compress
from binius_py.frontend import u1, u8, u32, u64
from binius_py.vm.operations import (
    HASHED,
    KECCAK,
    OUTPUT_CELLS,
    PRODUCT,
    READ_ONLY,
    REGISTER_CELLS,
    SHA256,
    Flag,
    HashCall,
)

_TAG_SHIFT = 8
"""Where a tag goes in a register's number."""


def _only(condition: u1, x: Any) -> Any:
    return bn.where(condition, x, 0)


def _fill(condition: u1, dtype: Any = u32) -> Any:
    return _only(condition, ~dtype(0))


def _tokens(*columns: Any) -> u32:
    return bn.stack([bn.stack(list(column)) for column in columns], axis=-1)


def _register_cells(registers: u32) -> list[u32]:
    return [registers >> 8 * i & 255 ^ REGISTER_CELLS for i in range(3)]


def _tagged(cells: list[u32], tag: u32) -> list[u32]:
    """A product's row needs all three of its step's tokens, and a hash's only the last."""
    tags = tag & PRODUCT, tag & PRODUCT, tag
    return [cell ^ own << _TAG_SHIFT for cell, own in zip(cells, tags, strict=True)]


def _times(step: u32) -> list[u32]:
    return [step << 2 ^ i for i in (1, 2, 3)]


@bn.chip
def step(number: u32, row: Annotated[u32, 11], following: u32) -> tuple[u32, u32, u32, u32]:
    pc, immediate, registers, flags, count, a, b, old, *stamps = row
    on = {flag: flags.bit(flag.bit_length() - 1) for flag in Flag}

    y = bn.where(on[Flag.SECOND], b ^ _fill(on[Flag.SUBTRACT]), immediate)
    total, carry = bn.add_carry(a, y, on[Flag.SUBTRACT])
    less = ~carry ^ (on[Flag.SIGNED] & ~(a ^ y).bit(31))
    taken = (on[Flag.IF_EQUAL] & (total == 0)) ^ (on[Flag.IF_LESS] & less) ^ on[Flag.ALWAYS]
    after = pc + 4
    jump = _only(on[Flag.JUMP], total ^ after)
    parity = (on[Flag.JUMP] & total.bit(0)) ^ on[Flag.ENTER]
    target = bn.where(taken, immediate, after) ^ jump ^ parity.astype(u32)
    bn.assert_eq(following, target, "the next step is at another address")

    result = _only(on[Flag.SUM], total) ^ jump ^ (on[Flag.LESS] & less).astype(u32)
    result ^= _only(on[Flag.AND], a & y) ^ _only(on[Flag.XOR], a ^ y)
    result ^= _moved(on, b, old, total.astype(u8))

    first, second, third = _register_cells(registers)
    second = bn.where(on[Flag.LOAD], total >> 2, second)
    third = bn.where(on[Flag.STORE], total >> 2 ^ _only(on[Flag.OUTPUT], u32(OUTPUT_CELLS)), third)
    cells, now = [first, second, third], _times(number)
    # Advice may take the very token that it gives. Only b may come from a read-only cell.
    earlier = bn.sub_borrow(stamps[1] & READ_ONLY - 1, now[1], on[Flag.ADVICE])[1]
    bn.assert_true(stamps[0] < now[0], "a is from the future")
    bn.assert_true(earlier, "b is from the future")
    bn.assert_true(stamps[2] < now[2], "the cell is read-only, or from the future")
    now[1] ^= stamps[1] & READ_ONLY
    return (
        _tokens(cells, (a, b, old), stamps),
        _tokens(_tagged(cells, registers >> 24), (a, b, result), now),
        row[:5],
        bn.concatenate([row[:4], (count + 1)[None]]),
    )


def _moved(on: dict[Flag, u1], b: u32, old: u32, low: u8) -> u32:
    """The result of a shift, a load or a store, or else 0. Each rotates b and keeps a part."""
    shift, store, left = on[Flag.SHIFT], on[Flag.STORE], on[Flag.LEFT]
    odd, high = low.bit(0), low.bit(1)
    bn.assert_true(~(on[Flag.BYTE_1] & odd) & ~(on[Flag.BYTES_2_3] & high), "it is misaligned")
    stored_odd = store & odd
    by = bn.where(shift, low ^ _fill(left, u8), (low ^ stored_odd.astype(u8) << 1) << 3)
    rotated = b.rotr(by)

    def shifted(x: u8, amounts: dict[int, u1]) -> u8:
        for amount, condition in amounts.items():
            x = bn.where(condition, x >> amount if amount > 0 else x << -amount, x)
        return x

    def by_byte(nibble: u8) -> u32:
        return bn.stack([_fill(nibble.bit(i), u8) for i in range(4)]).view(u32)[0]

    # Ones shifted right are some whole bytes, and then part of one.
    nibble = shifted(_only(shift, u8(15)), {1: by.bit(3), 2: by.bit(4)})
    part = shifted(u8(255), {1 << i: by.bit(i) for i in range(3)})
    kept = by_byte(nibble >> 1) ^ (
        by_byte(nibble ^ nibble >> 1) & bn.stack([part] * 4).view(u32)[0]
    )
    kept ^= _fill(left & ~kept.bit(31))
    size = _only(on[Flag.BYTE_0], u8(1)) ^ _only(on[Flag.BYTE_1], u8(2))
    size ^= _only(on[Flag.BYTES_2_3], u8(12))
    kept ^= by_byte(shifted(size, {-1: stored_odd, -2: store & high}))

    sign = (on[Flag.SIGN_8] & rotated.bit(7)) ^ (on[Flag.SIGN_16] & rotated.bit(15))
    rest = _only(store, old) ^ _fill(sign ^ (on[Flag.SIGN_32] & b.bit(31)))
    return rest ^ ((rotated ^ rest) & kept)


@bn.chip
def product(row: Annotated[u32, 5]) -> tuple[u32, u32]:
    """The M extension, on magnitudes. An idle row gives back just what it takes."""
    number, registers, a, b, x = row
    tag = registers >> 24
    odd, second, divides, active = (tag.bit(i) for i in range(4))
    a_negative = bn.where(divides, ~odd, odd ^ second) & a.bit(31)
    b_negative = bn.where(divides, ~odd, odd & ~second) & b.bit(31)
    size_a, size_b = _negated(a, a_negative, a_negative), _negated(b, b_negative, b_negative)
    low, high = bn.mul_wide(x, size_b)
    rest, borrow = bn.sub_borrow(size_a, low, u1(0))
    by_zero = b == 0
    bn.assert_eq(bn.where(divides, high, x ^ size_a), 0, "the multiplier is wrong")
    bn.assert_true(~divides | (~borrow & ((rest < size_b) | by_zero)), "the quotient is wrong")

    upper, remainder, quotient = ~divides & (odd | second), divides & second, divides & ~second
    size = _only(active & ~divides & ~upper, low) ^ _only(active & upper, high)
    size ^= _only(active & remainder, rest) ^ _only(active & quotient & ~by_zero, x)
    negative, infinite = a_negative ^ (b_negative & ~remainder), quotient & by_zero
    carry = negative & ~infinite & (~upper | (low == 0))
    result = _negated(size, active & (negative | infinite), active & carry)

    cells, now = _register_cells(registers), _times(number)
    taken = _tokens(_tagged(cells, _only(active, tag)), (a, b, u32(0)), now)
    return taken, _tokens(cells, (a, b, result), now)


def _negated(x: u32, complement: u1, carry: u1) -> u32:
    return bn.add_carry(x ^ _fill(complement), u32(0), carry)[0]


@bn.chip
def hash_call(row: Annotated[u32, None], call: HashCall) -> tuple[u32, u32]:
    """Takes what a call's loads wrote, and gives it back with the new state."""
    number, active, words = row[0], row[1].bit(0), row[2:]
    state, block = words[: call.state], words[call.state :]
    if call == SHA256:
        new = sha256_compress(state, block.byteswap())
    elif call == KECCAK:
        new = keccak_f(state.view(u64)).view(u32)
    else:
        new = blake3_compress(state, block[:16], block[16:18], block[18], block[19])
    cells = [u32(REGISTER_CELLS ^ HASHED + i) for i in range(call.words)]
    now = [_times(number + i)[2] for i in range(call.words)]
    tag = _only(active, u32(call.tag << _TAG_SHIFT))
    given = bn.concatenate([bn.where(active, new, state), block])
    return _tokens([cell ^ tag for cell in cells], words, now), _tokens(cells, given, now)


@bn.chip
def instruction(words: Annotated[u32, 4], count: u32) -> tuple[u32, u32]:
    return bn.concatenate([words, count[None]]), bn.concatenate([words, u32([0])])


@bn.chip
def cell(number: u32, first: u32, last: u32, stamp: u32, read_only: bool) -> tuple[u32, u32]:
    return bn.stack([number, last, stamp]), bn.stack([number, first, u32(READ_ONLY * read_only)])


@bn.chip
def zero_cell(row: Annotated[u32, 3], following: u32, bounds: tuple[range, ...]) -> tuple[u32, u32]:
    """One that the prover picks. Their numbers rise, so that none is picked twice. Idle rows come
    last, with numbers that no step can name.
    """
    number, last, stamp = row
    inside = idle = number.bit(31) & number.bit(30)
    bn.assert_true(bn.sub_borrow(number, following, idle)[1], "the cells are out of order")
    for each in bounds:
        inside ^= number - each.start < len(each)
    bn.assert_true(inside, "the cell is outside memory")
    return cell(number, 0, last, stamp, False)


@bn.chip
def equal_if(flag: u32, x: u32, y: u32) -> None:
    bn.assert_eq(_only(flag.bit(0), x ^ y), 0, "a run's start or its end is wrong")


@bn.chip
def zero_if(flag: u32, x: u32) -> u32:
    return _only(~flag.bit(0), x)
