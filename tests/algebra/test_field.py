import doctest

import numpy as np
import pytest

from binius_py import field as gf
from binius_py.core.domains import NAMES, get_field
from binius_py.core.errors import InputError
from tests.model import transforms as model


@pytest.mark.parametrize("name", NAMES)
def test_arithmetic_equals_the_model(backend_name, name):
    field = get_field(name)
    a, b = (model.random_elements(field, seed, 5) | 1 for seed in (1, 2))
    pairs = list(zip(model.ints(field, a), model.ints(field, b), strict=True))
    assert gf.to_ints(gf.add(a, b, name), name) == [x ^ y for x, y in pairs]
    product = gf.multiply(a, b, name, backend=backend_name)
    assert gf.to_ints(product, name) == [model.mul(field, x, y) for x, y in pairs]
    cubes = gf.power(a, 3, name, backend=backend_name)
    assert gf.to_ints(cubes, name) == [model.power(field, x, 3) for x, _ in pairs]
    reciprocals = gf.to_ints(gf.invert(a, name, backend=backend_name), name)
    assert [model.mul(field, x, r) for (x, _), r in zip(pairs, reciprocals, strict=True)] == [1] * 5


@pytest.mark.parametrize("exponent", [0, 1, 255, 256, 510, 10**30, -1, -2, -255, -256])
def test_exponents_of_any_size_and_sign(backend_name, exponent):
    field, values = get_field("tower8"), [1, 2, 77, 255] + [0] * (exponent >= 0)
    bases = [model.inverse(field, value) for value in values] if exponent < 0 else values
    powers = gf.power(values, exponent, "tower8", backend=backend_name)
    assert powers.tolist() == [model.power(field, base, abs(exponent)) for base in bases]


@pytest.mark.parametrize("name", ["tower8", "ghash128"])
def test_zero_has_no_inverse(backend_name, name):
    with pytest.raises(ZeroDivisionError):
        gf.invert(gf.from_ints([3, 0, 1], name), name, backend=backend_name)


@pytest.mark.parametrize("name", ["tower16", "ghash128"])
@pytest.mark.parametrize(
    "shapes",
    [((), ()), ((), (3,)), ((2, 3), (3,)), ((2, 1), (1, 3)), ((1, 1), (3,)), ((0, 2), (2,))],
)
def test_products_broadcast(backend_name, name, shapes):
    field = get_field(name)
    a, b = (model.random_elements(field, seed, *shape) for seed, shape in enumerate(shapes))
    product = gf.multiply(a, b, name, backend=backend_name)
    a, b = np.broadcast_arrays(a, b)
    assert product.shape == a.shape
    pairs = zip(model.ints(field, a), model.ints(field, b), strict=True)
    assert model.ints(field, product) == [model.mul(field, x, y) for x, y in pairs]


def test_conversion_carries_tower_products_to_ghash_products(backend_name):
    tower, ghash = get_field("tower128"), get_field("ghash128")
    a, b = model.ints(tower, model.random_elements(tower, 1, 2))
    x = gf.from_ints([a, b, model.mul(tower, a, b), 1], "tower128")
    converted = gf.convert(x, "tower128", "ghash128", backend=backend_name)
    a, b, product, one = gf.to_ints(converted)
    assert (product, one) == (model.mul(ghash, a, b), 1)
    assert np.array_equal(gf.convert(converted, "ghash128", "tower128", backend=backend_name), x)


@pytest.mark.parametrize("values", [5, [], [[1, 2**64], [2**128 - 1, 0]]])
def test_python_ints_make_the_round_trip(values):
    assert gf.to_ints(gf.from_ints(values)) == values


def test_the_low_half_comes_first():
    assert gf.from_ints([7 + (9 << 64)]).tolist() == [[7, 9]]


def test_operators_follow_the_field(backend_name):
    field, values = get_field("ghash128"), [[2**127, 3], [5, 2**64]]
    x = gf.array(values, backend=backend_name)
    assert (x.shape, len(x), x[1, 0].tolist(), x[..., 1].tolist()) == ((2, 2), 2, 5, [3, 2**64])
    assert (2 * x[0] - 1).tolist() == [0x86, 7]
    assert (1 / x[1] * x[0]).tolist() == [
        model.mul(field, model.inverse(field, b), a) for a, b in zip(*values, strict=True)
    ]
    assert (np.zeros(2, int) + x.to("tower128").to("ghash128") == -x).all()
    assert (x**2 / x != x[0]).tolist() == [[False, False], [True, True]]
    assert x[0, 0] and not x[0, 0] - x[0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gf.from_ints([2**128]), "out of range"),
        (lambda: gf.from_ints([-1], "tower8"), "out of range"),
        (lambda: gf.from_ints([1.5]), "integer, not float"),
        (lambda: gf.power([1], 0.5, "tower8"), "exponent must be an integer"),
        (lambda: gf.add([1, 2], [1, 2, 3], "tower8"), "do not broadcast"),
        (lambda: gf.convert([1], "tower8", "ghash128"), "between tower128 and ghash128"),
        (lambda: gf.array([1], "tower8") * gf.array([1], "tower16"), "other in tower16"),
    ],
)
def test_bad_input_gets_an_error_that_says_why(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("name", ["tower16", "tower128", "ghash128"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, ">u4", object])
@pytest.mark.parametrize("other", [7, [3, 5], [[3, 5], [6, 9], [0, 1]]])
def test_a_numpy_operand_means_what_its_list_does(name, dtype, other):
    x, operand = gf.array([1, 2], name), np.array(other, dtype)
    pairs = np.broadcast(np.array([1, 2]), np.array(other))
    expected = [model.mul(get_field(name), int(a), int(b)) for a, b in pairs]
    for product in (x * operand, operand * x, x * gf.array(operand, name), x * other):
        assert np.ravel(product.tolist()).tolist() == expected


def test_uint64_is_halves_and_is_refused_where_it_could_be_elements():
    halves = np.array([3, 5], np.uint64)
    assert gf.array(halves).tolist() == 3 + (5 << 64)
    assert (gf.array([1, 1, 1]) * gf.from_ints([4, 5, 2**64])).tolist() == [4, 5, 2**64]
    with pytest.raises(InputError, match="whole elements or their halves"):
        gf.array([1, 2]) * halves


@pytest.mark.parametrize("name", ["tower8", "ghash128"])
def test_numpy_sees_the_plain_array(name):
    x, plain = gf.array([3, 4], name), gf.from_ints([3, 4], name)
    for seen in (np.asarray(x), np.array([x[0], x[1]]), np.asarray(x[::-1])[::-1]):
        assert seen.dtype == plain.dtype and np.array_equal(seen, plain)
    assert not np.shares_memory(np.array(x), x.data)
    for misread in (lambda: gf.from_ints(x, name), lambda: gf.add([x, x], 0, name)):
        with pytest.raises(InputError, match="FieldArray"):
            misread()


@pytest.mark.parametrize("name", ["tower8", "ghash128"])
def test_an_array_is_made_of_elements_rows_and_ints(name):
    g = gf.array([3, 200], name)
    assert gf.array([g[1], g[0], 9], name).tolist() == [200, 3, 9]
    assert gf.array([g, [int(g[0]), g[0]]], name).tolist() == [[3, 200], [3, 3]]
    assert gf.array(g, name).tolist() == [3, 200]
    with pytest.raises(InputError, match=f"in tower16 and the other in {name}"):
        gf.array([g[0]], "tower16")


def test_the_docstring_runs():
    assert doctest.testmod(gf) == (0, 4)
