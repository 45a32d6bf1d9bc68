"""Messages under one-time keys, and the claims that the verifier can still make about them.

The verifier does not know a padded message, but all that it does with one is linear. So it keeps
each claim as a `Form`, and its checks end as one linear claim on the committed keys. The prover
builds the same forms to learn that claim's weights, and leaves their constants out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Host, Point
from binius_py.core.field import Elements
from binius_py.protocol import multilinear
from binius_py.protocol.reductions import sumcheck
from binius_py.protocol.transcript import ProverChannel, VerifierChannel

Form: TypeAlias = Elements
"""A weight on each padded message's true value, and last a constant. Forms add with `^`."""


@dataclass
class Exchange:
    """What one padded sumcheck leaves: its challenges, and its messages' numbers."""

    challenges: list[int]
    numbers: list[int]


class Pads:
    def __init__(self, host: Host, count: int) -> None:
        self.host, self.count = host, count

    def constant(self, value: int) -> Form:
        return self._form(self.count, value)

    def message(self, number: int) -> Form:
        return self._form(number, 1)

    def _form(self, place: int, weight: int) -> Form:
        form = np.zeros((self.count + 1, 2), np.uint64)
        form[place] = divmod(weight, 1 << 64)[::-1]
        return form

    def reduce(self, claim: Form, exchange: Exchange, point: Point | None = None) -> Form:
        """The claim out of a sumcheck."""
        weights = self.host.round_weights(exchange.challenges, point)
        form = self.host.multiply(claim, weights[0])
        form[np.array(exchange.numbers, np.intp)] ^= weights[1:]
        return form


class ProverPads(Pads):
    def __init__(self, channel: ProverChannel, host: Host, keys: Elements) -> None:
        super().__init__(host, len(keys))
        self.channel = channel
        self._keys = field.to_ints(keys)
        self._used = 0

    def send(self, *scalars: int) -> int:
        """Returns the first message's number."""
        first, data = self._used, b""
        for scalar in scalars:
            data += (scalar ^ self._keys[self._used]).to_bytes(field.BYTES, "little")
            self._used += 1
        self.channel.send_bytes(data)
        return first

    def sumchecks(self, *provers: sumcheck.Prover[Any]) -> list[Exchange]:
        """Runs sumchecks in lockstep: each sends its round, and one challenge serves all."""
        exchanges = [Exchange([], []) for _ in provers]
        pairs = list(zip(provers, exchanges, strict=True))
        while True:
            running = []
            for prover, exchange in pairs:
                if prover.message:
                    first = self.send(*prover.message)
                    exchange.numbers += first, first + 1
                    running.append((prover, exchange))
            if not running:
                return exchanges
            challenge = self.channel.challenge()
            for prover, exchange in running:
                exchange.challenges.append(challenge)
                prover.bind(challenge)


class VerifierPads(Pads):
    def __init__(self, channel: VerifierChannel, host: Host, count: int) -> None:
        super().__init__(host, count)
        self.channel = channel
        self._received: list[int] = []

    def receive(self, count: int) -> int:
        """Returns the first message's number."""
        self._received += self.channel.receive(count)
        return len(self._received) - count

    def sumchecks(self, *rounds: int) -> Sequence[Exchange]:
        exchanges = [Exchange([], []) for _ in rounds]
        for j in range(max(rounds)):
            running = [e for e, count in zip(exchanges, rounds, strict=True) if j < count]
            for exchange in running:
                first = self.receive(2)
                exchange.numbers += first, first + 1
            challenge = self.channel.challenge()
            for exchange in running:
                exchange.challenges.append(challenge)
        return exchanges

    def on_received(self, form: Form) -> int:
        """The form at the padded messages. If it is zero at the true ones, this is what its
        weights make of the keys.
        """
        return multilinear.inner_product(self.host, form, field.to_array([*self._received, 1]))
