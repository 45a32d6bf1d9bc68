"""Masked messages, and the claims that the verifier can still make about them.

A masked message is its true value plus a mask, which the prover has committed to and uses once.
The verifier does not know the true value, but all that it does with one is linear. So it keeps each
claim as an `Affine` function of them, and its checks end as one linear claim on the committed
masks. The prover builds the same functions to learn that claim's weights, and may leave their
constants out.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements, Indices, Point
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration

Affine: TypeAlias = Elements
"""A weight on each masked message's true value, and last a constant. They add with `^`."""

_HALF = (1 << 64) - 1

PER_PRODUCT = 4
"""A product of two masked messages has their masks, the product of those, and one to hide them. The
masks of all products come last, and after them one that ties them together."""


def count_masks(declared: Sequence[Declaration]) -> int:
    products = sum(each.products for each in declared)
    return sum(each.masks for each in declared) + _product_masks(products)


def _product_masks(products: int) -> int:
    return products and PER_PRODUCT * products + 1


class Exchange(NamedTuple):
    """What one masked sumcheck leaves: its challenges, and its messages' numbers from `first`."""

    challenges: list[int]
    first: int
    numbers: Indices


class Masks:
    def __init__(self, channel: Channel, count: int, products: int) -> None:
        self.channel, self.host, self.count, self.products = channel, channel.host, count, products
        self.checks: list[Affine] = []
        self._used, self._next_product = 0, count - _product_masks(products)
        # What was sent under each mask, and then the 1 that constants multiply.
        self._sent = self.constant(1)

    def constant(self, value: int) -> Affine:
        return self._term(self.count, value)

    def message(self, number: int) -> Affine:
        return self._term(number, 1)

    def combine(self, claims: Sequence[Affine], coefficients: Elements) -> Affine:
        rows = np.concatenate(claims, out=self.host.empty(len(claims) * (self.count + 1)))
        return self.host.combine(rows.reshape(len(claims), -1, 2), coefficients)

    def reduce(self, claim: Affine, exchange: Exchange, point: Point | None = None) -> Affine:
        """The claim out of a sumcheck."""
        weights = self.host.round_weights(exchange.challenges, point)
        reduced = self.host.multiply(claim, weights[0])
        self.host.add_at(reduced[exchange.first :], exchange.numbers, weights[1:])
        return reduced

    def assert_zero(self, claim: Affine) -> None:
        """It is checked with all the others, when the proof is unveiled."""
        self.checks.append(claim)

    def on_masks(self, first: int, weights: Elements) -> Affine:
        """The claim whose value is that of the masks from `first` on, under these weights. A mask
        is its message's true value, plus what was sent for it.
        """
        own = slice(first, first + len(weights))
        claim = self.constant(multilinear.inner_product(self.host, weights, self._sent[own]))
        claim[own] = weights
        return claim

    def _factors(self, sent: Elements) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product. With L′ = L + k and R′ = R + m as sent, and p = k·m,
        L·R = L′·R + R′·L + L′·R′ + p. Nothing is sent under p, so its true value is p itself.
        """
        first = self._next_product
        self._next_product += PER_PRODUCT
        self._sent[first : first + 2] = sent
        product = self.constant(self.host.mul(*field.to_ints(sent)))
        product[first : first + 2], product[first + 2, 0] = sent[::-1], 1
        return self.message(first), self.message(first + 1), product

    def _term(self, place: int, weight: int) -> Affine:
        claim = np.zeros(self.count + 1, field.ELEMENT)
        claim[place, 0], claim[place, 1] = weight & _HALF, weight >> 64
        return claim

    def _take(self, count: int) -> int:
        """Returns the number of the first of the next masks."""
        self._used += count
        return self._used - count

    def _exchanges(self, declared: Sequence[Declaration], challenges: list[int]) -> list[Exchange]:
        counts = tuple([each.rounds for each in declared])
        first = self._take(2 * sum(counts))
        pairs = zip(counts, _lockstep(counts)[1], strict=True)
        return [Exchange(challenges[:count], first, numbers) for count, numbers in pairs]


@lru_cache(1024)
def _lockstep(counts: tuple[int, ...]) -> tuple[list[int], list[Indices]]:
    """How many sumchecks send in each round, and which of all the elements are each one's."""
    running = np.arange(max(counts))[:, None] < np.array(counts)
    senders = running.nonzero()[1].repeat(2)
    return running.sum(axis=1).tolist(), [np.flatnonzero(senders == i) for i in range(len(counts))]


class VerifierMasks(Masks):
    channel: VerifierChannel

    def receive(self, count: int) -> list[Affine]:
        first = self._take(count)
        self._sent[first : first + count] = self.channel.receive_elements(count)
        return [self.message(first + i) for i in range(count)]

    def receive_factors(self) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product."""
        return self._factors(self.channel.receive_elements(2))

    def sumchecks(self, *declared: Declaration) -> list[Exchange]:
        """Sumchecks in lockstep: each sends its round, and one challenge serves all."""
        widths, _ = _lockstep(tuple([each.rounds for each in declared]))
        messages, challenges = self.channel.rounds(widths, *Declaration.errors(declared))
        self._sent[self._used : self._used + len(messages)] = messages
        return self._exchanges(declared, challenges)

    def on_received(self, claim: Affine) -> int:
        """The claim at the masked messages. If it is zero at the true ones, this is what its
        weights make of the masks.
        """
        return multilinear.inner_product(self.host, claim, self._sent)
