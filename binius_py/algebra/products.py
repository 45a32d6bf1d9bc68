"""The sumcheck of a product of any number of multilinears. It hides nothing.

In: the claim s = Σ_i Π_k f_k[i]. Out: a claim on each f_k at one random point.
Error: degree/2^128 a round.

A round of degree d sends g(1) .. g(d - 1) and the coefficient of X^d, or just g(1) if d is 1.
Degree 2 is the prover's own sumcheck, which binds the lowest variable first. Any other degree binds
the highest first. Stored proofs depend on both orders.
"""

from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Host
from binius_py.core.transforms import Transforms
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from binius_py.protocol.transcript import require


class Reduction(NamedTuple):
    """The product sums to `total`, provided that each factor has its value at `point`."""

    total: int
    point: list[int]
    values: list[int]


def prove(
    channel: ProverChannel, backend: Backend, ops: Transforms, factors: Sequence[Array]
) -> Reduction:
    """The factors are flat and of one power-of-two length. They are overwritten if they are two."""
    host, degree, variables = backend.host, len(factors), field.ceil_log2(len(factors[0]))
    point: list[int] = []
    if not variables:
        values = [field.to_int(backend.download(factor)) for factor in factors]
        _absorb_claim(channel, total := reduce(host.mul, values), degree, variables)
    elif degree == 2:
        total = multilinear.inner_product(backend, *factors)
        _absorb_claim(channel, total, degree, variables)
        a, b = (factor.reshape(-1, 1, 2) for factor in factors)
        ends, point = channel.sumcheck(
            Declaration(variables), backend.product_rounds(a, b, variables)
        )
        values = [field.to_int(backend.download(end)) for end in ends]
    else:
        rounds = ops.factor_rounds(factors)
        at_zero, *message = next(rounds)
        _absorb_claim(channel, total := at_zero ^ message[0], degree, variables)
        try:
            while True:
                channel.send(*message[:degree])
                point.insert(0, channel.challenge())
                message = rounds.send(point[0])
        except StopIteration as stop:
            pairs = [field.to_ints(ops.download(pair)) for pair in stop.value]
        values = [low ^ host.mul(low ^ high, point[0]) for low, high in pairs]
    channel.send(*values)
    return Reduction(total, point, values)


def verify(
    channel: VerifierChannel, host: Host, total: int, degree: int, variables: int
) -> Reduction:
    _absorb_claim(channel, total, degree, variables)
    claim, challenges = total, []
    for _ in range(variables):
        message = channel.receive(degree)
        challenges.append(channel.challenge())
        claim = _interpolate(host, [claim ^ message[0], *message], challenges[-1])
    values = channel.receive(degree)
    require(claim == reduce(host.mul, values), "the sum is not the one claimed")
    return Reduction(total, challenges if degree == 2 else challenges[::-1], values)


def _absorb_claim(channel: Channel, total: int, degree: int, variables: int) -> None:
    channel.transcript.absorb(b"sumcheck" + field.to_array([total, degree, variables]).tobytes())


def _interpolate(host: Host, known: Sequence[int], r: int) -> int:
    """g(r), from g(0), g(1), ... and, past degree 1, the leading coefficient."""
    count = max(len(known) - 1, 2)
    result = 0
    for x, value in enumerate(known):
        vanishing = reduce(host.mul, (r ^ other for other in range(count) if other != x))
        result ^= host.mul(host.mul(value, vanishing), _scale(x, count))
    return result


@cache
def _scale(x: int, count: int) -> int:
    if x == count:
        return 1
    return field.inverse(reduce(field.mul, (x ^ other for other in range(count) if other != x)))
