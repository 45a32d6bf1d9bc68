"""SLH-DSA-SHA2-128s (FIPS 205), the hash-based signature that was called SPHINCS+."""

from typing import Annotated

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.byte_strings import aligned, joined, sized
from binius_py.circuits.hashes.sha2 import sha256
from binius_py.circuits.signatures import winternitz
from binius_py.circuits.signatures.slh_hashes import (
    LAYERS,
    TREE_HEIGHT,
    Purpose,
    address_of,
    leaf_of,
    path_root,
    seeded,
    tweaked,
)
from binius_py.circuits.signatures.winternitz import CHAINS, MOST_STEPS, USUAL_STEPS, Walk
from binius_py.frontend import u1, u8, u32, u64

_FOREST_TREES, _FOREST_HEIGHT = 14, 12
_FOREST_END = 16 + 16 * _FOREST_TREES * (1 + _FOREST_HEIGHT)
SIGNATURE_BYTES = _FOREST_END + 16 * LAYERS * (CHAINS + TREE_HEIGHT)


def slh_dsa_verify(
    public_key: u8,
    message: u8,
    signature: u8,
    context: u8 | bytes = b"",
    *,
    steps: int = USUAL_STEPS,
) -> None:
    """Asserts that the signature is valid, in the standard's pure mode. Leading axes broadcast.

    The circuit has room for `steps` hashes along each signature's chains. No value lets a false
    signature pass. The default refuses under one honest signature in 2^40, and 3570 refuses none.
    """
    public_key, message, signature, context = aligned(
        sized(public_key, "an SLH-DSA-SHA2-128s public key", 32),
        sized(message, "a message"),
        sized(signature, "an SLH-DSA-SHA2-128s signature", SIGNATURE_BYTES),
        sized(context, "a context"),
    )
    if context.shape[-1] > 255:
        raise bn.CircuitError(f"a context has at most 255 bytes, not {context.shape[-1]:,}")
    if not isinstance(steps, int) or not 0 < steps <= MOST_STEPS:
        raise bn.CircuitError(f"steps must be an int from 1 to {MOST_STEPS}")
    batch, salt, seed = signature.shape[:-1], signature[..., :16], public_key[..., :16]
    digest = sha256(joined(salt, public_key, [0, context.shape[-1]], context, message))
    indices, position = _choose_leaves(sha256(joined(salt, seed, digest, bytes(4))))

    state = seeded(seed)
    forest = signature[..., 16:_FOREST_END].reshape(*batch, _FOREST_TREES, -1, 16)
    layers = signature[..., _FOREST_END:].reshape(*batch, LAYERS, -1, 16)
    root = _top_root(state, position, _forest_key(state, position, indices, forest), layers, steps)
    bn.assert_eq(root, public_key[..., 16:], "the SLH-DSA signature is not valid")


@bn.chip
def _choose_leaves(digest: Annotated[u8, 32]) -> tuple[u32, u64]:
    """A leaf of each of the forest's trees, and the forest's own position."""

    def number(data: u8, bits: int) -> u64:
        return joined(bytes(8 - len(data)), data).view(u64, "big")[0] & 2**bits - 1

    bits = digest[20::-1].view(u1).reshape(_FOREST_TREES, _FOREST_HEIGHT)[::-1]
    leaves = bn.concatenate([bits, bn.zeros((_FOREST_TREES, 32 - _FOREST_HEIGHT), u1)], -1)
    tree = number(digest[21:28], (LAYERS - 1) * TREE_HEIGHT)
    return (
        leaves.view(u32).ravel() ^ np.arange(_FOREST_TREES) << _FOREST_HEIGHT,
        tree << TREE_HEIGHT ^ number(digest[28:30], TREE_HEIGHT),
    )


def _forest_key(state: u32, position: u64, indices: u32, forest: u8) -> u8:
    """The public key of the few-time signature, FORS. Each tree gives a secret and its path."""
    states, address = state[..., None, :], address_of(0, position[..., None], Purpose.FOREST)
    leaves = tweaked(states, address, 0, indices, forest[..., 0, :])
    roots = path_root(states, address, leaves, indices, forest[..., 1:, :])
    address = address_of(0, position, Purpose.FOREST_ROOTS)
    return tweaked(state, address, 0, 0, roots.reshape(*position.shape, -1))


def _top_root(state: u32, position: u64, node: u8, layers: u8, steps: int) -> u8:
    """Each layer signs the root below with a one-time key, and gives that key's path."""
    signed, paths, axis = layers[..., :CHAINS, :], layers[..., CHAINS:, :], position.ndim

    def climb(below: tuple[u8, u64], given: tuple[u8, u8, u8]) -> tuple[tuple[u8, u64], Walk]:
        (node, here), (layer, values, path) = below, given
        walk = winternitz.walk(state, position, layer, node, values)
        ends = walk.values[..., -1, :].reshape(*position.shape, -1)
        leaf = tweaked(state, address_of(layer, here, Purpose.CHAIN_ENDS), 0, 0, ends)
        root = path_root(state, address_of(layer, here, Purpose.TREE), leaf, leaf_of(here), path)
        return (root, here >> TREE_HEIGHT), walk

    given = u8(np.arange(LAYERS)), bn.moveaxis(signed, axis, 0), bn.moveaxis(paths, axis, 0)
    (root, _), walks = bn.scan(climb, (node, position), given)
    walks = Walk(*(bn.moveaxis(each, 0, axis) for each in walks))
    winternitz.check(state, position, walks, signed, steps)
    return root
