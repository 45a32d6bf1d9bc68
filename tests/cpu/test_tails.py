"""A sumcheck's tail, run in one call, sends what the model's rounds send one by one."""

import pytest

from binius_py.backends import get_host
from binius_py.core.backend import with_challenges
from binius_py.protocol.formats import v1, v2
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from tests.backends.rounds import random_point
from tests.model.field import ints, random_elements
from tests.model.host import ModelHost


def exchange(host, shapes, format=v2.FORMAT, security=100):
    """All that some sumchecks in lockstep leave, and how many challenges Python drew for them."""
    channel, drawn = ProverChannel(format, format.transcript(b"start"), get_host(), security), []
    draw = channel.challenge
    channel.challenge = lambda *errors: drawn.append(draw(*errors)) or drawn[-1]
    declared, rounds = [], []
    for rows, inner, count, weighted in shapes:
        a, b = random_elements(1, rows, inner), random_elements(2, rows, inner)
        point = random_point(3, count) if weighted else None
        declared.append(Declaration(count))
        rounds.append(with_challenges(host.product_rounds(a, b, count, point)))
    masks = random_elements(4, sum(each.masks for each in declared)).tobytes()
    results, challenges = channel.sumchecks(declared, rounds, masks)
    results = [(seen, ints(a), ints(b)) for seen, (a, b) in results]
    return (channel.proof(), challenges, results, channel.transcript.squeeze(32)), len(drawn)


@pytest.mark.parametrize(
    ("shapes", "drawn"),
    [
        ([(1, 1, 3, False)], 2),
        ([(100, 1, 8, True)], 2),
        ([(1, 4, 3, False)], 1),
        ([(2, 2, 2, False)], 1),
        ([(11, 128, 4, False)], 1),
        ([(5, 256, 5, False)], 1),
        ([(37, 1, 7, True), (8, 1, 3, False)], 4),
        ([(4, 4, 2, False), (30, 4, 5, False)], 3),
    ],
    ids=str,
)
def test_a_tail_equals_its_rounds(shapes, drawn):
    assert exchange(get_host(), shapes) == (exchange(ModelHost(), shapes)[0], drawn)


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
