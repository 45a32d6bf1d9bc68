"""The verifier, step by step. prover.py has the same steps."""

from binius_py.core.backend import Host, Point
from binius_py.core.field import LOG_BITS, ceil_log2
from binius_py.core.system import System
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.padding import VerifierPads
from binius_py.protocol.plan import FORMAT_VERSION, HEADER, MAGIC, plan_of, preamble
from binius_py.protocol.reductions import lincheck, unveil, wiring, zerocheck
from binius_py.protocol.reductions.ring_switch import RingSwitch
from binius_py.protocol.transcript import DIGEST_BYTES, Transcript, VerifierChannel, require


def verify(
    system: System, statement: bytes, proof: bytes, host: Host, context: bytes = b""
) -> None:
    """Returns if the proof shows the statement, and raises InvalidProof if not."""
    version = format_version(proof)
    require(
        version == FORMAT_VERSION,
        f"the proof has format version {version}, and this release reads {FORMAT_VERSION}",
    )
    expected = system.interface.statement_size
    require(len(statement) == expected, f"the statement has {len(statement)} bytes, not {expected}")
    transcript = Transcript(*preamble(system, statement, context))
    with VerifierChannel(transcript, proof[len(HEADER) :]) as channel:
        interact(channel, system, statement, host)


def format_version(proof: bytes) -> int:
    require(len(proof) >= len(HEADER) and proof.startswith(MAGIC), "this is not a binius-py proof")
    return int.from_bytes(proof[len(MAGIC) : len(HEADER)], "little")


def interact(channel: VerifierChannel, system: System, statement: bytes, host: Host) -> None:
    plan = plan_of(system)
    layout, levels = plan.layout, plan.parameters.levels
    level = levels[0]

    root = channel.receive_bytes(DIGEST_BYTES)
    pads = VerifierPads(channel, host, level.keys)

    point = channel.point(ceil_log2(layout.size))
    links = wiring.Wiring.draw(channel, plan.ports)
    z_claim = pads.message(pads.receive(1))
    and_exchange, link_exchange = pads.sumchecks(len(point) + LOG_BITS, ceil_log2(plan.ports.size))
    a, b = channel.receive(2)
    operands, and_check = zerocheck.conclude(pads, point, z_claim, and_exchange, a, b)
    public_sum = pads.constant(links.public_sum(host, system, statement))
    link_value, link_point = pads.reduce(public_sum, link_exchange), link_exchange.challenges
    link_claim = wiring.Claim(link_value, links.weight_at(host, link_point), link_point)

    bit_claims, linear_check = lincheck.verify(pads, operands, links, link_claim)

    switch = RingSwitch.draw(channel, layout, bit_claims)
    (lane_exchange,) = pads.sumchecks(level.log_lanes)
    lane_claim = pads.reduce(z_claim ^ pads.constant(switch.claim(host)), lane_exchange)
    lane_point = lane_exchange.challenges

    def weights_at(position: Point) -> int:
        of_z_claim = zerocheck.weights_at(host, point, level.lanes, lane_point, position)
        return switch.weights_at(host, [*position, *lane_point]) ^ of_z_claim

    claim, fold = unveil.verify(pads, level, (and_check, linear_check), lane_claim, lane_point)
    ligerito.verify(channel, host, levels, root, fold, claim, weights_at)
