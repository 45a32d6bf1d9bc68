import numpy as np
import pytest

from binius_py import field as gf
from binius_py import ntt
from binius_py.core.domains import NAMES, get_field
from binius_py.gpu.ntt import passes
from tests.model import transforms as model

pytestmark = pytest.mark.gpu


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def same_on_both(function, *args, **options):
    on_gpu, on_cpu = (function(*args, backend=backend, **options) for backend in ("gpu", "cpu"))
    return np.array_equal(on_gpu, on_cpu)


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        *((name, get_field(name).bits) for name in NAMES),
        ("tower64", 32),
        ("tower128", 32),
        ("tower128", 64),
    ],
)
def test_transforms_of_every_length_equal_the_cpus(name, bits):
    """On points of so many bits, which decide the width of a limb."""
    field = get_field(name)
    for log_n in range(min(field.bits, 24 if field.bits == 32 else 23) + 1):
        rows = 37 if log_n < 14 else 3 if log_n < 21 else 1
        x = model.random_elements(field, log_n, rows, 1 << log_n)
        log_inv_rate = min(1 + log_n % 3, field.bits - log_n) if log_n < 22 else 0
        coset = 2 ** (bits - log_n - log_inv_rate) * 2 // 3
        assert same_on_both(ntt.encode, x, log_inv_rate, name, coset=coset), log_n
        assert same_on_both(ntt.inverse, x, name, coset=coset), log_n


@pytest.mark.parametrize(("log_n", "lowest"), [(10, 9), (11, 10), (12, 9), (18, 9), (20, 10)])
def test_the_layers_left_undone_are_transforms_of_blocks(cupy, log_n, lowest):
    field, length = get_field("ghash128"), 2 << log_n
    x, rows = model.random_elements(field, 1, 3, 1 << log_n), cupy.empty((3, length, 2), np.uint64)
    passes.ntt_for(field, 1 << log_n, 2 * length, lowest).forward(
        cupy.asarray(x), rows, length, None, lowest
    )
    blocks = rows[2].get().reshape(-1, 1 << lowest, 2)
    expected = ntt.encode(x[2], 1, coset=1, backend="cpu").reshape(blocks.shape)
    for i in (0, len(blocks) // 3, len(blocks) - 1):
        assert np.array_equal(ntt.forward(blocks[i], coset=len(blocks) + i), expected[i])


@pytest.mark.parametrize("name", NAMES)
def test_long_polynomials_equal_the_cpus(name):
    field = get_field(name)
    a, b = model.random_elements(field, 1, 3, 70_001), model.random_elements(field, 2, 12_345)
    assert same_on_both(ntt.polymul, a, b, name)
    x = a[:, : 1 << min(field.bits, 16)]
    assert same_on_both(ntt.from_monomial, x, name)
    assert same_on_both(ntt.to_monomial, x, name)


@pytest.mark.parametrize("name", NAMES)
def test_arithmetic_on_long_arrays_equals_the_cpus(name):
    x = model.random_elements(get_field(name), 1, 7, 9_001) | 2
    assert same_on_both(gf.multiply, x, x[3], name)
    assert same_on_both(gf.power, x, -(3**70), name)


@pytest.mark.parametrize("backend", ["auto", "cpu"])
def test_cupy_in_gives_cupy_out(cupy, backend):
    x = model.random_elements(get_field("tower128"), 1, 4, 64) | 1
    on_device = cupy.asarray(x)
    for call in (
        lambda x: ntt.forward(x, "tower128", backend=backend),
        lambda x: ntt.encode(x.transpose(1, 0, 2)[::3], 2, "tower128", backend=backend),
        lambda x: ntt.forward(x.ravel()[1:-1].reshape(-1, 2)[:128], "tower128", backend=backend),
        lambda x: ntt.forward(x[:0], "tower128", backend=backend),
        lambda x: ntt.forward(x.view(">u8")[::2], "tower128", backend=backend),
        lambda x: ntt.to_monomial(x, "tower128", backend=backend),
        lambda x: ntt.polymul(x[:, :50], gf.from_ints([1, 2, 3]), "tower128", backend=backend),
        lambda x: ntt.polymul((x & 255).reshape(2, -1), [1, 2], "tower8", backend=backend),
        lambda x: ntt.polymul(x[0, :5], (x & 255).repeat(9, axis=1), "tower128", backend=backend),
        lambda x: ntt.from_monomial(x, backend=backend),
        lambda x: gf.convert(x, "ghash128", "tower128", backend=backend),
        lambda x: (1 / gf.array(x, backend=backend) * x[:, :1] + 5).data,
    ):
        result = call(on_device)
        assert isinstance(result, cupy.ndarray)
        assert np.array_equal(result.get(), call(x))
    assert np.array_equal(on_device.get(), x)


@pytest.mark.parametrize("offset", [0, 4, 1 << 18])
def test_a_cupy_out_may_overlap_the_input(cupy, offset):
    memory = model.random_elements(get_field("tower32"), 1, 1 << 19)
    on_device = cupy.asarray(memory)
    out = on_device[offset : offset + (1 << 18)]
    assert ntt.forward(on_device[: 1 << 18], "tower32", out=out) is out
    assert np.array_equal(out.get(), ntt.forward(memory[: 1 << 18], "tower32", backend="cpu"))


def test_entries_past_2_to_the_32_are_transformed(cupy):
    x = model.random_elements(get_field("tower16"), 1, (1 << 16) + 3, 16)
    if cupy.cuda.runtime.memGetInfo()[0] < 10 << 30:
        pytest.skip("needs 10 GiB of GPU memory")
    codewords = ntt.encode(cupy.asarray(x), 12, "tower16")
    assert np.array_equal(codewords[-5:].get(), ntt.encode(x[-5:], 12, "tower16", backend="cpu"))
    ntt.inverse(codewords, "tower16", out=codewords)
    assert np.array_equal(codewords[-5:].get(), np.pad(x[-5:], [(0, 0), (0, 2**16 - 16)]))
