"""Folding: from any number of claims to one on each reading, all at one point.

In: the claims of `claims.py`. Out: a point, and the value there of each reading's extension.
Error, in units of 2^-128: that of one batch of coefficients, and two a round.

It is one sumcheck, of a random combination of the claims. A claim with fewer variables than the
point is taken as zero wherever a later variable is 1. The circuit runs the transcript, and a hint
makes the messages.
"""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from binius_py import frontend as bn
from binius_py.backends import get_host
from binius_py.core import field
from binius_py.core.field import Bytes, Elements
from binius_py.core.tails import ROUND_BYTES
from binius_py.frontend import u8
from binius_py.protocol.channel import NONCE_BYTES
from binius_py.protocol.formats import v2
from binius_py.protocol.readings.reading import Reading
from binius_py.protocol.reductions import sumcheck
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from binius_py.recursion import rounds, tensors
from binius_py.recursion.channel import WordChannel, WordTranscript
from binius_py.recursion.claims import Claim, TensorSum
from binius_py.recursion.wires import Wires, concatenate, for_proofs, of_proof

_DOMAIN = b"binius-py 2 folding"


class Folded(NamedTuple):
    point: Wires
    values: Wires


def fold(claims: Sequence[Claim], readings: Sequence[Reading], states: u8, security: int) -> Folded:
    """`states` are those of the transcripts from which the claims' arrays follow."""
    declared = Declaration(max(reading.variables for reading in readings))
    claimed = concatenate([_across(claim.value) for claim in claims])
    said = bn.concatenate([states.ravel(), claimed.words.view(u8).ravel()])

    size = NONCE_BYTES + (ROUND_BYTES + NONCE_BYTES) * declared.rounds + field.BYTES * len(readings)
    prover = partial(_prove, claims, readings, declared, security, size)
    arrays = [array.words for claim in claims for array in claim.arrays]
    messages = bn.hint(prover, said, *arrays, dtype=u8, shape=size)

    channel = WordChannel(WordTranscript(1, _DOMAIN, said), messages[None], security)
    coefficients: Any = channel.batch(len(claimed))
    last, challenges = sumcheck.verify(channel, declared, (coefficients * claimed).sum())
    point, values = Wires.joined(challenges), Wires.of(channel.receive_elements(len(readings)))

    @cache
    def table(start: int, stop: int, length: int) -> Wires:
        return channel.arithmetic.eq(challenges[start:stop], length)

    at_zero = tensors.running_products((point ^ 1)[::-1])[::-1]
    weights = []
    for claim in claims:
        scale = at_zero[claim.variables]
        if not isinstance(claim, TensorSum):
            scale *= values[readings.index(claim.reading)]
        weights.append(_across(scale * claim.weight_at(point, table), claim.value.proofs))
    channel.assert_zero(
        last ^ (coefficients * concatenate(weights)).sum(), "a deferred claim is false"
    )
    return Folded(point, values)


def _across(scalar: Wires, proofs: int = 0) -> Wires:
    """An array with the scalar of each proof."""
    return Wires(for_proofs(scalar, proofs or scalar.proofs)[:, None])


def _prove(
    claims: Sequence[Claim],
    readings: Sequence[Reading],
    declared: Declaration,
    security: int,
    size: int,
    said: Bytes,
    *arrays: Elements,
) -> Bytes:
    """The messages, from the values of the claims' arrays."""
    host, given = get_host(), iter(arrays)
    channel = ProverChannel(v2.FORMAT, v2.Transcript(_DOMAIN, said.tobytes()), host, security)
    coefficients = iter(field.to_ints(channel.batch(sum(claim.value.proofs for claim in claims))))
    terms: dict[Reading, list[rounds.Term]] = {reading: [] for reading in readings}
    sums = []
    for claim in claims:
        own = [next(given) for _ in claim.arrays]
        each = [
            rounds.Term(next(coefficients), of_proof(own, i)) for i in range(claim.value.proofs)
        ]
        if isinstance(claim, TensorSum):
            sums.append(rounds.of_tensor_sum(host, each, claim.bounds))
        else:
            terms[claim.reading] += each
    parts = [rounds.of_reading(host, reading, own) for reading, own in terms.items()]
    _, point = channel.sumcheck(declared, sumcheck.summed(*parts, *sums))
    channel.send(*(reading.extension(host, point) for reading in readings))
    return np.frombuffer(channel.proof().ljust(size, b"\0"), np.uint8)
