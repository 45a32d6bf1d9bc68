"""The verifier, step by step. prover.py has the same steps."""

from collections.abc import Sequence

from binius_py.core.arithmetic import Arithmetic
from binius_py.core.system import System
from binius_py.protocol.channel import VerifierChannel
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.commitment.levels import Level
from binius_py.protocol.formats.base import HEADER_BYTES, Terms
from binius_py.protocol.formats.versions import DEFAULT, FORMATS, fingerprint, format_version
from binius_py.protocol.masks import VerifierMasks
from binius_py.protocol.plan import plan_of
from binius_py.protocol.reductions import lanes, lincheck, mask_products, unveil, wiring, zerocheck
from binius_py.protocol.reductions.ring_switch import RingSwitch
from binius_py.protocol.transcript import Reader, require


def verify(
    system: System,
    statement: bytes,
    proof: bytes,
    host: Arithmetic,
    context: bytes = b"",
    terms: Terms = DEFAULT,
    channel_type: type[VerifierChannel] = VerifierChannel,
) -> None:
    """Returns if the proof shows the statement, and raises InvalidProof if not."""
    require_version(proof, terms.version)
    expected = system.interface.statement_size
    require(len(statement) == expected, f"the statement has {len(statement)} bytes, not {expected}")
    format, reader = FORMATS[terms.version], Reader(proof, HEADER_BYTES)
    levels = format.read_levels(reader, plan_of(system), terms.security)
    preamble = format.preamble(levels, fingerprint(system, terms), statement, context)
    transcript = format.transcript(*preamble)
    with channel_type(format, transcript, host, reader, terms.security) as channel:
        interact(channel, system, levels, statement)


def require_version(proof: bytes, version: int) -> None:
    found = format_version(proof)
    require(found == version, f"the proof has format version {found}, not {version}")


def interact(
    channel: VerifierChannel, system: System, levels: Sequence[Level], statement: bytes
) -> None:
    plan, level = plan_of(system), levels[0]
    layout, ports, (places, constants, chips) = plan.layout, plan.ports, plan.readings

    root = channel.receive_root(level)
    masks = VerifierMasks(channel, level.masks, plan.products)

    point = zerocheck.draw_point(channel, layout)
    links = wiring.Wiring.draw(channel, ports, plan.compared_rows)
    related = [claim for each in plan.relations for claim in each.verify(masks, links.scale)]
    mask_products.verify(masks)
    on_ports = links.join(masks, links.public_sum(channel, constants, statement), related)

    witness = zerocheck.WitnessClaim(masks.receive(1)[0], point)
    ands, wires = masks.sumchecks(zerocheck.declare(layout), wiring.declare(ports))
    operands = zerocheck.conclude(masks, witness, ands, *channel.receive(2))
    records = links.verify(masks, places, on_ports, wires)

    bits = lincheck.verify(masks, chips, operands, records)

    switch = RingSwitch.draw(masks, layout, bits)
    lane_point, weight_at, e = lanes.verify(masks, level, [witness, switch])

    claim, fold = unveil.verify(masks, level, lane_point, e)
    ligerito.verify(channel, levels, root, fold, claim, weight_at)
