"""All that the prover and the verifier derive from a system before any message."""

from dataclasses import dataclass

from binius_py.core.caching import weak_cache
from binius_py.core.field import LOG_BITS, ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports
from binius_py.core.system import System
from binius_py.protocol import blinding
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.formats.v1_levels import Parameters

FORMAT_VERSION = 1
MAGIC = b"BNPROOF\n"
HEADER = MAGIC + FORMAT_VERSION.to_bytes(4, "little")
MAX_PROOF_BYTES = 1 << 20
"""No valid proof is longer, whatever its queries."""


@dataclass(frozen=True, eq=False)
class Plan:
    layout: Layout
    ports: Ports
    parameters: Parameters


@weak_cache
def plan_of(system: System) -> Plan:
    layout = Layout.of((*system.chips, blinding.CHIP), (*system.rows, blinding.ROWS))
    ports = Ports.of(layout, system.links)
    rounds = {
        "zerocheck rounds": ceil_log2(layout.size) + LOG_BITS,
        "wiring rounds": ceil_log2(ports.size),
        "lincheck rounds": ceil_log2(layout.columns),
    }
    degrees = {
        "zerocheck point": ceil_log2(layout.size),
        "link batching": 1 + ceil_log2(len(ports.left)),
        "assertion point": layout.tables[0].log_height,
        "lincheck batching": 1,
        "ring switch": 1,
        "key claim": 3,
        **{name: 2 * count for name, count in rounds.items()},
    }
    padded_messages = 1 + 2 * sum(rounds.values())
    return Plan(layout, ports, v1_levels.choose(layout.size, degrees, padded_messages))


def preamble(system: System, statement: bytes, context: bytes) -> tuple[bytes, ...]:
    """What the transcript starts from. The system's digest covers names, shapes and constants."""
    return HEADER, context, plan_of(system).parameters.encode(), system.digest, statement
