"""Finds and builds the backends. Each is imported on first use, since both are slow to load."""

import os
from functools import cache

from binius_py.core.backend import Backend, Host
from binius_py.core.errors import BackendUnavailable, InputError


@cache
def get_host() -> Host:
    from binius_py.cpu.backend import CpuBackend

    return CpuBackend()


@cache
def get_backend(name: str) -> Backend:
    """The backend "cpu" or "gpu"."""
    if name == "cpu":
        return get_host()
    if name != "gpu":
        raise InputError(f"the backend must be 'auto', 'cpu' or 'gpu', not {name!r}")
    from binius_py.gpu.runtime.device import require_device

    require_device()
    from binius_py.gpu.backend import GpuBackend

    return GpuBackend(get_host())


@cache
def gpu_available() -> bool:
    from binius_py.gpu.runtime.device import require_device

    try:
        require_device()
    except BackendUnavailable:
        return False
    return True


if hasattr(os, "register_at_fork"):  # a child cannot use its parent's GPU
    os.register_at_fork(after_in_child=get_backend.cache_clear)
    os.register_at_fork(after_in_child=gpu_available.cache_clear)
