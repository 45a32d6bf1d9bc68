"""The hash calls, for the interpreter. Each replaces the state at the start of `words`.

`words` has room for 128 of them.
"""

import numpy as np

from binius_py.circuits.hashes import blake3, keccak, sha2
from binius_py.cpu.runtime.jit import helper
from binius_py.cpu.runtime.simd import I64, U32, as_i64

_ONES = 0xFFFF_FFFF
_TABLES = (
    [bits >> 32 for bits in sha2.CUBE_ROOTS[:64]],
    keccak.round_constants(),
    *keccak.rho_and_pi(),
    sha2.IV_WORDS,
    blake3.PERMUTATION,
)
CONSTANTS = np.array([x for table in _TABLES for x in table], np.uint64)
_IOTA, _SOURCES, _ROTATIONS, _IV, _ORDER = np.cumsum([*map(len, _TABLES[:-1])]).tolist()


@helper
def _rotr(x: int, by: int) -> int:
    return (x >> by | x << 32 - by) & _ONES


@helper
def _rotl_64(x: int, by: int) -> int:
    return x << by | x >> (64 - by & 63) & (1 << by) - 1


@helper
def sha256(words: U32, constants: I64) -> None:
    w = words + 8
    for t in range(16):
        w[t] = _rotr(w[t], 8) & 0xFF00_FF00 | _rotr(w[t], 24) & 0x00FF_00FF
    for t in range(16, 64):
        x, y = w[t - 15], w[t - 2]
        mixed = (_rotr(x, 7) ^ _rotr(x, 18) ^ x >> 3) + (_rotr(y, 17) ^ _rotr(y, 19) ^ y >> 10)
        w[t] = w[t - 16] + w[t - 7] + mixed
    a, b, c, d = words[0], words[1], words[2], words[3]
    e, f, g, h = words[4], words[5], words[6], words[7]
    for t in range(64):
        t1 = (
            h
            + (_rotr(e, 6) ^ _rotr(e, 11) ^ _rotr(e, 25))
            + (g ^ e & (f ^ g))
            + constants[t]
            + w[t]
        )
        t2 = (_rotr(a, 2) ^ _rotr(a, 13) ^ _rotr(a, 22)) + (b ^ (a ^ b) & (b ^ c))
        a, b, c, d, e, f, g, h = t1 + t2 & _ONES, a, b, c, d + t1 & _ONES, e, f, g
    state = a, b, c, d, e, f, g, h
    for i in range(8):
        words[i] += state[i]


@helper
def keccak_f(words: U32, constants: I64) -> None:
    lanes = as_i64(words)
    moved, parity = lanes + 25, lanes + 50
    for number in range(24):
        for x in range(5):
            parity[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20]
        for i in range(25):
            lanes[i] ^= parity[(i + 4) % 5] ^ _rotl_64(parity[(i + 1) % 5], 1)
        for i in range(25):
            moved[i] = _rotl_64(lanes[constants[_SOURCES + i]], constants[_ROTATIONS + i])
        for y in range(0, 25, 5):
            for x in range(5):
                lanes[y + x] = moved[y + x] ^ ~moved[y + (x + 1) % 5] & moved[y + (x + 2) % 5]
        lanes[0] ^= constants[_IOTA + number]


@helper
def blake3_compress(words: U32, constants: I64) -> None:
    block, v = words + 8, words + 112
    for i in range(4):
        v[i], v[4 + i], v[8 + i], v[12 + i] = (
            words[i],
            words[4 + i],
            constants[_IV + i],
            block[16 + i],
        )
    for _ in range(7):
        for i in range(8):
            turn = i >> 2
            a, b, c, d = i & 3, 4 + (i + turn & 3), 8 + (i + 2 * turn & 3), 12 + (i + 3 * turn & 3)
            for half in range(2):
                v[a] += v[b] + block[2 * i + half]
                v[d] = _rotr(v[d] ^ v[a], 16 - 8 * half)
                v[c] += v[d]
                v[b] = _rotr(v[b] ^ v[c], 12 - 5 * half)
        for i in range(16):
            (words + 96)[i] = block[constants[_ORDER + i]]
        for i in range(16):
            block[i] = words[96 + i]
    for i in range(8):
        words[i] = v[i] ^ v[8 + i]
