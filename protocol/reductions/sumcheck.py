"""The sumcheck of degree 2.

In: the claim s = Σ_i monomials(t)[i]·a[i]·b[i]. Out: a claim on a(r)·b(r), at the challenges r.
Error: 2/2^128 a round.

Round j's polynomial g has s = g(0) + t_j·g(1), so the prover sends only g(1) and the coefficient
of X², and a round has no check of its own: a false claim turns into a false claim. The claim
out is g(r) = (1 + r)·s + (r + t_j·(1 + r))·g(1) + r·(1 + r)·(the coefficient of X²), and
`Host.round_weights` carries that through all the rounds.
"""

from typing import Any, Generic, TypeVar

from binius_py.core import field
from binius_py.core.backend import Host, Rounds
from binius_py.protocol import multilinear
from binius_py.protocol.transcript import ProverChannel, VerifierChannel

Result = TypeVar("Result")
Other = TypeVar("Other")


class Prover(Generic[Result]):
    """Steps through a backend's rounds."""

    result: Result

    def __init__(self, rounds: Rounds[Result]) -> None:
        self._rounds = rounds
        self.message: tuple[int, int] | None
        self.bind(None)

    def bind(self, challenge: Any) -> None:
        try:
            self.message = self._rounds.send(challenge)
        except StopIteration as stop:
            self.message, self.result = None, stop.value


def summed(first: Rounds[Result], second: Rounds[Other]) -> Rounds[tuple[Result, Other]]:
    """The rounds for the sum of two claims in the same variables."""
    a, b = Prover(first), Prover(second)
    while a.message and b.message:
        challenge = yield a.message[0] ^ b.message[0], a.message[1] ^ b.message[1]
        a.bind(challenge)
        b.bind(challenge)
    return a.result, b.result


def prove(channel: ProverChannel, rounds: Rounds[Result]) -> tuple[Result, list[int]]:
    """A sumcheck in the clear. Returns the rounds' result, and the challenges."""
    prover, challenges = Prover(rounds), []
    while prover.message:
        channel.send(*prover.message)
        challenges.append(channel.challenge())
        prover.bind(challenges[-1])
    return prover.result, challenges


def verify(channel: VerifierChannel, host: Host, claim: int, rounds: int) -> tuple[int, list[int]]:
    """A plain sum in the clear. Returns the claim out, and the challenges."""
    terms, challenges = [claim], []
    for _ in range(rounds):
        terms += channel.receive(2)
        challenges.append(channel.challenge())
    weights = host.round_weights(challenges)
    return multilinear.inner_product(host, weights, field.to_array(terms)), challenges
