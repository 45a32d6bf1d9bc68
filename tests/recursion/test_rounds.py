"""The folding's messages are those of a plain sumcheck over every listed entry."""

from functools import reduce
from itertools import pairwise

import numpy as np
import pytest

from binius_py.core.field import ceil_log2
from binius_py.core.ports import Ports, end_to_end
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import FIRST_CHIP, Span
from binius_py.protocol.readings.spans import Places
from binius_py.recursion import tensor_rounds
from binius_py.recursion.rounds import Term, of_reading, of_tensor_sum
from tests.backends.rounds import play, random_point
from tests.model import field, spans
from tests.model.field import array, ints, mul, random_elements, total
from tests.protocol.test_span_sums import HOST, LAYOUT

LISTS = [
    [Span(FIRST_CHIP, rows, np.arange(1)) for rows in each]
    for each in (
        [Lattice(3, ((20, 1),)), RowList(np.array([9, 2, 2, 70])), Lattice(90, ((9, -3),))],
        [Lattice(5, ((11, 1),))],
    )
]
SCALES = random_point(0, 4)


def listed_messages(weights, values):
    columns = (each.reshape(-1, 1, 2) for each in (weights, values))
    return play(HOST.product_rounds(*columns, ceil_log2(weights.size // 2)))[0]


@pytest.mark.parametrize("zero", [False, True], ids=["random", "a factor of zero"])
@pytest.mark.parametrize("walked", [(), (1,), (1, -3)])
def test_the_rounds_over_places(monkeypatch, walked, zero):
    monkeypatch.setattr(tensor_rounds, "_is_long", lambda _, stride: stride in walked)
    monkeypatch.setattr(tensor_rounds, "_BLOCK", 4)
    ports = Ports.of(LAYOUT, (), [end_to_end(each) for each in LISTS])
    reading = Places(*ports.others)
    places, numbers, _ = (axis.variables for axis in reading.axes)
    values = np.zeros((2, 1 << numbers, 1 << places, 2), np.uint64)
    for own, each in zip(values, LISTS, strict=True):
        for number, place in spans.places(ports, end_to_end(each)):
            own[number, place, 0] ^= 1

    terms, weights = [], np.zeros_like(values).reshape(-1, 2)
    for i, (scale, w) in enumerate(zip(SCALES, [(1, 0), (1, 0), (0, 1), (5, 7)], strict=True)):
        v, u = random_elements(i, places, 2).copy(), random_elements(9 + i, numbers, 2).copy()
        if zero:
            v[i, 0] = u[i, 0] = 0
        terms.append(Term(scale, [v, u, array(w)]))
        tables = [array(field.tensor(map(ints, each))) for each in (u, v)]
        weights ^= reduce(
            lambda a, b: HOST.outer(a, b).reshape(-1, 2), [array([scale]), array(w), *tables]
        )
    assert play(of_reading(HOST, reading, terms))[0] == listed_messages(weights, values)


@pytest.mark.parametrize(("variables", "bounds"), [(1, [0, 1]), (4, [0, 16]), (5, [0, 3, 4, 27])])
def test_the_rounds_of_tensor_sums(variables, bounds):
    terms, expected = [], []
    for i, scale in enumerate(SCALES[:3]):
        shapes = (len(bounds) - 1, 3), (variables, 2, 3), (bounds[-1],)
        arrays = [random_elements(3 * i + k, *shape) for k, shape in enumerate(shapes)]
        terms.append(Term(scale, arrays))
        coefficients, family, values = arrays
        tables = [field.tensor(map(ints, family[:, :, k])) for k in range(3)]
        for own, (start, stop) in zip(coefficients, pairwise(bounds), strict=True):
            weights = array(mul(scale, field.dot(ints(own), x)) for x in zip(*tables, strict=True))
            part = np.zeros_like(weights)
            part[start:stop] = values[start:stop]
            expected.append(listed_messages(weights, part))
    summed = [tuple(map(total, zip(*each, strict=True))) for each in zip(*expected, strict=True)]
    assert play(of_tensor_sum(HOST, terms, bounds))[0] == summed
