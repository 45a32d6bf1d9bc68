"""A tail on the device sends what the CPU's rounds send, and leaves the same transcript."""

import pytest

from binius_py.backends import get_backend, get_host
from binius_py.protocol.formats import v1, v2
from tests.backends.rounds import exchange

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize(
    ("shapes", "drawn"),
    [
        ([(4097, 1, 13, True)], 0),
        ([(8192, 1, 16, False)], 0),
        ([(70_001, 1, 17, True)], 0),
        ([(3001, 4, 12, False)], 0),
        ([(91, 128, 7, False)], 0),
        ([(1, 8192, 2, False)], 0),
        ([(2, 8192, 1, False)], 0),
        ([(23, 16384, 5, False)], 0),
        ([(2**21 + 1, 1, 22, True)], 3),
        ([(2**19 + 3, 1, 20, True), (5000, 2, 13, False)], 13),
        ([(2**19 + 3, 1, 20, True), (8, 1, 3, False)], 4),
    ],
    ids=str,
)
def test_a_tail_equals_its_rounds(shapes, drawn):
    assert exchange(get_backend("gpu"), shapes) == (exchange(get_host(), shapes)[0], drawn)


@pytest.mark.parametrize(("bits", "drawn"), [(1, 0), (9, 0), (13, 0), (14, 4)])
@pytest.mark.parametrize("inner", [1024, 8192])
def test_a_tail_finds_the_least_nonces_if_they_are_quick_to_find(inner, bits, drawn):
    shapes, fold = [(11, inner, 4, False)], (1 << 28 + bits) - 2
    expected, _ = exchange(get_host(), shapes, fold=fold)
    assert len(expected[0]) == 4 * (32 + 8)
    assert exchange(get_backend("gpu"), shapes, fold=fold) == (expected, drawn)


@pytest.mark.parametrize(
    "terms", [(v1.FORMAT, 100), (v2.FORMAT, 100, b"message")], ids=["format 1", "after a message"]
)
def test_a_tail_that_cannot_be_taken_gives_its_message(terms):
    shapes = [(20_000, 1, 15, True)]
    ours, theirs = (exchange(each, shapes, *terms) for each in (get_backend("gpu"), get_host()))
    assert ours[0] == theirs[0]
