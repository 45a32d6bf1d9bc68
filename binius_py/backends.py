"""Finds and builds the backends. Each part is imported on first use, since all are slow to load."""

import os
from functools import cache

from binius_py.core.arithmetic import Arithmetic
from binius_py.core.backend import Backend, Host
from binius_py.core.errors import BackendUnavailable, InputError
from binius_py.core.hardware import Card, Hardware
from binius_py.core.transforms import Transforms


@cache
def get_arithmetic() -> Arithmetic:
    """All that a verifier needs."""
    from binius_py.cpu.arithmetic import CpuArithmetic

    return CpuArithmetic()


@cache
def get_host() -> Host:
    from binius_py.cpu.backend import CpuBackend

    return CpuBackend()


@cache
def get_backend(name: str) -> Backend:
    """The prover's operations on the "cpu" or the "gpu"."""
    if not _is_gpu(name):
        return get_host()
    from binius_py.gpu.backend import GpuBackend

    return GpuBackend(get_host())


@cache
def get_transforms(name: str) -> Transforms:
    """The operations of `binius_py.ntt` and `binius_py.field`."""
    if _is_gpu(name):
        from binius_py.gpu.ntt.transforms import GpuTransforms

        return GpuTransforms()
    from binius_py.cpu.ntt.transforms import CpuTransforms

    return CpuTransforms()


@cache
def get_hardware(name: str) -> Hardware:
    if _is_gpu(name):
        return get_card()
    from binius_py.cpu.runtime.hardware import CpuHardware

    return CpuHardware()


@cache
def get_card() -> Card:
    _require_gpu()
    from binius_py.gpu.runtime.hardware import GpuHardware

    return GpuHardware()


@cache
def gpu_available() -> bool:
    try:
        _require_gpu()
    except BackendUnavailable:
        return False
    return True


def describe_backends() -> dict[str, dict[str, str]]:
    """What `binius info` says."""
    from binius_py.cpu.runtime import info
    from binius_py.gpu.runtime import device

    return {"cpu": info.describe(), "gpu": device.describe()}


def _is_gpu(name: str) -> bool:
    """Raises if the name is no backend's, or that of one that cannot run here."""
    if name not in ("cpu", "gpu"):
        raise InputError(f"the backend must be 'auto', 'cpu' or 'gpu', not {name!r}")
    if name == "gpu":
        _require_gpu()
    return name == "gpu"


def _require_gpu() -> None:
    from binius_py.gpu.runtime.device import require_device

    require_device()


if hasattr(os, "register_at_fork"):  # a child cannot use its parent's GPU
    for _found in (get_backend, get_transforms, get_hardware, get_card, gpu_available):
        os.register_at_fork(after_in_child=_found.cache_clear)
