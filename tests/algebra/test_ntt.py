import doctest
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from binius_py import ntt
from binius_py.core.domains import NAMES, get_field
from binius_py.core.errors import InputError, TooLarge
from binius_py.field import array
from tests.model import transforms as model

VECTORS = Path(__file__).parents[3] / "shared" / "vectors" / "antt_tower32.json"
TOWER32 = get_field("tower32")


def horner(field, coefficients, point):
    value = 0
    for coefficient in reversed(coefficients):
        value = model.mul(field, value, point) ^ coefficient
    return value


def schoolbook(field, a, b):
    product = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] ^= model.mul(field, x, y)
    return product


def expected_forward(x):
    rows = [
        model.transform(TOWER32, row, 0, len(row)) for row in x.reshape(-1, x.shape[-1]).tolist()
    ]
    return np.array(rows, np.uint32).reshape(x.shape)


# The start of SHA-256 of the codeword that `model.transform` gives, by log_n and log_inv_rate.
MODEL_DIGESTS = {
    (3, 0): "129024310e5bac3821c1674f00cd8af6",
    (6, 2): "b7921087ab7462d90652c7ef7be68134",
    (11, 0): "09d9e40fc6eae840e890cdc2f25b7fca",
    (10, 2): "6b14efaba544a00693acea22e45c6d65",
    (13, 1): "b7fca20bdd7bdcd419b3f1b7a4df70ec",
}


@pytest.mark.parametrize(("log_n", "log_inv_rate"), MODEL_DIGESTS)
def test_tower32_equals_the_models_stored_digests(backend_name, log_n, log_inv_rate):
    x = np.frombuffer(hashlib.shake_128(b"tower32").digest(4 << log_n), "<u4")
    codeword = ntt.encode(x, log_inv_rate, field="tower32", backend=backend_name)
    assert hashlib.sha256(codeword).hexdigest()[:32] == MODEL_DIGESTS[log_n, log_inv_rate]


@pytest.mark.skipif(not VECTORS.exists(), reason="the vectors are not here")
def test_tower32_equals_binius_gpu(backend_name):
    largest = 20 if backend_name == "cpu" else 27
    for case in json.loads(VECTORS.read_text())["cases"]:
        log_n, log_inv_rate = case["log_n"], case["log_inv_rate"]
        if log_n + log_inv_rate <= largest:
            generator = np.random.RandomState(0xDEADBEEF + log_n + log_inv_rate)
            x = generator.randint(0, 2**32, 2**log_n, dtype=np.uint32)
            codeword = ntt.encode(x, log_inv_rate, field="tower32", backend=backend_name)
            assert hashlib.md5(codeword).hexdigest() == case["md5"], case


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("length", [1, 2, 16])
def test_values_are_those_of_the_polynomial_on_the_last_coset(backend_name, name, length):
    field = get_field(name)
    x, coset = model.random_elements(field, length, 2, 1, length), 2**field.bits // length - 1
    values = ntt.forward(x, field=name, coset=coset, backend=backend_name)
    assert values.shape == x.shape and values.dtype == field.dtype
    assert model.ints(field, values[1]) == [
        model.evaluate(field, model.ints(field, x[1]), coset * length + i) for i in range(length)
    ]
    assert np.array_equal(ntt.inverse(values, field=name, coset=coset, backend=backend_name), x)


@pytest.mark.parametrize(("length", "log_inv_rate", "coset"), [(4, 6, 0), (8, 2, 5), (1, 3, 1)])
def test_a_codeword_is_the_values_on_a_larger_coset(backend_name, length, log_inv_rate, coset):
    field, size = get_field("tower8"), length << log_inv_rate
    x = model.random_elements(field, 1, length)
    codeword = ntt.encode(x, log_inv_rate, field="tower8", coset=coset, backend=backend_name)
    assert codeword.tolist() == model.transform(field, x.tolist(), coset * size, size)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("length", [1, 2, 32])
def test_changing_basis_keeps_the_polynomial(backend_name, name, length):
    field = get_field(name)
    x = model.random_elements(field, 2, 3, length)
    converted = ntt.from_monomial(x, field=name, backend=backend_name)
    for point in (0, 5, 201):
        value = model.evaluate(field, model.ints(field, converted[2]), point)
        assert value == horner(field, model.ints(field, x[2]), point)
    assert np.array_equal(ntt.to_monomial(converted, field=name, backend=backend_name), x)


