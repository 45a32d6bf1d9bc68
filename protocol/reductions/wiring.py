"""Wiring: every link holds, and so do other reductions' claims on the port values.

In: the commitment to z, the statement, and those claims.
Out: a claim that is linear in the record bytes of each table, folded over its rows.
Error, in units of 2^-128: one for each variable of the pairs' index; those of a batch of
coefficients for a port's bytes, and of one for the claims; and two a round.

A random combination of all links is Σ weights·values over the stacked ports, and equals the same
combination of the public ends. That sumcheck shares its challenges with the zerocheck, so a table
ends with all its claims at one row point. No port's value is ever sent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.field import Array, Elements, Point, ceil_log2
from binius_py.core.ports import Ends, Ports
from binius_py.protocol import multilinear, tensors
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.masks import Affine, Exchange, Masks, VerifierMasks
from binius_py.protocol.readings import spans
from binius_py.protocol.reductions.declaration import Declaration

if TYPE_CHECKING:
    from binius_py.core.backend import Backend, Rounds


def declare(ports: Ports) -> Declaration:
    return Declaration(ceil_log2(ports.size))


class PortClaim(NamedTuple):
    """value = Σ u[number]·(the row's port value), over the rows of each term's ends."""

    value: Affine
    terms: list[tuple[Ends, Elements]]


@dataclass(frozen=True)
class Wiring:
    ports: Ports
    pair_weights: Elements
    coefficients: Elements

    @classmethod
    def draw(cls, channel: Channel, ports: Ports, compared: int) -> "Wiring":
        """A row's value must differ from those of `compared` others, unless their bytes agree."""
        pair_weights = tensors.monomials(channel.point(ceil_log2(ports.links.count)))
        return cls(ports, pair_weights, channel.batch(ports.longest, compared))

    @property
    def scale(self) -> int:
        """The value of a port of one element, over that element."""
        return field.to_int(self.coefficients[0])

    def public_sum(
        self, channel: VerifierChannel, constants: spans.Constants, statement: bytes
    ) -> int:
        vectors = self.pair_weights, self.coefficients
        stated = spans.statement_sum(channel.host, self.ports.links, *vectors, statement)
        return stated ^ channel.read(constants, *vectors)

    def join(self, masks: Masks, public_sum: int, claims: Sequence[PortClaim]) -> PortClaim:
        """The links' claim, and a random multiple of each other one."""
        value, terms = masks.constant(public_sum), [(self.ports.links, self.pair_weights)]
        if claims:
            coefficients = masks.channel.batch(len(claims))
            value ^= masks.combine([claim.value for claim in claims], coefficients)
            for claim, scale in zip(claims, field.to_ints(coefficients), strict=True):
                terms += [(ends, tensors.scaled(u, scale)) for ends, u in claim.terms]
        return PortClaim(value, terms)

    def rounds(self, backend: "Backend", claim: PortClaim, values: Array) -> "Rounds[int]":
        """Returns the extension of the weights at the challenges."""
        return backend.port_rounds(claim.terms, values) if self.ports.size else _no_rounds()

    def verify(
        self, masks: VerifierMasks, places: spans.Places, claim: PortClaim, exchange: Exchange
    ) -> "RecordClaim":
        weight, v = 0, tensors.eq(exchange.challenges)
        for ends, u in claim.terms:
            weight ^= masks.channel.read(places, v, u, places.only(ends))
        return self.conclude(masks, claim, exchange, weight)

    def conclude(
        self, masks: Masks, claim: PortClaim, exchange: Exchange, weight: int
    ) -> "RecordClaim":
        return RecordClaim(self, masks.reduce(claim.value, exchange), weight, exchange.challenges)


@dataclass(frozen=True)
class RecordClaim:
    """value = weight · (the extension of the port values at the point)."""

    wiring: Wiring
    value: Affine
    weight: int
    point: Point

    def on_ports(self, host: Arithmetic, scale: int) -> Elements:
        """The weight in scale·value of each port's value, folded over its rows."""
        ports = self.wiring.ports
        of_port = host.eq_at(self.point, ports.starts, ports.log_heights)
        return multilinear.scale(host, host.mul(scale, self.weight), of_port)


def _no_rounds() -> "Rounds[int]":
    yield from ()
    return 0
