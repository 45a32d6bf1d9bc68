"""The verifier's steps, numbered as in docs/protocol.md."""

import io
import math
import struct
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from blake3 import blake3

from tests.model.field import basis_at, dot, eq, monomials, mul, total
from tests.reference.system import log2, ports_of, run, tables_of

HEADER = b"BNPROOF\n\x02\0\0\0"
POWERS_OF_X = [1 << v for v in range(128)]


class Rejected(Exception):
    pass


class Level(NamedTuple):
    lanes: int
    log_lane_length: int
    log_inv_rate: int
    grinding: int
    keys: int
    queries: int
    multiplicity: int

    @property
    def tail(self):
        return self.queries + 1 + self.keys if self.keys else 0

    @property
    def length(self):
        return 2 ** (self.log_lane_length + self.log_inv_rate)

    @property
    def degree(self):
        return 2**self.log_lane_length + self.tail - 1

    @property
    def agreement(self):
        """The most that a word which is not close can have."""
        if m := self.multiplicity:
            return math.isqrt(math.floor(self.length * self.degree * (1 + Fraction(1, 2 * m)) ** 2))
        spare = max(self.length - self.degree - 1, 1)
        radius = math.floor(Fraction(spare, 2) - Fraction(3 * self.length, spare))
        return self.length - 1 - max(radius, 0)

    @property
    def candidates(self):
        if not self.multiplicity:
            return 1
        a = self.agreement + 1
        return max(self.length * (a - self.degree) // (a * a - self.length * self.degree), 1)

    @property
    def fold_error(self):
        if m := self.multiplicity:
            big_m, n = 2 * m + Fraction(1, 2), self.length
            inner = 2 * big_m**5 * n * n // (3 * self.degree) + math.floor(big_m * (n + 1)) + 2
            return math.isqrt(n * inner**2 // self.degree) + 1
        return self.length - self.agreement


def check(condition):
    if not condition:
        raise Rejected


def elements(data):
    return [int.from_bytes(data[at : at + 16], "little") for at in range(0, len(data), 16)]


class Transcript:
    def __init__(self):
        self.state, self.pending = b"binius-py 2 transcript, at first", b""

    def absorb(self, data):
        self.pending += data

    def squeeze(self, count):
        output = blake3(self.pending, key=self.state).digest(32 + count)
        self.state, self.pending = output[:32], b""
        return output[32:]


class Channel:
    def __init__(self, transcript, proof, security=100):
        self.transcript, self.proof, self.security = transcript, proof, security
        self.masked, self.candidates = [], 1

    def take(self, count):
        data = self.proof.read(count)
        check(len(data) == count)
        return data

    def read_bytes(self, count):
        data = self.take(count)
        self.transcript.absorb(data)
        return data

    def read(self, count):
        return elements(self.read_bytes(16 * count))

    def read_masked(self, count):
        """Returns the first one's number."""
        self.masked += self.read(count)
        return len(self.masked) - count

    def grind(self, bits):
        if bits > 0:
            seed = self.transcript.squeeze(32)
            work = blake3(seed + self.read_bytes(8)).digest()
            check(int.from_bytes(work, "little") % 2**bits == 0)

    def draw(self, count, degree, fold=0):
        if error := degree * self.candidates + fold:
            self.grind(log2(error) + self.security - 128)
        return elements(self.transcript.squeeze(16 * count))

    def point(self, count):
        return self.draw(count, count)

    def batch(self, count):
        return monomials(self.point(log2(count + 1)))[1 : count + 1]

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


def bind_lanes(vector, lane_length, lane_point):
    on_lanes = eq(lane_point)
    return [dot(vector[i::lane_length], on_lanes) for i in range(lane_length)]


def eq_above(point, start, log_height):
    return eq(point[log_height:])[start >> log_height]


def sizes(system, statement):
    """The elements of z, and the variables of the pairs, the port values and the columns."""
    tables = tables_of(system)
    _, port_size, pairs = ports_of(system, tables, statement)
    size = tables[-1].column_start(tables[-1].columns.stop)
    return size, log2(len(pairs)), log2(port_size), log2(tables[-1].columns.stop)


def check_levels(system, statement, levels, security):
    """Their shapes and their soundness. This verifier does not bound their cost."""
    size, _, port_variables, column_variables = sizes(system, statement)
    n, first = log2(size), levels[0]
    rounds = n + 7 + port_variables + column_variables
    check(first.lanes == -(-size >> first.log_lane_length) and first.log_lane_length <= n)
    check(first.keys == 1 + 2 * (rounds + log2(first.lanes)))
    check(first.tail <= 2**first.log_lane_length)
    for above, level in pairwise(levels):
        check(level.keys == 0 and level.lanes << level.log_lane_length == 2**above.log_lane_length)
    for level, candidates in zip(levels, [*(x.candidates for x in levels[1:]), 1], strict=True):
        check(level.log_inv_rate >= 1 and level.length <= 2**32)
        check(level.multiplicity not in (1, 2))
        error = candidates * Fraction(level.agreement, level.length) ** level.queries
        check(error / 2**level.grinding <= Fraction(1, 2**security))


def reduce_to_opening(channel, system, statement, level):
    """Steps 2 to 6, and step 7 up to its coefficients.

    Returns e, the lanes' weights, the folded weights w, and the combined check as a function.
    """
    tables = tables_of(system)
    starts, port_size, pairs = ports_of(system, tables, statement)
    size, pair_variables, port_variables, column_variables = sizes(system, statement)
    n, lane_length = log2(size), 2**level.log_lane_length

    t, pair_weights = channel.point(n), monomials(channel.point(pair_variables))
    kappa = channel.batch(-(-max((len(offsets) for _, offsets in starts), default=0) // 16))
    port_weights, public_sum = [0] * port_size, 0
    for pair, weight in zip(pairs, pair_weights, strict=False):
        for end in pair:
            if isinstance(end, bytes):
                public_sum ^= mul(weight, dot(elements(end), kappa))
            else:
                port_weights[end] ^= weight

    channel.read_masked(1)
    (r, and_numbers), (link_point, link_numbers) = channel.masked_rounds(5, n + 7, port_variables)
    a, b = channel.read(2)

    on_a, on_b, on_links, *rest = channel.batch(3 + sum(len(t.chip.assertions) for t in tables))
    on_assertions = [[rest.pop(0) for _ in table.chip.assertions] for table in tables]
    ((u, column_numbers),) = channel.masked_rounds(2, column_variables)
    s = channel.read(128)
    on_ports = mul(on_links, dot(port_weights, eq(link_point)))
    on_bits, on_columns = eq(r[n:]), eq(u)

    def combination(bits_of_column):
        result = 0
        for index, table in enumerate(tables):
            z = [bit for column in table.columns for bit in bits_of_column(column)]
            a_bits, b_bits, record, asserted = run(table.chip, z)
            for c, column in enumerate(table.columns):
                operands = [dot(bits[128 * c :], on_bits) for bits in (a_bits, b_bits)]
                weight = eq_above(r[:n], table.column_start(column), table.log_height)
                result ^= mul(weight, dot(operands, (on_a, on_b)))
            for (port_table, offsets), start in starts.items():
                if port_table == index:
                    bits = [bit for offset in offsets for bit in record[offset]]
                    limbs = [dot(bits[at:], POWERS_OF_X) for at in range(0, len(bits), 128)]
                    weight = mul(on_ports, eq_above(link_point, start, table.log_height))
                    result ^= mul(weight, dot(limbs, kappa))
            result ^= dot([dot(word, POWERS_OF_X) for word in asserted], on_assertions[index])
        return result

    constant = combination(lambda _: [0] * 128)
    linear_part = constant ^ combination(lambda column: [mul(on_columns[column], v) for v in s])

    c = channel.batch(128)
    images, conjugates = [0] * 128, POWERS_OF_X
    for coefficient in c:
        images = [image ^ mul(coefficient, y) for image, y in zip(images, conjugates, strict=True)]
        conjugates = [mul(y, y) for y in conjugates]

    def phi(y):
        return total(image for v, image in enumerate(images) if y >> v & 1)

    weights = monomials(t)[: level.lanes * lane_length]
    for table in tables:
        on_rows = eq(r[: table.log_height])
        for column in table.columns:
            for i, on_row in enumerate(on_rows, start=table.column_start(column)):
                weights[i] ^= phi(mul(on_columns[column], on_row))
    switched = dot(map(phi, s), POWERS_OF_X)

    ((lane_point, lane_numbers),) = channel.masked_rounds(
        2, log2(level.lanes), fold=level.fold_error
    )
    (e,) = channel.read(1)
    coefficients = channel.batch(3)

    def combined_check(m):
        product = steps(m[0], m, and_numbers, r, t + [1 << 2**j for j in range(7)])
        link_claim = steps(public_sum, m, link_numbers, link_point)
        claim = dot((a, b, link_claim), (on_a, on_b, on_links)) ^ constant
        checks = (
            product ^ mul(a, b),
            steps(claim, m, column_numbers, u) ^ linear_part,
            steps(m[0] ^ switched, m, lane_numbers, lane_point) ^ e,
        )
        return dot(checks, coefficients)

    w = bind_lanes(weights, lane_length, lane_point)
    return e, eq(lane_point)[: level.lanes], w, combined_check


def query(channel, level, root):
    """Each query's position and leaf."""
    channel.grind(level.grinding)
    draws = struct.unpack(f"<{level.queries}I", channel.transcript.squeeze(4 * level.queries))
    draws = [draw % level.length for draw in draws]
    positions = sorted(set(draws))
    size = 16 * (level.lanes + bool(level.keys))
    data = channel.take(size * len(positions))
    leaves = {p: data[size * i :][:size] for i, p in enumerate(positions)}

    on_paths = {level.length + p >> up for p in positions for up in range(log2(level.length) + 1)}
    siblings = sorted(
        {n ^ 1 for n in on_paths - {1}} - on_paths, key=lambda n: (-n.bit_length(), n)
    )
    data = channel.take(32 * len(siblings))
    nodes = {n: data[32 * i :][:32] for i, n in enumerate(siblings)}
    for n in sorted(on_paths, reverse=True):
        if n >= level.length:
            nodes[n] = blake3(leaves[n - level.length]).digest()
        else:
            children = nodes[2 * n] + nodes[2 * n + 1]
            nodes[n] = blake3(children, key=b"binius-py 1 Merkle tree node key").digest()
    check(nodes[1] == root)
    return [(p, elements(leaves[p])) for p in draws]


def verify(system, fingerprint, security, statement, context, proof):
    channel = Channel(Transcript(), io.BytesIO(proof), security)
    check(len(statement) == system.interface.statement_size and channel.read_bytes(12) == HEADER)
    channel.transcript.absorb(fingerprint + blake3(statement).digest() + blake3(context).digest())
    (count,) = channel.read_bytes(1)
    levels = [Level(*struct.unpack("<4B2HB", channel.read_bytes(9))) for _ in range(count)]
    check_levels(system, statement, levels, security)

    root, channel.candidates = channel.read_bytes(32), levels[0].candidates
    e, on_lanes, w, combined_check = reduce_to_opening(channel, system, statement, levels[0])

    mu, sigma = channel.read(2)
    (beta,) = channel.draw(1, 2, levels[0].fold_error)
    tail, keys = channel.read(levels[0].tail), levels[0].keys
    on_tail = combined_check(tail[-keys:]) ^ combined_check([0] * keys)
    check(on_tail == sigma ^ mul(beta, combined_check(channel.masked)))
    claim, on_lanes = e ^ mul(beta, mu), [*on_lanes, beta]

    for level, following in zip(levels, [*levels[1:], None], strict=True):
        sent = channel.read_bytes(32 if following else 16 * len(w))
        channel.candidates = following.candidates if following else 1
        leaves = query(channel, level, root)
        for (p, leaf), weight in zip(leaves, channel.batch(len(leaves)), strict=True):
            basis = basis_at(level.length + p, len(w) + len(tail))
            claim ^= mul(weight, dot(leaf, on_lanes) ^ dot(basis[len(w) :], tail))
            w = [old ^ mul(weight, value) for old, value in zip(w, basis, strict=False)]
        point = []
        for _ in range(log2(following.lanes if following else len(w))):
            at_one, leading = channel.read(2)
            point += channel.draw(1, 2, following.fold_error if following else 0)
            claim = step(claim, at_one, leading, point[-1])
        root, tail, on_lanes = sent, [], eq(point)
        w = bind_lanes(w, len(w) >> len(point), point)

    check(claim == mul(w[0], dot(elements(sent), on_lanes)))
    check(not channel.proof.read(1))
