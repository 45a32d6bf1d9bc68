import numpy as np
import pytest

from binius_py.backends import get_transforms
from binius_py.core.domains import NAMES, REMAINDERS, get_field, polynomial_field
from binius_py.core.transforms import Division
from tests.model import transforms as model
from tests.model.transforms import ModelTransforms, random_elements

MODEL = ModelTransforms()


@pytest.fixture
def transforms(backend_name):
    return get_transforms(backend_name)


@pytest.fixture(params=REMAINDERS)
def plain(request):
    return polynomial_field(request.param)


def field_named(name):
    bits = name.removeprefix("polynomial")
    return get_field(name) if bits == name else polynomial_field(int(bits))


def transformed(transforms, direction, field, source, length, start):
    target = transforms.empty((len(source), length, *field.element_shape), field.dtype)
    getattr(transforms, direction)(field, transforms.upload(source), target, start)
    return transforms.download(target)


def assert_equals_model(transforms, operation, field, *arguments):
    """Every array argument, the sources too, ends as the model leaves it."""
    results = []
    for backend in (transforms, MODEL):
        own = [backend.upload(a.copy()) if isinstance(a, np.ndarray) else a for a in arguments]
        getattr(backend, operation)(field, *own)
        results.append([backend.download(a) for a in own if hasattr(a, "dtype")])
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("name", [*NAMES, "polynomial16", "polynomial128"])
@pytest.mark.parametrize(
    ("rows", "size", "length"), [(3, 1, 1), (1, 1, 64), (5, 2, 2), (2, 4, 16), (1, 32, 64)]
)
def test_short_transforms_equal_the_model(transforms, name, rows, size, length):
    field = field_named(name)
    source, target = random_elements(field, 1, rows, size), random_elements(field, 2, rows, length)
    for start in (0, 2**field.log_domain - length):
        assert_equals_model(transforms, "forward", field, source, target, start)
        if size == length:
            assert_equals_model(transforms, "inverse", field, source, target, start)


@pytest.mark.parametrize("log_size", range(4, 10))
def test_transforms_take_any_coset(transforms, log_size):
    field = get_field("ghash128")
    source, start = random_elements(field, 1, 1, 1 << log_size), 3**80 << log_size & 2**128 - 1
    for direction in ("forward", "inverse"):
        assert_equals_model(transforms, direction, field, source, source, start)


@pytest.mark.parametrize(("name", "bits"), [("tower64", 32), ("tower128", 32), ("tower128", 64)])
def test_transforms_equal_the_model_on_both_sides_of_a_subfields_end(transforms, name, bits):
    field = get_field(name)
    source = random_elements(field, 1, 2, 16)
    for start in (2**bits - 32, 2**bits):
        values = transformed(transforms, "forward", field, source, 32, start)
        expected = model.evaluate(field, model.ints(field, source[1]), start + 31)
        assert model.ints(field, values[1, 31]) == [expected]
        back = transformed(transforms, "inverse", field, values, 32, start)
        np.testing.assert_array_equal(back[:, :16], source)


@pytest.mark.parametrize(
    ("name", "rows", "log_size", "log_length"),
    [
        *(("ghash128", 3, log_size, log_size) for log_size in range(10, 18)),
        ("ghash128", 1, 22, 22),
        ("ghash128", 2, 13, 16),
        ("ghash128", 9001, 3, 4),
        ("tower8", 601, 8, 8),
        ("tower16", 3, 15, 16),
        ("tower32", 1, 18, 19),
        ("tower64", 5, 12, 12),
        ("tower128", 2, 14, 15),
    ],
)
def test_long_transforms_evaluate_and_interpolate(transforms, name, rows, log_size, log_length):
    field, size, length = get_field(name), 1 << log_size, 1 << log_length
    rng, start = np.random.default_rng(log_size), 5 * length % 2**field.bits
    indexes = np.unique([0, size - 1, *rng.integers(0, size, 3)])
    sparse = np.zeros((rows, size, *field.element_shape), field.dtype)
    sparse[:, indexes] = random_elements(field, 1, rows, len(indexes))
    values = transformed(transforms, "forward", field, sparse, length, start)
    for row, point in ((0, int(rng.integers(length))), (rows - 1, length - 1)):
        terms = model.ints(field, sparse[row, indexes])
        for j in range(log_size):
            w = model.subspace(field, j, start + point)
            terms = [
                model.mul(field, t, w) if i >> j & 1 else t
                for i, t in zip(indexes, terms, strict=True)
            ]
        assert model.ints(field, values[row, point]) == [model.total(terms)]
    last = values[:, -size:].copy()
    back = transformed(transforms, "inverse", field, last, size, start + length - size)
    np.testing.assert_array_equal(back, sparse)


