"""Chooses the backend for a job, and refuses a job that cannot fit before it starts."""

from contextlib import AbstractContextManager

from binius_py.api import host_memory
from binius_py.api.job import Job
from binius_py.backends import get_backend, get_host, gpu_available
from binius_py.core import field
from binius_py.core.backend import Backend
from binius_py.protocol.plan import Plan, plan_of
from binius_py.protocol.transcript import DIGEST_BYTES

GPU_THRESHOLD = 1 << 16
"""The committed elements from which a GPU is several times as fast, and so worth starting."""


def backend_for_proving(name: str, job: Job) -> Backend:
    plan = plan_of(job.compiled.system)
    need = buffer_bytes(job) + proving_bytes(plan)
    # The GPU's folds take half the room, and it keeps one table of ports fewer.
    on_gpu = need - field.BYTES * (plan.layout.size + plan.ports.size)
    if name == "auto":
        wanted = job.on_device or plan.layout.size >= GPU_THRESHOLD
        name = "gpu" if wanted and gpu_available() and _fits_on_gpu(on_gpu) else "cpu"
    return _backend_with_room(name, on_gpu if name == "gpu" else need)


def room_for_proving(backend: Backend, job: Job) -> AbstractContextManager[None]:
    need = buffer_bytes(job) + proving_bytes(plan_of(job.compiled.system))
    return host_memory.reserved(need if backend is backend.host else 0)


def backend_for_running(name: str, job: Job) -> Backend:
    if name == "auto":
        name = "gpu" if job.on_device else "cpu"
    return _backend_with_room(name, buffer_bytes(job))


def _backend_with_room(name: str, need: int) -> Backend:
    backend = get_backend(name)
    if backend is get_host():
        host_memory.check_room(need)
    elif not _fits_on_gpu(need):
        from binius_py.gpu.runtime.memory import out_of_memory

        raise out_of_memory(need)
    return backend


def buffer_bytes(job: Job) -> int:
    return sum(buffer.rows * buffer.stride for buffer in job.compiled.program.buffers)


def proving_bytes(plan: Plan) -> int:
    """The peak, in the zerocheck: z, its codeword and tree, a and b, their folds, and the ports."""
    level = plan.parameters.levels[0]
    elements = (level.width << level.log_lane_length) + (level.width << level.log_length)
    elements += 4 * plan.layout.size + 3 * plan.ports.size
    return field.BYTES * elements + (2 * DIGEST_BYTES << level.log_length)


def _fits_on_gpu(need: int) -> bool:
    from binius_py.gpu.runtime.memory import has_room

    return need <= host_memory.SURELY_FITS or has_room(need)
