"""Chooses the backend for a job, and refuses a job that cannot fit before it starts."""

import contextlib

from binius_py.api.job import Job
from binius_py.backends import get_hardware, gpu_available
from binius_py.core import field
from binius_py.core.caching import weak_cache
from binius_py.core.errors import OutOfMemory
from binius_py.core.operations import Operation
from binius_py.core.program import Program
from binius_py.core.rows import Lattice
from binius_py.protocol.plan import plan_of
from binius_py.protocol.reductions.products import Products
from binius_py.protocol.reductions.shuffles import Shuffles
from binius_py.protocol.transcript import DIGEST_BYTES

GPU_THRESHOLD = 1 << 16
"""The committed elements from which a GPU is several times as fast, and so worth starting."""

_BYTES_PER_PAIR = 24
_BYTES_PER_SORTED = 24
_BYTES_PER_NODE = 300
"""While a chip is turned into bytecode."""

_LINCHECK_TABLES = 4
"""With an entry for each committed bit of a row: folds, weights, and their parts or halves."""


def backend_for_proving(name: str, job: Job) -> str:
    """The name, with "auto" decided."""
    if name == "auto":
        wanted = job.on_device or committed_elements(job) >= GPU_THRESHOLD
        with contextlib.suppress(OutOfMemory):
            if wanted and gpu_available():
                return backend_for_proving("gpu", job)
        name = "cpu"
    get_hardware(name).require_room(proving_bytes(name, job))
    return name


def backend_for_running(name: str, job: Job) -> str:
    if name == "auto":
        name = "gpu" if job.on_device else "cpu"
    get_hardware(name).require_room(buffer_bytes(name, job))
    return name


def committed_elements(job: Job) -> int:
    return plan_of(job.compiled.system).layout.size


def buffer_bytes(backend: str, job: Job) -> int:
    """The CPU reads private inputs where they are."""
    inputs = sum(slot.nbytes for slot in job.compiled.interface.private)
    return _program_bytes(job.compiled.program) - (inputs if backend == "cpu" else 0)


@weak_cache
def _program_bytes(program: Program) -> int:
    """The buffers, the pairs of the copies that are listed, and room for an operation to sort."""
    listed = (c for c in program.copies if not isinstance(c.target.rows, Lattice))
    pairs = sum(len(copy.target.rows) for copy in listed)
    sorting = max(
        b.rows * (isinstance(b.op, Operation) and b.op.sorts > 0) for b in program.buffers
    )
    records = sum(buffer.rows * buffer.stride for buffer in program.buffers)
    return records + _BYTES_PER_PAIR * pairs + _BYTES_PER_SORTED * sorting


def proving_bytes(backend: str, job: Job) -> int:
    """What lasts for the whole proof, and the most that any one phase adds to that."""
    plan = plan_of(job.compiled.system)
    level, size, ports = job.levels[0], plan.layout.size, plan.ports.size
    z_and_codeword = (level.width << level.log_lane_length) + (level.width << level.log_length)
    tree = 2 * DIGEST_BYTES << level.log_length

    # Beside a and b: the ports' values; and on a GPU their first folds, and those of a and b.
    folds = size + 2 * ports if backend == "gpu" else ports
    related = (ports + _relation_elements(each) for each in plan.relations)
    zerocheck = 2 * size + max([folds, *related])
    lincheck = _LINCHECK_TABLES * field.BITS * plan.layout.columns
    elements = z_and_codeword + max(zerocheck, lincheck)
    arrays = buffer_bytes(backend, job) + tree + field.BYTES * elements
    if backend == "gpu":
        return arrays
    lowering = _BYTES_PER_NODE * max(len(chip.nodes) for chip in plan.layout.chips)
    # The CPU's pool keeps up to a quarter more than is ever in use.
    return max(arrays * 9 // 8, lowering)


def _relation_elements(relation: Shuffles | Products) -> int:
    """A tree of two sides, or two factors; and their first folds."""
    return 5 * relation.left.count if isinstance(relation, Shuffles) else 3 * relation.c.count
