"""The operations that `core.backend.Host` adds."""

import itertools
from functools import reduce

import numpy as np
from blake3 import blake3

from binius_py.core import basis
from tests.model import chip as chips
from tests.model import field, spans
from tests.model.backend import ModelBackend, bits, parent
from tests.model.field import array, ints, mul, total


def _mapped(coefficients, y):
    return field.dot(
        ints(coefficients), list(itertools.accumulate([y] * 128, lambda y, _: mul(y, y)))
    )


class ModelHost(ModelBackend):
    def empty(self, *shape):
        return np.empty((*shape, 2), np.uint64)

    def outer(self, a, b):
        return self.multiply(a[:, None], b)

    def combine(self, matrix, vector):
        return self.dot(matrix.swapaxes(0, 1), vector)

    def add_at(self, target, places, values):
        np.bitwise_xor.at(target, places, values)

    def zeros(self, count):
        return array([0] * count)

    def transposed(self, elements):
        return array(
            sum((y >> w & 1) << v for v, y in enumerate(ints(elements))) for w in range(128)
        )

    def images(self, coefficients):
        return array(_mapped(coefficients, 1 << v) for v in range(128))

    def sum_mapped(self, maps, bounds, point, values):
        entries, values = field.eq(point), ints(values)
        ranges = zip(maps, itertools.starmap(range, itertools.pairwise(bounds)), strict=True)
        return total(mul(_mapped(own, entries[i]), values[i]) for own, each in ranges for i in each)

    def subspace_values(self, positions, log_length, count):
        return basis.subspace_values(positions + 2**log_length, count)

    def monomials_at(self, bases, point):
        return self._monomial_sums(bases, array(field.eq(point)))

    def sum_monomials(self, coefficients, bases, values):
        return field.dot(ints(coefficients), ints(self._monomial_sums(bases, values)))

    def _monomial_sums(self, bases, values):
        tables = (field.monomials(ints(column)) for column in bases.swapaxes(0, 1))
        return array(field.dot(table[: len(values)], ints(values)) for table in tables)

    def dots(self, a, b):
        return array(field.dot(ints(x), ints(y)) for x in a for y in b).reshape(len(a), len(b), 2)

    def distinct(self, draws, mask):
        return np.unique(np.frombuffer(draws, "<u4").astype(np.int64) & mask, return_inverse=True)

    def grid_rounds(self, grid, rounds, point=None):
        point = [1] * rounds if point is None else point
        grid, challenges = ints(grid), []
        for j in range(rounds):
            weights = field.monomials(point[j + 1 :])
            corners = [int(f"{i:b}", 3) for i in range(len(weights))]
            r = yield tuple(field.dot(weights, [grid[3 * i + x] for i in corners]) for x in (1, 2))
            lagrange = [1 ^ r, r, r ^ mul(r, r)]
            grid = [field.dot(lagrange, grid[i : i + 3]) for i in range(0, len(grid), 3)]
            challenges.append(r)
        return challenges

    def round_weights(self, challenges, point=None):
        weights = [1]
        for r, t in zip(challenges, point or [1] * len(challenges), strict=True):
            # g(r) = (1 + r)·g(0) + r·g(1) + r·(1 + r)·leading, and g(0) = claim + t·g(1).
            weights = [*(mul(1 ^ r, w) for w in weights), r ^ mul(1 ^ r, t), mul(r, 1 ^ r)]
        return array(weights)

    def eq_below(self, point, bounds):
        return array(total(field.eq(point)[:bound]) for bound in bounds)

    def as_monomials(self, point):
        if 1 in point:
            return [0] * len(point), 0
        return [mul(r, field.inverse(1 ^ r)) for r in point], field.inverse(field.eq(point)[0])

    def sum_places(self, ends, u, v):
        rows = (row for runs in ends.places for row in spans.unrolled(runs))
        return total(mul(spans.entry(u, number), spans.entry(v, place)) for number, place in rows)

    def walk_places(self, ends, u, v):
        return array(self.sum_places(ends, *pair) for pair in zip(u, v, strict=True))

    def sum_places_by(self, ends, u, v, of_numbers, start, stop):
        sums = [0] * 2 ** (stop - start)
        for number, place in (row for runs in ends.places for row in spans.unrolled(runs)):
            index = ((number if of_numbers else place) >> start) % len(sums)
            sums[index] ^= mul(spans.entry(u, number), spans.entry(v, place))
        return array(sums)

    def sum_public(self, ends, u, buffers, coefficients):
        return total(
            mul(spans.entry(u, n), spans.public_value(buffers, buffer, row, offsets, coefficients))
            for buffer, offsets, runs in ends.public
            for n, row in spans.unrolled(runs)
        )

    def eq_at(self, point, starts, log_heights):
        return array(
            reduce(mul, (point[j] ^ 1 ^ start >> j & 1 for j in range(h, len(point))), 1)
            for start, h in zip(starts.tolist(), log_heights.tolist(), strict=True)
        )

    def running_products(self, factors):
        ones = array([1] * factors.shape[1])
        return np.stack(list(itertools.accumulate(factors, self.multiply, initial=ones)))

    def conjugates(self, elements):
        powers = [elements]
        for _ in range(127):
            powers.append(self.multiply(powers[-1], powers[-1]))
        return np.stack(powers, axis=1)

    def pull_back(self, chip, columns, a_bits, b_bits, record, assertions, out):
        a_weights, b_weights = (ints(self.multiply(columns[:, None], w)) for w in (a_bits, b_bits))

        def combination(committed):
            words, _, a, b = chips.run(chip, committed=committed)
            data = chips.record_of(chip, words).to_bytes(chip.record_size, "little")
            return (
                total(itertools.compress(a_weights, bits(a, len(a_weights))))
                ^ total(itertools.compress(b_weights, bits(b, len(b_weights))))
                ^ field.dot(ints(record), data)
                ^ field.dot(ints(assertions), [words[word] for word in chip.assertions])
            )

        constant = combination(0)
        weights = [combination(1 << p) ^ constant for p in range(128 * chip.columns)]
        out[:] = array(weights, -1, 128)
        return constant

    def push_forward(self, chip, committed, one):
        def seen(committed):
            words, _, a, b = chips.run(chip, committed=committed)
            operands = [bits(x >> 128 * c, 128) for c in range(chip.columns) for x in (a, b)]
            data = chips.record_of(chip, words).to_bytes(chip.record_size, "little")
            return [*itertools.chain(*operands), *data, *(words[word] for word in chip.assertions)]

        constant = seen(0)
        sums = [mul(one, y) for y in constant]
        for p, value in enumerate(ints(committed)):
            for i, (y, known) in enumerate(zip(seen(1 << p), constant, strict=True)):
                if y != known:
                    sums[i] ^= mul(value, int(y ^ known))
        operands, *rest = np.split(array(sums), np.cumsum([256 * chip.columns, chip.record_size]))
        return operands.reshape(-1, 256, 2), *rest

    def sibling_nodes(self, positions, depth):
        level, nodes = {2**depth + p for p in positions.tolist()}, []
        for _ in range(depth):
            nodes += sorted({node ^ 1 for node in level} - level)
            level = {node // 2 for node in level}
        return np.array(nodes, np.int64)

    def merkle_root(self, leaves, positions, siblings, depth):
        siblings = (digest.tobytes() for digest in siblings)
        digests = (blake3(leaf.tobytes()).digest() for leaf in leaves)
        level = dict(zip(positions.tolist(), digests, strict=True))
        for _ in range(depth):
            level = {
                n: parent(*(level.get(child) or next(siblings) for child in (2 * n, 2 * n + 1)))
                for n in sorted({n >> 1 for n in level})
            }
        return level[0]
