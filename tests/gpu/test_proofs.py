"""Whole proofs on the GPU: where inputs may lie, memory, threads and forks."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

import binius_py as bn
from binius_py.api.job import Job
from binius_py.circuits.workloads import WORKLOADS
from binius_py.gpu.runtime import memory

pytestmark = pytest.mark.gpu

SEED = bytes(range(32))
CIRCUIT, inputs_of = WORKLOADS["blake3"].circuit, WORKLOADS["blake3"].inputs


def proof_of(inputs, backend="gpu", circuit=CIRCUIT):
    return bn.prove(circuit, inputs, backend=backend, seed=SEED)[1]


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize("size", [300, 2**14 + 2**11 + 5])
def test_seeded_proofs_equal_the_cpus(name, size):
    circuit, inputs = WORKLOADS[name].circuit, WORKLOADS[name].inputs(size)
    assert proof_of(inputs, "gpu", circuit) == proof_of(inputs, "cpu", circuit)


class Foreign:
    """An array of some other library, which offers DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
def test_inputs_on_the_device_are_used_where_they_lie(wrap):
    on_host = inputs_of(1000)
    x = memory.upload(on_host["x"])
    assert Job.of(CIRCUIT, {"x": wrap(x)}).arrays["x"].data.ptr == x.data.ptr
    assert proof_of({"x": wrap(x)}) == proof_of(on_host)
    assert (memory.download(x) == on_host["x"]).all()


@pytest.mark.parametrize("size", [2**11, 2**15], ids=["midway", "before starting"])
def test_running_out_of_memory_gives_the_size_and_the_next_proof_works(size):
    pool, expected = memory.cupy.get_default_memory_pool(), proof_of(inputs_of(1000))
    pool.free_all_blocks()
    pool.set_limit(pool.total_bytes() + (8 << 20))
    try:
        with pytest.raises(bn.OutOfMemory, match=r"needs at least [\d,]+ MiB of GPU memory"):
            proof_of(inputs_of(size))
    finally:
        pool.set_limit(0)
    assert proof_of(inputs_of(1000)) == expected


def test_a_proof_leaves_no_memory_in_use():
    pool, inputs = memory.cupy.get_default_memory_pool(), inputs_of(1000)
    proof_of(inputs)
    before = pool.used_bytes()
    proof_of(inputs)
    assert pool.used_bytes() <= before


def test_repeated_proofs_take_under_eight_bytes_for_each_of_the_witness():
    pool, inputs = memory.cupy.get_default_memory_pool(), inputs_of(2**16 + 7)
    pool.free_all_blocks()
    before = pool.total_bytes()
    for _ in range(3):
        bn.prove(CIRCUIT, inputs, backend="gpu")
    assert pool.total_bytes() - before < bn.stats(CIRCUIT, inputs).committed_bits


def test_threads_give_the_proofs_that_one_thread_does():
    tasks = [inputs_of(size, seed) for seed in range(6) for size in (1000, 5000)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(proof_of, tasks)) == list(map(proof_of, tasks))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_takes_the_cpu_or_says_why_it_has_no_gpu():
    inputs = inputs_of(1000)
    expected = proof_of(inputs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(proof_of, (inputs, "auto")).get(60) == expected
        with pytest.raises(bn.BackendUnavailable, match="spawn"):
            pool.apply_async(proof_of, (inputs, "gpu")).get(60)
