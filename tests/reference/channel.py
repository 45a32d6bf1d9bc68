"""Challenges and masked messages.

A claim on masked messages is a function of m, the list of their true values.
"""

from binius_py.backends import get_host
from tests.model.field import monomials, mul
from tests.reference.system import log2


def elements(data):
    return [int.from_bytes(data[at : at + 16], "little") for at in range(0, len(data), 16)]


class Channel:
    def __init__(self, transcript, proof, security=100):
        self.transcript, self.proof, self.security = transcript, proof, security
        self.candidates, self.checks = 1, []
        self.sent, self.numbered = [], 0
        """What was sent for each unknown, and how many have been numbered in the order read."""

    def read_bytes(self, count):
        data = self.proof.read(count)
        self.transcript.absorb(data)
        return data

    def read(self, count):
        return elements(self.read_bytes(16 * count))

    def read_masked(self, count):
        """Returns the first one's number."""
        first, self.numbered = self.numbered, self.numbered + count
        self.sent[first : self.numbered] = self.read(count)
        return first

    def grind(self, bits):
        """A nonce depends on no secret, so the simulator finds it as the prover does."""
        if bits > 0:
            nonce = get_host().grind(self.transcript.squeeze(32), bits)
            self.proof.messages.append(nonce.to_bytes(8, "little"))

    def draw(self, count, degree, fold=0):
        self.grind(log2(degree * self.candidates + fold) + self.security - 128)
        return elements(self.transcript.squeeze(16 * count))

    def point(self, count):
        return self.draw(count, count)

    def batch(self, count, times=1):
        variables = log2(count + 1)
        return monomials(self.draw(variables, variables * times))[1 : count + 1]

    def masked_rounds(self, degree, *counts, fold=0):
        """For each sumcheck, its challenges and the numbers of its rounds' messages."""
        results = [([], []) for _ in counts]
        for j in range(max(counts)):
            running = [result for result, n in zip(results, counts, strict=True) if j < n]
            for _, numbers in running:
                numbers.append(self.read_masked(2))
            (r,) = self.draw(1, degree, fold)
            for challenges, _ in running:
                challenges.append(r)
        return results


def step(claim, at_one, leading, r, t=1):
    at_zero = claim ^ mul(t, at_one)
    return at_zero ^ mul(r, at_zero ^ at_one ^ leading ^ mul(r, leading))


def steps(claim, m, numbers, challenges, point=None):
    for j, (number, r) in enumerate(zip(numbers, challenges, strict=True)):
        claim = step(claim, m[number], m[number + 1], r, point[j] if point else 1)
    return claim
