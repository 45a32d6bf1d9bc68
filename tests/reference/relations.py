"""Steps 3 to 5 of docs/protocol.md: shuffles, products, and the products of their masks.

A port claim is its claimed sum, and a list of places with what each adds to its weight.
"""

from operator import itemgetter

from tests.model.field import dot, eq, inverse, mul, total
from tests.reference.channel import steps
from tests.reference.system import log2


class Relations:
    def __init__(self, channel, placed):
        self.channel, self.placed = channel, placed
        self.firsts = []
        """The number of U_j, for each layer so far. V_j, p_j and u_j follow it."""

    def layer(self, claim, point):
        """Returns the new point, and the claims on both factors."""
        channel, sent = self.channel, self.channel.sent
        if 1 in point:
            t, scale = [0] * len(point), 0
        else:
            t, scale = [mul(r, inverse(1 ^ r)) for r in point], inverse(eq(point)[0])
        ((new_point, numbers),) = channel.masked_rounds(3, len(point))
        first = len(sent) - 1 - 4 * count_layers(self.placed) + 4 * len(self.firsts)
        self.firsts.append(first)
        left, right = sent[first : first + 2] = channel.read(2)

        def check(m):
            last = steps(mul(scale, claim(m)), m, numbers, new_point, t)
            return last ^ dot((right, left, 1), m[first:]) ^ mul(left, right)

        channel.checks.append(check)
        return new_point, itemgetter(first), itemgetter(first + 1)

    def shuffles(self):
        channel, (left, right), sizes = self.channel, self.placed.sides, self.placed.shuffle_rows
        if not sizes:
            return []
        gammas = channel.draw(len(sizes), len(left))
        claim, point = itemgetter(channel.read_masked(1)), channel.draw(1, 2)
        for height in reversed(range(log2(len(left)))):
            (side, *rest), even, odd = self.layer(claim, point)
            entries = -(-len(left) // 2**height)
            filler = eq(rest)[(entries - 1) // 2] if entries % 2 else 0
            (xi,) = channel.draw(1, 2)
            claim, point = between(even, odd, filler, xi), [side, xi, *rest]

        on_rows = eq(point[1:])
        of_rows = [gamma for gamma, size in zip(gammas, sizes, strict=True) for _ in range(size)]
        weights = [
            (place, mul(on_side, on_row))
            for places, on_side in zip((left, right), eq(point[:1]), strict=True)
            for place, on_row in zip(places, on_rows, strict=False)
        ]
        return [(lambda m: claim(m) ^ dot(on_rows, of_rows), weights)]

    def products(self, kappa):
        channel, (a, b, c) = self.channel, self.placed.operands
        if not c:
            return []
        point = channel.draw(log2(len(c)), 2 * log2(len(c)))
        result = itemgetter(channel.read_masked(1))
        new_point, left, right = self.layer(lambda m: mul(kappa[0], result(m)), point)
        claims = (left, a, new_point), (right, b, new_point), (result, c, point)
        return [(claim, list(zip(places, eq(at), strict=False))) for claim, places, at in claims]

    def mask_products(self):
        channel, sent = self.channel, self.channel.sent
        if not self.firsts:
            return
        rhos = channel.batch(len(self.firsts))
        layers = list(zip(self.firsts, rhos, channel.read(len(rhos)), strict=True))
        channel.checks += [
            lambda m, i=i, rho=rho, epsilon=epsilon: epsilon ^ mul(rho, m[i] ^ sent[i]) ^ m[i + 3]
            for i, rho, epsilon in layers
        ]

        def tie(m):
            terms = (dot((e, rho), (m[i + 1] ^ sent[i + 1], m[i + 2])) for i, rho, e in layers)
            return m[-1] ^ total(terms)

        channel.checks.append(tie)


def between(even, odd, filler, xi):
    return lambda m: even(m) ^ mul(xi, even(m) ^ odd(m) ^ filler)


def count_layers(placed):
    return log2(len(placed.sides[0])) + bool(placed.operands[0])
