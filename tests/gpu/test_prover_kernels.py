"""The prover's kernels on the oldest and the newest architecture. Needs no GPU."""

import re

import pytest

from binius_py.core.errors import BackendUnavailable
from binius_py.gpu import backend
from binius_py.gpu.runtime import compiler
from binius_py.gpu.sumcheck import columns, zerocheck

SMALLEST_SHARED_MEMORY = 64 << 10
EMULATED = b"mma_bit_internal"
"""In the name of the routine that the assembler calls for a matrix product that a card lacks."""
ONE_BIT_PRODUCT = """#include "sumcheck/bit_matrix.cuh"
KERNEL product(u32* x) { *x = common_bits({x[0], x[1]}, {x[2], x[3]}, {x[4], x[5]}).at[0][0]; }
"""


def dynamic_shared_memory(target):
    """By kernel. Cards without room for `and_grid3` take `and_grid1`."""
    return {
        "fold_columns": columns.fold_shared_bytes(target),
        "bit_fold": columns.fold_shared_bytes(target),
        "switch_weights": columns.TABLE_BYTES,
        "lengthen": columns.TABLE_BYTES,
        "and_grid1": zerocheck.BUFFER_BYTES,
    }


def target_of(arch):
    try:
        return compiler.Target.best(arch)
    except BackendUnavailable:
        pytest.skip("no NVRTC")


@pytest.mark.parametrize("arch", [75, 120])
@pytest.mark.parametrize("module", backend.MODULES, ids=lambda module: module.source.split('"')[1])
def test_kernels_compile_and_fit_in_shared_memory(arch, module):
    target = target_of(arch)
    code, log = compiler.compile_source(module.source, target, "--ptxas-options=-v")
    assert code.startswith(b"\x7fELF")
    assert "warning" not in log
    # sm_120 has more than Turing.
    limit = SMALLEST_SHARED_MEMORY if arch == 75 else 99 << 10
    for kernel in log.split("Compiling entry function '")[1:]:
        static = sum(map(int, re.findall(r"(\d+) bytes smem", kernel)))
        assert static + dynamic_shared_memory(target).get(kernel.split("'")[0], 0) <= limit
    assert EMULATED not in code


@pytest.mark.parametrize(("arch", "emulated"), [(80, False), (90, False), (100, True), (120, True)])
def test_the_folds_use_tables_just_where_the_one_bit_product_is_emulated(arch, emulated):
    target = target_of(arch)
    if not target.clmad:
        pytest.skip("this NVRTC has only the software form")
    code, _ = compiler.compile_source(ONE_BIT_PRODUCT, target)
    assert (EMULATED in code) == emulated
    assert bool(columns.fold_shared_bytes(target)) == emulated
    check = f'#include "sumcheck/bit_fold.cuh"\nstatic_assert(ON_TABLES == {emulated:d});'
    compiler.compile_source(check, target)
