"""The operations behind shuffles and products equal the model's, and so do whole proofs."""

from dataclasses import replace

import numpy as np
import pytest

from binius_py.backends import get_host
from binius_py.core.chip import Chip, Node, Op
from binius_py.core.field import ceil_log2
from binius_py.core.rows import Lattice, RowList
from binius_py.core.system import FIRST_CHIP, Interface, Product, Shuffle, Span, System
from binius_py.protocol import prover, tensors, verifier
from binius_py.protocol.formats.base import Terms
from binius_py.protocol.plan import plan_of
from tests.backends.rounds import play, random_point
from tests.model.field import ints, random_elements
from tests.model.host import ModelHost

MODEL = ModelHost()
SIZES = [1, 2, 3, 4, 5, 8, 9, 31, 300, 5003]
"""The last is more than a GPU leaves to the host."""
ROW = Chip((Node(Op.INPUT, 64),) * 8, ())
"""Two factors, their product, and the first factor of another row."""


def system_of(rows):
    """The first third of the rows is shuffled by a list, and the rest by a falling lattice."""

    def element(index, chosen):
        return Span(FIRST_CHIP, chosen, 16 * index + np.arange(16))

    def rising(start, count):
        return Lattice(start, ((count, 1),))

    third, shuffles = rows // 3, []
    rest = rising(third, rows - third), Lattice(rows - 1, ((rows - third, -1),))
    for left, right in [(rising(0, third), RowList(order_of(rows)[:third])), rest]:
        if len(left):
            shuffles.append(Shuffle((element(0, left),), (element(3, right),)))
    product = Product(*(element(index, rising(0, rows)) for index in range(3)))
    return System(Interface((), (), (), ()), (ROW,), (rows,), (), b"", tuple(shuffles), (product,))


def order_of(rows):
    first = np.random.default_rng(rows).permutation(rows // 3)
    return np.concatenate([first, np.arange(rows // 3, rows)[::-1]])


def records_of(rows):
    elements = random_elements(rows, rows, 4)
    elements[:, 2] = get_host().multiply(elements[:, 0], elements[:, 1])
    elements[order_of(rows), 3] = elements[:, 0]
    return [elements.view(np.uint8).ravel()]


def on_device(backend, elements):
    """The backend's own copy, as an earlier operation would have left it."""
    flat = elements.reshape(-1, 2)
    return backend.add_scaled(flat.copy(), 0, flat).reshape(elements.shape)


@pytest.mark.parametrize("rows", SIZES)
def test_gather_equals_the_model(backend, rows):
    ports = plan_of(system_of(rows)).ports
    values = random_elements(1, ports.size)
    for ends in ports.others:
        gathered = backend.download(backend.gather(ends, on_device(backend, values)))
        np.testing.assert_array_equal(gathered, MODEL.gather(ends, values), strict=True)


@pytest.mark.parametrize("rows", SIZES)
def test_leaves_equal_the_model(backend, rows):
    bounds = np.unique([0, 1, rows // 3, rows // 2, rows - 1, rows])
    sides = random_elements(2, rows), random_elements(3, rows)
    arguments = *sides, bounds, random_elements(4, len(bounds) - 1)
    layer = backend.download(backend.leaves(*arguments))
    np.testing.assert_array_equal(layer, MODEL.leaves(*arguments), strict=True)


@pytest.mark.parametrize("entries", SIZES)
def test_the_next_layer_equals_the_model(backend, entries):
    below = random_elements(5, 2, 2 * entries)
    layer = backend.download(backend.next_layer(below))
    np.testing.assert_array_equal(layer, MODEL.next_layer(below), strict=True)


@pytest.mark.parametrize("rows", [1, 2, 9, 77])
def test_port_rounds_with_a_term_for_each_relation_equal_the_model(backend, rows):
    ports = plan_of(system_of(rows)).ports
    terms = [(ports.links, tensors.monomials([]))]
    for seed, ends in enumerate(ports.others):
        scale, *point = random_point(seed, 1 + ceil_log2(rows))
        terms.append((ends, tensors.scaled(tensors.eq(point), scale)))
    values = random_elements(6, ports.size)
    expected = play(MODEL.port_rounds(terms, values))
    assert play(backend.port_rounds(terms, values)) == expected


@pytest.mark.parametrize("variables", range(6))
def test_eq_below_equals_the_model_at_every_bound(variables):
    point, bounds = random_point(7, variables), np.arange(2**variables + 1)
    assert ints(get_host().eq_below(point, bounds)) == ints(MODEL.eq_below(point, bounds))


@pytest.mark.parametrize(
    "point", [[], [0], [1], [5, 0, 7], [5, 1, 7], random_point(8, 1), random_point(9, 6)]
)
def test_as_monomials_equals_the_model(point):
    assert get_host().as_monomials(point) == MODEL.as_monomials(point)


def assert_proved_alike(backend, system):
    arguments = {"seed": bytes(32), "terms": Terms(2)}
    records = records_of(*system.rows)
    proof = prover.prove(system, b"", records, backend, **arguments)
    verifier.verify(system, b"", proof, get_host(), terms=Terms(2))
    assert proof == prover.prove(system, b"", records, get_host(), **arguments)


@pytest.mark.parametrize("rows", [*range(1, 35), 5003])
def test_relations_of_every_small_size_are_proved_with_the_hosts_bytes(backend, rows):
    assert_proved_alike(backend, system_of(rows))


@pytest.mark.parametrize("dropped", ["shuffles", "products"])
@pytest.mark.parametrize("rows", [1, 6])
def test_either_relation_is_proved_without_the_other(backend, rows, dropped):
    assert_proved_alike(backend, replace(system_of(rows), **{dropped: ()}))


def test_large_relations_are_proved_with_their_short_layers_on_the_host(backend, monkeypatch):
    monkeypatch.undo()
    assert_proved_alike(backend, system_of(2**17 + 2**13 + 3))
