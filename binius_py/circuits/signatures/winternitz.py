"""The hash chains of SLH-DSA's one-time signatures (FIPS 205, section 5).

A signature gives each chain's value at a digit of the message, and the verifier hashes on to place
15. A chain may so need 15 steps, but needs half of them on average. So a hint walks the chains, and
one pool of rows, shared by all layers, proves only the steps that hash.

A step is named by a u16: 16·(35·layer + chain) + place, with the top bit set if it is idle, which
is when its place is before the digit. Sorting the names brings the steps that hash to the front.
"""

from typing import Annotated, NamedTuple

import numpy as np

from binius_py import frontend as bn
from binius_py.circuits.signatures.slh_hashes import (
    LAYERS,
    TREE_HEIGHT,
    Node,
    Purpose,
    address_of,
    tweaked,
)
from binius_py.frontend import u8, u16, u32, u64

CHAINS = 35

USUAL_STEPS = 2400
"""An honest signature needs more with a probability below 2^-40."""
MOST_STEPS = 3570
"""No signature needs more: a layer's digits and checksum leave at most 510."""

_IDLE_BIT = 15


class Walk(NamedTuple):
    """For each chain: the names of its 15 steps, where its digit is, and its 16 values."""

    names: u16
    start: u16
    values: u8


def walk(state: u32, position: u64, layer: u8, message: u8, signed: u8) -> Walk:
    """One layer's chains. `position` is the lowest layer's. Only `check` constrains the values."""
    names, start = _plan(layer, message)

    def step(value: u8, name: u16) -> tuple[u8, u8]:
        value = bn.hint(chain_step, state[..., None, :], position[..., None], name, value)
        return value, value

    _, later = bn.scan(step, signed, bn.moveaxis(names, -1, 0))
    return Walk(names, start, bn.moveaxis(bn.concatenate([signed[None], later]), 0, -2))


def check(state: u32, position: u64, walks: Walk, signed: u8, steps: int) -> None:
    """`walks` and `signed` have an axis of layers after the batch."""
    batch = position.shape
    values = walks.values.reshape(*batch, -1, 16)

    def value_at(index: u16) -> u8:
        return bn.take_along_axis(values, index[..., None], -2)

    bn.assert_eq(
        value_at(walks.start.reshape(*batch, -1)),
        signed.reshape(*batch, -1, 16),
        "a chain does not start at the signature's value",
    )
    names = bn.sort(walks.names.reshape(*batch, -1))
    bn.assert_true(
        names[..., steps].bit(_IDLE_BIT),
        f"an SLH-DSA signature's chains have over {steps} steps; steps={MOST_STEPS} fits any",
    )
    names = names[..., :steps]
    before, after = map(value_at, _ends(names))
    _check_step(state[..., None, :], position[..., None], names, before, after)


@bn.chip
def _plan(layer: u8, message: Node) -> tuple[u16, u16]:
    digits = bn.stack([message >> 4, message & 15], -1).ravel().astype(u16)
    checksum = (digits ^ 15).sum(dtype=u16)
    digits = bn.concatenate([digits, checksum >> np.array([8, 4, 0]) & 15])
    firsts = layer.astype(u16) * CHAINS + np.arange(CHAINS) << 4
    idle = (digits[:, None] > np.arange(15)).astype(u16) << _IDLE_BIT
    return firsts[:, None] ^ np.arange(15) ^ idle, firsts ^ digits


@bn.chip
def _ends(name: u16) -> tuple[u16, u16]:
    """Where a step's two values are."""
    index = name & 2**_IDLE_BIT - 1
    return index, index + 1


@bn.chip
def chain_step(state: Annotated[u32, 8], position: u64, name: u16, value: Node) -> Node:
    layer, chain = u8(np.stack(divmod(np.arange(256), CHAINS), -1))[(name >> 4).astype(u8)]
    position = (position >> TREE_HEIGHT * np.arange(LAYERS))[layer]
    address = address_of(layer, position, Purpose.CHAIN)
    hashed = tweaked(state, address, chain.astype(u32), name.astype(u32) & 15, value)
    return bn.where(name.bit(_IDLE_BIT), value, hashed)


@bn.chip
def _check_step(
    state: Annotated[u32, 8], position: u64, name: u16, before: Node, after: Node
) -> None:
    bn.assert_eq(chain_step(state, position, name, before), after, "a chain's step is wrong")
