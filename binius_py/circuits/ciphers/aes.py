"""AES-128 and AES-256 (FIPS 197), bit-sliced: plane i is a u16 with bit i of each of the 16 bytes.

Byte 4·column + row is bit 4·column + row of a plane, so all but the S-box is masks and shifts.
The S-box inverts in a tower of quadratic extensions of GF(2), with 36 ANDs.
"""

from collections.abc import Sequence
from functools import cache, reduce
from operator import xor
from typing import Annotated, Any

from binius_py import frontend as bn
from binius_py.circuits.byte_strings import sized
from binius_py.frontend import u1, u8, u16

_ROUNDS = {16: 10, 32: 14}  # by the bytes in a key
_ROUND_CONSTANTS = (1, 2, 4, 8, 16, 32, 64, 128, 0x1B, 0x36)

BitList = list[Any]
"""An element of the tower, lowest coordinate first. Its bits are planes, or Python ints."""


def _add(*terms: BitList) -> BitList:
    return [reduce(xor, bits) for bits in zip(*terms, strict=True)]


def _halves(a: BitList) -> tuple[BitList, BitList]:
    return a[: len(a) // 2], a[len(a) // 2 :]


def _times_generator(a: BitList) -> BitList:
    """Each level's generator has X² = X·(the generator below) + 1."""
    if len(a) == 1:
        return a
    low, high = _halves(a)
    return high + _add(low, _times_generator(high))


def _multiply(a: BitList, b: BitList) -> BitList:
    if len(a) == 1:
        return [a[0] & b[0]]
    (a0, a1), (b0, b1) = _halves(a), _halves(b)
    low, high, both = _multiply(a0, b0), _multiply(a1, b1), _multiply(_add(a0, a1), _add(b0, b1))
    return _add(low, high) + _add(both, low, high, _times_generator(high))


def _square(a: BitList) -> BitList:
    if len(a) == 1:
        return a
    low, high = map(_square, _halves(a))
    return _add(low, high) + _times_generator(high)


def _invert(a: BitList) -> BitList:
    """The conjugate over the norm. Zero gives zero."""
    if len(a) == 2:
        return _square(a)
    low, high = _halves(a)
    conjugate_low = _add(low, _times_generator(high))
    scale = _invert(_add(_multiply(low, conjugate_low), _square(high)))
    return _multiply(conjugate_low, scale) + _multiply(high, scale)


def _apply(images: Sequence[BitList], a: BitList) -> BitList:
    """The linear map that takes bit i to images[i]."""
    return [reduce(xor, (a[i] for i in range(8) if images[i][j]), 0) for j in range(8)]


@cache
def _isomorphism() -> tuple[list[BitList], list[BitList]]:
    """To the tower and back. AES's x goes to a root there of x^8 + x^4 + x^3 + x + 1."""
    elements = [[byte >> i & 1 for i in range(8)] for byte in range(256)]
    for root in elements:
        powers = [elements[1]]
        for _ in range(8):
            powers.append(_multiply(powers[-1], root))
        if not any(_add(*(powers[i] for i in (8, 4, 3, 1, 0)))):
            break
    preimages = {tuple(_apply(powers, element)): element for element in elements}
    return powers, [preimages[tuple(elements[1 << i])] for i in range(8)]


def _substitute(planes: u16) -> u16:
    to_tower, from_tower = _isomorphism()
    inverse = bn.stack(_apply(from_tower, _invert(_apply(to_tower, list(planes)))))
    return reduce(xor, (bn.roll(inverse, i) for i in range(5))) ^ _every_byte(0x63, 0xFFFF)


def _every_byte(value: int, mask: int) -> list[int]:
    return [mask * (value >> i & 1) for i in range(8)]


def _shift_rows(planes: u16) -> u16:
    return reduce(xor, ((planes & 0x1111 << row).rotr(4 * row) for row in range(4)))


def _next_row(planes: u16) -> u16:
    return planes >> 1 & 0x7777 ^ planes << 3 & 0x8888


def _mix_columns(planes: u16) -> u16:
    below = _next_row(planes)
    pairs = planes ^ below
    doubled = bn.roll(pairs, 1) ^ (pairs[7] & _every_byte(0x1A, 0xFFFF))
    return doubled ^ below ^ _next_row(_next_row(pairs))


def _to_planes(block: u8) -> u16:
    return block.view(u1).reshape(16, 8).T.view(u16).ravel()


@bn.chip
def aes_expand(key: Annotated[u8, None]) -> Annotated[u16, None, 8]:
    """The round keys, as planes."""
    keys = [_to_planes(half) for half in key.reshape(-1, 16)]
    period = len(keys)
    for round_ in range(period, _ROUNDS[len(key)] + 1):
        substituted, constant = _substitute(keys[-1]), 0
        if round_ % period == 0:
            substituted, constant = _next_row(substituted), _ROUND_CONSTANTS[round_ // period - 1]
        columns = keys[-period] ^ substituted >> 12 ^ _every_byte(constant, 1)
        columns ^= columns << 4
        keys.append(columns ^ columns << 8)
    return bn.stack(keys)


@bn.chip
def aes_block(keys: Annotated[u16, None, 8], block: Annotated[u8, 16]) -> Annotated[u8, 16]:
    planes, last = _to_planes(block) ^ keys[0], len(keys) - 1
    for round_ in range(1, last + 1):
        planes = _shift_rows(_substitute(planes))
        planes = (_mix_columns(planes) if round_ < last else planes) ^ keys[round_]
    return planes.view(u1).reshape(8, 16).T.view(u8).ravel()


def aes128(key: u8, blocks: u8) -> u8:
    """Encrypts each 16-byte block. The leading axes of the key and the blocks broadcast."""
    return aes_block(aes_expand(sized(key, "an AES-128 key", 16)), blocks)


def aes256(key: u8, blocks: u8) -> u8:
    """As `aes128`, with a 32-byte key."""
    return aes_block(aes_expand(sized(key, "an AES-256 key", 32)), blocks)
