"""The prover, step by step. verifier.py has the same steps."""

import secrets
from collections.abc import Callable, Sequence

from binius_py.core import field
from binius_py.core.backend import Array, Backend
from binius_py.core.field import ceil_log2
from binius_py.core.system import System
from binius_py.protocol import multilinear
from binius_py.protocol.blinding import SEED_BYTES, Blinding, derive_seed
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.padding import ProverPads
from binius_py.protocol.plan import HEADER, Plan, plan_of, preamble
from binius_py.protocol.reductions import lincheck, sumcheck, unveil, wiring, zerocheck
from binius_py.protocol.reductions.ring_switch import RingSwitch
from binius_py.protocol.transcript import ProverChannel, Transcript

PHASES = ("trace", "commit", "zerocheck", "lincheck", "lane rounds", "opening")
OnPhase = Callable[[str], None]
"""Called with each phase's name as it starts."""


def prove(
    system: System,
    statement: bytes,
    records: Sequence[Array],
    backend: Backend,
    context: bytes = b"",
    seed: bytes | None = None,
    on_phase: OnPhase = lambda _: None,
) -> bytes:
    """`records` has each chip's buffer, as `Backend.evaluate` leaves it."""
    start = preamble(system, statement, context)
    if seed is None:
        seed = secrets.token_bytes(SEED_BYTES)
    else:
        seed = derive_seed(seed, start, system.chips, records, backend)
    channel = ProverChannel(Transcript(*start))
    interact(channel, plan_of(system), records, backend, Blinding(seed), on_phase)
    return channel.proof(HEADER)


def interact(
    channel: ProverChannel,
    plan: Plan,
    records: Sequence[Array],
    backend: Backend,
    blinding: Blinding,
    on_phase: OnPhase = lambda _: None,
) -> None:
    host, layout, levels = backend.host, plan.layout, plan.parameters.levels
    level = levels[0]
    low, lane_length = level.log_lane_length, 1 << level.log_lane_length

    on_phase("trace")
    records = [*records, blinding.records()]
    z, a, b = backend.trace(layout, records, level.width * lane_length)
    lanes = z.reshape(level.width, lane_length, 2)
    data, g = lanes[:-1], lanes[-1]
    blinding.fill_lane(backend, g)

    on_phase("commit")
    tails = blinding.tails(level)
    tree = backend.commit(lanes, level.log_inv_rate, tails)
    channel.send_bytes(tree.root)
    pads = ProverPads(channel, host, tails[-1, -level.keys :])

    on_phase("zerocheck")
    point = channel.point(ceil_log2(layout.size))
    and_rounds = backend.and_rounds(a, b, point)
    del a, b  # so that the rounds can free them
    links = wiring.Wiring.draw(channel, plan.ports)
    link_rounds = links.rounds(backend, records)
    # The z claim's weights are a product of one within a lane and one across lanes.
    within, across = (
        backend.monomials(point[:low], lane_length),
        host.monomials(point[low:], level.lanes),
    )
    lane_sums = backend.dot(data, within)
    z_claim = pads.message(pads.send(multilinear.inner_product(host, across, lane_sums)))
    and_prover, link_prover = sumcheck.Prover(and_rounds), sumcheck.Prover(link_rounds)
    and_exchange, link_exchange = pads.sumchecks(and_prover, link_prover)
    channel.send(*and_prover.result)
    operands, and_check = zerocheck.conclude(pads, point, z_claim, and_exchange, *and_prover.result)
    link_value = pads.reduce(pads.constant(0), link_exchange)
    link_claim = wiring.Claim(link_value, link_prover.result, link_exchange.challenges)

    on_phase("lincheck")
    bit_claims, linear_check = lincheck.prove(pads, backend, z, operands, links, link_claim)

    on_phase("lane rounds")
    switch = RingSwitch.draw(channel, layout, bit_claims)
    lane_prover = sumcheck.Prover(
        sumcheck.summed(
            backend.product_rounds(
                switch.weights(backend, level.lanes * lane_length).reshape(data.shape),
                data,
                level.log_lanes,
            ),
            host.product_rounds(across[:, None], lane_sums[:, None], level.log_lanes),
        )
    )
    (lane_exchange,) = pads.sumchecks(lane_prover)
    (weights, folded), (folded_across, _) = lane_prover.result
    weights = backend.add_scaled(weights, field.to_int(folded_across), within)

    on_phase("opening")
    claim = pads.reduce(z_claim, lane_exchange)
    checks, lane_point = (and_check, linear_check), lane_exchange.challenges
    y = unveil.prove(pads, backend, checks, claim, lane_point, weights, folded, g, tails)
    ligerito.prove(channel, backend, levels, tree, weights, y)
