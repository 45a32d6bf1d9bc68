"""The sumcheck of degree 2.

In: the claim s = Σ_i monomials(t)[i]·a[i]·b[i]. Out: a claim on a(r)·b(r), at the challenges r.
Error: 2/2^128 a round.

Round j's polynomial g has s = g(0) + t_j·g(1), so the prover sends only g(1) and the coefficient
of X², and a round has no check of its own: a false claim turns into a false claim. The claim
out is g(r) = (1 + r)·s + (r + t_j·(1 + r))·g(1) + r·(1 + r)·(the coefficient of X²), and
`Arithmetic.round_weights` carries that through all the rounds.
"""

from binius_py.core import field
from binius_py.protocol import multilinear
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration


def verify(channel: VerifierChannel, declared: Declaration, claim: int) -> tuple[int, list[int]]:
    """A plain sum in the clear. Returns the claim out, and the challenges."""
    host = channel.host
    messages, challenges = channel.rounds([1] * declared.rounds, declared.degree, declared.fold)
    weights = host.round_weights(challenges)
    kept = host.mul(claim, field.to_int(weights[0]))
    return kept ^ multilinear.inner_product(host, weights[1:], messages), challenges
