"""All that the prover and the verifier derive from a system before any message."""

from dataclasses import dataclass
from functools import cached_property

from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.field import ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports
from binius_py.core.system import System
from binius_py.protocol.formats import v1_levels
from binius_py.protocol.reductions import lincheck, wiring, zerocheck
from binius_py.protocol.reductions.declaration import Declaration

FORMAT_VERSION = 1
MAGIC = b"BNPROOF\n"
MAX_PROOF_BYTES = 1 << 20

BLINDING_ROWS = 256
BLINDING_CHIP = Chip(
    nodes=(
        *[Node(Op.INPUT, 64)] * 6,
        Node(Op.CONST, 64),
        Node(Op.AND, 64, 0, 6),
        Node(Op.AND, 64, 1, 6),
    ),
    outputs=(),
    name="blinding",
)
"""Every proof has this table, of random rows, to hide the values that are sent unmasked. Its four
columns are three inputs and x & 0, for the first input x. That one sets a apart from b, and unlike
a product of two inputs it keeps every hidden value linear in the table. The weights of 256 rows
span F over GF(2) except with probability 2^-121; those of 128 rows fail more often than not.
"""


@dataclass(frozen=True, eq=False)
class Plan:
    layout: Layout
    ports: Ports
    reductions: tuple[Declaration, ...]
    """Those before the lane rounds, whose number depends on the levels."""

    @property
    def masks(self) -> int:
        return sum(declared.masks for declared in self.reductions)

    @cached_property
    def parameters(self) -> v1_levels.Parameters:
        layout = self.layout
        degrees = {
            "zerocheck point": ceil_log2(layout.size),
            "link batching": 1 + ceil_log2(self.ports.links.count),
            "assertion point": layout.tables[0].log_height,
            "lincheck batching": 1,
            "ring switch": 1,
            "unveiling": 3,
            "rounds": 2 * sum(declared.rounds for declared in self.reductions),
        }
        return v1_levels.choose(layout.size, degrees, self.masks)


@weak_cache
def plan_of(system: System) -> Plan:
    layout = Layout.of((*system.chips, BLINDING_CHIP), (*system.rows, BLINDING_ROWS))
    ports = Ports.of(layout, system.links)
    reductions = zerocheck.declare(layout), wiring.declare(ports), lincheck.declare(layout)
    return Plan(layout, ports, reductions)
