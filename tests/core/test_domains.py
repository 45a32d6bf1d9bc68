import random

import pytest

from binius_py.core.domains import NAMES, REMAINDERS, apply_map, get_field, polynomial_field
from binius_py.core.errors import InputError
from tests.model import transforms as model


@pytest.mark.parametrize("bits", REMAINDERS)
def test_the_isomorphism_carries_tower_products_to_polynomial_products(bits):
    field, rng = get_field(f"tower{bits}"), random.Random(bits)
    for _ in range(10):
        a, b = rng.getrandbits(bits), rng.getrandbits(bits)
        images = [apply_map(field.to_polynomial, value) for value in (a, b)]
        product = model.polynomial_mul(bits, *images)
        assert field.mul(*images) == product
        assert apply_map(field.from_polynomial, product) == model.tower_mul(bits, a, b)


@pytest.mark.parametrize("name", NAMES)
def test_twiddles_are_values_of_the_subspace_polynomials(name):
    field = get_field(name)
    point = random.Random(name).getrandbits(field.bits)
    for j in (0, 1, 6):
        tabulated = field.subspace_table[j, 7], field.subspace_values(point)[j]
        expected = model.subspace(field, j, 1 << 7), model.subspace(field, j, point)
        assert [model.ints(field, value)[0] for value in tabulated] == [
            apply_map(field.domain, value) for value in expected
        ]


@pytest.mark.parametrize("bits", [8, 32, 128])
def test_cantor_domains_need_no_scaling(bits):
    assert set(polynomial_field(bits).scales) == {1}


def test_an_unknown_field_is_refused():
    with pytest.raises(InputError, match="tower32"):
        get_field("tower31")
