"""All that the prover and the verifier derive from a system before any message."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from binius_py.core.caching import weak_cache
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports, end_to_end
from binius_py.core.system import LazyBytes, System
from binius_py.protocol.masks import count_masks
from binius_py.protocol.readings.chips import Chips
from binius_py.protocol.readings.spans import Constants, Places
from binius_py.protocol.reductions import lincheck, wiring, zerocheck
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.reductions.products import Products
from binius_py.protocol.reductions.shuffles import Shuffles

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


class Readings(NamedTuple):
    places: Places
    constants: Constants
    chips: Chips


@dataclass(frozen=True, eq=False)
class Plan:
    layout: Layout
    ports: Ports
    constants: bytes | LazyBytes
    relations: tuple[Shuffles | Products, ...]
    """The reductions that end in claims on port values, if the system has any."""
    reductions: tuple[Declaration, ...]
    """All before the lane rounds, whose number depends on the levels."""

    @cached_property
    def readings(self) -> Readings:
        ports = self.ports
        places = Places(ports.links, *ports.others)
        return Readings(places, Constants(ports, self.constants), Chips(ports))

    @cached_property
    def masks(self) -> int:
        return count_masks(self.reductions)

    @cached_property
    def products(self) -> int:
        """Of masked messages."""
        return sum(declared.products for declared in self.reductions)

    @cached_property
    def compared_rows(self) -> int:
        """With how many rows any one is compared."""
        return max([1, *(each.left.count for each in self.relations if isinstance(each, Shuffles))])


@weak_cache
def plan_of(system: System) -> Plan:
    chips, rows = (*system.chips, BLINDING_CHIP), (*system.rows, BLINDING_ROWS)
    layout = Layout.of(chips, rows, system.first_tables)
    lists = [[span for each in system.shuffles for span in each.left]]
    lists += [[span for each in system.shuffles for span in each.right]]
    lists += [[product[i] for product in system.products] for i in range(3)]
    ports = Ports.of(layout, system.links, [end_to_end(spans) for spans in lists])

    relations: list[Shuffles | Products] = []
    if system.shuffles:
        counts = [sum(len(span.rows) for span in each.left) for each in system.shuffles]
        relations.append(Shuffles(ports.others[0], ports.others[1], np.cumsum([0, *counts])))
    if system.products:
        relations.append(Products(*ports.others[2:]))
    reductions = [zerocheck.declare(layout), wiring.declare(ports), lincheck.declare(layout)]
    reductions += [declared for relation in relations for declared in relation.declare()]
    return Plan(layout, ports, system.constants, tuple(relations), tuple(reductions))
