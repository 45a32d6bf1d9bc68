"""The tweaked hashes of SLH-DSA-SHA2-128s (FIPS 205, section 11.2.1), and its Merkle paths.

Each is SHA-256 of the key's seed in a block of its own, an address, and the data. A `state` is
SHA-256's after that first block. A `position` is a tree's number, and then 9 bits for its leaf.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.byte_strings import in_blocks, joined
from binius_py.circuits.hashes.sha2 import IV, sha256_compress
from binius_py.frontend import u8, u32, u64

LAYERS, TREE_HEIGHT = 7, 9

Node = Annotated[u8, 16]


class Purpose(IntEnum):
    CHAIN = 0
    CHAIN_ENDS = 1
    TREE = 2
    FOREST = 3
    FOREST_ROOTS = 4


def seeded(seed: u8) -> u32:
    return sha256_compress(IV, joined(seed, bytes(48)).view(u32, "big"))


@bn.chip
def address_of(layer: u8, position: u64, purpose: Purpose) -> Annotated[u8, 14]:
    """An address, less the two words that tell apart the hashes of one purpose."""
    leaf = u32(0) if purpose is Purpose.TREE else leaf_of(position)
    tree = position >> TREE_HEIGHT
    return joined(layer[None], _big_endian(tree), [purpose.value], _big_endian(leaf))


@bn.chip
def leaf_of(position: u64) -> u32:
    return position.astype(u32) & 2**TREE_HEIGHT - 1


def tweaked(state: u32, address: u8, first: u32 | int, second: u32 | int, data: u8) -> u8:
    """The standard's F, H and T, which differ only in the length of their data."""
    message = joined(address, _big_endian(u32(first)), _big_endian(u32(second)), data)
    length = message.shape[-1]
    padding = b"\x80" + bytes(-(length + 9) % 64) + (8 * (64 + length)).to_bytes(8, "big")
    for block in in_blocks(joined(message, padding), 64):
        state = sha256_compress(state, block.view(u32, "big"))
    return state[..., :4].view(u8, "big")


def path_root(state: u32, address: u8, node: u8, index: u32, siblings: u8) -> u8:
    """The last axis but one of `siblings` goes up the tree."""

    def climb(below: tuple[u8, u32], level: tuple[u8, u32]) -> tuple[tuple[u8, u32], None]:
        sibling, height = level
        children, index = _children(*below, sibling)
        return (tweaked(state, address, height, index, children), index), None

    levels = bn.moveaxis(siblings, -2, 0), u32(1 + np.arange(siblings.shape[-2]))
    (root, _), _ = bn.scan(climb, (node, index), levels)
    return root


@bn.chip
def _children(node: Node, index: u32, sibling: Node) -> tuple[u8, u32]:
    """Both in their order, and their parent's index."""
    left = bn.where(index.bit(0), sibling, node)
    return joined(left, left ^ node ^ sibling), index >> 1


def _big_endian(word: u32 | u64) -> u8:
    return word[..., None].view(u8, "big")
