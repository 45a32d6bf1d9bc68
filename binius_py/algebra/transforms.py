"""Finds the backends of the NTT library. Each is imported on first use."""

from functools import cache

from binius_py.core.errors import InputError
from binius_py.core.transforms import Transforms


@cache
def get_transforms(name: str) -> Transforms:
    """The backend "cpu" or "gpu"."""
    if name == "cpu":
        from binius_py.cpu.ntt.transforms import CpuTransforms

        return CpuTransforms()
    if name != "gpu":
        raise InputError(f"the backend must be 'auto', 'cpu' or 'gpu', not {name!r}")
    from binius_py.gpu.runtime.device import require_device

    require_device()
    from binius_py.gpu.ntt.transforms import GpuTransforms

    return GpuTransforms()
