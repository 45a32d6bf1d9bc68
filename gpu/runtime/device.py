"""Finds the GPU and chooses the form of its kernels. Importable without CuPy."""

import os
from functools import cache
from typing import NamedTuple

from binius_py.core.errors import BackendUnavailable
from binius_py.gpu.runtime import compiler
from binius_py.gpu.runtime.compiler import INSTALL, Target

OLDEST_ARCH = 75
FORMS = ("clmad", "software")

_forked = False


class Device(NamedTuple):
    number: int
    name: str
    target: Target
    multiprocessors: int
    shared_memory: int  # the most bytes that one block can have
    memory: int


@cache
def require_device() -> Device:
    """The process's one device: CuPy's current one at the first call."""
    if _forked:
        raise BackendUnavailable(
            "CUDA does not survive a fork: start this process with multiprocessing's 'spawn'"
        )
    try:
        import cupy
    except ImportError as error:
        raise BackendUnavailable(f"the GPU backend needs CuPy: {INSTALL}") from error
    try:
        number = cupy.cuda.runtime.getDevice()
        card = cupy.cuda.runtime.getDeviceProperties(number)
    except RuntimeError as error:
        raise BackendUnavailable(
            f"the GPU backend needs an NVIDIA GPU; install driver 580 or later ({error})"
        ) from error
    name, arch = card["name"].decode(), 10 * card["major"] + card["minor"]
    if arch < OLDEST_ARCH:
        raise BackendUnavailable(f"{name} is sm_{arch}; the GPU backend needs sm_{OLDEST_ARCH}")
    return Device(
        number,
        name,
        choose_target(arch),
        card["multiProcessorCount"],
        card["sharedMemPerBlockOptin"],
        card["totalGlobalMem"],
    )


def _after_fork() -> None:
    global _forked
    _forked |= bool(require_device.cache_info().currsize)
    require_device.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def choose_target(arch: int) -> Target:
    """The fastest form that the card and the compiler have, unless BINIUS_GPU_FORM names one."""
    best = Target.best(arch)
    form = os.environ.get("BINIUS_GPU_FORM")
    if not form:
        return best
    if form not in FORMS:
        raise BackendUnavailable(f"BINIUS_GPU_FORM must be one of {FORMS}, not {form!r}")
    if form == "clmad" and not best.clmad:
        raise BackendUnavailable("the clmad form needs sm_80 and NVRTC 13.3, or later ones")
    return Target(arch, form == "clmad")


def describe() -> dict[str, str]:
    """What `binius info` says of the GPU. "advice" is there if an install would make it faster."""
    try:
        device = require_device()
    except BackendUnavailable as error:
        return {"device": "none", "advice": str(error)}
    arch, clmad = device.target
    facts = {
        "device": f"{device.name} (sm_{arch}, {device.memory / 2**30:.0f} GiB)",
        "form": "clmad" if clmad else "software",
        "compiler": "NVRTC {}.{}".format(*compiler.version()),
    }
    if arch >= compiler.CLMAD_ARCH and compiler.version() < compiler.CLMAD_VERSION:
        facts["advice"] = f"NVRTC 13.3 multiplies in hardware on this card: {INSTALL}"
    return facts
