"""Keccak-f[1600], SHA3-256 (FIPS 202), and the Keccak-256 of Ethereum."""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.messages import Ending, Message, absorb, cut
from binius_py.frontend import u8, u32, u64

_RATE = 136


def round_constants() -> list[int]:
    constants, register = [0] * 24, 1
    for step in range(24 * 7):
        constants[step // 7] |= (register & 1) << 2 ** (step % 7) - 1
        register = register << 1 ^ 0x171 * (register >> 7)
    return constants


def rho_and_pi() -> tuple[list[int], list[int]]:
    """For each lane x + 5y, the lane that moves there, and how far it is rotated."""
    sources, rotations, x, y = [0] * 25, [0] * 25, 1, 0
    for t in range(24):
        source, (x, y) = x + 5 * y, (y, (2 * x + 3 * y) % 5)
        sources[x + 5 * y], rotations[x + 5 * y] = source, (t + 1) * (t + 2) // 2 % 64
    return sources, rotations


@bn.chip
def keccak_f(state: Annotated[u64, 25]) -> Annotated[u64, 25]:
    sources, rotations = rho_and_pi()
    for constant in round_constants():
        planes = state.reshape(5, 5)
        parity = planes.xor(0)
        lanes = (planes ^ (bn.roll(parity, 1) ^ bn.roll(parity, -1).rotl(1))).ravel()
        planes = bn.stack([lanes[i].rotl(by) for i, by in zip(sources, rotations, strict=True)])
        planes = planes.reshape(5, 5)
        state = (planes ^ (~bn.roll(planes, -1, axis=1) & bn.roll(planes, -2, axis=1))).ravel()
        state ^= np.array([constant] + [0] * 24, np.uint64)
    return state


@bn.chip
def keccak_absorb(state: Annotated[u64, 25], block: Annotated[u64, 17]) -> Annotated[u64, 25]:
    return keccak_f(bn.concatenate([state[:17] ^ block, state[17:]]))


def _sponge(message: Message, length: u32 | None, marker: bytes, ignore_rest: bool) -> u8:
    blocks = cut(message, length, Ending(_RATE, marker, final=0x80), ignore_rest)
    return absorb(keccak_absorb, bn.zeros(25, u64), blocks.view(u64))[..., :4].view(u8)


def sha3_256(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """The 32-byte digest of the last axis, for each entry of the leading axes."""
    return _sponge(message, length, b"\x06", ignore_rest)


def keccak256(message: Message, length: u32 | None = None, *, ignore_rest: bool = False) -> u8:
    """As `sha3_256`, with Keccak's original padding."""
    return _sponge(message, length, b"\x01", ignore_rest)
