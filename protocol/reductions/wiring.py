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
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.arithmetic import Arithmetic
from binius_py.core.caching import weak_cache
from binius_py.core.field import Array, Elements, Indices, Point, ceil_log2
from binius_py.core.ports import Ends, Ports
from binius_py.core.system import System
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel
from binius_py.protocol.masks import Affine, Exchange, Masks
from binius_py.protocol.reductions import span_sums
from binius_py.protocol.reductions.declaration import Declaration

if TYPE_CHECKING:
    from binius_py.core.backend import Backend, Rounds

_BYTE_PLACES = field.to_array(1 << 8 * i for i in range(field.BYTES))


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
        longest = _locate_bytes(ports).longest
        pair_weights = span_sums.monomials(channel.point(ceil_log2(ports.links.count)))
        return cls(ports, pair_weights, channel.batch(-(-longest // field.BYTES), compared))

    @property
    def scale(self) -> int:
        """The value of a port of one element, over that element."""
        return field.to_int(self.coefficients[0])

    def public_sum(self, host: Arithmetic, system: System, statement: bytes) -> int:
        ends, u = self.ports.links, self.pair_weights
        return span_sums.public_sum(host, ends, u, self.coefficients, system, statement)

    def join(self, masks: Masks, public_sum: int, claims: Sequence[PortClaim]) -> PortClaim:
        """The links' claim, and a random multiple of each other one."""
        value, terms = masks.constant(public_sum), [(self.ports.links, self.pair_weights)]
        if claims:
            coefficients = masks.channel.batch(len(claims))
            value ^= masks.combine([claim.value for claim in claims], coefficients)
            for claim, scale in zip(claims, field.to_ints(coefficients), strict=True):
                terms += [(ends, span_sums.scaled(u, scale)) for ends, u in claim.terms]
        return PortClaim(value, terms)

    def rounds(self, backend: "Backend", claim: PortClaim, values: Array) -> "Rounds[int]":
        """Returns the extension of the weights at the challenges."""
        return backend.port_rounds(claim.terms, values) if self.ports.size else _no_rounds()

    def verify(self, masks: Masks, claim: PortClaim, exchange: Exchange) -> "RecordClaim":
        weight = 0
        for ends, u in claim.terms:
            weight ^= span_sums.weight_at(masks.host, ends, u, exchange.challenges)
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

    def weights(self, host: Arithmetic, scale: int) -> list[Elements]:
        """For each table, the weight of each byte of its folded record in scale·value."""
        ports, coefficients = self.wiring.ports, self.wiring.coefficients
        found = _locate_bytes(ports)
        weights = np.zeros((found.bounds[-1], 2), np.uint64)
        if ports.size:
            of_port = host.eq_at(self.point, found.starts, found.log_heights)
            of_port = multilinear.scale(host, host.mul(scale, self.weight), of_port)
            of_byte = host.outer(coefficients, _BYTE_PLACES).reshape(-1, 2)
            products = host.multiply(of_port.take(found.port, 0), of_byte.take(found.rank, 0))
            host.add_at(weights, found.place, products)
        return [weights[start:stop] for start, stop in pairwise(found.bounds)]


def _no_rounds() -> "Rounds[int]":
    yield from ()
    return 0


class _PortBytes(NamedTuple):
    """Where each table's record starts if all lie end to end; each port's start and log height; and
    for each byte of each port, that port, the byte's rank in it, and its place in the records. The
    longest port has `longest` bytes.
    """

    bounds: list[int]
    starts: Indices
    log_heights: Indices
    port: Indices
    rank: Indices
    place: Indices
    longest: int


@weak_cache
def _locate_bytes(ports: Ports) -> _PortBytes:
    layout, each, none = ports.layout, ports.ports, np.empty(0, np.int64)
    bounds = [0, *accumulate(layout.chips[table.chip].record_size for table in layout.tables)]
    lengths = np.array([len(port.offsets) for port in each], np.int64)
    return _PortBytes(
        bounds,
        np.array([port.start for port in each], np.int64),
        np.array([layout.tables[port.table].log_height for port in each], np.int64),
        np.arange(len(each)).repeat(lengths),
        np.concatenate([none, *map(np.arange, lengths)]),
        np.concatenate([none, *(bounds[port.table] + port.offsets for port in each)]),
        int(lengths.max(initial=0)),
    )
