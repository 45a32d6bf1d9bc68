"""The lincheck: a, b, the ports and the asserted words are what the chips make of z.

In: the zerocheck's claims on a and b, wiring's claim, and that every asserted word is zero.
Out: for each bit position v, a claim s_v on Σ eq(u)[column]·eq(r)[row]·bit_v(z[column, row]).
Error, in units of 2^-128: one for each row variable (assertions), one for batching, two a round.

All the claims are affine in the columns folded over their rows. Walking each chip backwards gives
the weights of one inner product, and a sumcheck binds its column index to u.
"""

from dataclasses import dataclass

import numpy as np

from binius_py.core import field
from binius_py.core.backend import Array, Backend, Point
from binius_py.core.field import Elements, ceil_log2
from binius_py.protocol import multilinear
from binius_py.protocol.padding import Form, Pads, ProverPads, VerifierPads
from binius_py.protocol.reductions import sumcheck, wiring, zerocheck
from binius_py.protocol.transcript import Channel


@dataclass(frozen=True)
class Claims:
    column_point: Point
    row_point: Point
    values: Elements


def prove(
    pads: ProverPads,
    backend: Backend,
    z: Array,
    operands: zerocheck.Claims,
    links: wiring.Wiring,
    link_claim: wiring.Claim,
) -> tuple[Claims, Form]:
    """The claims out, and the final check, as a form that must be zero."""
    layout = links.ports.layout
    folds = backend.fold_columns(layout, z, operands.word_point)  # a device folds meanwhile
    weights, claim = _combine(pads.channel, pads, operands, links, link_claim)
    prover = sumcheck.Prover(backend.product_rounds(weights, folds, ceil_log2(layout.columns)))
    (exchange,) = pads.sumchecks(prover)
    values = backend.download(prover.result[1])
    pads.channel.send_elements(values)
    return Claims(exchange.challenges, operands.word_point, values), pads.reduce(claim, exchange)


def verify(
    pads: VerifierPads, operands: zerocheck.Claims, links: wiring.Wiring, link_claim: wiring.Claim
) -> tuple[Claims, Form]:
    weights, claim = _combine(pads.channel, pads, operands, links, link_claim)
    (exchange,) = pads.sumchecks(ceil_log2(len(weights)))
    values = pads.channel.receive_elements(field.BITS)
    expected = multilinear.evaluate(pads.host, pads.host.dot(weights, values), exchange.challenges)
    check = pads.reduce(claim, exchange) ^ pads.constant(expected)
    return Claims(exchange.challenges, operands.word_point, values), check


def _combine(
    channel: Channel,
    pads: Pads,
    operands: zerocheck.Claims,
    links: wiring.Wiring,
    link_claim: wiring.Claim,
) -> tuple[Elements, Form]:
    """Weights shaped (columns, 128), and the claim on their inner product with the folds."""
    host, layout = pads.host, links.ports.layout
    on_a, on_b, on_links = channel.point(3)
    bits = host.eq(operands.bit_point, field.BITS)
    a_bits, b_bits = multilinear.scale(host, on_a, bits), multilinear.scale(host, on_b, bits)
    columns = host.eq_at(operands.word_point, layout.column_starts, layout.column_log_heights)
    records = links.record_weights(host, link_claim, on_links)

    parts, known = [], host.mul(on_a, operands.a) ^ host.mul(on_b, operands.b)
    for table, record in zip(layout.tables, records, strict=True):
        chip = layout.chips[table.chip]
        own = columns[table.first_column :][: table.columns]
        on_assertions = channel.challenges(len(chip.assertions))
        weights, constant = host.pull_back(chip, own, a_bits, b_bits, record, on_assertions)
        parts.append(weights)
        known ^= constant
    claim = multilinear.scale(host, on_links, link_claim.value) ^ pads.constant(known)
    return np.concatenate(parts), claim
