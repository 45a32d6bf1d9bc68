"""The algebra kernels equal the CPU's at sizes that span many blocks and end part-way into one."""

import numpy as np
import pytest
from blake3 import blake3

from binius_py.backends import get_backend
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.field import ceil_log2
from binius_py.core.layout import Layout
from binius_py.core.ports import Ports
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import FIRST_CHIP, STATEMENT, Link, Span
from binius_py.gpu.runtime import memory
from binius_py.gpu.sumcheck import lanes
from tests.backends.comparisons import folds_and_rounds, random_lanes, sums_and_rounds
from tests.backends.rounds import play, random_point
from tests.model.field import random_elements

pytestmark = pytest.mark.gpu


def outcome(backend, name, *args):
    """What an operation returns, on the host, after its messages if it is a sumcheck."""
    result, messages = getattr(backend, name)(*args), []
    if name.endswith("rounds"):
        messages, result = play(result)
    if name == "port_rounds":
        return messages, result
    arrays = map(backend.download, result if isinstance(result, tuple) else (result,))
    return messages, [(array.shape, blake3(array.tobytes()).hexdigest()) for array in arrays]


def assert_equal_on_both(name, *args, on_device=()):
    given = [memory.upload(arg) if i in on_device else arg for i, arg in enumerate(args)]
    assert outcome(get_backend("gpu"), name, *given) == outcome(get_backend("cpu"), name, *args)


def chip_of(columns):
    return Chip(nodes=(Node(Op.INPUT, 64),) * (2 * columns), outputs=())


@pytest.mark.parametrize(
    ("size", "log_length", "variables"),
    [
        (1025, 11, 11),
        (1500, 7, 11),
        (5000, 8, 15),
        (2**16, 12, 16),
        (2**18 + 2**17 + 1, 18, 19),
        (2**24 + 2**23 + 77, 19, 25),
    ],
)
def test_zerocheck(size, log_length, variables):
    a, b, point = random_elements(1, size), random_elements(2, size), random_point(3, variables)
    ours, theirs = (
        sums_and_rounds(get_backend(name), a, b, log_length, point) for name in ("gpu", "cpu")
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("rows", "inner", "rounds"),
    [
        (1, 8192, 0),
        (1, 8192, 2),
        (2, 8192, 1),
        (4097, 1, 13),
        (3001, 4, 14),
        (16, 2**11, 4),
        (23, 2**11, 5),
        (47, 2**11, 6),
        (300, 128, 9),
        (49, 2**16, 6),
        (2**21 + 5, 1, 22),
    ],
)
def test_product_rounds(rows, inner, rounds):
    a, b = random_elements(1, rows, inner), random_elements(2, rows, inner)
    assert_equal_on_both("product_rounds", a, b, rounds, on_device=(0,))


@pytest.mark.parametrize("rows", [4097, 70_001, 2**25 + 1])
def test_weighted_product_rounds(rows):
    a, b, rounds = random_elements(1, rows, 1), random_elements(2, rows, 1), ceil_log2(rows)
    assert_equal_on_both("product_rounds", a, b, rounds, random_point(3, rounds), on_device=(0, 1))


def assert_same_folds_and_rounds(layout, log_length):
    given = layout, random_lanes(2, layout, log_length), random_point(1, ceil_log2(layout.size))
    ours, theirs = (folds_and_rounds(get_backend(name), *given) for name in ("gpu", "cpu"))
    assert ours == theirs


@pytest.mark.parametrize(
    "rows", [(1, 2, 21), (64, 128, 256), (512, 1500, 8), (2**20 + 2**15, 2**21 + 2**20, 3)]
)
def test_folds_and_lane_rounds(rows):
    layout = Layout.of([chip_of(3), chip_of(5), chip_of(1)], rows)
    assert_same_folds_and_rounds(layout, ceil_log2(layout.size) - 5)


@pytest.mark.parametrize(
    ("rows", "log_length"),
    [
        ((2**13, 2**13, 2**13), 13),  # no short columns
        ((2**14 + 2**12, 2**13, 21), 14),  # columns of one segment and of several
        ((2**15, 2**15 + 30, 3), 13),  # columns of several lanes
        ((2**15, 2**12, 700), 15),  # short columns from the middle of a lane
        ((2**15, 2**15, 2**12), 18),  # one lane and a little
        ((2**13, 2**12, 40), 16),  # no rounds
    ],
)
def test_lane_rounds_in_short_form(monkeypatch, rows, log_length):
    monkeypatch.setattr(lanes, "SHORTENED_ELEMENTS", 0)
    layout = Layout.of([chip_of(3), chip_of(5), chip_of(1)], rows)
    assert lanes.short_form(layout, log_length)
    assert_same_folds_and_rounds(layout, log_length)


@pytest.mark.parametrize("rows", [2500, 300_001])
def test_port_operations(rows):
    chips, rng = [chip_of(4), chip_of(3)], np.random.default_rng(1)
    links = [
        Link(
            Span(FIRST_CHIP, RowList(rng.integers(rows, size=rows)), offsets),
            Span(buffer, RowList(rng.integers(100, size=rows)), offsets),
        )
        for buffer in (STATEMENT, FIRST_CHIP + 1)
        for offsets in (np.arange(16, 48), np.arange(4, 24), np.arange(3, 35), np.arange(19)[::-1])
    ]
    for axes in (((rows, -1),), ((rows // 20, -20), (9, -2)), ((3, -1), (rows, 0))):
        regular = Lattice(rows - 1, axes)
        links.append(Link(*(Span(FIRST_CHIP, regular, np.arange(4) + at) for at in (0, 8))))
    ports = Ports.of(Layout.of(chips, (rows, 100)), links)
    records = [rng.integers(256, size=size, dtype=np.uint8) for size in (64 * rows, 48 * 100)]
    assert_equal_on_both("port_values", ports, records, random_elements(2, 2))
    u = random_elements(3, ceil_log2(ports.links.count), 2)
    assert_equal_on_both("port_rounds", [(ports.links, u)], random_elements(4, ports.size))


@pytest.mark.parametrize(("rows", "length"), [(1, 4097), (300, 33), (49, 100_003)])
def test_vector_operations(rows, length):
    matrix, vector = random_elements(1, rows, length), random_elements(2, length)
    assert_equal_on_both("monomials", random_point(3, ceil_log2(length)), length)
    assert_equal_on_both("dot", matrix, vector, on_device=(0,))
    assert_equal_on_both("add_scaled", matrix[0], random_point(4, 1)[0], vector, on_device=(0,))
