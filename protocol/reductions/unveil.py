"""The step out of zero knowledge (after VEIL, ePrint 2026/683).

In: the folded data lanes and weights w; the last padded claim, on their inner product; and the
earlier checks on padded messages.
Out: a claim on ⟨w, y⟩ for y = folded data + β·g, which is uniform, so the rest runs in the clear.
Error: 3/2^128, for combining the checks and for β in each of two equations; β's folding error.

The checks become one claim f(keys) = τ. The keys are in the tail of lane g, so R*, the tail of y,
shows the claim without showing them. R* must be sent before the queries are drawn, as they are
what ties it to the commitment.
"""

from collections.abc import Sequence

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Host, Point
from binius_py.core.basis import subspace_values
from binius_py.core.field import Elements, Indices, ceil_log2
from binius_py.protocol import multilinear
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.padding import Form, ProverPads, VerifierPads
from binius_py.protocol.transcript import Channel, require


def prove(
    pads: ProverPads,
    backend: Backend,
    checks: Sequence[Form],
    claim: Form,
    lane_point: Point,
    weights: Array,
    data: Array,
    g: Array,
    tails: Elements,
) -> Array:
    """Returns y."""
    channel, host = pads.channel, pads.host
    channel.send(multilinear.inner_product(backend, weights, data))
    on_keys = _combine(channel, host, [*checks, claim])[:-1]
    # As one item an element, which NumPy transposes five times as fast.
    by_coefficient = tails[:-1].view(np.complex128).swapaxes(0, 1).copy().view(np.uint64)
    folded_tail = host.dot(by_coefficient, host.eq(lane_point, len(tails) - 1))
    channel.send(
        multilinear.inner_product(backend, weights, g),
        multilinear.inner_product(host, on_keys, folded_tail[-pads.count :]),
    )
    beta = channel.challenge()
    channel.send_elements(host.add_scaled(folded_tail, beta, tails[-1]))
    return backend.add_scaled(data, beta, g)


def verify(
    pads: VerifierPads, level: Level, checks: Sequence[Form], claim: Form, lane_point: Point
) -> tuple[int, ligerito.Fold]:
    """The claim on ⟨w, y⟩, and how leaves give y's encoding."""
    channel, host = pads.channel, pads.host
    (e,) = channel.receive(1)
    check = _combine(channel, host, [*checks, claim ^ pads.constant(e)])
    mu, sigma = channel.receive(2)
    beta = channel.challenge()
    tail = channel.receive_elements(level.tail)
    on_tail = multilinear.inner_product(host, check[:-1], tail[-pads.count :])
    expected = sigma ^ host.mul(beta, pads.on_received(check))
    require(on_tail == expected, "the proof is for another statement, circuit or context, or false")

    lane_weights = np.concatenate([host.eq(lane_point, level.lanes), field.to_array([beta])])

    def fold(positions: Indices, leaves: Elements) -> Elements:
        return host.dot(leaves, lane_weights) ^ _tail_at(host, level, tail, positions)

    return e ^ host.mul(beta, mu), fold


def _combine(channel: Channel, host: Host, checks: Sequence[Form]) -> Form:
    return host.dot(np.stack(checks, axis=1), channel.challenges(len(checks)))


def _tail_at(host: Host, level: Level, tail: Elements, positions: Indices) -> Elements:
    """What a tail adds to a codeword: X_(2^l)(p)·R(p), by Horner's rule in the basis X_i."""
    bases = subspace_values(positions + (1 << level.log_length), level.log_lane_length + 1)
    variables = ceil_log2(len(tail))
    values = np.zeros((1 << variables, 1, 2), np.uint64)
    values[: len(tail), 0] = tail
    for j in reversed(range(variables)):
        values = values[: 1 << j] ^ host.multiply(values[1 << j :], bases[j])
    return host.multiply(values[0], bases[-1])
