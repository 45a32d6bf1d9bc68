"""Products: in every row of three spans, A·B = C in F. One such step is a layer of a shuffle too.

In: the commitment to z. Out: claims on the port values of A, of B and of C.
Error, in units of 2^-128: two for each variable of a point, and three a round.

A port's value is its element times κ_0, so the values must have A·B = κ_0·C. That is tested at a
random point, where Σ eq(point)·A·B is a sumcheck: with t = point/(1 + point), eq(point) is a
multiple of monomials(t). One unit of each challenge's error is for the value 1, which has no t.
"""

from typing import TYPE_CHECKING, NamedTuple

from binius_py.core import field
from binius_py.core.field import Array, Point, ceil_log2
from binius_py.core.ports import Ends
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.masks import Affine, Exchange, Masks, VerifierMasks
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.reductions.wiring import PortClaim

if TYPE_CHECKING:
    from binius_py.protocol.sending import ProverMasks


class Factors(NamedTuple):
    """Claims on the extensions of a layer's two factors at a point."""

    point: Point
    left: Affine
    right: Affine


def declare_layer(variables: int) -> Declaration:
    return Declaration(variables, products=1, degree=3)


def prove_layer(
    masks: "ProverMasks", left: Array, right: Array, claim: Affine, point: Point
) -> Factors:
    """From a claim on the extension of left·right, entry by entry, at the point.

    The factors are flat, and may be overwritten.
    """
    backend, declared = masks.backend, declare_layer(len(point))
    t, scale = masks.host.as_monomials(point)
    rounds = backend.product_rounds(left[:, None], right[:, None], len(t), t)
    (exchange,), (values,) = masks.sumchecks([declared], rounds)
    factors = masks.send_factors(*(field.to_int(backend.download(value)) for value in values))
    return _conclude(masks, claim, t, scale, exchange, factors)


def verify_layer(masks: VerifierMasks, claim: Affine, point: Point) -> Factors:
    (exchange,) = masks.sumchecks(declare_layer(len(point)))
    return _conclude(
        masks, claim, *masks.host.as_monomials(point), exchange, masks.receive_factors()
    )


def _conclude(
    masks: Masks,
    claim: Affine,
    t: Point,
    scale: int,
    exchange: Exchange,
    factors: tuple[Affine, ...],
) -> Factors:
    left, right, product = factors
    summed = masks.scale(scale, claim)
    masks.assert_zero(masks.reduce(summed, exchange, t) ^ product)
    return Factors(exchange.challenges, left, right)


class Products(NamedTuple):
    """The rows of all of a system's products, numbered end to end."""

    a: Ends
    b: Ends
    c: Ends

    def declare(self) -> list[Declaration]:
        return [declare_layer(ceil_log2(self.c.count))._replace(other_masks=1)]

    def prove(self, masks: "ProverMasks", scale: int, values: Array) -> list[PortClaim]:
        backend, point = masks.backend, self._draw_point(masks)
        (c,) = masks.send(multilinear.evaluate(backend, backend.gather(self.c, values), point))
        a, b = backend.gather(self.a, values), backend.gather(self.b, values)
        claim = masks.scale(scale, c)
        return self._claims(c, point, prove_layer(masks, a, b, claim, point))

    def verify(self, masks: VerifierMasks, scale: int) -> list[PortClaim]:
        point = self._draw_point(masks)
        (c,) = masks.receive(1)
        claim = masks.scale(scale, c)
        return self._claims(c, point, verify_layer(masks, claim, point))

    def _draw_point(self, masks: Masks) -> Point:
        variables = ceil_log2(self.c.count)
        return field.to_ints(masks.channel.challenges(variables, 2 * variables))

    def _claims(self, c: Affine, point: Point, factors: Factors) -> list[PortClaim]:
        at_challenges = tensors.eq(factors.point)
        return [
            PortClaim(factors.left, [(self.a, at_challenges)]),
            PortClaim(factors.right, [(self.b, at_challenges)]),
            PortClaim(c, [(self.c, tensors.eq(point))]),
        ]