@pytest.mark.parametrize(("name", "log_n"), [("ghash128", 18), ("tower16", 14), ("tower32", 17)])
def test_changing_the_basis_of_long_rows_keeps_the_polynomial(backend_name, name, log_n):
    field, exponents, point = get_field(name), [0, 3**8, 2**log_n - 1], 2**log_n * 5 // 6
    x = np.zeros((3, 1 << log_n, *field.element_shape), field.dtype)
    x[:, exponents] = model.random_elements(field, 1, 3, 3)
    converted = ntt.from_monomial(x, name, backend=backend_name)
    terms = zip(model.ints(field, x[2, exponents]), exponents, strict=True)
    value = model.total(model.mul(field, c, model.power(field, point, e)) for c, e in terms)
    assert model.ints(field, ntt.forward(converted[2], name, backend="cpu")[point]) == [value]
    assert ntt.to_monomial(converted, name, backend=backend_name, out=converted) is converted
    assert np.array_equal(converted, x)


@pytest.mark.parametrize("name", ["tower8", "ghash128"])
@pytest.mark.parametrize("lengths", [(3 * 255, 2), (1, 600), (3, 3 * 254 + 1)])
def test_a_long_polynomial_times_short_ones_equals_the_schoolbook_product(
    backend_name, name, lengths
):
    field = get_field(name)
    a = model.random_elements(field, 1, 2, 1, lengths[0])
    b = model.random_elements(field, 2, 3, lengths[1])
    product = ntt.polymul(a, b, name, backend=backend_name)
    assert product.shape == (2, 3, sum(lengths) - 1, *field.element_shape)
    expected = schoolbook(field, model.ints(field, a[1]), model.ints(field, b[2]))
    assert model.ints(field, product[1, 2]) == expected


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("lengths", [(1, 1), (1, 5), (9, 9), (33, 3)])
def test_polymul_equals_the_schoolbook_product(backend_name, name, lengths):
    field = get_field(name)
    a, b = (model.random_elements(field, seed, length) for seed, length in enumerate(lengths))
    product = ntt.polymul(a, b, field=name, backend=backend_name)
    expected = schoolbook(field, model.ints(field, a), model.ints(field, b))
    assert model.ints(field, product) == expected


@pytest.mark.parametrize(
    ("name", "lengths"), [("tower8", (300, 41)), ("tower8", (200, 57)), ("ghash128", (2100, 2050))]
)
def test_long_products_agree_with_their_factors_at_random_points(backend_name, name, lengths):
    field = get_field(name)
    a, b = (model.random_elements(field, seed, length) for seed, length in enumerate(lengths))
    product = ntt.polymul(a, b, field=name, backend=backend_name)
    assert len(product) == sum(lengths) - 1 and product.dtype == field.dtype
    # The points come from a larger field, of which tower8 is a part.
    wide = TOWER32 if name == "tower8" else field
    (point,) = model.ints(wide, model.random_elements(wide, 9, 1))
    at_a, at_b, at_product = (horner(wide, model.ints(field, x), point) for x in (a, b, product))
    assert at_product == model.mul(wide, at_a, at_b)


@pytest.mark.parametrize("batches", [((3,), ()), ((), (2, 2)), ((2, 1), (3,)), ((2,), (2,))])
def test_polymul_broadcasts_over_batches(backend_name, batches):
    a = model.random_elements(TOWER32, 1, *batches[0], 3)
    b = model.random_elements(TOWER32, 2, *batches[1], 4)
    product, batch = (
        ntt.polymul(a, b, "tower32", backend=backend_name),
        np.broadcast_shapes(*batches),
    )
    a, b = np.broadcast_to(a, (*batch, 3)), np.broadcast_to(b, (*batch, 4))
    for i in np.ndindex(batch):
        assert product[i].tolist() == schoolbook(TOWER32, a[i].tolist(), b[i].tolist())


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        unaligned,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[:, ::-1].copy()[:, ::-1],
        lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
        lambda x: x.astype(">u4"),
        lambda x: x.astype(np.int64),
        lambda x: x.tolist(),
    ],
    ids=["transposed", "unaligned", "strided", "reversed", "read-only", "big", "int64", "list"],
)
def test_any_layout_of_the_input_gives_the_same_answer_and_is_not_changed(backend_name, form):
    x = model.random_elements(TOWER32, 3, 4, 8)
    given = form(x.copy())
    assert np.array_equal(ntt.forward(given, "tower32", backend=backend_name), expected_forward(x))
    for function in (ntt.inverse, ntt.from_monomial, ntt.to_monomial):
        assert np.array_equal(
            function(given, "tower32", backend=backend_name), function(x, "tower32")
        )
    ntt.polymul(given, given, "tower32", backend=backend_name)
    assert np.array_equal(given, x)