@pytest.mark.parametrize("name", ["ghash128", "tower32"])
@pytest.mark.parametrize("size", [2, 64, 1 << 14])
def test_transforms_work_in_place(transforms, name, size):
    field = get_field(name)
    source = random_elements(field, 1, 3, size)
    array = transforms.upload(source.copy())
    transforms.forward(field, array, array, size)
    expected = transformed(transforms, "forward", field, source, size, size)
    np.testing.assert_array_equal(transforms.download(array), expected)
    transforms.inverse(field, array, array, size)
    np.testing.assert_array_equal(transforms.download(array), source)


def test_linear_map_equals_the_model(transforms, plain):
    images = tuple(model.ints(plain, random_elements(plain, 1, plain.bits)))
    source = random_elements(plain, 2, 37)
    assert_equals_model(transforms, "linear_map", plain, images, source, source)


@pytest.mark.parametrize(("count", "period"), [(1, 1), (37, 37), (35, 1), (42, 6)])
def test_multiply_equals_the_model(transforms, plain, count, period):
    a, b = random_elements(plain, 1, count), random_elements(plain, 2, period)
    assert_equals_model(transforms, "multiply", plain, a, b, a)


def test_power_equals_the_model(transforms, plain):
    source = random_elements(plain, 1, 19)
    source[3] = 0
    for exponent in (0, 1, 2, 77):
        assert_equals_model(transforms, "power", plain, source, exponent, source)
    assert_equals_model(transforms, "power", plain, source[2:4], 2**plain.bits - 3, source[:2])


@pytest.mark.parametrize("count", [1, 33, 3 * 12347])
def test_reciprocals_multiply_to_one(transforms, plain, count):
    period = random_elements(plain, 1, -(-count // 3) if count > 1 else 1) | 1
    array = transforms.upload(np.resize(period, (count, *plain.element_shape)))
    transforms.invert(plain, array, array)
    transforms.multiply(plain, array, transforms.upload(period), array)
    assert model.ints(plain, transforms.download(array)) == [1] * count


@pytest.mark.parametrize("undo", [False, True])
def test_divide_equals_the_model(transforms, plain, undo):
    steps = tuple(Division(high, low) for high in (7, 1, 4, 2, 3, 6) for low in range(high))
    assert_equals_model(transforms, "divide", plain, random_elements(plain, 1, 3, 256), steps, undo)


@pytest.mark.parametrize("undo", [False, True])
def test_divide_takes_long_rows(transforms, undo):
    field, bits = polynomial_field(128), [(15, 14), (14, 12), (3, 1), (13, 0), (15, 2), (14, 9)]
    steps = tuple(Division(*each) for each in bits)
    assert_equals_model(
        transforms, "divide", field, random_elements(field, 1, 1, 1 << 16), steps, undo
    )


@pytest.mark.parametrize("undo", [False, True])
def test_scaled_divisions_equal_the_model(transforms, plain, undo):
    highs = [5, 4, 3, 2, 1, 5, 4, 2, 3, 1, 1]
    scales = model.ints(plain, random_elements(plain, 1, len(highs)))
    steps = tuple(Division(high, high - 1, s) for high, s in zip(highs, scales, strict=True))
    steps = (*steps[:7], Division(3, 0), Division(3, 2), *steps[7:])
    assert_equals_model(transforms, "divide", plain, random_elements(plain, 2, 3, 64), steps, undo)
