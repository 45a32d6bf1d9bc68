"""A sumcheck's tail, run in one call, sends what the model's rounds send one by one."""

import pytest

from binius_py.backends import get_host
from binius_py.protocol.formats import v1, v2
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from tests.backends.rounds import exchange
from tests.model.field import random_elements
from tests.model.host import ModelHost


@pytest.mark.parametrize(
    ("shapes", "drawn"),
    [
        ([(1, 1, 3, False)], 0),
        ([(100, 1, 8, True)], 0),
        ([(1, 4, 3, False)], 0),
        ([(2, 2, 2, False)], 0),
        ([(11, 128, 4, False)], 0),
        ([(5, 256, 5, False)], 0),
        ([(37, 1, 7, True), (8, 1, 3, False)], 3),
        ([(4, 4, 2, False), (30, 4, 5, False)], 2),
    ],
    ids=str,
)
def test_a_tail_equals_its_rounds(shapes, drawn):
    assert exchange(get_host(), shapes) == (exchange(ModelHost(), shapes)[0], drawn)


def test_a_tail_waits_for_a_round_if_a_message_came_before_it():
    shapes = [(20, 1, 5, True)]
    expected, _ = exchange(ModelHost(), shapes, before=b"message")
    assert exchange(get_host(), shapes, before=b"message") == (expected, 1)


@pytest.mark.parametrize("terms", [(v1.FORMAT, 100), (v2.FORMAT, 128)], ids=["format 1", "ground"])
def test_no_tail_skips_a_nonce_or_runs_another_transcript(terms):
    shapes = [(20, 1, 5, False)]
    assert exchange(get_host(), shapes, *terms) == exchange(ModelHost(), shapes, *terms)


@pytest.mark.parametrize("security", [100, 128])
def test_rounds_past_the_masks_give_no_proof(security):
    channel = ProverChannel(v2.FORMAT, v2.FORMAT.transcript(), get_host(), security)
    rounds = get_host().product_rounds(random_elements(1, 32, 1), random_elements(2, 32, 1), 5)
    with pytest.raises(AssertionError):
        channel.sumchecks([Declaration(4)], [rounds], bytes(4 * 32))
