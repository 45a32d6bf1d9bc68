"""The operations that only the host has equal the model's."""

import numpy as np
import pytest

from binius_py.cpu.backend import CpuBackend
from tests.backends.generators import random_chip
from tests.backends.rounds import play, random_point
from tests.model.backend import ModelTree
from tests.model.field import random_elements
from tests.model.host import ModelHost

HOST, MODEL = CpuBackend(), ModelHost()


def check(operation, *arguments):
    expected = getattr(MODEL, operation)(*arguments)
    np.testing.assert_array_equal(getattr(HOST, operation)(*arguments), expected, strict=True)


def test_scalar_products_equal_the_model():
    scalars = [0, 1, 2**64 - 1, 2**64, 2**127, 2**128 - 1, *random_point(1, 6)]
    assert all(HOST.mul(a, b) == MODEL.mul(a, b) for a in scalars for b in scalars)


@pytest.mark.parametrize(
    ("a", "b"),
    [((7,), (7,)), ((3, 5), (3, 5)), ((9,), (1,)), ((1,), (2, 3)), ((6,), (1, 1)), ((0,), (1,)),
     ((3, 1), (6,)), ((3, 6), (6,)), ((3, 6), (3, 1)), ((2, 1, 5), (3, 1)), ((4, 1), (0,))],
)  # fmt: skip
def test_multiply_broadcasts(a, b):
    check("multiply", random_elements(2, *a), random_elements(3, *b))


def test_a_single_element_multiplies_an_array():
    check("multiply", random_elements(2, 5), random_elements(3))


def test_strided_and_read_only_arrays_are_read_and_left_alone():
    matrix = random_elements(4, 6, 10)
    matrix.flags.writeable = False
    check("multiply", matrix[::2, ::-1], matrix[1])
    check("dot", matrix[:, ::2], matrix[:5, 0])
    check("combine", matrix[::2, 1:], matrix[:3, 0])
    check("monomials_at", matrix[:2, ::2], [3, 5])
    check("sum_monomials", matrix[3, ::2], matrix[:3, ::2], matrix[:, 0])
    check("running_products", matrix[:, 1:4])
    check("conjugates", matrix[:2, 3])
    check("add_scaled", matrix[0], 3, matrix[:, :].reshape(-1, 2)[::6])


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (4, 3), (3, 9)])
def test_running_products_equal_the_model(shape):
    check("running_products", random_elements(5, *shape))


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (4, 4), (3, 9)])
def test_combine_equals_the_model(shape):
    check("combine", random_elements(5, *shape), random_elements(6, shape[0]))


@pytest.mark.parametrize(("rows", "width"), [((1, 1), 1), ((3, 5), 7), ((6, 2), 128)])
def test_dots_equals_the_model(rows, width):
    check("dots", random_elements(5, rows[0], width), random_elements(6, rows[1], width))


@pytest.mark.parametrize("lengths", [(0, 3), (3, 0), (1, 1), (2, 8), (5, 7)])
def test_outer_equals_the_model(lengths):
    check("outer", *map(random_elements, (5, 6), lengths))


@pytest.mark.parametrize(("count", "bits"), [(1, 5), (40, 0), (40, 4), (200, 8), (512, 32)])
def test_distinct_positions_equal_the_model(count, bits):
    arguments = np.random.default_rng(count).bytes(4 * count), 2**bits - 1
    for got, expected in zip(HOST.distinct(*arguments), MODEL.distinct(*arguments), strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


def test_add_at_adds_to_a_place_as_often_as_it_is_named():
    places, values = np.array([4, 0, 4, 4, 2]), random_elements(5, 10)[::2]
    got, expected = random_elements(6, 5), random_elements(6, 5)
    HOST.add_at(got, places, values)
    MODEL.add_at(expected, places, values)
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("bounds", [[0, 1], [0, 2, 67]])
def test_sum_mapped_equals_the_model(bounds):
    maps, values = random_elements(5, len(bounds) - 1, 128), random_elements(6, bounds[-1])
    check("sum_mapped", maps, bounds, random_point(7, 7), values)


@pytest.mark.parametrize("name", ["transposed", "images"])
def test_operations_on_128_elements_equal_the_model(name):
    check(name, random_elements(5, 128))


@pytest.mark.parametrize(("variables", "count"), [(0, 2), (1, 1), (3, 4), (4, 7)])
def test_monomials_at_equals_the_model(variables, count):
    check("monomials_at", random_elements(5, variables, count), random_point(6, variables))


@pytest.mark.parametrize(("count", "length"), [(2, 1), (1, 2), (4, 11), (7, 32)])
def test_sum_monomials_equals_the_model(count, length):
    check(
        "sum_monomials",
        random_elements(4, count),
        random_elements(5, 5, count),
        random_elements(6, length),
    )


@pytest.mark.parametrize("count", [1, 6])
def test_conjugates_equal_the_model(count):
    check("conjugates", random_elements(6, count))


@pytest.mark.parametrize(("variables", "length"), [(0, 1), (4, 1), (4, 3), (6, 64), (13, 4099)])
def test_eq_equals_the_model(variables, length):
    check("eq", random_point(7, variables), length)


def test_eq_at_equals_the_model():
    check("eq_at", random_point(8, 6), np.array([0, 32, 48, 61, 0]), np.array([5, 4, 2, 0, 6]))
    rng = np.random.default_rng(0)
    check("eq_at", random_point(8, 6), rng.integers(64, size=200), rng.integers(8, size=200))


@pytest.mark.parametrize("rounds", [0, 1, 2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_grid_rounds_equal_the_model(rounds, weighted):
    arguments = (
        random_elements(9, 3**rounds),
        rounds,
        random_point(10, rounds) if weighted else None,
    )
    assert play(HOST.grid_rounds(*arguments)) == play(MODEL.grid_rounds(*arguments))


@pytest.mark.parametrize("rounds", [0, 1, 5])
def test_round_weights_equal_the_model(rounds):
    check("round_weights", random_point(1, rounds))
    check("round_weights", random_point(1, rounds), random_point(2, rounds))


@pytest.mark.parametrize("seed", range(3))
def test_push_forward_equals_the_model(seed):
    chip = random_chip(seed, assertions=seed)
    given = chip, random_elements(seed, chip.columns, 128), 3**80
    for found, expected in zip(HOST.push_forward(*given), MODEL.push_forward(*given), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("positions", [[0], [31], [4, 5], [0, 7, 8, 9, 30], range(32)], ids=str)
def test_merkle_paths_are_each_leafs_siblings_in_the_tree(positions):
    tree, positions = ModelTree(random_elements(0, 32, 3)), np.array(positions)
    leaves, siblings = tree.open(positions, MODEL.sibling_nodes(positions, 5))
    expected = [tree.open(positions, 32 + positions >> height ^ 1)[1] for height in range(5)]
    np.testing.assert_array_equal(HOST.merkle_paths(leaves, positions, siblings, 5), expected)
