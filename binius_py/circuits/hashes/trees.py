"""Hash chains and Merkle trees. A parent is the hash of its left child, then its right.

A leaf and an inner node look alike, so what a root means depends on the tree's depth: a circuit
must fix it, or demand it from the verifier.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.hashes.sha2 import sha256
from binius_py.frontend import u1, u8, u32

Hash = Callable[[u8], u8]


def hash_chain(seed: u8, length: int, hash: Hash = sha256) -> u8:
    """The hash applied `length` times to a seed as long as its digest."""
    if length < 0:
        raise bn.CircuitError(f"a chain cannot have length {length}")
    return bn.scan(lambda link, _: (hash(link), None), seed, length=length)[0]


def merkle_root(leaves: u8, hash: Hash = sha256) -> u8:
    """Of leaves shaped (..., a power of two, bytes)."""
    if leaves.ndim < 2 or leaves.shape[-2].bit_count() != 1:
        raise bn.CircuitError(f"a tree needs a power of two of leaves, not shape {leaves.shape}")
    while leaves.shape[-2] > 1:
        *batch, count, size = leaves.shape
        leaves = hash(leaves.reshape(*batch, count // 2, 2 * size))
    return leaves[..., 0, :]


@bn.chip
def _in_order(node: Annotated[u8, None], sibling: Annotated[u8, None], on_right: u1) -> u8:
    swap = bn.where(on_right, node ^ sibling, 0)
    return bn.concatenate([node ^ swap, sibling ^ swap])


@bn.chip
def _sides(index: u32, depth: int) -> u1:
    bn.assert_eq(index >> depth, 0, "the index is past the last leaf")
    return bn.stack([index.bit(level) for level in range(depth)])


def merkle_path_root(leaf: u8, index: u32, siblings: u8, hash: Hash = sha256) -> u8:
    """The root that a leaf leads to, by siblings shaped (..., depth, bytes), the lowest first.

    An index past the last leaf is unsatisfiable, so a leaf has only one.
    """
    depth = siblings.shape[-2] if siblings.ndim > 1 else 0
    if not 1 <= depth <= 32:
        raise bn.CircuitError(f"a path needs 1 to 32 siblings, not shape {siblings.shape}")
    batch = np.broadcast_shapes(leaf.shape[:-1], index.shape, siblings.shape[:-2])
    return bn.scan(
        lambda node, step: (hash(_in_order(node, *step)), None),
        bn.broadcast_to(leaf, (*batch, leaf.shape[-1])),
        (bn.moveaxis(siblings, -2, 0), bn.moveaxis(_sides(index, depth), -1, 0)),
    )[0]
