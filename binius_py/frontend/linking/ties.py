"""Links that make all uses of each byte of a secret buffer equal.

Each use is linked to one use of the same byte, its *anchor*: that of the first layer which has one.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from binius_py.frontend.linking.blocks import Block
from binius_py.frontend.linking.cutting import between
from binius_py.frontend.linking.layers import NOWHERE, contested, layers_of
from binius_py.frontend.linking.maps import AddressMap
from binius_py.frontend.linking.transfers import Transfer, resolve
from binius_py.frontend.tracing.trace import Store


def tie(stores: Sequence[Store], uses: list[Transfer]) -> Iterator[Transfer]:
    layers = contested(layers_of(stores, uses))
    for use in uses if layers else ():
        yield from links_to(stores, use.target, _anchors(use.block(2), layers))


def _anchors(block: Block, layers: list[AddressMap]) -> Iterator[Block]:
    waiting = [block]
    for layer in layers:
        blocks, waiting = waiting, []
        for block in blocks:
            # Each row carries its position along, for the next layer.
            numbered = block._replace(columns=np.arange(len(block.columns)))
            for found in layer.blocks(numbered.transformed(lambda row, at: (row, at, at))):
                missed, hit = between(found.grids, NOWHERE, NOWHERE + 1)
                if hit:
                    part = found.of(hit).transformed(lambda row, _, anchor: (row, anchor))
                    yield part._replace(columns=block.columns[found.columns])
                if missed and layer is not layers[-1]:
                    rest = block.of(missed).transformed(lambda row, at, _: (row, at))
                    waiting.append(rest.narrowed(found.columns))


def links_to(stores: Sequence[Store], target: int, anchors: Iterable[Block]) -> Iterator[Transfer]:
    """Without the parts that would tie a byte to itself."""
    for link in resolve(stores, target, anchors):
        if link.target != link.source:
            yield link
            continue
        apart = [grid.mapped(lambda row, start: (row, start, row - start)) for grid in link.grids]
        own, others = ([g.mapped(lambda *p: p[:2]) for g in each] for each in between(apart, 0, 1))
        moved = link.columns != link.offsets
        if others:
            yield link.of(others)
        if own and moved.any():
            yield link._replace(columns=link.columns[moved], offsets=link.offsets[moved], grids=own)
