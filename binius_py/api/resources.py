"""Chooses the backend for a job, and refuses a job that cannot fit before it starts."""

import contextlib

from binius_py.api.job import Job
from binius_py.backends import get_hardware, gpu_available
from binius_py.core import field
from binius_py.core.errors import OutOfMemory
from binius_py.protocol.plan import plan_of
from binius_py.protocol.transcript import DIGEST_BYTES

GPU_THRESHOLD = 1 << 16
"""The committed elements from which a GPU is several times as fast, and so worth starting."""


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
    get_hardware(name).require_room(buffer_bytes(job))
    return name


def committed_elements(job: Job) -> int:
    return plan_of(job.compiled.system).layout.size


def buffer_bytes(job: Job) -> int:
    return sum(buffer.rows * buffer.stride for buffer in job.compiled.program.buffers)


def proving_bytes(backend: str, job: Job) -> int:
    """The peak, in the zerocheck: z, its codeword and tree, a and b, their folds, and the ports."""
    plan = plan_of(job.compiled.system)
    level = plan.parameters.levels[0]
    elements = (level.width << level.log_lane_length) + (level.width << level.log_length)
    elements += 4 * plan.layout.size + 3 * plan.ports.size
    if backend == "gpu":  # its folds take half the room, and it keeps one table of ports fewer
        elements -= plan.layout.size + plan.ports.size
    return buffer_bytes(job) + field.BYTES * elements + (2 * DIGEST_BYTES << level.log_length)
