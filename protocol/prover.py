"""The prover, step by step. verifier.py has the same steps."""

import secrets
from collections.abc import Callable, Sequence

from binius_py.core.backend import Array, Backend
from binius_py.core.system import System
from binius_py.protocol.blinding import SEED_BYTES, Blinding, derive_seed
from binius_py.protocol.commitment import ligerito, tuning
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats import v1
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.formats.versions import DEFAULT, FORMATS, fingerprint
from binius_py.protocol.plan import Plan, plan_of
from binius_py.protocol.reductions import lanes, lincheck, mask_products, unveil, wiring, zerocheck
from binius_py.protocol.reductions.ring_switch import RingSwitch
from binius_py.protocol.sending import ProverChannel, ProverMasks

PHASES = ("trace", "commit", "zerocheck", "lincheck", "lane rounds", "opening")
OnPhase = Callable[[str], None]
"""Called with each phase's name as it starts."""


def choose_levels(plan: Plan, terms: Terms, small: bool = False) -> Sequence[Level]:
    if terms.version == 1:
        return v1.levels_of(plan)
    return tuning.choose(plan.layout.size, plan.masks, terms.security, small)


def prove(
    system: System,
    statement: bytes,
    records: Sequence[Array],
    backend: Backend,
    context: bytes = b"",
    seed: bytes | None = None,
    on_phase: OnPhase = lambda _: None,
    terms: Terms = DEFAULT,
    levels: Sequence[Level] | None = None,
) -> bytes:
    """`records` has each chip's buffer, as `Backend.evaluate` leaves it."""
    format, plan = FORMATS[terms.version], plan_of(system)
    levels = levels or choose_levels(plan, terms)
    preamble = format.preamble(levels, fingerprint(system, terms), statement, context)
    if seed is None:
        seed = secrets.token_bytes(SEED_BYTES)
    else:
        seed = derive_seed(seed, preamble, system.chips, records, backend)
    channel = ProverChannel(format, format.transcript(*preamble), backend, terms.security)
    interact(channel, plan, levels, records, Blinding(seed), on_phase)
    return channel.proof(format.header + format.write_levels(levels))


def interact(
    channel: ProverChannel,
    plan: Plan,
    levels: Sequence[Level],
    records: Sequence[Array],
    blinding: Blinding,
    on_phase: OnPhase = lambda _: None,
) -> None:
    backend, layout, level = channel.backend, plan.layout, levels[0]
    lane_length = 1 << level.log_lane_length

    on_phase("trace")
    records = [*records, blinding.records()]
    z, a, b = backend.trace(layout, records, level.width * lane_length)
    committed = z.reshape(level.width, lane_length, 2)
    data, g = committed[:-1], committed[-1]
    blinding.fill_lane(backend, g)

    on_phase("commit")
    tails = blinding.tails(level)
    mask_values = tails[-1, -level.masks :]
    mask_products.relate(backend.host, mask_values, plan.products)
    tree = backend.commit(committed, level.log_inv_rate, tails)
    channel.send_root(level, tree)
    masks = ProverMasks(channel, mask_values, plan.products)

    on_phase("zerocheck")
    point = zerocheck.draw_point(channel, layout)
    lane_sums, and_rounds = backend.zerocheck(a, b, data, point)
    del a, b  # so that the rounds can free them
    links = wiring.Wiring.draw(channel, plan.ports, plan.compared_rows)
    values = backend.port_values(plan.ports, records, links.coefficients)
    related = [claim for each in plan.relations for claim in each.prove(masks, links.scale, values)]
    mask_products.prove(masks)
    on_ports = links.join(masks, 0, related)
    link_rounds = links.rounds(backend, on_ports, values)
    del values

    factored = lanes.Factored.monomials(backend, level, point, lane_sums())
    witness = zerocheck.WitnessClaim(masks.send(factored.total(backend.host))[0], point)
    declared = zerocheck.declare(layout), wiring.declare(plan.ports)
    (ands, wires), (ab, link_weight) = masks.sumchecks(declared, and_rounds, link_rounds)
    channel.send(*ab)
    operands = zerocheck.conclude(masks, witness, ands, *ab)
    on_records = links.conclude(masks, on_ports, wires, link_weight)

    on_phase("lincheck")
    folds, lane_rounds = backend.fold_columns(layout, data, operands.word_point)
    bits = lincheck.prove(masks, plan.readings.chips, folds, operands, on_records)

    on_phase("lane rounds")
    switched = RingSwitch.draw(masks, layout, bits).rounds(backend.host, lane_rounds)
    lane_point, weights, folded = lanes.prove(masks, level, witness.value, switched, factored)

    on_phase("opening")
    y = unveil.prove(masks, level, lane_point, weights, folded, g, tails)
    ligerito.prove(channel, levels, tree, weights, y)
