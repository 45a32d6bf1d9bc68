"""The sumchecks, tables and folds of both backends equal the model's."""

import random

import numpy as np
import pytest

from binius_py.core.chip import Chip, Node, Op
from binius_py.core.field import ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link, Span
from tests.backends.comparisons import folds_and_rounds, random_lanes, sums_and_rounds
from tests.backends.rounds import play, random_point
from tests.model.backend import ModelBackend
from tests.model.field import ints, random_elements

MODEL = ModelBackend()


def layout_of(*tables):
    """A layout with a chip of so many columns for each (columns, rows)."""
    chips = [Chip((Node(Op.INPUT, 64),) * 2 * columns, ()) for columns, _ in tables]
    return Layout.of(chips, [rows for _, rows in tables])


LAYOUTS = {
    "one word": [(1, 1)],
    "short tables": [(3, 2), (1, 64), (5, 1), (2, 20)],
    "mixed heights": [(2, 128), (1, 300), (3, 5)],
    "tall table": [(1, 2048), (1, 3)],
}


@pytest.mark.parametrize(
    ("rows", "inner", "rounds"),
    [(1, 1, 0), (1, 1, 1), (2, 1, 1), (1, 1, 3), (5, 1, 3), (16, 1, 4), (17, 1, 6), (203, 1, 8),
     (1, 8, 0), (1, 4, 2), (3, 2, 2), (2, 16, 1), (7, 4, 3), (11, 128, 4), (5, 512, 3)],
)  # fmt: skip
def test_product_rounds_equal_the_model(backend, rows, inner, rounds):
    a, b = random_elements(1, rows, inner), random_elements(2, rows, inner)
    expected = play(MODEL.product_rounds(a, b, rounds))
    messages, bound = play(backend.product_rounds(a, b, rounds))
    assert messages == expected[0]
    for got, wanted in zip(bound, expected[1], strict=True):
        np.testing.assert_array_equal(backend.download(got), wanted, strict=True)


@pytest.mark.parametrize(("rows", "rounds"), [(1, 0), (1, 2), (2, 1), (13, 4), (100, 8), (128, 7)])
def test_weighted_product_rounds_equal_the_model(backend, rows, rounds):
    a, b = random_elements(3, rows, 1), random_elements(4, rows, 1)
    point = random_point(5, rounds)
    expected = play(MODEL.product_rounds(a, b, rounds, point))
    messages, bound = play(backend.product_rounds(a, b, rounds, point))
    assert messages == expected[0]
    assert [ints(backend.download(v)) for v in bound] == [ints(v) for v in expected[1]]


@pytest.mark.parametrize(("words", "variables"), [(1, 0), (2, 1), (5, 3), (100, 7), (130, 8)])
def test_zerocheck_equals_the_model(backend, words, variables):
    a, b, point = random_elements(6, words), random_elements(7, words), random_point(8, variables)
    given = a, b, variables // 2, point
    assert sums_and_rounds(backend, *given) == sums_and_rounds(MODEL, *given)


@pytest.mark.parametrize(("variables", "length"), [(0, 1), (3, 0), (3, 1), (5, 19), (13, 4100)])
def test_monomials_equal_the_model(backend, variables, length):
    point = random_point(9, variables)
    table = backend.download(backend.monomials(point, length))
    np.testing.assert_array_equal(table, MODEL.monomials(point, length), strict=True)


@pytest.mark.parametrize(("rows", "width"), [(1, 1), (1, 0), (9, 3), (3, 128), (2, 8195)])
def test_dot_equals_the_model(backend, rows, width):
    matrix, vector = random_elements(10, rows, width), random_elements(11, width)
    assert ints(backend.dot(matrix, vector)) == ints(MODEL.dot(matrix, vector))


@pytest.mark.parametrize("length", [1, 4, 203])
def test_add_scaled_equals_the_model(backend, length):
    x, y, (scale,) = random_elements(12, length), random_elements(13, length), random_point(14, 1)
    expected = MODEL.add_scaled(x, scale, y)
    np.testing.assert_array_equal(backend.download(backend.add_scaled(x, scale, y)), expected)


@pytest.mark.parametrize("tables", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("log_lanes", [0, 2])
def test_fold_columns_and_its_lane_rounds_equal_the_model(backend, tables, log_lanes):
    layout, point = layout_of(*tables), random_point(15, 13)
    lanes = random_lanes(16, layout, max(ceil_log2(layout.size) - log_lanes, 0))
    expected = folds_and_rounds(MODEL, layout, lanes, point)
    assert folds_and_rounds(backend, layout, lanes, point) == expected


def random_ports(seed):
    """Links of several lengths, that repeat rows, across tables with padding and to the public."""
    layout, rng = layout_of((3, 45), (4, 6)), random.Random(seed)

    def span(chip, pairs, length):
        rows = rng.choices(range((45, 6)[chip]), k=pairs)
        return Span(
            FIRST_CHIP + chip, RowList(np.array(rows)), np.array(rng.sample(range(48), length))
        )

    links = [Link(span(0, 30, n), span(n % 2, 30, n)) for n in (1, 16, 17, 40)]
    links.append(Link(span(1, 3, 5), Span(STATEMENT, RowList(np.arange(3)), np.arange(5))))
    for axes in (((45, -1),), ((2, -1), (11, -4)), ((9, 0),)):
        rows = Span(FIRST_CHIP, Lattice(44, axes), np.arange(3))
        links.append(Link(rows, span(1, len(rows.rows), 3)))
    return Ports.of(layout, links)


def test_port_values_equal_the_model(backend):
    ports, coefficients = random_ports(20), random_elements(21, 3)
    records = [random_elements(22, n).view(np.uint8).ravel() for n in (3 * 45, 4 * 6)]
    values = backend.download(backend.port_values(ports, records, coefficients))
    np.testing.assert_array_equal(values, MODEL.port_values(ports, records, coefficients))


def test_port_rounds_equal_the_model(backend):
    terms = [(random_ports(23).links, random_elements(seed, 8, 2)) for seed in (24, 25)]
    values = random_elements(26, terms[0][0].size)
    assert play(backend.port_rounds(terms, values.copy())) == play(MODEL.port_rounds(terms, values))
