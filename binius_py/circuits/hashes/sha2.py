"""SHA-256, SHA-384 and SHA-512 (FIPS 180-4)."""

from typing import Annotated, TypeVar

from binius_py import frontend as bn
from binius_py.circuits.hashes.messages import Ending, Message, absorb, cut
from binius_py.frontend import u8, u32, u64

W = TypeVar("W", u32, u64)


def _root_bits(prime: int, degree: int) -> int:
    """The first 64 bits after the point of a root, by Newton's method from above."""
    scaled, root = prime << 64 * degree, 1 << 69
    while (closer := ((degree - 1) * root + scaled // root ** (degree - 1)) // degree) < root:
        root = closer
    return root % 2**64


_PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]
_SQUARE_ROOTS = [_root_bits(prime, 2) for prime in _PRIMES[:16]]
CUBE_ROOTS = [_root_bits(prime, 3) for prime in _PRIMES]

IV_WORDS = [bits >> 32 for bits in _SQUARE_ROOTS[:8]]
IV = u32(IV_WORDS)

# By word width: the rounds, and the shifts of σ0, σ1, Σ0 and Σ1.
_VARIANTS = {
    32: (64, (7, 18, 3), (17, 19, 10), (2, 13, 22), (6, 11, 25)),
    64: (80, (1, 8, 7), (19, 61, 6), (28, 34, 39), (14, 18, 41)),
}


def _compress(state: W, block: W) -> W:
    rounds, s0, s1, r0, r1 = _VARIANTS[state.width]

    def small_sigma(x: W, by: tuple[int, int, int]) -> W:
        return x.rotr(by[0]) ^ x.rotr(by[1]) ^ (x >> by[2])

    def big_sigma(x: W, by: tuple[int, int, int]) -> W:
        return x.rotr(by[0]) ^ x.rotr(by[1]) ^ x.rotr(by[2])

    w = list(block)
    for t in range(16, rounds):
        w.append(w[t - 16] + small_sigma(w[t - 15], s0) + w[t - 7] + small_sigma(w[t - 2], s1))
    a, b, c, d, e, f, g, h = state
    for t in range(rounds):
        choice = g ^ (e & (f ^ g))
        majority = b ^ ((a ^ b) & (b ^ c))
        t1 = h + (CUBE_ROOTS[t] >> 64 - state.width) + w[t] + big_sigma(e, r1) + choice
        t2 = big_sigma(a, r0) + majority
        a, b, c, d, e, f, g, h = t1 + t2, a, b, c, d + t1, e, f, g
    return state + bn.stack([a, b, c, d, e, f, g, h])


@bn.chip
def sha256_compress(state: Annotated[u32, 8], block: Annotated[u32, 16]) -> Annotated[u32, 8]:
    return _compress(state, block)


@bn.chip
def sha512_compress(state: Annotated[u64, 8], block: Annotated[u64, 16]) -> Annotated[u64, 8]:
    return _compress(state, block)


def sha256(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 32-byte digest of the last axis, for each entry of the leading axes."""
    blocks = cut(message, length, Ending(64, b"\x80", 8, "big"), ignore_rest)
    return absorb(sha256_compress, IV, blocks.view(u32, "big")).view(u8, "big")


def sha512(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 64-byte digest of the last axis, for each entry of the leading axes."""
    return _wide_hash(_SQUARE_ROOTS[:8], message, length, ignore_rest)


def sha384(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 48-byte digest of the last axis, for each entry of the leading axes."""
    return _wide_hash(_SQUARE_ROOTS[8:], message, length, ignore_rest)[..., :48]


def _wide_hash(initial: list[int], message: Message, length: u32 | None, ignore_rest: bool) -> u8:
    blocks = cut(message, length, Ending(128, b"\x80", 16, "big"), ignore_rest)
    return absorb(sha512_compress, u64(initial), blocks.view(u64, "big")).view(u8, "big")
