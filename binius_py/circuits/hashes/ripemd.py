"""RIPEMD-160, by Dobbertin, Bosselaers and Preneel."""

from typing import Annotated

from binius_py import frontend as bn
from binius_py.circuits.hashes.messages import Ending, Message, absorb, cut
from binius_py.frontend import u8, u32

_IV = u32([0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0])
_LEFT_CONSTANTS = (0, 0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xA953FD4E)
_RIGHT_CONSTANTS = (0x50A28BE6, 0x5C4DD124, 0x6D703EF3, 0x7A6D76E9, 0)
_RHO = (7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8)

# A hex digit for each round and word of the block.
_ROTATIONS = "befc5879bdef6798 cdbf6997cfbd7877 dfeb7768dedc5569 ebce8655fcfe9986 fcdd9586ebcb8655"

_FUNCTIONS = (
    lambda x, y, z: x ^ y ^ z,
    lambda x, y, z: z ^ (x & (y ^ z)),
    lambda x, y, z: (x | ~y) ^ z,
    lambda x, y, z: y ^ (z & (x ^ y)),
    lambda x, y, z: x ^ (y | ~z),
)


def _line(state: u32, block: u32, right: bool) -> u32:
    order = [(9 * i + 5) % 16 if right else i for i in range(16)]
    a, b, c, d, e = state
    for round_, rotations in enumerate(_ROTATIONS.split()):
        function = _FUNCTIONS[4 - round_ if right else round_]
        constant = (_RIGHT_CONSTANTS if right else _LEFT_CONSTANTS)[round_]
        for i in order:
            total = a + function(b, c, d) + block[i] + constant
            a, b, c, d, e = e, total.rotl(int(rotations[i], 16)) + e, b, c.rotl(10), d
        order = [_RHO[i] for i in order]
    return bn.stack([a, b, c, d, e])


@bn.chip
def ripemd160_compress(state: Annotated[u32, 5], block: Annotated[u32, 16]) -> Annotated[u32, 5]:
    left, right = _line(state, block, right=False), _line(state, block, right=True)
    return bn.roll(state, -1) + bn.roll(left, -2) + bn.roll(right, -3)


def ripemd160(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 20-byte digest of the last axis, for each entry of the leading axes."""
    blocks = cut(message, length, Ending(64, b"\x80", 8), ignore_rest)
    return absorb(ripemd160_compress, _IV, blocks.view(u32)).view(u8)
