"""Drives a backend's sumchecks."""

import random

from binius_py.backends import get_host
from binius_py.core.backend import with_challenges
from binius_py.protocol.formats import v2
from binius_py.protocol.reductions.declaration import Declaration
from binius_py.protocol.sending import ProverChannel
from tests.model.field import random_elements


def random_point(seed, variables):
    rng = random.Random(seed)
    return [rng.getrandbits(128) for _ in range(variables)]


def play(rounds, seed=0):
    """Every message under seeded challenges, and the result."""
    rng, messages = random.Random(seed), []
    try:
        messages.append(tuple(next(rounds)))
        while True:
            messages.append(tuple(rounds.send(rng.getrandbits(128))))
    except StopIteration as stop:
        return messages, stop.value


def exchange(backend, shapes, format=v2.FORMAT, security=100, before=b"", fold=0):
    """All that some sumchecks in lockstep leave, and how many challenges Python drew for them."""
    channel, drawn = ProverChannel(format, format.transcript(b"start"), get_host(), security), []
    channel.challenge()
    channel.send_bytes(before)
    draw = channel.challenge
    channel.challenge = lambda *errors: drawn.append(draw(*errors)) or drawn[-1]
    declared, rounds = [], []
    for rows, inner, count, weighted in shapes:
        a, b = random_elements(1, rows, inner), random_elements(2, rows, inner)
        point = random_point(3, count) if weighted else None
        declared.append(Declaration(count, fold=fold))
        rounds.append(with_challenges(backend.product_rounds(a, b, count, point)))
    masks = random_elements(4, sum(each.masks for each in declared)).tobytes()
    results, challenges = channel.sumchecks(declared, rounds, masks)
    results = [(seen, [backend.download(x).tobytes() for x in ends]) for seen, ends in results]
    return (channel.proof(), challenges, results, channel.transcript.squeeze(32)), len(drawn)
