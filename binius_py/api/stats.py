"""What a proof of a circuit will cost, without running it."""

from dataclasses import dataclass

from binius_py.api.job import Inputs, Job, Settings
from binius_py.core import field
from binius_py.core.system import System
from binius_py.frontend import Circuit
from binius_py.protocol.commitment.levels import proof_bytes
from binius_py.protocol.formats.base import LEAST_SECURITY, Terms
from binius_py.protocol.formats.versions import fingerprint
from binius_py.protocol.plan import plan_of
from binius_py.protocol.prover import choose_levels


@dataclass(frozen=True)
class ChipStats:
    name: str
    rows: int
    padding_rows: int
    bits_per_row: int
    committed_bits: int
    """With the padding rows, and each row filled up to whole columns."""
    file: str | None = None
    line: int | None = None
    """Where the chip is defined. A key does not record that."""


@dataclass(frozen=True)
class Stats:
    fingerprint: str
    chips: tuple[ChipStats, ...]
    committed_bits: int
    padding_bits: int
    linked_rows: int
    shuffled_rows: int
    """On each side. Look-ups, memory and sorting make them."""
    field_products: int
    log_inv_rate: int
    proof_bytes: int
    """An estimate, within a few percent."""
    security_bits: int

    @classmethod
    def of(cls, system: System, terms: Terms, small: bool = False) -> "Stats":
        plan = plan_of(system)
        levels = choose_levels(plan, terms, small)
        heights, rows = [0] * len(plan.layout.chips), {}
        for table in plan.layout.tables:
            heights[table.chip] += table.height
            rows[table.chip] = table.last_row + 1
        chips = tuple(
            ChipStats(
                chip.name,
                rows[i],
                heights[i] - rows[i],
                chip.committed_bits,
                field.BITS * chip.columns * heights[i],
                *(chip.defined_at or ()),
            )
            for i, chip in enumerate(plan.layout.chips)
        )
        committed = field.BITS * plan.layout.size
        return cls(
            fingerprint(system, terms).hex(),
            chips,
            committed,
            committed - sum(chip.rows * chip.bits_per_row for chip in chips),
            plan.ports.links.count,
            sum(len(span.rows) for shuffle in system.shuffles for span in shuffle.left),
            sum(len(product.c.rows) for product in system.products),
            levels[0].log_inv_rate,
            proof_bytes(levels),
            terms.security,
        )


def stats(
    circuit: Circuit, inputs: Inputs, *, security: int = LEAST_SECURITY, small: bool = False
) -> Stats:
    """For inputs of these shapes. Their values play no part."""
    job = Job.of(circuit, inputs, Settings.of("auto", b"", security, small))
    return Stats.of(job.compiled.system, job.terms, small)
