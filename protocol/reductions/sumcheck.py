"""The sumcheck of degree 2.

In: the claim s = Σ_i monomials(t)[i]·a[i]·b[i]. Out: a claim on a(r)·b(r), at the challenges r.
Error: 2/2^128 a round.

Round j's polynomial g has s = g(0) + t_j·g(1), so the prover sends only g(1) and the coefficient
of X², and a round has no check of its own: a false claim turns into a false claim. The claim
out is g(r) = (1 + r)·s + (r + t_j·(1 + r))·g(1) + r·(1 + r)·(the coefficient of X²), and
`Arithmetic.round_weights` carries that through all the rounds.
"""

from typing import TYPE_CHECKING, TypeVar

from binius_py.core import field
from binius_py.protocol import multilinear
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration

if TYPE_CHECKING:
    from binius_py.core.backend import Rounds

Result = TypeVar("Result")


def summed(*parts: "Rounds[Result]") -> "Rounds[list[Result]]":
    """The rounds for the sum of claims. One with fewer variables is zero where a later one is 1."""
    results: dict[int, Result] = {}
    running, challenge = dict(enumerate(parts)), None
    while True:
        at_one = leading = 0
        for index, part in list(running.items()):
            try:
                own_at_one, own_leading = part.send(challenge)  # type: ignore[arg-type]
                at_one, leading = at_one ^ own_at_one, leading ^ own_leading
            except StopIteration as stop:
                results[index] = stop.value
                del running[index]
        if not running:
            return [results[index] for index in range(len(parts))]
        challenge = yield at_one, leading


def verify(channel: VerifierChannel, declared: Declaration, claim: int) -> tuple[int, list[int]]:
    """A plain sum in the clear. Returns the claim out, and the challenges."""
    host = channel.host
    messages, challenges = channel.rounds([1] * declared.rounds, declared.degree, declared.fold)
    weights = host.round_weights(challenges)
    kept = host.mul(claim, field.to_int(weights[0]))
    return kept ^ multilinear.inner_product(host, weights[1:], messages), challenges
