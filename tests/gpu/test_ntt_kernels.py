"""The library's kernels on the oldest and the newest architecture. Needs no GPU."""

import re

import pytest

from binius_py.core.errors import BackendUnavailable
from binius_py.gpu.ntt import division, passes, transforms
from binius_py.gpu.runtime import compiler
from binius_py.gpu.sumcheck import factors

SMALLEST_SHARED_MEMORY = 64 << 10


@pytest.mark.parametrize("arch", [75, 120])
@pytest.mark.parametrize("bits", [16, 64, 128])
def test_kernels_compile_and_fit_in_shared_memory(arch, bits):
    try:
        compiler.version()
    except BackendUnavailable:
        pytest.skip("no NVRTC")
    for module, dynamic in (
        (passes.module(bits, True, passes.tiling_of(bits)), passes.tiling_of(bits).shared_bytes),
        (transforms.module(bits), 0),
        (division.module(bits), 0),
        (factors.MODULE, 0),
    ):
        target = compiler.Target.best(arch)
        code, log = compiler.compile_source(module.source, target, "--ptxas-options=-v")
        static = max(map(int, re.findall(r"(\d+) bytes smem", log)), default=0)
        assert code.startswith(b"\x7fELF")
        assert static + dynamic <= SMALLEST_SHARED_MEMORY
