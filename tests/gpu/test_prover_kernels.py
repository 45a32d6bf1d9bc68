"""The prover's kernels on the oldest and the newest architecture. Needs no GPU."""

import re

import pytest

from binius_py.core.errors import BackendUnavailable
from binius_py.gpu import backend
from binius_py.gpu.runtime import compiler
from binius_py.gpu.sumcheck import columns, zerocheck

SMALLEST_SHARED_MEMORY = 64 << 10
DYNAMIC_SHARED_MEMORY = {
    columns.SWITCH: columns.TABLE_BYTES,
    zerocheck.GRID: zerocheck.BUFFER_BYTES,
}


@pytest.mark.parametrize("arch", [75, 120])
@pytest.mark.parametrize("module", backend.MODULES, ids=lambda module: module.source.split('"')[1])
def test_kernels_compile_and_fit_in_shared_memory(arch, module):
    try:
        target = compiler.Target.best(arch)
        code, log = compiler.compile_source(module.source, target, "--ptxas-options=-v")
    except BackendUnavailable:
        pytest.skip("no NVRTC")
    static = max(map(int, re.findall(r"(\d+) bytes smem", log)), default=0)
    assert code.startswith(b"\x7fELF")
    assert "warning" not in log
    assert static + DYNAMIC_SHARED_MEMORY.get(module, 0) <= SMALLEST_SHARED_MEMORY