@pytest.mark.parametrize(
    "choose",
    [
        lambda memory: memory[:4],
        lambda memory: memory[1:5],
        lambda memory: memory[4:],
        lambda memory: memory[::-2],
        lambda memory: np.empty((4, 8), ">u4"),
    ],
    ids=["in place", "overlapping", "apart", "strided", "big-endian"],
)
def test_out_receives_the_result(backend_name, choose):
    memory = model.random_elements(TOWER32, 4, 8, 8)
    expected, out = expected_forward(memory[:4]), choose(memory)
    assert ntt.forward(memory[:4], "tower32", backend=backend_name, out=out) is out
    assert np.array_equal(out, expected)


def test_a_codeword_may_overwrite_its_message(backend_name):
    out = model.random_elements(TOWER32, 5, 64)
    expected = model.transform(TOWER32, out[:16].tolist(), 0, 64)
    ntt.encode(out[:16], 2, "tower32", backend=backend_name, out=out)
    assert out.tolist() == expected


def test_empty_batches_and_polynomials_give_empty_results(backend_name):
    x = np.zeros((3, 0, 4, 2), np.uint64)
    for function in (ntt.forward, ntt.inverse, ntt.from_monomial, ntt.to_monomial):
        assert function(x, backend=backend_name).shape == x.shape
    assert ntt.encode(x, 2, backend=backend_name).shape == (3, 0, 16, 2)
    assert ntt.polymul(x, x, backend=backend_name).shape == (3, 0, 7, 2)
    assert ntt.polymul([], [1, 2], "tower8", backend=backend_name).shape == (0,)


FOUR = np.arange(4, dtype=np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ntt.forward(FOUR[:3], "tower8"), "power of two, not 3"),
        (lambda: ntt.inverse(FOUR[:0], "tower8"), "power of two, not 0"),
        (lambda: ntt.to_monomial(FOUR[:3], "tower8"), "power of two, not 3"),
        (lambda: ntt.forward(np.zeros(512, np.uint8), "tower8"), "larger than the field"),
        (lambda: ntt.encode(FOUR, 7, "tower8"), "larger than the field"),
        (lambda: ntt.encode(FOUR, 10**18, "tower8"), "larger than the field"),
        (lambda: ntt.encode(FOUR, -1, "tower8"), "negative"),
        (lambda: ntt.encode(FOUR, 0.5, "tower8"), "log_inv_rate must be an integer"),
        (lambda: ntt.forward(FOUR, "tower8", coset=64), "has 64 cosets"),
        (lambda: ntt.forward(FOUR, "tower8", coset=-1), "has 64 cosets"),
        (lambda: ntt.forward(FOUR.astype(float), "tower8"), "integers .* not float64"),
        (lambda: ntt.forward([1.0, 2], "tower8"), "integer, not float"),
        (lambda: ntt.forward([[1, 2], [3]], "tower8"), "integer, not list"),
        (lambda: ntt.forward(np.array([1, 256]), "tower8"), "out of range"),
        (lambda: ntt.forward(np.array([1, -1]), "tower64"), "out of range"),
        (lambda: ntt.forward([2**63, -1], "tower64"), "out of range"),
        (lambda: ntt.forward(FOUR, "ghash128"), "last axis of two"),
        (lambda: ntt.forward(3, "tower8"), "one element"),
        (lambda: ntt.forward(array([1, 2])), "FieldArray.s .data"),
        (lambda: ntt.forward(FOUR, "gf256"), "field must be one of"),
        (lambda: ntt.forward(FOUR, "tower8", backend="tpu"), "backend must be"),
        (lambda: ntt.forward(FOUR, "tower8", out=np.zeros(8, np.uint8)), r"shape \(4,\)"),
        (lambda: ntt.forward(FOUR, "tower8", out=np.zeros(4, np.int8)), "must be uint8"),
        (lambda: ntt.forward(FOUR, "tower8", out=np.frombuffer(bytes(4), np.uint8)), "read-only"),
        (lambda: ntt.forward(FOUR, "tower8", out=[0] * 4), "not list"),
        (lambda: ntt.polymul([[1], [2]], [[1], [2], [3]], "tower8"), "do not broadcast"),
    ],
)
def test_bad_input_gets_an_error_that_says_why(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_domain_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match=r"at most 2\^40"):
        ntt.encode(FOUR, 50, "tower64")


def test_the_docstring_runs():
    assert doctest.testmod(ntt) == (0, 5)
