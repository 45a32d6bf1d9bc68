"""Makes an accepted transcript from the statement and the challenges alone."""

import random
from dataclasses import astuple

import numpy as np

from binius_py.backends import get_host
from binius_py.protocol.commitment import ligerito
from binius_py.protocol.formats.v2 import FORMAT
from binius_py.protocol.sending import ProverChannel
from tests.model.backend import ModelTree
from tests.model.field import array, dot, inverse, mul, random_elements
from tests.reference.channel import Channel
from tests.reference.levels import Level
from tests.reference.verifier import reduce_to_opening
from tests.soundness.systems import levels_of


class FixedChallenges:
    """A transcript whose challenges do not depend on the messages: an honest verifier's coins."""

    def __init__(self, seed):
        self.squeeze = random.Random(seed).randbytes

    def absorb(self, data):
        pass


class Noise:
    """A proof whose bytes are drawn as they are read."""

    def __init__(self, seed):
        self._random, self.messages = random.Random(seed), []

    def read(self, count):
        self.messages.append(self._random.randbytes(count))
        return self.messages[-1]


def simulate(system, statement, challenges, seed):
    """The proof without its header, and every leaf of its first tree.

    All is uniform but for μ, σ and lane g, which the verifier's equations determine.
    """
    host, levels = get_host(), levels_of(system)
    level, noise = levels[0], Noise(seed)
    verifier = Channel(challenges, noise)
    first = Level(*astuple(level))
    verifier.candidates = first.candidates
    e, on_lanes, w, check = reduce_to_opening(verifier, system, statement, first)
    early = list(noise.messages)

    (beta,) = verifier.draw(1, 2, first.fold_error)
    nonce = b"".join(noise.messages[len(early) :])
    tail, y = verifier.read(level.tail), verifier.read(len(w))
    mu = mul(dot(w, y) ^ e, inverse(beta))
    sigma = check(tail[-level.masks :]) ^ check([0] * level.masks) ^ mul(beta, check(verifier.sent))

    everywhere = np.arange(1 << level.log_length)
    encoded = host.commit(array(y, 1, -1), level.log_inv_rate, array(tail, 1, -1))
    folded = encoded.open(everywhere, everywhere[:0])[0]
    data = random_elements(seed, len(everywhere), level.lanes)
    g = host.multiply(folded ^ host.dot(data, array(on_lanes))[:, None], array([inverse(beta)]))
    tree = ModelTree(np.concatenate([data, g], axis=1))

    opening = ProverChannel(FORMAT, challenges, host)
    ligerito.prove(opening, levels, tree, array(w), array(y))
    late = [array([mu, sigma]).tobytes(), nonce, array(tail).tobytes(), opening.proof()]
    return b"".join([tree.root, *early, *late]), tree.leaves
