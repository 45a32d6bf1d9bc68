"""Masked messages, and the claims that the verifier can still make about them.

A masked message is its true value plus a mask, which the prover has committed to and uses once.
The verifier does not know the true value, but all that it does with one is linear. So it keeps each
claim as an `Affine` function of them, and its checks end as one linear claim on the committed
masks. The prover builds the same functions to learn that claim's weights, and may leave their
constants out.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from binius_py.core import field
from binius_py.core.field import Elements, Indices, Point
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration

Affine: TypeAlias = Elements
"""A weight on each masked message's true value, and last a constant. They add with `^`."""


class Exchange(NamedTuple):
    """What one masked sumcheck leaves: its challenges, and its messages' numbers."""

    challenges: list[int]
    numbers: Indices


class Masks:
    def __init__(self, channel: Channel, count: int) -> None:
        self.channel, self.host, self.count = channel, channel.host, count
        self.checks: list[Affine] = []
        self._used = 0

    def constant(self, value: int) -> Affine:
        return self._term(self.count, value)

    def message(self, number: int) -> Affine:
        return self._term(number, 1)

    def combine(self, claims: Sequence[Affine], coefficients: Elements) -> Affine:
        return self.host.dot(np.stack(claims, axis=1), coefficients)

    def reduce(self, claim: Affine, exchange: Exchange, point: Point | None = None) -> Affine:
        """The claim out of a sumcheck."""
        weights = self.host.round_weights(exchange.challenges, point)
        reduced = self.host.multiply(claim, weights[0])
        reduced[exchange.numbers] ^= weights[1:]
        return reduced

    def assert_zero(self, claim: Affine) -> None:
        """It is checked with all the others, when the proof is unveiled."""
        self.checks.append(claim)

    def _term(self, place: int, weight: int) -> Affine:
        claim = np.zeros((self.count + 1, 2), np.uint64)
        claim[place] = divmod(weight, 1 << 64)[::-1]
        return claim

    def _take(self, count: int) -> int:
        """Returns the number of the first of the next masks."""
        self._used += count
        return self._used - count

    def _exchanges(self, declared: Sequence[Declaration], challenges: list[int]) -> list[Exchange]:
        counts = tuple([each.rounds for each in declared])
        first = self._take(2 * sum(counts))
        pairs = zip(counts, _lockstep(counts)[1], strict=True)
        return [Exchange(challenges[:count], first + numbers) for count, numbers in pairs]


@cache
def _lockstep(counts: tuple[int, ...]) -> tuple[list[int], list[Indices]]:
    """How many sumchecks send in each round, and which of all the elements are each one's."""
    running = np.arange(max(counts))[:, None] < np.array(counts)
    senders = running.nonzero()[1].repeat(2)
    return running.sum(axis=1).tolist(), [np.flatnonzero(senders == i) for i in range(len(counts))]


class VerifierMasks(Masks):
    channel: VerifierChannel

    def __init__(self, channel: VerifierChannel, count: int) -> None:
        super().__init__(channel, count)
        self._received: list[Elements] = []

    def receive(self, count: int) -> list[Affine]:
        first = self._take(count)
        self._received.append(self.channel.receive_elements(count))
        return [self.message(first + i) for i in range(count)]

    def sumchecks(self, *declared: Declaration) -> list[Exchange]:
        """Sumchecks in lockstep: each sends its round, and one challenge serves all."""
        widths, _ = _lockstep(tuple([each.rounds for each in declared]))
        messages, challenges = self.channel.rounds(widths, *Declaration.errors(declared))
        self._received.append(messages)
        return self._exchanges(declared, challenges)

    def on_received(self, claim: Affine) -> int:
        """The claim at the masked messages. If it is zero at the true ones, this is what its
        weights make of the masks.
        """
        received = np.concatenate([*self._received, field.POWERS_OF_X[:1]])
        return multilinear.inner_product(self.host, claim, received)
