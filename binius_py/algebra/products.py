"""The sumcheck of a product of any number of multilinears. It hides nothing.

In: the claim s = Σ_i Π_k f_k[i]. Out: a claim on each f_k at one random point.
Error: degree/2^128 a round.

A round of degree d sends g(1) .. g(d - 1) and the coefficient of X^d, or just g(1) if d is 1.
Degree 2 is the backends' own sumcheck, which binds the lowest variable first. Any other degree is
built from whole-array operations, so it binds the highest first, whose halves are contiguous.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import NamedTuple

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Host
from binius_py.protocol import multilinear
from binius_py.protocol.channel import Channel, VerifierChannel
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from binius_py.protocol.transcript import require

Multiply = Callable[[Array, Array], Array]


class Reduction(NamedTuple):
    """The product sums to `total`, provided that each factor has its value at `point`."""

    total: int
    point: list[int]
    values: list[int]


def prove(
    channel: ProverChannel, backend: Backend, multiply: Multiply, factors: Sequence[Array]
) -> Reduction:
    """The factors are flat, of one power-of-two length, and are overwritten."""
    degree, variables = len(factors), field.ceil_log2(len(factors[0]))

    def sum_of_product(terms: Sequence[Array]) -> int:
        if degree == 1:
            ones = backend.monomials([1] * variables, len(terms[0]))
            return multilinear.inner_product(backend, terms[0], ones)
        return multilinear.inner_product(backend, reduce(multiply, terms[:-1]), terms[-1])

    total = sum_of_product(factors)
    _absorb_claim(channel, total, degree, variables)
    if degree == 2:
        a, b = (factor.reshape(-1, 1, 2) for factor in factors)
        rounds = backend.product_rounds(a, b, variables)
        factors, point = channel.sumcheck(Declaration(variables), rounds)
    else:
        point = []
        for half in (1 << j for j in reversed(range(variables))):
            lines = [(f[:half], backend.add_scaled(f[half:], 1, f[:half])) for f in factors]
            message = [
                sum_of_product([backend.add_scaled(low.copy(), x, slope) for low, slope in lines])
                for x in range(1, max(degree, 2))
            ]
            if degree > 1:
                message.append(sum_of_product([slope for _, slope in lines]))
            channel.send(*message)
            point.insert(0, channel.challenge())
            factors = [backend.add_scaled(low, point[0], slope) for low, slope in lines]
    values = [field.to_int(backend.download(factor)) for factor in factors]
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
