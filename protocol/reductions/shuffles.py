"""Shuffles: two lists of spans hold the same byte strings, in any order.

In: the commitment to z. Out: a claim on the port values of both sides.
Error, in units of 2^-128: the rows of a side, for γ and again for each variable of κ's point; two
for the side's challenge and for each layer's; and three a round.

A leaf is its shuffle's γ plus a row's port value. The sides hold the same strings just if their
leaves have the same product, as polynomials in the challenges. (Sums of inverses would not do:
equal terms cancel in characteristic 2.) Both products are one tree, whose lowest variable is the
side, so its top is one masked value. Entry i of a layer is the product of entries 2i and 2i + 1 of
the layer below, or entry 2i alone if that is the last. A layer is zero past its end.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.field import Array, Elements, Indices, Point, ceil_log2
from binius_py.core.ports import Ends
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.masks import Affine, Masks, VerifierMasks
from binius_py.protocol.reductions import products
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.reductions.products import Factors
from binius_py.protocol.reductions.wiring import PortClaim

if TYPE_CHECKING:
    from binius_py.protocol.sending import ProverMasks


class Shuffles(NamedTuple):
    """The rows of all of a system's shuffles, numbered end to end on each side. Shuffle s has the
    numbers from bounds[s] up to bounds[s + 1].
    """

    left: Ends
    right: Ends
    bounds: Indices

    @property
    def depth(self) -> int:
        return ceil_log2(self.left.count)

    def declare(self) -> list[Declaration]:
        top = Declaration(0, other_masks=1)
        return [top, *(products.declare_layer(1 + layer) for layer in range(self.depth))]

    def prove(self, masks: "ProverMasks", scale: int, values: Array) -> list[PortClaim]:
        backend, shifts = masks.backend, self._draw_shifts(masks)
        left, right = backend.gather(self.left, values), backend.gather(self.right, values)
        layers = [backend.leaves(left, right, self.bounds, shifts)]
        del left, right
        for _ in range(self.depth):
            layers.append(backend.next_layer(layers[-1]))
        (top,) = masks.send(field.to_int(backend.download(layers.pop())[0, 0]))

        def layer(claim: Affine, point: Point) -> Factors:
            below = layers.pop()
            return products.prove_layer(masks, below[0], below[1], claim, point)

        return [self._descend(masks, shifts, top, layer)]

    def verify(self, masks: VerifierMasks, scale: int) -> list[PortClaim]:
        shifts, (top,) = self._draw_shifts(masks), masks.receive(1)
        return [self._descend(masks, shifts, top, lambda *at: products.verify_layer(masks, *at))]

    def _draw_shifts(self, masks: Masks) -> Elements:
        return masks.channel.challenges(len(self.bounds) - 1, self.left.count)

    def _descend(
        self,
        masks: Masks,
        shifts: Elements,
        claim: Affine,
        layer: Callable[[Affine, Point], Factors],
    ) -> PortClaim:
        host, point = masks.host, [masks.channel.challenge(2)]
        for height in reversed(range(self.depth)):
            (side, *parent), even, odd = layer(claim, point)
            below = -(-self.left.count >> height)
            if below % 2:  # the last entry was multiplied by a 1 that is not in the layer
                last = host.eq_at(parent, np.array([below // 2]), np.array([0]))
                odd = odd ^ masks.constant(field.to_int(last))
            point = [side, masks.channel.challenge(2), *parent]
            claim = even ^ masks.scale(point[1], even ^ odd)

        side, *row = point
        below_bounds = host.eq_below(row, self.bounds)
        of_shifts = multilinear.inner_product(host, shifts, below_bounds[1:] ^ below_bounds[:-1])
        rows = tensors.eq(row)
        terms = [
            (self.left, tensors.scaled(rows, 1 ^ side)),
            (self.right, tensors.scaled(rows, side)),
        ]
        return PortClaim(claim ^ masks.constant(of_shifts), terms)
