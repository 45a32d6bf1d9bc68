"""The lincheck: a, b, the ports and the asserted words are what the chips make of z.

In: the zerocheck's claims on a and b, wiring's claim, and that every asserted word is zero.
Out: for each bit position v, a claim s_v on Σ eq(u)[column]·eq(r)[row]·bit_v(z[column, row]).
Error, in units of 2^-128: that of one batch of coefficients, and two a round.

All the claims are affine in the columns folded over their rows. Walking each chip backwards gives
the weights of one inner product, and a sumcheck binds its column index to u.
"""

from typing import TYPE_CHECKING, NamedTuple

from binius_py.core import field
from binius_py.core.field import Array, Elements, Point, ceil_log2
from binius_py.core.layout import Layout
from binius_py.protocol import multilinear
from binius_py.protocol.masks import Affine, Masks, VerifierMasks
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
    layout: Layout,
    folds: Array,
    operands: Operands,
    records: wiring.RecordClaim,
) -> BitClaims:
    backend, declared = masks.backend, declare(layout)
    weights, claim = _batch(masks, layout, operands, records)
    rounds = backend.product_rounds(weights, folds, declared.rounds)
    (exchange,), ((_, folded),) = masks.sumchecks([declared], rounds)
    values = backend.download(folded)
    masks.channel.send_elements(values)
    masks.assert_zero(masks.reduce(claim, exchange))
    return BitClaims(exchange.challenges, operands.word_point, values)


def verify(
    masks: VerifierMasks, layout: Layout, operands: Operands, records: wiring.RecordClaim
) -> BitClaims:
    host = masks.host
    weights, claim = _batch(masks, layout, operands, records)
    (exchange,) = masks.sumchecks(declare(layout))
    values = masks.channel.receive_elements(field.BITS)
    on_columns = host.eq(exchange.challenges, layout.columns)
    expected = multilinear.inner_product(host, host.dot(weights, values), on_columns)
    masks.assert_zero(masks.reduce(claim, exchange) ^ masks.constant(expected))
    return BitClaims(exchange.challenges, operands.word_point, values)


def _batch(
    masks: Masks, layout: Layout, operands: Operands, records: wiring.RecordClaim
) -> tuple[Elements, Affine]:
    """Weights shaped (columns, 128), and the claim on their inner product with the folds."""
    host, chips = masks.host, [layout.chips[table.chip] for table in layout.tables]
    claims = masks.constant(operands.a), masks.constant(operands.b), records.value
    on_claims, *on_assertions = masks.channel.batches(
        len(claims), *(len(chip.assertions) for chip in chips)
    )
    a_bits, b_bits = host.outer(on_claims[:2], host.eq(operands.bit_point, field.BITS))
    on_records = records.weights(host, field.to_int(on_claims[2]))
    columns = host.eq_at(operands.word_point, layout.column_starts, layout.column_log_heights)

    weights, known = host.empty(layout.columns, field.BITS), 0
    for table, record, asserted in zip(layout.tables, on_records, on_assertions, strict=True):
        own = slice(table.first_column, table.first_column + table.columns)
        given = columns[own], a_bits, b_bits, record, asserted
        known ^= host.pull_back(layout.chips[table.chip], *given, weights[own])
    return weights, masks.combine(claims, on_claims) ^ masks.constant(known)
