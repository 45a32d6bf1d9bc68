"""The lincheck: a, b, the ports and the asserted words are what the chips make of z.

In: the zerocheck's claims on a and b, wiring's claim, and that every asserted word is zero.
Out: for each bit position v, a claim s_v on Σ eq(u)[column]·eq(r)[row]·bit_v(z[column, row]).
Error, in units of 2^-128: that of one batch of coefficients, and two a round.

All the claims are affine in the columns folded over their rows. Walking each chip backwards gives
the weights of one inner product, and a sumcheck binds its column index to u.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binius_py.core import field
from binius_py.core.field import Array, Elements, Point, ceil_log2
from binius_py.core.layout import Layout
from binius_py.protocol.masks import Affine, Masks, VerifierMasks
from binius_py.protocol.readings.chips import Chips
from binius_py.protocol.reductions import wiring
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.reductions.zerocheck import Operands

if TYPE_CHECKING:
    from binius_py.protocol.sending import ProverMasks


class BitClaims(NamedTuple):
    column_point: Point
    row_point: Point
    values: Elements


def declare(layout: Layout) -> Declaration:
    return Declaration(ceil_log2(layout.columns))


def prove(
    masks: "ProverMasks",
    chips: Chips,
    folds: Array,
    operands: Operands,
    records: wiring.RecordClaim,
) -> BitClaims:
    backend, declared = masks.backend, declare(chips.layout)
    claim, factors, entries = _batch(masks, chips, operands, records)
    weights, _ = chips.pull_back(masks.host, factors, entries)
    rounds = backend.product_rounds(weights, folds, declared.rounds)
    (exchange,), ((_, folded),) = masks.sumchecks([declared], rounds)
    values = backend.download(folded)
    masks.channel.send_elements(values)
    masks.assert_zero(masks.reduce(claim, exchange))
    return BitClaims(exchange.challenges, operands.word_point, values)


def verify(
    masks: VerifierMasks, chips: Chips, operands: Operands, records: wiring.RecordClaim
) -> BitClaims:
    """The chips' constant belongs to the claim in, which the rounds scale by eq(u)[0]."""
    claim, factors, entries = _batch(masks, chips, operands, records)
    (exchange,) = masks.sumchecks(declare(chips.layout))
    values = masks.channel.receive_elements(field.BITS)
    columns = masks.host.eq(exchange.challenges, chips.layout.columns)
    bits = np.concatenate([values, field.ONE])
    expected = masks.channel.read(chips, bits, columns, factors, entries)
    masks.assert_zero(masks.reduce(claim, exchange) ^ masks.constant(expected))
    return BitClaims(exchange.challenges, operands.word_point, values)


def _batch(
    masks: Masks, chips: Chips, operands: Operands, records: wiring.RecordClaim
) -> tuple[Affine, Elements, Elements]:
    """One claim, and the factors and the entries that weigh it."""
    host, layout = masks.host, chips.layout
    claims = masks.constant(operands.a), masks.constant(operands.b), records.value
    on_claims, *on_assertions = masks.channel.batches(len(claims), *chips.assertions)
    on_bits = host.outer(on_claims[:2], host.eq(operands.bit_point, field.BITS)).reshape(-1, 2)
    on_ports = records.on_ports(host, field.to_int(on_claims[2]))
    columns = host.eq_at(operands.word_point, layout.column_starts, layout.column_log_heights)
    factors = np.concatenate([on_bits, field.ONE, records.wiring.coefficients])
    entries = np.concatenate([columns, *on_assertions, on_ports])
    return masks.combine(claims, on_claims), factors, entries
