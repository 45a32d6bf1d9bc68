"""Masked messages, and the claims that the verifier can still make about them.

A masked message is its true value plus a mask, which the prover has committed to and uses once.
The verifier does not know the true value, but all that it does with one is linear. So it keeps each
claim as an `Affine` function of them, and its checks end as one linear claim on the committed
masks. The prover builds the same functions to learn that claim's weights, and may leave their
constants out.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from binius_py.core import field
from binius_py.core.field import ONE, Elements, Point
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration

Term: TypeAlias = tuple[int, list[int], Elements]
"""A scale, the numbers of some masked messages, and a weight for each one's true value. The number
after the last message's stands for the constant 1."""


class Affine(tuple[Term, ...]):
    """A sum of terms. A claim has few, so its cost does not grow with the number of masks."""

    __slots__ = ()

    def __xor__(self, other: "Affine") -> "Affine":
        return Affine(self + other)


PER_PRODUCT = 4
"""A product of two masked messages has their masks, the product of those, and one to hide them. The
masks of all products come last, and after them one that ties them together."""


def count_masks(declared: Sequence[Declaration]) -> int:
    products = sum(each.products for each in declared)
    return sum(each.masks for each in declared) + _product_masks(products)


def _product_masks(products: int) -> int:
    return products and PER_PRODUCT * products + 1


class Exchange(NamedTuple):
    """What one masked sumcheck leaves: its challenges, and its messages' numbers."""

    challenges: list[int]
    numbers: list[int]


class Masks:
    def __init__(self, channel: Channel, count: int, products: int) -> None:
        self.channel, self.host, self.count, self.products = channel, channel.host, count, products
        self.checks: list[Affine] = []
        self._used, self._next_product = 0, count - _product_masks(products)
        # What was sent under each mask, and then the 1 that constants multiply.
        self._sent = self.host.zeros(count + 1)
        self._sent[count:] = ONE

    def constant(self, value: int) -> Affine:
        return Affine([(value, [self.count], ONE)])

    def message(self, number: int) -> Affine:
        return Affine([(1, [number], ONE)])

    def scale(self, scalar: int, claim: Affine) -> Affine:
        mul = self.host.mul
        return Affine([(mul(scalar, scale), numbers, weights) for scale, numbers, weights in claim])

    def combine(self, claims: Sequence[Affine], coefficients: Elements) -> Affine:
        pairs = zip(field.to_ints(coefficients), claims, strict=True)
        return Affine([term for scalar, claim in pairs for term in self.scale(scalar, claim)])

    def reduce(self, claim: Affine, exchange: Exchange, point: Point | None = None) -> Affine:
        """The claim out of a sumcheck."""
        weights = self.host.round_weights(exchange.challenges, point)
        kept = self.scale(field.to_int(weights[0]), claim)
        return Affine([*kept, (1, exchange.numbers, weights[1:])])

    def weights(self, claims: Sequence[Affine], coefficients: Elements) -> Elements:
        """The claims' combination, as a weight on each message's true value and last a constant."""
        scales, numbers, weights = zip(*chain.from_iterable(claims), strict=True)
        of_claims = coefficients.repeat([len(claim) for claim in claims], 0)
        of_terms = self.host.multiply(of_claims, field.to_array(scales))
        spread = of_terms.repeat([len(each) for each in numbers], 0)
        products = self.host.multiply(spread, np.concatenate(weights))
        total = self.host.zeros(self.count + 1)
        self.host.add_at(total, np.fromiter(chain.from_iterable(numbers), np.int64), products)
        return total

    def assert_zero(self, claim: Affine) -> None:
        """It is checked with all the others, when the proof is unveiled."""
        self.checks.append(claim)

    def mask(self, number: int) -> Affine:
        """A mask is its message's true value, plus what was sent for it."""
        return Affine(
            [(1, [number, self.count], np.concatenate([ONE, self._sent[number : number + 1]]))]
        )

    def on_masks(self, first: int, weights: Elements) -> Affine:
        """The claim whose value is that of the masks from `first` on, under these weights."""
        own = slice(first, first + len(weights))
        known = self.constant(multilinear.inner_product(self.host, weights, self._sent[own]))
        return Affine([*known, (1, list(range(first, own.stop)), weights)])

    def _factors(self, left: int, right: int) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product. With L′ = L + k and R′ = R + m as sent, and p = k·m,
        L·R = L′·R + R′·L + L′·R′ + p. Nothing is sent under p, so its true value is p itself.
        """
        first = self._next_product
        self._next_product += PER_PRODUCT
        weights = field.to_array([left, right, self.host.mul(left, right), 1])
        self._sent[first : first + 2] = weights[:2]
        product = Affine([(1, [first + 1, first, self.count, first + 2], weights)])
        return self.message(first), self.message(first + 1), product

    def _take(self, count: int) -> int:
        """Returns the number of the first of the next masks."""
        self._used += count
        return self._used - count

    def _exchanges(self, declared: Sequence[Declaration], challenges: list[int]) -> list[Exchange]:
        counts = tuple([each.rounds for each in declared])
        pairs = zip(counts, _lockstep(counts, self._take(2 * sum(counts)))[1], strict=True)
        return [Exchange(challenges[:count], numbers) for count, numbers in pairs]


@lru_cache(1024)
def _lockstep(counts: tuple[int, ...], first: int) -> tuple[list[int], list[list[int]]]:
    """How many sumchecks send in each round, and the numbers from `first` on of each's messages."""
    running = np.arange(max(counts))[:, None] < np.array(counts)
    senders = running.nonzero()[1].repeat(2)
    numbers = [(first + np.flatnonzero(senders == i)).tolist() for i in range(len(counts))]
    return running.sum(axis=1).tolist(), numbers


class VerifierMasks(Masks):
    channel: VerifierChannel

    def receive(self, count: int) -> list[Affine]:
        first = self._take(count)
        self._sent[first : first + count] = self.channel.receive_elements(count)
        return [self.message(first + i) for i in range(count)]

    def receive_factors(self) -> tuple[Affine, Affine, Affine]:
        """Two messages, and their product."""
        return self._factors(*self.channel.receive(2))

    def sumchecks(self, *declared: Declaration) -> list[Exchange]:
        """Sumchecks in lockstep: each sends its round, and one challenge serves all."""
        widths, _ = _lockstep(tuple([each.rounds for each in declared]), self._used)
        messages, challenges = self.channel.rounds(widths, *Declaration.errors(declared))
        self._sent[self._used : self._used + len(messages)] = messages
        return self._exchanges(declared, challenges)

    def on_received(self, weights: Elements) -> int:
        """The claim with these weights, at the masked messages. If it is zero at the true ones,
        this is what the weights make of the masks.
        """
        return multilinear.inner_product(self.host, weights, self._sent)
